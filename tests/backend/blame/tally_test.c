#include "backend/blame/ranking.h"
#include "backend/blame/sample.h"
#include "tests/support/test.h"

enum { PID = 42, START = 0x10000000, BIG = 0, SMALL = 0x100000, PAIR = 0x200000, NONE = 0x300000 };

#define HITM (PERF_MEM_S(OP, LOAD) | PERF_MEM_S(SNOOP, HITM))
#define STORE PERF_MEM_S(OP, STORE)

struct bench {
	struct sample_host host;
	struct machine machine;
	struct node node;
	struct recipe recipe;
	struct tally tally;
	struct ranking *ranking;
};

static int open_bench(void **state)
{
	static const struct defined_symbol list[] = {
		{ BIG, 0x100000, "big", NULL },
		{ SMALL, 0x100000, "small", NULL },
		{ PAIR, 64, "pair", NULL },
	};
	struct bench *bench = *state = xcalloc(1, sizeof(*bench));

	bench->host.symbols = symbols_new(NULL);
	bench->machine.nodes = &bench->node;
	bench->machine.node_count = 1;
	bench->recipe.sample_type =
		SAMPLE_BASIC | PERF_SAMPLE_ADDR | PERF_SAMPLE_PERIOD | PERF_SAMPLE_DATA_SRC;
	symbols_define(bench->host.symbols, "/app", list, ARRAY_SIZE(list));
	symbols_mmap(bench->host.symbols, PID,
		     &(struct mapping_record){
			     .start = START, .length = START, .executable = true, .path = "/app" });
	tally_init(&bench->tally, &bench->host, &bench->machine, &bench->recipe, false);
	return 0;
}

static int close_bench(void **state)
{
	struct bench *bench = *state;

	ranking_free(bench->ranking);
	tally_clear(&bench->tally);
	symbols_free(bench->host.symbols);
	free(bench);
	return 0;
}

static void add(struct bench *bench, uint64_t tid, uint64_t code, uint64_t data, uint64_t period,
		uint64_t source)
{
	const struct {
		struct perf_event_header header;
		uint64_t words[6];
	} record = { { PERF_RECORD_SAMPLE, 0, sizeof(record) },
		     { START + code, tid << 32 | PID, 0, START + data, period, source } };

	tally_record(&bench->tally, &record.header, &(struct cpu){ 0 });
}

static const struct blame_result *result_of(struct bench *bench)
{
	ranking_free(bench->ranking);
	bench->ranking = ranking_new(&bench->tally, 10, NULL, false);
	return &bench->ranking->result;
}

static void shares_stay_exact_when_the_tables_overflow(void **state)
{
	const struct blame_result *result;

	for (uint64_t i = 0; i < 30000; i++) {
		add(*state, 1, BIG + i, SMALL + 8 * i, 3, 0);
		add(*state, 1, SMALL + i, BIG + 8 * i, 1, 0);
	}
	result = result_of(*state);
	assert_int_equal(result->function_count, 2);
	assert_string_equal(result->functions[0].name, "big");
	assert_near(result->functions[0].share, 0.75, 1e-9);
	assert_string_equal(result->data[1].name, "big");
	assert_near(result->data[1].share, 0.25, 1e-9);
	assert_near(result->unlisted, 0, 1e-9);
}

static void dropped_addresses_are_reported_and_spare_the_hot_function(void **state)
{
	const struct blame_result *result;
	struct bench *bench = *state;

	for (uint64_t i = 0; i < 50000; i++) {
		add(bench, 1, NONE + i, NONE, 1, 0);
		add(bench, 1, SMALL, NONE, 1, 0);
	}
	result = result_of(bench);
	assert_near(result->functions[0].share, 0.5, 1e-9);
	assert_contains(result->functions[1].name, "app+0x30");
	assert_near(result->unlisted, (50001.0 - (double)bench->tally.code.count) / 100000, 1e-9);
	assert_true(result->unlisted > 0.3);
	assert_int_equal(result->process_count, 1);
	assert_int_equal(result->processes->pid, PID);
	assert_near(result->processes->share, 1, 1e-9);
	assert_string_equal(result->data[0].name, "/app");
}

