#include "backend/importers/external_events.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/base/thread.h"
#include "backend/events/registry.h"
#include "backend/importers/libpfm.h"
#include "backend/importers/perfmon.h"

/* How far Intel's files have come. */
enum stage { STAGE_UNREAD, STAGE_READING, STAGE_EVENTS_ADDED, STAGE_DONE };

struct external_events {
	struct catalog *catalog;
	const struct machine *machine;
	char *dir; /* NULL if there are no files to read */
	enum stage stage;
	bool has_libpfm;
	struct perfmon perfmon; /* the thread's while STAGE_READING */
	pthread_t thread;
	int ready_fd;
	struct warnings warnings;
};

static char *default_dir(void)
{
	char *dir = file_in_xdg("XDG_DATA_HOME", ".local/share", "perfmon");

	if (access(dir, F_OK) == 0)
		return dir;
	free(dir);
	return NULL;
}

/* No shell has seen a config file's "~/". */
static char *named_dir(const char *dir)
{
	return after_prefix(dir, "~/") ? file_in_home(dir + 2) : xstrdup(dir);
}

static void *read_files(void *context)
{
	struct external_events *external = context;

	perfmon_read(&external->perfmon, external->dir, external->machine);
	malloc_trim(0); /* the parsed JSON was ten times the size of what is kept */
	if (external->ready_fd >= 0)
		eventfd_write(external->ready_fd, 1);
	return NULL;
}

int external_events_start(struct external_events *external)
{
	if (external->stage == STAGE_DONE)
		return -1;
	if (external->ready_fd >= 0)
		return external->ready_fd;
	external->ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (external->ready_fd < 0)
		return -1;
	if (external->stage == STAGE_UNREAD &&
	    thread_start(&external->thread, read_files, external) == 0)
		external->stage = STAGE_READING;
	else
		eventfd_write(external->ready_fd,
			      1); /* external_events_add_intel() does what is left */
	return external->ready_fd;
}

static void add_intel_events(struct external_events *external)
{
	if (external->stage >= STAGE_EVENTS_ADDED)
		return;
	if (external->stage == STAGE_READING)
		pthread_join(external->thread, NULL);
	else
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

/* This may run in the middle of loading the user's metrics, so it leaves the catalogue alone. */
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
	if (external->ready_fd >= 0)
		eventfd_read(external->ready_fd, &ignored);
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
	external->dir = dir && *dir ? named_dir(dir) : default_dir();
	external->stage = external->dir ? STAGE_UNREAD : STAGE_DONE;
	external->ready_fd = -1;
	events_on_miss(catalog_events(catalog), add_more_events, external);
	return external;
}

void external_events_free(struct external_events *external)
{
	if (!external)
		return;
	if (external->stage == STAGE_READING)
		pthread_join(external->thread, NULL);
	if (external->ready_fd >= 0)
		close(external->ready_fd);
	events_on_miss(catalog_events(external->catalog), NULL, NULL);
	perfmon_clear(&external->perfmon);
	warnings_clear(&external->warnings);
	free(external->dir);
	free(external);
}
