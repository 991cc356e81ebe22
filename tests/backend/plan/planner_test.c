/* Tests plans against the simulated kernel's own rules for counters. */
#include "backend/plan/planner.h"

#include "backend/base/text.h"
#include "tests/support/generation.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

#define OVERVIEW_KINDS (KINDS_ALL & ~KINDS_COSTLY)

static double least_coverage(struct simulated *simulated, const char *globs, unsigned int kinds)
{
	const struct machine *machine = model_machine(simulated->model);
	struct metric_set metrics = { 0 };
	struct error err;
	double least = INFINITY;

	assert_int_equal(metric_set_add_globs(&metrics, simulated->catalog, globs, kinds, &err), 0);
	for (size_t i = 0; i < metrics.count; i++) {
		for (size_t j = 0; j < machine->place_count; j++) {
			struct value value = model_value(simulated->model, metrics.items[i].metric,
							 &machine->places[j]);

			if (value_ok(value) && kinds & KIND(machine->places[j].kind))
				least = fmin(least, value.coverage);
		}
	}
	metric_set_clear(&metrics);
	assert_true(isfinite(least));
	return least;
}

static void always_on_values_count_all_the_time(void **state)
{
	struct simulated *simulated = simulated_new("icx");

	(void)state;
	simulated_set_metrics(simulated, DEFAULT_METRICS, OVERVIEW_KINDS, 1);
	simulated_run(simulated, 2);
	assert_near(least_coverage(simulated,
				   "mem.read mem.write mem.util pcie.in.* cha.requests cpu.ipc",
				   OVERVIEW_KINDS),
		    1, 0);
	simulated_set_metrics(simulated, "*", KINDS_ALL, 1);
	simulated_run(simulated, 2);
	assert_near(least_coverage(simulated, "mem.read cha.requests cpu.ipc", KINDS_ALL), 1, 0);
	assert_true(least_coverage(simulated, "pcie.in.*", OVERVIEW_KINDS) >= 0.5);
	simulated_free(simulated);
}

static void iommu_values_get_a_fair_share(void **state)
{
	struct simulated *simulated = simulated_new("icx:iotlb-misses");

	(void)state;
	simulated_set_metrics(simulated, "iommu.*", KINDS_ALL, 1);
	simulated_run(simulated, 2);
	/* Thirteen events need four groups, and the walk cache's group gets three slots of six. */
	assert_true(least_coverage(simulated, "iommu.*", KINDS_ALL) >= 0.16);
	simulated_set_metrics(simulated, "iommu.*,pcie.*", KINDS_ALL, 1);
	simulated_run(simulated, 2);
	assert_true(least_coverage(simulated, "iommu.*,pcie.*", KINDS_ALL) >= 0.06);
	/* The walk cache's four events stay together, even beside the two always-on ones. */
	simulated_set_metrics(simulated, "iommu.*,pcie.in.*", OVERVIEW_KINDS, 1);
	simulated_run(simulated, 2);
	assert_true(least_coverage(simulated, "pcie.in.*", OVERVIEW_KINDS) >= 0.5);
	assert_true(simulated_value(simulated, "iommu.pwc.2m.hits", "system").coverage > 0.4);
	simulated_free(simulated);
}

static void want_at_random(struct simulated *simulated, unsigned int *seed)
{
	struct text globs = { 0 };

	text_add(&globs, "cpu.busy");
	for (size_t id = 0; id < catalog_count(simulated->catalog); id++)
		if (metric_is_listed(catalog_at(simulated->catalog, id)) && rand_r(seed) % 4 == 0)
			text_printf(&globs, ",%s", catalog_at(simulated->catalog, id)->name);
	simulated_set_metrics(simulated, globs.bytes, KINDS_ALL, 1);
	text_clear(&globs);
}

/* Every group must run, and the kernel must not have to multiplex any uncore group. */
static void any_choice_of_metrics_fits_the_counters(void **state)
{
	char *ids = generation_ids();
	unsigned int seed = 7;
	char id[16];

	(void)state;
	for (const char *rest = ids; next_word(&rest, id, sizeof(id));) {
		struct simulated *simulated = simulated_new(id);

		for (int round = 0; round < 4; round++) {
			const struct plan *plan;

			want_at_random(simulated, &seed);
			simulated_run(simulated, 1);
			plan = simulated->snapshot.plan;
			for (size_t i = 0; i < plan->group_count; i++) {
				const struct plan_group *group = &plan->groups[i];
				const uint64_t *reading = simulated->snapshot.words + group->offset;

				assert_int_equal(reading[READING_COUNT], group->count);
				assert_true(reading[READING_RUNNING_NS] > 0);
				if (plan->machine->places[group->place].kind != PLACE_CPU)
					assert_int_equal(reading[READING_RUNNING_NS],
							 reading[READING_ENABLED_NS]);
			}
		}
		assert_int_equal(sim_usage(simulated->kernel).open_errors, 0);
		simulated_free(simulated);
	}
	free(ids);
}

