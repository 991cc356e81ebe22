/* uncoretop explain: counts one metric or event for a moment, and says all that is known of it. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/clock.h"
#include "backend/base/format.h"
#include "backend/base/suggest.h"
#include "backend/base/text.h"
#include "backend/explain/explain.h"
#include "tui/cli/commands.h"
#include "tui/cli/launch.h"

#define GLANCE_NS (250 * NS_PER_MS)

enum { WIDTH = 100 };

/* Intel's metrics go by their own names too. */
static const struct metric *known_metric(const struct catalog *catalog, const char *name)
{
	char *intel_name = xasprintf(INTEL_PREFIX "%s", name);
	const struct metric *metric = catalog_metric(catalog, name);

	if (!metric)
		metric = catalog_metric(catalog, intel_name);
	free(intel_name);
	return metric;
}

static const struct metric *find_subject(struct monitor *monitor, const char *name,
					 struct error *err)
{
	struct catalog *catalog = monitor->catalog;
	struct suggestion suggestion = { .typed = name };

	if (catalog_metric(catalog, name))
		return catalog_metric(catalog, name);
	if (events_find(catalog_events(catalog), name, err))
		return catalog_event_metric(catalog, name, name, err);
	if (err->code != -ENOENT)
		return NULL;
	external_events_add_intel(monitor->external);
	if (known_metric(catalog, name))
		return known_metric(catalog, name);
	for (size_t id = 0; id < catalog_count(catalog); id++)
		if (metric_is_listed(catalog_at(catalog, id)))
			suggest_offer(&suggestion, catalog_at(catalog, id)->name);
	events_suggest(catalog_events(catalog), &suggestion);
	suggest_error(&suggestion, "metric or event", err);
	return NULL;
}

static const struct place *find_place(const struct machine *machine, const char *name,
				      struct error *err)
{
	const struct place *place = machine_place(machine, name);
	struct suggestion suggestion = { .typed = name };

	for (size_t i = 0; !place && i < machine->place_count; i++)
		suggest_offer(&suggestion, machine->places[i].name);
	if (!place)
		suggest_error(&suggestion, "place", err);
	return place;
}

static int count_once(struct monitor *monitor, const struct metric *metric, enum place_kind kind,
		      int64_t interval_ns, struct error *err)
{
	struct pollfd source = { .fd = monitor->source->fd, .events = POLLIN };
	struct metric_set metrics = { 0 };
	int result = MONITOR_NOTHING;

	metric_set_add(&metrics, metric, KIND(kind));
	monitor_set_metrics(monitor, &metrics, (struct timing){ .interval_ns = interval_ns });
	metric_set_clear(&metrics);
	while (result >= 0 && result != MONITOR_INTERVAL) {
		poll(&source, 1, -1);
		result = monitor_next(monitor, err);
	}
	return result < 0 ? result : 0;
}

/* Breaks at blanks. The rest of an equation is indented past its start. */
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
	int64_t interval_ns = options->interval_ns ? options->interval_ns : GLANCE_NS;

	print_warnings(external_events_warnings(monitor->external));
	if (!place)
		return error_code(err);
	if (!metric->unavailable && count_once(monitor, metric, place->kind, interval_ns, err) < 0)
		return error_code(err);
	/* The machine may have changed meanwhile. */
	place = find_place(model_machine(monitor->model), where, err);
	if (!place)
		return error_code(err);
	print_explanation(metric, explain(monitor->model, metric, place));
	if (metric->unavailable && metric->origin == METRIC_BUILT_IN && !options->demo)
		printf("\nTo see it on a simulated server: uncoretop explain --demo %s\n",
		       metric->name);
	return 0;
}

static int run_explain(const struct options *options, struct error *err)
{
	struct warnings warnings = { 0 };
	struct monitor *monitor = launch_monitor(options, options->demo, &warnings, err);
	int status;

	print_warnings(&warnings);
	status = monitor ? explain_with(options, monitor, err) : error_code(err);
	monitor_close(monitor);
	return status;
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