/* The ten heaviest addresses are all in one function, which leaves room in the list. */
static void a_light_objects_function_is_one_row(void **state)
{
	static const struct defined_symbol light = { 0, 64, "light", NULL };
	const struct blame_result *result;
	struct bench *bench = *state;

	symbols_define(bench->host.symbols, "/lib", &light, 1);
	symbols_mmap(
		bench->host.symbols, PID,
		&(struct mapping_record){
			.start = 2 * START, .length = 4096, .executable = true, .path = "/lib" });
	for (uint64_t i = 0; i < 12; i++)
		add(bench, 1, BIG + i, NONE, 8, 0);
	for (uint64_t i = 0; i < 4; i++)
		add(bench, 1, START + i, NONE, 1, 0);
	result = result_of(bench);
	assert_int_equal(result->function_count, 2);
	assert_string_equal(result->functions[1].name, "light");
	assert_near(result->functions[1].share, 0.04, 1e-9);
}

static void sharing_is_true_only_for_the_same_bytes(void **state)
{
	struct bench *bench = *state;

	bench->recipe.keep = ACCESS_HITM;
	add(bench, 1, BIG, PAIR, 1, STORE); /* The line is not yet known to be contended. */
	add(bench, 1, BIG, PAIR, 1, PERF_MEM_S(OP, LOAD));
	assert_int_equal(result_of(bench)->samples, 0);
	add(bench, 1, BIG, PAIR, 1, HITM);
	add(bench, 1, BIG, PAIR, 1, STORE);
	assert_int_equal(result_of(bench)->lines->sharing, SHARING_UNKNOWN);
	assert_int_equal(result_of(bench)->lines->accesses->tid, 1);
	add(bench, 2, SMALL, PAIR + 8, 1, STORE);
	assert_int_equal(result_of(bench)->lines->sharing, SHARING_FALSE);
	add(bench, 3, SMALL, PAIR, 1, HITM);
	add(bench, 4, SMALL, PAIR, 1, HITM);
	add(bench, 4, SMALL + 1, PAIR, 1, HITM);
	assert_int_equal(result_of(bench)->lines->sharing, SHARING_TRUE);
	assert_string_equal(result_of(bench)->lines->name, "pair");
	assert_int_equal(result_of(bench)->lines->accesses->threads, 2);
	assert_int_equal(result_of(bench)->lines->accesses->tid, -1);
}

static void garbage_at_the_end_of_a_user_stack_is_no_caller(void **state)
{
	static const uint64_t garbage[] = { 0, UINT64_C(0xffffffff81000000) };
	struct bench *bench = *state;

	bench->recipe.sample_type = SAMPLE_BASIC | PERF_SAMPLE_CALLCHAIN;
	for (size_t i = 0; i < ARRAY_SIZE(garbage); i++) {
		const struct {
			struct perf_event_header header;
			uint64_t words[7];
		} record = { { PERF_RECORD_SAMPLE, 0, sizeof(record) },
			     { START, PID, 0, 3, (uint64_t)PERF_CONTEXT_USER, START, garbage[i] } };

		tally_record(&bench->tally, &record.header, &(struct cpu){ 0 });
	}
	assert_string_equal(result_of(bench)->functions->name, "big");
	assert_int_equal(result_of(bench)->functions->caller_count, 0);
}

int main(void)
{
#define BENCH_TEST(test) cmocka_unit_test_setup_teardown(test, open_bench, close_bench)
	const struct CMUnitTest tests[] = {
		BENCH_TEST(shares_stay_exact_when_the_tables_overflow),
		BENCH_TEST(dropped_addresses_are_reported_and_spare_the_hot_function),
		BENCH_TEST(garbage_at_the_end_of_a_user_stack_is_no_caller),
		BENCH_TEST(a_light_objects_function_is_one_row),
		BENCH_TEST(sharing_is_true_only_for_the_same_bytes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
