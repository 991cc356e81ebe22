#include "backend/importers/external_events.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "backend/base/background.h"
#include "backend/base/file.h"
#include "backend/events/registry.h"
#include "backend/importers/libpfm.h"
#include "backend/importers/perfmon.h"

/* Intel's files go through these stages in order. */
enum intel_stage { STAGE_UNREAD, STAGE_EVENTS_ADDED, STAGE_DONE };

struct external_events {
	struct catalog *catalog;
	const struct machine *machine;
	char *dir;
	enum intel_stage stage;
	bool has_libpfm;
	struct background reader; /* While it runs, it owns the next two fields. */
	struct perfmon perfmon;
	bool files_read;
	struct warnings warnings;
};

static void read_files(void *context)
{
	struct external_events *external = context;

	if (external->files_read)
		return;
	perfmon_read(&external->perfmon, external->dir, external->machine);
	external->files_read = true;
	malloc_trim(0); /* The parsed JSON took ten times the memory of what is kept. */
}

int external_events_start(struct external_events *external)
{
	if (external->stage == STAGE_DONE)
		return -1;
	/* If the files have been read already, the job only makes its descriptor readable. */
	if (!external->reader.run && background_start(&external->reader, read_files, external) < 0)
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

static void adopt(void *events, struct event *event)
{
	events_adopt(events, event);
}

static void add_libpfm_events(struct external_events *external)
{
	struct events *events = catalog_events(external->catalog);

	if (!external->has_libpfm)
		libpfm_each_event(events_platform(events), external->machine, adopt, events);
	external->has_libpfm = true;
	catalog_share_events(external->catalog);
}

/* This can run while the user's metrics are being loaded, so it must not add any metrics. */
static bool add_more_events(void *context)
{
	struct external_events *external = context;

	if (external->stage < STAGE_EVENTS_ADDED)
		add_intel_events(external);
	else if (!external->has_libpfm)
		add_libpfm_events(external);
	else
		return false;
	return true;
}

void external_events_add_intel(struct external_events *external)
{
	struct events *events = catalog_events(external->catalog);
	eventfd_t ignored;

	if (external->stage == STAGE_DONE)
		return;
	add_intel_events(external);
	events_on_miss(events, NULL, NULL);
	perfmon_add_metrics(&external->perfmon, external->catalog);
	events_on_miss(events, add_more_events, external);
	perfmon_clear(&external->perfmon);
	external->stage = STAGE_DONE;
	if (external->reader.run)
		eventfd_read(external->reader.fd, &ignored);
}

void external_events_add_all(struct external_events *external)
{
	external_events_add_intel(external);
	add_libpfm_events(external);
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
	if (!dir || !*dir) {
		external->dir = file_in_xdg("XDG_DATA_HOME", ".local/share", "perfmon");
		external->stage = access(external->dir, F_OK) == 0 ? STAGE_UNREAD : STAGE_DONE;
	} else {
		/* The name may come from a config file, where no shell has expanded "~/". */
		external->dir = after_prefix(dir, "~/") ? file_in_home(dir + 2) : xstrdup(dir);
	}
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
	warnings_clear(&external->warnings);
	free(external->dir);
	free(external);
}
