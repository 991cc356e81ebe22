/* `uncoretop list` prints the names that -m and -e accept. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "backend/base/format.h"
#include "backend/base/suggest.h"
#include "backend/base/text.h"
#include "tui/cli/commands.h"
#include "tui/cli/launch.h"

/* The few names that are longer than this overflow their column, so the rest stay compact. */
enum { NAME_COLUMN_LIMIT = 56 };

struct list_row {
	const char *name;
	const char *kind; /* a metric's unit, or an event's PMU */
	const char *meaning;
	const char *unavailable;
};

struct name_list {
	struct list_row *rows;
	size_t count;
};

static void add_metrics(struct name_list *list, struct monitor *monitor)
{
	external_events_add_intel(monitor->external);
	for (size_t i = 0; i < catalog_count(monitor->catalog); i++) {
		const struct metric *metric = catalog_at(monitor->catalog, i);

		if (metric_is_listed(metric))
			*APPEND(list->rows, list->count) =
				(struct list_row){ metric->name, *metric->unit ? metric->unit : "-",
						   metric->meaning, metric->unavailable };
	}
}

static void add_events(struct name_list *list, struct monitor *monitor)
{
	const struct events *events = catalog_events(monitor->catalog);

	external_events_add_all(monitor->external);
	for (size_t i = 0; i < events_count(events); i++) {
		const struct event *event = events_at(events, i);

		*APPEND(list->rows, list->count) =
			(struct list_row){ event->name, event->encoding.family, event->meaning,
					   event->unavailable };
	}
}

/* A word with no wildcard matches anywhere in a name. */
static bool matches(const char *globs, const char *name)
{
	char glob[256];

	while (next_word(&globs, glob, sizeof(glob)))
		if (strpbrk(glob, "*?[") ? fnmatch(glob, name, FNM_CASEFOLD) == 0
					 : strcasestr(name, glob) != NULL)
			return true;
	return false;
}

static int keep_matches(struct name_list *list, const char *globs, const char *kind,
			struct error *err)
{
	struct suggestion suggestion = { .typed = globs };
	size_t kept = 0;

	for (size_t i = 0; i < list->count; i++)
		if (matches(globs, list->rows[i].name))
			list->rows[kept++] = list->rows[i];
	for (size_t i = 0; !kept && i < list->count; i++)
		suggest_add_candidate(&suggestion, list->rows[i].name);
	list->count = kept;
	return kept ? 0 : suggest_error(&suggestion, kind, err);
}

static void print_rows(const struct name_list *list)
{
	const struct list_row *end = list->rows + list->count;
	int name_width = 0, kind_width = 0;
	struct text line = { 0 };

	for (const struct list_row *row = list->rows; row < end; row++) {
		name_width = MAX(name_width, (int)strnlen(row->name, NAME_COLUMN_LIMIT));
		kind_width = MAX(kind_width, (int)strnlen(row->kind, NAME_COLUMN_LIMIT));
	}
	for (const struct list_row *row = list->rows; row < end; row++) {
		line.length = 0;
		text_printf(&line, "%-*s  %-*s  %s", name_width, row->name, kind_width, row->kind,
			    row->meaning);
		if (row->unavailable)
			text_printf(&line, " [unavailable: %s]", row->unavailable);
		puts(make_printable(line.bytes));
	}
	text_clear(&line);
}

static enum exit_status run_list(const struct options *options)
{
	const char *what = options->arguments[0];
	const char *globs = options->argument_count > 1 ? options->arguments[1] : "*";
	bool metrics = strcasecmp(what, "metrics") == 0;
	struct launch launch = { .options = options };
	struct name_list list = { 0 };
	struct error err;
	int status;

	if (metrics || strcasecmp(what, "events") == 0)
		status = launch_open(&launch, &err);
	else
		status = error_set(&err, ERROR_USAGE, "list takes 'metrics' or 'events', not '%s'",
				   what);
	if (status == 0) {
		(metrics ? add_metrics : add_events)(&list, launch.monitor);
		print_warnings(external_events_warnings(launch.monitor->external));
		status = keep_matches(&list, globs, metrics ? "metric" : "event", &err);
		if (status < 0 && !metrics)
			events_add_advice(catalog_events(launch.monitor->catalog), &err);
		print_rows(&list);
	}
	free(list.rows);
	launch_close(&launch);
	return exit_status_of(status, &err);
}

const struct command list_command = {
	.name = "list",
	.usage = "metrics|events [GLOB]",
	.summary = "names, units and one-line meanings",
	.options = "demo events-dir",
	.least_arguments = 1,
	.most_arguments = 2,
	.run = run_list,
};
