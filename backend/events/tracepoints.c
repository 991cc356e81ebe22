/* This file finds the kernel's tracepoints, such as iommu:map, in tracefs. */
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/events/registry.h"
#include "backend/machine/sysfs.h"

#define TRACEFS "/sys/kernel/tracing"
#define ONLY_ROOT "only root can read tracepoints in " TRACEFS

/* Returns the folder of tracepoints, or NULL and the reason why it cannot be read. */
static const char *find_folder(const char **why)
{
	static const char *const folders[] = { TRACEFS "/events",
					       "/sys/kernel/debug/tracing/events" };

	*why = "tracefs is not mounted (sudo mount -t tracefs tracefs " TRACEFS ")";
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		if (access(folders[i], R_OK | X_OK) == 0)
			return folders[i];
		if (errno == EACCES && i == 0)
			*why = ONLY_ROOT;
	}
	return NULL;
}

bool events_add_tracepoint(struct events *events, const char *system, const char *name,
			   bool or_reason)
{
	struct sysfs fs = { .root = "" };
	const char *why, *folder = find_folder(&why);
	int64_t id = folder ? sysfs_number(&fs, -1, "%s/%s/%s/id", folder, system, name) : -1;
	char *spec = xasprintf("%s:%s", system, name);
	bool adds = !events_named(events, spec) &&
		    (folder ? id >= 0 || sysfs_exists(&fs, "%s/%s/%s/id", folder, system, name)
			    : or_reason);

	if (adds) {
		struct event event = event_of_family(events_machine(events), TRACEPOINT_FAMILY);

		if (id >= 0)
			event.encoding.config[0] = (uint64_t)id;
		else if (!event.unavailable)
			event.unavailable = xstrdup(folder ? ONLY_ROOT : why);
		events_add(events, &event, spec, "A tracepoint of the kernel", EVENT_TRACEPOINT);
	}
	free(spec);
	sysfs_clear(&fs);
	return adds;
}

char *tracepoints_matching(const char *system, const char *name)
{
	const char *why, *folder = find_folder(&why);
	char *pattern = xasprintf("%s/%s/%s/id", folder ? folder : "", system, name);
	struct text list = { 0 };
	glob_t found = { 0 };

	text_add(&list, "");
	if (folder && glob(pattern, 0, NULL, &found) == 0) {
		for (size_t i = 0; i < found.gl_pathc; i++) {
			char *path = found.gl_pathv[i] + strlen(folder) + 1;

			*strrchr(path, '/') = '\0';
			*strchr(path, '/') = ':';
			text_add_item(&list, ",", path);
		}
	}
	globfree(&found);
	free(pattern);
	return text_take(&list);
}

void events_add_tracepoints(struct events *events)
{
	char *list, *name;

	if (!machine_family(events_machine(events), TRACEPOINT_FAMILY))
		return;
	list = tracepoints_matching("*", "*");
	for (char *rest = list; *list && (name = strsep(&rest, ","));) {
		const char *system = strsep(&name, ":");

		events_add_tracepoint(events, system, name, false);
	}
	free(list);
}