static struct plan *plan_within(struct simulated *simulated, const struct scope *scope)
{
	struct planner planner = { .platform = simulated->platform,
				   .machine = simulated->machine,
				   .scope = scope };
	struct metric_set metrics = { 0 };
	struct request *request;
	struct plan *plan;
	struct error err;

	metric_set_add_globs(&metrics, simulated->catalog, DEFAULT_METRICS, OVERVIEW_KINDS, &err);
	request = metric_set_request(&metrics, simulated->catalog, simulated->platform,
				     simulated->machine);
	plan = planner_plan(&planner, request);
	request_free(request);
	metric_set_clear(&metrics);
	return plan;
}

static size_t groups_on_cpu(const struct plan *plan, int cpu)
{
	size_t count = 0;

	for (size_t i = 0; i < plan->group_count; i++)
		count += plan->groups[i].cpu == cpu;
	return count;
}

static void isolated_cpus_are_skipped_unless_named(void **state)
{
	struct simulated *simulated = simulated_new("icx");
	struct scope scope = { 0 };
	struct plan *plan;

	(void)state;
	simulated->machine->cpus[5].isolated = true;
	plan = plan_within(simulated, &scope);
	assert_int_equal(groups_on_cpu(plan, 5), 0);
	assert_int_equal(groups_on_cpu(plan, 6), 1);
	assert_int_equal(plan->skipped_cpus.words[0], 1 << 5);
	plan_unref(plan);
	idset_add(&scope.cpus, 5);
	plan = plan_within(simulated, &scope);
	assert_true(groups_on_cpu(plan, 5) > 0);
	assert_int_equal(groups_on_cpu(plan, 6), 0);
	assert_true(idset_is_empty(&plan->skipped_cpus));
	plan_unref(plan);
	simulated_free(simulated);
}

static void only_the_places_asked_for_take_counters(void **state)
{
	struct simulated *simulated = simulated_new("icx");
	struct scope scope = { 0 };
	struct plan *plan;

	(void)state;
	idset_add(&scope.sockets, 1);
	plan = plan_within(simulated, &scope);
	assert_true(plan->group_count > 0);
	for (size_t i = 0; i < plan->group_count; i++)
		assert_int_equal(plan->machine->places[plan->groups[i].place].socket->number, 1);
	for (size_t i = 0; i < plan->counter_count; i++)
		assert_int_equal(plan->counters[i].port, -1);
	plan_unref(plan);
	simulated_free(simulated);
}

/* Intel's files keep these events of Sapphire Rapids and later to counters 0-3. */
static bool needs_a_low_counter(uint64_t config)
{
	unsigned int code = config & 0xff;

	return code == 0x47 || code == 0xd1 || code == 0x2a || code == 0x25 || code == 0x26 ||
	       (config & 0xffff) == 0x05a3 || (config & 0xffff) == 0x06a3 ||
	       (config & 0xffff) == 0x0ca3;
}

/* A kernel that knows no constraints hands out the general counters in the group's order. */
static void constrained_events_come_first_in_their_group(void **state)
{
	static const char *const events[] = { "CYCLE_ACTIVITY.STALLS_L1D_MISS",
					      "CYCLE_ACTIVITY.STALLS_L2_MISS",
					      "CYCLE_ACTIVITY.STALLS_L3_MISS" };
	static const char *const globs[] = { "cpu.*,core.active,core.slots_used,l2.*,l3.*",
					     "stall.*,CYCLE_*", "*" };
	struct simulated *simulated = simulated_new("spr");
	struct error err;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		assert_non_null(
			catalog_event_metric(simulated->catalog, events[i], events[i], &err));
	for (size_t i = 0; i < ARRAY_SIZE(globs); i++) {
		const struct plan *plan;
		size_t checked = 0;

		simulated_set_metrics(simulated, globs[i], OVERVIEW_KINDS, 1);
		simulated_run(simulated, 1);
		plan = model_plan(simulated->model);
		for (const struct plan_group *group = plan->groups;
		     group < plan->groups + plan->group_count; group++) {
			int counter = 0;

			if (!group->family || strcmp(group->family->name, "cpu") != 0)
				continue;
			for (size_t j = group->first; j < group->first + group->count; j++) {
				uint64_t config =
					plan->events[plan->counters[j].event].encoding.config[0];

				if (needs_a_low_counter(config)) {
					assert_in_range(counter, 0, 3);
					checked++;
				}
				/* Instructions, cycles and code 0 have fixed counters. */
				counter += config != 0xc0 && config != 0x3c && (config & 0xff) != 0;
			}
		}
		assert_true(checked > 0);
	}
	simulated_free(simulated);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(always_on_values_count_all_the_time),
		cmocka_unit_test(iommu_values_get_a_fair_share),
		cmocka_unit_test(any_choice_of_metrics_fits_the_counters),
		cmocka_unit_test(constrained_events_come_first_in_their_group),
		cmocka_unit_test(isolated_cpus_are_skipped_unless_named),
		cmocka_unit_test(only_the_places_asked_for_take_counters),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
