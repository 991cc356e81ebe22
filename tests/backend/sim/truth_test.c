/* The real planner, collector and formulas must recover the simulated workload's true figures. */
#include <stdio.h>

#include "backend/base/text.h"
#include "backend/sim/decoder.h"
#include "tests/support/generation.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

/* Every generation must measure these, so that a metric cannot pass by going missing. */
#define EVERYWHERE                                                                             \
	"cpu.busy cpu.freq cpu.ipc tma.frontend tma.bad_speculation tma.backend tma.retiring " \
	"mem.read mem.write mem.util cha.requests cha.miss_latency upi.tx power.package"

static double tolerance(const struct metric *metric, const struct place *place, double truth)
{
	/* /proc/stat counts in hundredths of a second. */
	if (strcmp(metric->name, "cpu.busy") == 0)
		return place->kind >= PLACE_CORE ? 0.025 : 0.01;
	/* On ring parts Intel's formula is itself a rough estimate. */
	if (strcmp(metric->name, "tma.backend.memory") == 0)
		return 0.06;
	/* Before Haswell, no event separates what devices write from what cores write. */
	if (strcmp(metric->name, "core.mem.write") == 0)
		return 0.1 * truth;
	return 0.02 * truth + (strcmp(metric->unit, "share") == 0 ? 0.005 : 1);
}

/* Returns the number of places at which the metric is wrong or missing. */
static int check_metric(struct simulated *simulated, const char *name)
{
	const struct metric *metric = catalog_metric(simulated->catalog, name);
	const struct machine *machine = model_machine(simulated->model);
	int wrong = 0;

	if (metric->unavailable && !has_word(EVERYWHERE, name))
		return 0;
	FOR_EACH_PLACE(place, ((struct place_range){ machine->places, machine->place_count })) {
		struct value value = model_value(simulated->model, metric, place);
		double truth = sim_truth(simulated->kernel, name, place->name);

		if (value_ok(value) ? isnan(truth) || fabs(value.number - truth) <=
							      tolerance(metric, place, truth)
				    : place->kind != PLACE_SYSTEM)
			continue;
		if (wrong++ == 0)
			print_error("%s: %s at %s is %g, not %g %s\n", simulated->platform->id,
				    name, place->name, value.number, truth,
				    model_reason(simulated->model, metric, place));
	}
	return wrong;
}

/* It counts one family of metrics at a time, as a screen does. */
static void recovers_the_truth(void **state)
{
	char *ids = generation_ids();
	const char *rest = ids;
	char id[32];
	int wrong = 0;

	(void)state;
	while (next_word(&rest, id, sizeof(id))) {
		char *spec = xasprintf("%s:cha-hot-slice", id);
		struct simulated *simulated = simulated_new(spec);
		const char *name;

		assert_string_equal(simulated->platform->id, id);
		for (size_t i = 0; (name = sim_truth_metric(i)); i++) {
			simulated_set_metrics(simulated, name, KINDS_ALL, 0.5);
			simulated_run(simulated, 2);
			wrong += check_metric(simulated, name);
		}
		simulated_free(simulated);
		free(spec);
	}
	free(ids);
	assert_int_equal(wrong, 0);
}

/* An event that events.ini forgot would tick at a steady rate, and mislead. */
static void every_built_in_event_has_a_signal(void **state)
{
	char *ids = generation_ids();
	const char *rest = ids;
	char id[32];
	int missing = 0;

	(void)state;
	while (next_word(&rest, id, sizeof(id))) {
		struct simulated *simulated = simulated_new(strcmp(id, "spr") == 0 ? "max" : id);
		struct decoder decoder;
		struct quantity_sum sum;

		decoder_init(&decoder, simulated->platform, simulated->machine);
		for (size_t i = 0; i < events_count(decoder.events); i++) {
			const struct event *event = events_at(decoder.events, i);

			/* Emerald Rapids inherits HBM's events, but no model of it has HBM. */
			if (strcmp(id, "emr") == 0 && after_prefix(event->name, "UNC_MCHBM_"))
				continue;
			if (event->origin != EVENT_BUILT_IN ||
			    (!event->unavailable && decoder_find(&decoder, event->name, &sum)))
				continue;
			print_error("%s: %s %s\n", id, event->name,
				    event->unavailable ? event->unavailable : "has no signal");
			missing++;
		}
		decoder_clear(&decoder);
		simulated_free(simulated);
	}
	free(ids);
	assert_int_equal(missing, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(recovers_the_truth),
		cmocka_unit_test(every_built_in_event_has_a_signal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
