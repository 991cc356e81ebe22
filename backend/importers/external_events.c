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

struct library {
	struct catalog *catalog;
	const struct machine *machine;
	char *dir; /* NULL if there are no files to read */
	enum stage stage;
	bool has_libpfm;
	struct perfmon perfmon; /* the thread's while STAGE_READING */
	pthread_t thread;
	int ready_fd;
	struct problems problems;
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
	struct library *library = context;

	perfmon_read(&library->perfmon, library->dir, library->machine);
	malloc_trim(0); /* the parsed JSON was ten times the size of what is kept */
	if (library->ready_fd >= 0)
		eventfd_write(library->ready_fd, 1);
	return NULL;
}

int library_start(struct library *library)
{
	if (library->stage == STAGE_DONE)
		return -1;
	if (library->ready_fd >= 0)
		return library->ready_fd;
	library->ready_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (library->ready_fd < 0)
		return -1;
	if (library->stage == STAGE_UNREAD &&
	    thread_start(&library->thread, read_files, library) == 0)
		library->stage = STAGE_READING;
	else
		eventfd_write(library->ready_fd, 1); /* library_add_intel() does what is left */
	return library->ready_fd;
}

static void add_intel_events(struct library *library)
{
	if (library->stage >= STAGE_EVENTS_ADDED)
		return;
	if (library->stage == STAGE_READING)
		pthread_join(library->thread, NULL);
	else
		read_files(library);
	library->stage = STAGE_EVENTS_ADDED;
	perfmon_add_events(&library->perfmon, catalog_events(library->catalog));
	catalog_share_events(library->catalog);
	library->problems = library->perfmon.problems;
	library->perfmon.problems = (struct problems){ 0 };
}

static void adopt(void *events, struct event *event)
{
	events_adopt(events, event);
}

static void add_libpfm_events(struct library *library)
{
	struct events *events = catalog_events(library->catalog);

	if (!library->has_libpfm)
		libpfm_each_event(events_platform(events), library->machine, adopt, events);
	library->has_libpfm = true;
	catalog_share_events(library->catalog);
}

/* This may run in the middle of loading the user's metrics, so it leaves the catalogue alone. */
static bool add_more_events(void *context)
{
	struct library *library = context;

	if (library->stage < STAGE_EVENTS_ADDED)
		add_intel_events(library);
	else if (!library->has_libpfm)
		add_libpfm_events(library);
	else
		return false;
	return true;
}

void library_add_intel(struct library *library)
{
	struct events *events = catalog_events(library->catalog);
	eventfd_t ignored;

	if (library->stage == STAGE_DONE)
		return;
	add_intel_events(library);
	events_on_miss(events, NULL, NULL);
	perfmon_add_metrics(&library->perfmon, library->catalog);
	events_on_miss(events, add_more_events, library);
	perfmon_clear(&library->perfmon);
	library->stage = STAGE_DONE;
	if (library->ready_fd >= 0)
		eventfd_read(library->ready_fd, &ignored);
}

void library_add_all(struct library *library)
{
	library_add_intel(library);
	add_libpfm_events(library);
}

struct problems *library_problems(struct library *library)
{
	return &library->problems;
}

struct library *library_new(struct catalog *catalog, const char *dir)
{
	struct library *library = xcalloc(1, sizeof(*library));

	library->catalog = catalog;
	library->machine = events_machine(catalog_events(catalog));
	library->dir = dir && *dir ? named_dir(dir) : default_dir();
	library->stage = library->dir ? STAGE_UNREAD : STAGE_DONE;
	library->ready_fd = -1;
	events_on_miss(catalog_events(catalog), add_more_events, library);
	return library;
}

void library_free(struct library *library)
{
	if (!library)
		return;
	if (library->stage == STAGE_READING)
		pthread_join(library->thread, NULL);
	if (library->ready_fd >= 0)
		close(library->ready_fd);
	events_on_miss(catalog_events(library->catalog), NULL, NULL);
	perfmon_clear(&library->perfmon);
	problems_clear(&library->problems);
	free(library->dir);
	free(library);
}
