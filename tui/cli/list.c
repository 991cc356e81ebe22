/* uncoretop list: the names that -m and -e take. */
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/format.h"
#include "backend/base/suggest.h"
#include "backend/base/text.h"
#include "backend/importers/external_events.h"
#include "tui/cli/commands.h"
#include "tui/cli/launch.h"

enum { NAME_COLUMN_LIMIT = 56 }; /* the few longer names push their own line along */

struct row {
	const char *name;
	const char *kind; /* a metric's unit, or an event's PMU */
	const char *meaning;
	const char *unavailable;
};

struct listing {
	struct row *rows;
	size_t count;
};

static void add_metrics(struct listing *listing, const struct catalog *catalog)
{
	for (size_t i = 0; i < catalog_count(catalog); i++) {
		const struct metric *metric = catalog_at(catalog, i);

		if (metric_is_listed(metric))
			*APPEND(listing->rows, listing->count) =
				(struct row){ metric->name, *metric->unit ? metric->unit : "-",
					      metric->meaning, metric->unavailable };
	}
}

static void add_events(struct listing *listing, const struct events *events)
{
	for (size_t i = 0; i < events_count(events); i++) {
		const struct event *event = events_at(events, i);

		*APPEND(listing->rows, listing->count) =
			(struct row){ event->name, event->encoding.family, event->meaning,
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

static int keep_matches(struct listing *listing, const char *globs, const char *kind,
			struct error *err)
{
	struct suggestion suggestion = { .typed = globs };
	size_t kept = 0;

	for (size_t i = 0; i < listing->count; i++)
		if (matches(globs, listing->rows[i].name))
			listing->rows[kept++] = listing->rows[i];
	for (size_t i = 0; !kept && i < listing->count; i++)
		suggest_offer(&suggestion, listing->rows[i].name);
	listing->count = kept;
	return kept ? 0 : suggest_error(&suggestion, kind, err);
}

static int widen(int width, const char *text)
{
	int length = (int)strnlen(text, NAME_COLUMN_LIMIT);

	return length > width ? length : width;
}

static void print_rows(const struct listing *listing)
{
	const struct row *end = listing->rows + listing->count;
	int name_width = 0, kind_width = 0;
	struct text line = { 0 };

	for (const struct row *row = listing->rows; row < end; row++) {
		name_width = widen(name_width, row->name);
		kind_width = widen(kind_width, row->kind);
	}
	for (const struct row *row = listing->rows; row < end; row++) {
		line.length = 0;
		text_printf(&line, "%-*s  %-*s  %s", name_width, row->name, kind_width, row->kind,
			    row->meaning);
		if (row->unavailable)
			text_printf(&line, " [unavailable: %s]", row->unavailable);
		puts(make_printable(line.bytes));
	}
	text_clear(&line);
}

static int run_list(const struct options *options, struct error *err)
{
	const char *what = options->arguments[0];
	const char *globs = options->argument_count > 1 ? options->arguments[1] : "*";
	bool metrics = strcasecmp(what, "metrics") == 0;
	struct warnings warnings = { 0 };
	struct listing listing = { 0 };
	struct monitor *monitor;
	int status;

	if (!metrics && strcasecmp(what, "events") != 0)
		return error_set(err, ERROR_USAGE, "list takes 'metrics' or 'events', not '%s'",
				 what);
	monitor = launch_monitor(options, options->demo, &warnings, err);
	print_warnings(&warnings);
	if (!monitor)
		return error_code(err);
	if (metrics) {
		external_events_add_intel(monitor->external);
		add_metrics(&listing, monitor->catalog);
	} else {
		external_events_add_all(monitor->external);
		add_events(&listing, catalog_events(monitor->catalog));
	}
	print_warnings(external_events_warnings(monitor->external));
	status = keep_matches(&listing, globs, metrics ? "metric" : "event", err);
	print_rows(&listing);
	free(listing.rows);
	monitor_close(monitor);
	return status;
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
