#include "backend/importers/external_events.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "backend/base/background.h"
#include "backend/events/registry.h"
#include "backend/importers/corrections.h"
#include "backend/importers/libpfm.h"
#include "backend/importers/perf_tables.h"
#include "backend/importers/perfmon.h"
#include "backend/importers/sources.h"

/* Intel's files go through these stages in order. */
enum intel_stage { STAGE_UNREAD, STAGE_EVENTS_ADDED, STAGE_DONE };

struct external_events {
	struct catalog *catalog;
	const struct machine *machine;
	char *dir; /* of Intel's files, or NULL */
	enum intel_stage stage;
	bool has_perf;
	bool has_rest; /* whether libpfm4's events and the tracepoints have been added */
	struct warnings warnings;
	struct text advice;
	struct corrections corrections; /* loaded when they are first needed */

	/* While the reader runs, it owns the fields after it. */
	struct background reader;
	struct perfmon perfmon;
	bool files_read;
	struct perf_list perf;
	struct error perf_error;
	bool perf_read;
};

static void read_files(struct external_events *external)
{
	if (external->files_read || !external->dir)
		return;
	perfmon_read(&external->perfmon, external->dir, external->machine);
	external->files_read = true;
	malloc_trim(0); /* The parsed JSON took ten times the memory of what is kept. */
}

static void read_perf(struct external_events *external)
{
	struct error err;

	if (external->perf_read)
		return;
	if (perf_tables_read(&external->perf, external->machine, &err) < 0)
		external->perf_error = err;
	external->perf_read = true;
}

static void read_both(void *external)
{
	read_files(external);
	read_perf(external);
}

int external_events_start(struct external_events *external)
{
	if (external->stage == STAGE_DONE && external->has_perf)
		return -1;
	/* If everything has been read already, the job only makes its descriptor readable. */
	if (!external->reader.run && background_start(&external->reader, read_both, external) < 0)
		return -1;
	return external->reader.fd;
}

static void add_intel_events(struct external_events *external)
{
	background_join(&external->reader);
	if (external->stage >= STAGE_EVENTS_ADDED)
		return;
	read_files(external);
	external->stage = STAGE_EVENTS_ADDED;
	perfmon_add_events(&external->perfmon, catalog_events(external->catalog));
	catalog_share_events(external->catalog);
	external->warnings = external->perfmon.warnings;
	external->perfmon.warnings = (struct warnings){ 0 };
}

/* Lists an event of perf's or libpfm4's. */
static void adopt(void *context, struct event *event)
{
	struct external_events *external = context;
	struct events *events = catalog_events(external->catalog);

	if (!external->corrections.machine)
		corrections_load(&external->corrections, events_platform(events),
				 external->machine);
	corrections_apply(&external->corrections, event);
	events_adopt(events, event);
}

static void add_perf_events(struct external_events *external)
{
	background_join(&external->reader);
	if (external->has_perf)
		return;
	read_perf(external);
	external->has_perf = true;
	for (size_t i = 0; i < external->perf.count; i++) {
		struct event event =
			perf_entry_event(&external->perf.entries[i], external->machine);

		adopt(external, &event);
	}
	catalog_share_events(external->catalog);
	perf_list_clear(&external->perf);
	malloc_trim(0);
}

/* Writes which sources are missing, with the command for the first of them. */
static void write_advice(struct external_events *external)
{
	const struct machine *machine = external->machine;
	const struct source_advice *first = NULL;
	struct text *advice = &external->advice;

	text_add(advice, "");
	/* perf lists no events for a PMU that is absent, and no source would make them count. */
	if (!machine_family(machine, "cpu")) {
		text_printf(advice, "This %s has no hardware counters.",
			    machine->guest ? "virtual machine" : "kernel");
		return;
	}
	if (external->perf_error.code < 0 && external->perf_error.code != -ENOENT)
		text_printf(advice, "perf's events are missing: %s. ", external->perf_error.text);
	for (enum event_source source = 0; source < EVENT_SOURCES; source++) {
		const struct source_advice *missing = source_missing(source, external->dir);

		if (!missing || (source == SOURCE_PERF && machine->origin != ORIGIN_HOST))
			continue;
		text_printf(advice, "%s%s", first ? ", " : "Missing sources: ", missing->name);
		first = first ? first : missing;
	}
	if (first)
		text_printf(advice, ". For more events, run: %s", first->command);
}

static void add_rest(struct external_events *external)
{
	struct events *events = catalog_events(external->catalog);

	if (!external->has_rest) {
		libpfm_each_event(events_platform(events), external->machine, adopt, external);
		events_add_tracepoints(events);
		write_advice(external);
		events_set_advice(events, external->advice.bytes);
	}
	external->has_rest = true;
	catalog_share_events(external->catalog);
}

/* This can run while the user's metrics are being loaded, so it must not add any metrics. */
static bool add_more_events(void *context)
{
	struct external_events *external = context;

	if (external->stage < STAGE_EVENTS_ADDED)
		add_intel_events(external);
	else if (!external->has_perf)
		add_perf_events(external);
	else if (!external->has_rest)
		add_rest(external);
	else
		return false;
	return true;
}

void external_events_add_intel(struct external_events *external)
{
	struct events *events = catalog_events(external->catalog);
	eventfd_t ignored;

	if (external->stage != STAGE_DONE) {
		add_intel_events(external);
		events_on_miss(events, NULL, NULL);
		perfmon_add_metrics(&external->perfmon, external->catalog);
		events_on_miss(events, add_more_events, external);
		perfmon_clear(&external->perfmon);
		external->stage = STAGE_DONE;
	}
	if (external->reader.run) {
		add_perf_events(external);
		eventfd_read(external->reader.fd, &ignored);
	}
}

void external_events_add_all(struct external_events *external)
{
	external_events_add_intel(external);
	add_perf_events(external);
	add_rest(external);
}

struct warnings *external_events_warnings(struct external_events *external)
{
	return &external->warnings;
}

struct external_events *external_events_new(struct catalog *catalog, const char *dir)
{
	struct external_events *external = xcalloc(1, sizeof(*external));

	external->catalog = catalog;
	external->machine = events_machine(catalog_events(catalog));
	external->dir = source_intel_dir(dir);
	external->stage = external->dir ? STAGE_UNREAD : STAGE_DONE;
	/* perf lists only the events of this host's PMUs, which a simulated server does not share.
	 */
	external->has_perf = external->perf_read = external->machine->origin != ORIGIN_HOST;
	events_on_miss(catalog_events(catalog), add_more_events, external);
	return external;
}

void external_events_free(struct external_events *external)
{
	if (!external)
		return;
	background_clear(&external->reader);
	events_on_miss(catalog_events(external->catalog), NULL, NULL);
	perfmon_clear(&external->perfmon);
	events_set_advice(catalog_events(external->catalog), NULL);
	perf_list_clear(&external->perf);
	corrections_clear(&external->corrections);
	text_clear(&external->advice);
	warnings_clear(&external->warnings);
	free(external->dir);
	free(external);
}
