/* `uncoretop explain` counts one metric or event briefly, and prints all that is known of it. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/clock.h"
#include "backend/base/format.h"
#include "backend/base/suggest.h"
#include "backend/base/text.h"
#include "backend/explain/explain.h"
#include "backend/monitor/loop.h"
#include "tui/cli/commands.h"
#include "tui/cli/launch.h"

#define DEFAULT_INTERVAL_NS (250 * NS_PER_MS)

enum { WIDTH = 100 };

/* Looks for a metric, then an event, then one of Intel's metrics with or without its prefix. */
static const struct metric *find_subject(struct monitor *monitor, const char *name,
					 struct error *err)
{
	struct catalog *catalog = monitor->catalog;
	struct suggestion suggestion = { .typed = name };
	const struct metric *metric = catalog_metric(catalog, name);
	char *intel_name;

	if (metric)
		return metric;
	if (events_find(catalog_events(catalog), name, err))
		return catalog_event_metric(catalog, name, name, err);
	if (err->code != -ENOENT)
		return NULL;
	external_events_add_intel(monitor->external);
	intel_name = xasprintf(INTEL_PREFIX "%s", name);
	metric = catalog_metric(catalog, name) ? catalog_metric(catalog, name)
					       : catalog_metric(catalog, intel_name);
	free(intel_name);
	if (metric)
		return metric;
	for (size_t id = 0; id < catalog_count(catalog); id++)
		if (metric_is_listed(catalog_at(catalog, id)))
			suggest_add_candidate(&suggestion, catalog_at(catalog, id)->name);
	events_suggest(catalog_events(catalog), &suggestion);
	suggest_error(&suggestion, "metric or event", err);
	events_add_advice(catalog_events(catalog), err);
	return NULL;
}

static const struct place *find_place(const struct machine *machine, const char *name,
				      struct error *err)
{
	const struct place *place = machine_place(machine, name);
	struct suggestion suggestion = { .typed = name };

	for (size_t i = 0; !place && i < machine->place_count; i++)
		suggest_add_candidate(&suggestion, machine->places[i].name);
	if (!place)
		suggest_error(&suggestion, "place", err);
	return place;
}

/* Wraps a line at spaces. The continuation lines of an equation get a deeper indent. */
static void print_wrapped(const char *line)
{
	int indent = after_prefix(line, "  ") ? 4 : 2;
	int hanging = strstr(line, "= ") ? 6 : indent;

	for (; *(line += strspn(line, " ")); indent = hanging) {
		size_t room = (size_t)(WIDTH - indent);
		const char *end = line + strnlen(line, room);

		if (*end) {
			end = memrchr(line, ' ', room + 1);
			end = end ? end : strchrnul(line, ' ');
		}
		printf("%*s%.*s\n", indent, "", (int)(end - line), line);
		line = end;
	}
}

static void print_explanation(const struct metric *metric, struct explanation explanation)
{
	char *title = strcasecmp(metric->title, metric->name) == 0
			      ? xstrdup(metric->name)
			      : xasprintf("%s: %s", metric->name, metric->title);

	puts(make_printable(title));
	free(title);
	for (size_t i = 0; i < explanation.count; i++) {
		const struct passage *passage = &explanation.passages[i];

		printf("\n%s\n", passage->heading);
		for (char *rest = passage->text, *line; (line = strsep(&rest, "\n"));) {
			if (passage->verbatim)
				printf("  %s\n", make_printable(line));
			else
				print_wrapped(make_printable(line));
		}
	}
	explanation_clear(&explanation);
}

static int explain_with(const struct options *options, struct monitor *monitor, struct error *err)
{
	const char *where = options->argument_count > 1 ? options->arguments[1] : "system";
	const struct metric *metric = find_subject(monitor, options->arguments[0], err);
	const struct place *place = metric ? find_place(monitor->machine, where, err) : NULL;
	int64_t interval_ns = options->interval_ns ? options->interval_ns : DEFAULT_INTERVAL_NS;
	struct metric_set metrics = { 0 };
	int status;

	print_warnings(external_events_warnings(monitor->external));
	if (!place)
		return error_code(err);
	metric_set_add(&metrics, metric, KIND(place->kind));
	status = metric->unavailable ? 0 : loop_count_once(monitor, &metrics, interval_ns, err);
	metric_set_clear(&metrics);
	if (status < 0)
		return status;
	/* The machine may have changed during the count, so the place is looked up again. */
	place = find_place(model_machine(monitor->model), where, err);
	if (!place)
		return error_code(err);
	print_explanation(metric, explain(monitor->model, metric, place));
	if (metric->unavailable && metric->origin == METRIC_BUILT_IN && !options->demo)
		printf("\nTo see it on a simulated server: uncoretop explain --demo %s\n",
		       metric->name);
	return 0;
}

static enum exit_status run_explain(const struct options *options)
{
	struct launch launch = { .options = options };
	struct error err;
	int status = launch_open(&launch, &err);

	if (status == 0)
		status = explain_with(options, launch.monitor, &err);
	launch_close(&launch);
	return exit_status_of(status, &err);
}

const struct command explain_command = {
	.name = "explain",
	.usage = "NAME [PLACE]",
	.summary = "a metric or event: meaning, formula, encodings, and the same with perf",
	.options = "interval cpu socket demo events-dir",
	.least_arguments = 1,
	.most_arguments = 2,
	.run = run_explain,
};
