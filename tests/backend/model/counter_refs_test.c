/* Tests how a group's counts are scaled when the kernel multiplexes a thread's groups. */
#include "backend/model/counter_refs.h"

#include "backend/base/clock.h"
#include "tests/support/counts.h"
#include "tests/support/test.h"

/* Returns the rate of a single counter that has this reading after one second. */
static struct value rate_of(bool per_task, uint64_t enabled_ms, uint64_t running_ms, uint64_t count)
{
	struct counts counts = counts_open(counts_machine("icx"));
	struct plan *plan = plan_new(counts.machine);
	uint64_t first[] = { 1, 0, 0, 0 };
	uint64_t last[] = { 1, enabled_ms * NS_PER_MS, running_ms * NS_PER_MS, count };
	struct snapshot before = { .plan = plan, .words = first };
	struct snapshot after = { .plan = plan, .monotonic_ns = NS_PER_S, .words = last };
	struct counter_refs refs = { 0 };
	struct box_rate rate;

	APPEND(plan->events, plan->event_count)->encoding = encoding_of_family("cpu");
	plan_add_group(plan,
		       (struct plan_group){ .mux_slots = 1, .mux_mask = 1, .per_task = per_task },
		       &(struct plan_counter){ .port = -1 }, 1);
	counter_refs_bind(&refs, plan, counts.platform, 0, NULL, 0);
	assert_true(counter_refs_next(&refs, (struct span){ &before, &after, NULL }, &(size_t){ 0 },
				      &rate));
	counter_refs_clear(&refs);
	plan_unref(plan);
	counts_close(&counts);
	return rate.value;
}

/* 1000 counts in half of its 400 ms awake make 2000 in that second. */
static void a_thread_is_scaled_to_its_time_awake(void **state)
{
	struct value value = rate_of(true, 400, 200, 1000);

	(void)state;
	assert_near(value.number, 2000, 1e-6);
	assert_near(value.coverage, 0.5, 1e-6);
}

static void a_brief_wakeup_does_not_invalidate_the_sum(void **state)
{
	struct value sum = rate_of(true, 1000, 1000, 5000);

	(void)state;
	value_add(&sum, rate_of(true, 0, 0, 0));
	assert_true(value_ok(sum) && !value_estimated(sum));
	value_add(&sum, rate_of(true, 3, 0, 0));
	assert_true(value_ok(sum) && value_estimated(sum));
	assert_near(sum.number, 5000, 1e-6);
}

static void a_group_that_never_ran_does_not_read_zero(void **state)
{
	(void)state;
	assert_int_equal(rate_of(true, 50, 0, 0).state, VALUE_PENDING);
	assert_int_equal(rate_of(true, 500, 0, 0).cause, CAUSE_NEVER_RAN);
	assert_false(value_ok(rate_of(false, 3, 0, 0)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_thread_is_scaled_to_its_time_awake),
		cmocka_unit_test(a_brief_wakeup_does_not_invalidate_the_sum),
		cmocka_unit_test(a_group_that_never_ran_does_not_read_zero),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
