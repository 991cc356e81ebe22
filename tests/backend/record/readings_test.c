#include "backend/record/readings.h"

#include "tests/support/recording.h"
#include "tests/support/test.h"

/* Returns a random word of any width, often a boundary value. */
static uint64_t wild_word(unsigned short *seed)
{
	static const uint64_t edges[] = { 0, 1, INT64_MAX, (uint64_t)INT64_MIN, UINT64_MAX };
	uint64_t bits = (uint64_t)jrand48(seed) << 32 ^ (uint32_t)jrand48(seed);

	return nrand48(seed) % 3 ? bits >> nrand48(seed) % 64 : edges[bits % ARRAY_SIZE(edges)];
}

static void random_words_round_trip(void **state)
{
	struct readings writing = { 0 }, reading = { 0 };
	struct sample_run run = { .cpus = 4 };
	struct plan *plan = sample_next(&run)->plan;
	unsigned short seed[3] = { 1, 2, 3 };
	struct text record = { 0 };

	(void)state;
	readings_restart(&writing, plan);
	readings_restart(&reading, plan);
	for (int round = 0; round < 5000; round++) {
		struct wire wire;

		for (size_t i = 0; i < plan->word_count; i++)
			run.snapshot.words[i] = wild_word(seed);
		record.length = 0;
		readings_put(&writing, run.snapshot.words, &record);
		wire = wire_over(&record);
		readings_get(&reading, &wire);
		assert_true(!wire.bad && wire.left == 0);
		assert_memory_equal(reading.words, run.snapshot.words, plan->word_count * 8);
	}
	text_clear(&record);
	readings_clear(&writing);
	readings_clear(&reading);
	sample_clear(&run);
}

static void steady_rates_take_no_bits_however_long_the_interval(void **state)
{
	static const uint64_t times[] = { 1000, 2000, 3000, 5000, 5500 };
	struct sample_run run = { .cpus = 4 };
	struct plan *plan = sample_next(&run)->plan;
	struct readings readings = { 0 };
	struct text record = { 0 };

	(void)state;
	readings_restart(&readings, plan);
	for (size_t round = 0; round < ARRAY_SIZE(times); round++) {
		for (size_t i = 0; i < plan->group_count; i++) {
			uint64_t *words = run.snapshot.words + plan->groups[i].offset;

			words[READING_ENABLED_NS] = words[READING_RUNNING_NS] = times[round];
			words[READING_VALUES] = times[round] * (i + 7);
			if (plan->groups[i].count > 1)
				words[READING_VALUES + 1] = times[round] * 3;
		}
		record.length = 0;
		readings_put(&readings, run.snapshot.words, &record);
	}
	/* Only the first group of each of the three kinds says how long it was: 11 bits each. */
	assert_int_equal(record.length, plan->word_count + 5);
	text_clear(&record);
	readings_clear(&readings);
	sample_clear(&run);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_words_round_trip),
		cmocka_unit_test(steady_rates_take_no_bits_however_long_the_interval),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
