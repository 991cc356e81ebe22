/* Tests the values of places that contain an isolated CPU, which is not counted. */
#include "backend/record/records.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

enum { ISOLATED_CPU = 5 }; /* on socket 0 */

static int start(void **state)
{
	struct simulated *simulated = simulated_new("icx:healthy");

	simulated->machine->cpus[ISOLATED_CPU].isolated = true;
	simulated_set_metrics(simulated, "cpu.*,mem.read", KINDS_ALL, 1);
	simulated_run(simulated, 1);
	*state = simulated;
	return 0;
}

static int stop(void **state)
{
	simulated_free(*state);
	return 0;
}

static void only_places_with_the_isolated_cpu_are_unavailable(void **state)
{
	struct simulated *simulated = *state;

	assert_int_equal(simulated_value(simulated, "cpu.ipc", "system").cause, CAUSE_ISOLATED);
	assert_int_equal(simulated_value(simulated, "cpu.ipc", "socket0").cause, CAUSE_ISOLATED);
	assert_false(value_ok(simulated_value(simulated, "cpu.ipc", "cpu5")));
	assert_true(value_ok(simulated_value(simulated, "cpu.ipc", "cpu6")));
	assert_true(value_ok(simulated_value(simulated, "cpu.freq", "cpu6")));
	assert_true(value_ok(simulated_value(simulated, "cpu.ipc", "socket1")));
	assert_true(value_ok(simulated_value(simulated, "cpu.busy", "system")));
	assert_true(value_ok(simulated_value(simulated, "mem.read", "system")));
	assert_contains(model_reason(simulated->model,
				     catalog_metric(simulated->catalog, "cpu.ipc"),
				     simulated->machine->places),
			"use -C");
}

static void a_partial_sum_adds_up_the_other_cpus(void **state)
{
	struct simulated *simulated = *state;
	double sum = 0;

	FOR_EACH_PLACE(cpu, simulated->machine->kinds[PLACE_CPU])
		if (cpu->number != ISOLATED_CPU)
			sum += simulated_value(simulated, "cpu.instructions", cpu->name).number;
	assert_true(sum > 0);
	model_allow_partial_sums(simulated->model);
	assert_near(simulated_value(simulated, "cpu.instructions", "system").number, sum,
		    sum * 1e-9);
}

static void a_recording_keeps_the_isolated_cpus(void **state)
{
	struct simulated *simulated = *state;
	struct text record = { 0 };
	struct plan *plan;
	struct wire wire;

	assert_true(record_put_plan(&record, model_plan(simulated->model), 1));
	wire = wire_over(&record);
	plan = record_get_plan(&wire, simulated->machine);
	assert_int_equal(idset_next(&plan->skipped_cpus, 0), ISOLATED_CPU);
	assert_int_equal(idset_next(&plan->skipped_cpus, ISOLATED_CPU + 1), -1);
	plan_unref(plan);
	text_clear(&record);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(only_places_with_the_isolated_cpu_are_unavailable,
						start, stop),
		cmocka_unit_test_setup_teardown(a_partial_sum_adds_up_the_other_cpus, start, stop),
		cmocka_unit_test_setup_teardown(a_recording_keeps_the_isolated_cpus, start, stop),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
