/* libpfm4's tables were written by others, so they are a check on the platform files. */
#include "backend/importers/libpfm.h"

#include "backend/events/registry.h"
#include "backend/importers/corrections.h"
#include "tests/support/generation.h"
#include "tests/support/test.h"

struct comparison {
	const struct generation *generation;
	struct corrections corrections;
	size_t offered;
	size_t uncore;
	size_t agreed;
	size_t differed;
};

/* Code 0 stands for a fixed counter, and these two are the precise forms meant for sampling. */
static bool is_another_form(const struct event *theirs)
{
	uint64_t config = theirs->encoding.config[0];

	return (config & 0xff) == 0 || config == 0x1c0 || config == 0x4c5;
}

static void compare(void *context, struct event *theirs)
{
	struct comparison *comparison = context;
	const struct event *ours = events_named(comparison->generation->events, theirs->name);

	corrections_apply(&comparison->corrections, theirs);
	comparison->offered++;
	if (ours && ours->origin == EVENT_BUILT_IN && !ours->unavailable &&
	    !is_another_form(theirs)) {
		bool same = encoding_equal(&ours->encoding, &theirs->encoding);

		comparison->agreed += same;
		comparison->uncore += same && after_prefix(ours->encoding.family, "uncore_");
		comparison->differed += !same;
		if (!same)
			print_error("%s: %s is %#jx, and libpfm4 has %#jx\n",
				    comparison->generation->platform->id, ours->name,
				    (uintmax_t)ours->encoding.config[0],
				    (uintmax_t)theirs->encoding.config[0]);
	}
	event_clear(theirs);
}

static void built_in_events_agree_with_libpfm(void **state)
{
	char id[32], *ids = generation_ids();
	size_t known = 0, differed = 0;

	(void)state;
	for (const char *rest = ids; next_word(&rest, id, sizeof(id));) {
		struct generation generation = generation_open(id);
		struct comparison comparison = { .generation = &generation };

		corrections_load(&comparison.corrections, generation.platform, generation.machine);
		libpfm_each_event(generation.platform, generation.machine, compare, &comparison);
		assert_true(comparison.offered == 0 || comparison.agreed >= 3);
		/* On later generations libpfm4 offers a box only if this host has it. */
		if (comparison.offered && strcmp(id, "snb") == 0)
			assert_in_range(comparison.uncore, 2, SIZE_MAX);
		corrections_clear(&comparison.corrections);
		known += comparison.offered > 0;
		differed += comparison.differed;
		generation_close(&generation);
	}
	free(ids);
	assert_int_equal(differed, 0);
	if (!known)
		skip(); /* libpfm4 is not installed, or has no tables for x86 */
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(built_in_events_agree_with_libpfm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
