/* Compares every built-in encoding with Intel's JSON, and counts how much of that JSON loads. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/encoding_check.h"

static size_t check_built_in(const struct generation *generation, const struct perfmon *perfmon)
{
	struct phrase_counts verdicts = { 0 };
	struct ini settings = encoding_settings();
	size_t wrong = 0;

	for (size_t i = 0; i < events_count(generation->events); i++) {
		const struct event *event = events_at(generation->events, i);
		struct text spec = { 0 };
		const char *verdict;

		if (event->origin != EVENT_BUILT_IN)
			continue;
		verdict = event->unavailable
				  ? "not checked: the simulated machine lacks its PMU or a field"
				  : encoding_confirm(generation, perfmon, event);
		if (!verdict) {
			encoding_describe(generation->events, &event->encoding, NULL, &spec);
			if (encoding_exception(&settings, generation, event->name, spec.bytes))
				verdict =
					"not confirmed by Intel's files, but listed in " ENCODING_SETTINGS;
		}
		if (!verdict) {
			printf("  WRONG: %s = %s\n", event->name, spec.bytes);
			wrong++;
		}
		phrase_counts_add(&verdicts, verdict ? verdict : "WRONG");
		text_clear(&spec);
	}
	phrase_counts_print(&verdicts, "built-in events");
	ini_clear(&settings);
	return wrong;
}

static void count_intels(const struct generation *generation, struct perfmon *perfmon)
{
	struct phrase_counts events = { 0 }, metrics = { 0 };
	size_t first = catalog_count(generation->catalog);
	size_t thresholds = 0;

	for (size_t i = 0; i < perfmon->event_count; i++)
		phrase_counts_add(&events, perfmon->events[i].unavailable
						   ? perfmon->events[i].unavailable
						   : "load");
	phrase_counts_print(&events, "Intel's events, on the simulated machine");
	perfmon_add_events(perfmon, generation->events);
	perfmon_add_metrics(perfmon, generation->catalog);
	for (size_t i = first; i < catalog_count(generation->catalog); i++) {
		const struct metric *metric = catalog_at(generation->catalog, i);

		if (!metric_is_listed(metric))
			continue;
		phrase_counts_add(&metrics, metric->unavailable ? metric->unavailable : "load");
		thresholds += metric->threshold != NULL;
	}
	phrase_counts_print(&metrics, "Intel's formulas");
	printf("  %7zu thresholds load\n", thresholds);
}

static size_t check(const struct generation *generation, void *dir)
{
	struct perfmon perfmon = { 0 };
	size_t faults;

	printf("%s (model %#x)\n", generation->platform->name, generation->machine->model);
	perfmon_read(&perfmon, dir, generation->machine);
	faults = perfmon.warnings.count;
	for (size_t i = 0; i < faults; i++)
		printf("  %s\n", perfmon.warnings.texts[i]);
	if (!faults) {
		faults = check_built_in(generation, &perfmon);
		count_intels(generation, &perfmon);
	}
	perfmon_clear(&perfmon);
	return faults;
}

int main(int argc, char **argv)
{
	size_t faults;

	if (argc != 2) {
		fputs("usage: make check-encodings PERFMON=DIR\n", stderr);
		return 2;
	}
	faults = check_each_platform(check, argv[1]);
	printf("%zu faults\n", faults);
	return faults > 0;
}
