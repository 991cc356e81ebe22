/* Tests that the default set is spread over the slices, and that its estimates hold. */
#include "backend/plan/spread.h"

#include <stdio.h>

#include "backend/base/text.h"
#include "tests/support/counts.h"
#include "tests/support/generation.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

static void assert_true_within(struct simulated *simulated, const char *metric, const char *place,
			       double share)
{
	struct value value = simulated_value(simulated, metric, place);
	double truth = sim_truth(simulated->kernel, metric, place);

	if (!value_ok(value) || !(fabs(value.number - truth) <= share * truth))
		fail_msg("%s: %s at %s is %g, not %g", simulated->platform->id, metric, place,
			 value.number, truth);
}

/* Runs the default set in a scenario on every generation, and then calls `check`. */
static void on_every_generation(const char *scenario, void (*check)(struct simulated *simulated))
{
	char *ids = generation_ids();
	char id[16], spec[64];

	for (const char *rest = ids; next_word(&rest, id, sizeof(id));) {
		struct simulated *simulated;

		snprintf(spec, sizeof(spec), "%s:%s", id, scenario);
		simulated = simulated_new(spec);
		simulated_set_metrics(simulated, DEFAULT_METRICS,
				      KINDS_ALL & ~(KINDS_COSTLY | KIND(PLACE_CHA)), 1);
		simulated_run(simulated, 2);
		check(simulated);
		simulated_free(simulated);
	}
	free(ids);
}

/*
 * Before Ice Lake, top-down takes a second group on a core with Hyper-Threading. The slices of
 * Sandy and Ivy Bridge have too few counters to be spread.
 */
static void check_nothing_multiplexes(struct simulated *simulated)
{
	const struct plan *plan = simulated->snapshot.plan;
	bool two_core_groups = machine_has_smt(plan->machine) &&
			       ini_get(&simulated->platform->ini, "terms", "any_thread");
	int groups = 0;

	for (size_t i = 0; i < plan->group_count; i++) {
		const struct plan_group *group = &plan->groups[i];
		bool is_core = group->family && strcmp(group->family->name, "cpu") == 0;
		int most = is_core && two_core_groups ? 2 : 1;

		if (plan->machine->places[group->place].kind == PLACE_CHA &&
		    has_word("snb ivb", simulated->platform->id))
			continue;
		groups = i > 0 && group[-1].box == group->box ? groups + 1 : 1;
		if (groups > most || group->mux_slots > most)
			fail_msg("%s multiplexes on %s", simulated->platform->id,
				 plan->machine->places[group->place].name);
	}
}

static void the_default_set_is_never_multiplexed(void **state)
{
	(void)state;
	on_every_generation("healthy", check_nothing_multiplexes);
}

static void check_sums(struct simulated *simulated)
{
	FOR_EACH_PLACE(socket, simulated->machine->kinds[PLACE_SOCKET]) {
		assert_true_within(simulated, "cha.requests", socket->name, 0.02);
		assert_true_within(simulated, "cha.misses", socket->name, 0.03);
		assert_true_within(simulated, "cha.miss_latency", socket->name, 0.05);
	}
	FOR_EACH_PLACE(slice, simulated->machine->kinds[PLACE_CHA])
		assert_true_within(simulated, "cha.requests", slice->name, 0.15);
}

static void sums_are_right_with_and_without_a_hot_slice(void **state)
{
	(void)state;
	on_every_generation("healthy", check_sums);
	on_every_generation("cha-hot-slice", check_sums);
}

static void a_slice_shows_only_what_is_known_of_it(void **state)
{
	struct simulated *simulated = simulated_new("icx:healthy");
	const struct metric *latency = catalog_metric(simulated->catalog, "cha.miss_latency");

	(void)state;
	simulated_set_metrics(simulated, DEFAULT_METRICS, KINDS_COARSE, 1);
	simulated_run(simulated, 1);
	assert_true(model_is_spread(simulated->model, latency));
	/* The latency's set has a weight of 7 in 16, and the clock does not lower the coverage. */
	assert_near(simulated_value(simulated, "cha.miss_latency", "socket0").coverage, 7.0 / 16,
		    0.03);
	assert_near(simulated_value(simulated, "cha.misses", "socket0/cha1").coverage, 1, 0);
	assert_int_equal(simulated_value(simulated, "cha.miss_latency", "socket0/cha1").state,
			 VALUE_OFF);

	simulated_set_metrics(simulated, DEFAULT_METRICS, KINDS_ALL, 1);
	simulated_run(simulated, 1);
	assert_false(model_is_spread(simulated->model, latency));
	FOR_EACH_PLACE(slice, simulated->machine->kinds[PLACE_CHA])
		assert_true_within(simulated, "cha.miss_latency", slice->name, 0.03);
	simulated_free(simulated);
}

/* Returns numa.remote where 20 of Ice Lake's 40 slices have 3/4 of the reads, all remote. */
static double remote_share_with(const struct given *first)
{
	const struct given given[] = {
		*first,
		{ "UNC_CHA_CLOCKTICKS", "*", 2e9 },
		{ "UNC_CHA_TOR_INSERTS.IA_MISS", "socket0/cha[23][0-9]", 1e6 },
		{ "UNC_CHA_TOR_INSERTS.IA_MISS", "*", 3e6 },
		{ "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_LOCAL", "socket0/cha[23][0-9]", 1e6 },
		{ "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_REMOTE", "socket0/cha[23][0-9]", 0 },
		{ "UNC_CHA_TOR_INSERTS.IA_MISS_DRD_REMOTE", "*", 3e6 },
		{ 0 },
	};
	struct counts counts = counts_open(counts_machine("icx"));
	double share;

	counts.unwanted_kinds = KIND(PLACE_CHA);
	counts_update(&counts, DEFAULT_METRICS, 1, given);
	assert_true(model_is_spread(counts.model, catalog_metric(counts.catalog, "numa.remote")));
	share = counts_figure(&counts, "numa.remote", "socket0");
	counts_close(&counts);
	return share;
}

/* The hot slice's extra misses are not reads, so they must not change the share of remote reads. */
static void unlike_nodes_and_a_hot_slice_do_not_skew_a_ratio(void **state)
{
	char place[32];

	(void)state;
	for (int slice = 0; slice < 40; slice += 3) {
		snprintf(place, sizeof(place), "socket0/cha%d", slice);
		assert_near(remote_share_with(
				    &(struct given){ "UNC_CHA_TOR_INSERTS.IA_MISS", place, 6e7 }),
			    0.75, 0.04);
	}
}

static void frozen_slices_without_a_clock_have_no_value(void **state)
{
	struct simulated *simulated = simulated_new("icx:healthy");
	const struct machine *machine = simulated->machine;
	struct place_range slices =
		places_in(machine, machine_place(machine, "socket1"), PLACE_CHA);

	(void)state;
	simulated_set_metrics(simulated, DEFAULT_METRICS, KINDS_COARSE, 1);
	simulated_run(simulated, 1);
	FOR_EACH_PLACE(slice, slices)
		sim_spoil(simulated->kernel, slice->name, SIM_FAULT_DEAD);
	simulated_run(simulated, 1);
	FOR_EACH_PLACE(slice, slices)
		assert_int_equal(simulated_value(simulated, "cha.requests", slice->name).cause,
				 CAUSE_STOPPED);
	assert_int_equal(simulated_value(simulated, "numa.remote", "system").cause, CAUSE_STOPPED);
	assert_true(value_ok(simulated_value(simulated, "numa.remote", "socket0")));
	simulated_free(simulated);
}

/* Returns whether every group has either both events or neither. */
static bool counted_together(struct simulated *simulated, const char *first, const char *second)
{
	const struct plan *plan = simulated->snapshot.plan;
	struct events *events = catalog_events(simulated->catalog);
	struct error err;
	int a = plan_find_event(plan, &events_find(events, first, &err)->encoding);
	int b = plan_find_event(plan, &events_find(events, second, &err)->encoding);

	for (const struct plan_group *group = plan->groups;
	     group < plan->groups + plan->group_count; group++) {
		int found = 0;

		for (size_t i = group->first; i < group->first + group->count; i++)
			found += (int)plan->counters[i].event == a ||
				 (int)plan->counters[i].event == b;
		if (found == 1)
			return false;
	}
	return a >= 0 && b >= 0;
}

static void the_memory_ratios_keep_both_sides_in_one_mux_slot(void **state)
{
	static const char *const pairs[][3] = {
		{ "skx", "UNC_M_ACT_COUNT.ALL", "UNC_M_CAS_COUNT.ALL" },
		{ "spr", "UNC_M_ACT_COUNT.ALL", "UNC_M_CAS_COUNT.ALL" },
		{ "spr", "UNC_M_RPQ_OCCUPANCY_PCH0", "UNC_M_RPQ_INSERTS.PCH0" },
		{ "spr", "UNC_M_RPQ_OCCUPANCY_PCH1", "UNC_M_RPQ_INSERTS.PCH1" },
		{ "gnr", "UNC_M_ACT_COUNT.ALL", "UNC_M_CAS_COUNT_SCH1.ALL" },
		{ "gnr", "UNC_M_RPQ_OCCUPANCY_SCH1_PCH1", "UNC_M_RPQ_INSERTS.PCH1" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		struct simulated *simulated = simulated_new(pairs[i][0]);

		simulated_set_metrics(simulated, "mem.*", KINDS_COARSE, 1);
		simulated_run(simulated, 1);
		assert_true(counted_together(simulated, pairs[i][1], pairs[i][2]));
		simulated_free(simulated);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_default_set_is_never_multiplexed),
		cmocka_unit_test(sums_are_right_with_and_without_a_hot_slice),
		cmocka_unit_test(a_slice_shows_only_what_is_known_of_it),
		cmocka_unit_test(unlike_nodes_and_a_hot_slice_do_not_skew_a_ratio),
		cmocka_unit_test(frozen_slices_without_a_clock_have_no_value),
		cmocka_unit_test(the_memory_ratios_keep_both_sides_in_one_mux_slot),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
