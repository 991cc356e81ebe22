#include "backend/sampler/os_files.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

struct os_source {
	const struct plan_group *group;
	int fd;
	bool shares_file; /* it is in the same file as the previous source */
	uint64_t last;
	uint64_t wrapped; /* what has been lost to wrapping so far */
};

static bool is_same_file(const struct os_counter *previous, const struct os_counter *os)
{
	return previous && strcmp(previous->path, os->path) == 0;
}

void os_files_count(const struct plan *plan, size_t *descriptors)
{
	const struct os_counter *previous = NULL;

	for (const struct plan_group *group = plan->groups;
	     group < plan->groups + plan->group_count; group++) {
		if (!group->os)
			continue;
		descriptors[plan->counters[group->first].event] +=
			!is_same_file(previous, group->os);
		previous = group->os;
	}
}

void os_files_open(struct os_files *files, struct plan *plan)
{
	const struct os_counter *previous = NULL;
	int fd = -1;

	os_files_close(files);
	for (const struct plan_group *group = plan->groups;
	     group < plan->groups + plan->group_count; group++) {
		struct plan_event *event = &plan->events[plan->counters[group->first].event];
		bool shares_file;

		if (!group->os)
			continue;
		shares_file = is_same_file(previous, group->os);
		if (!shares_file)
			fd = files->kernel->ops->open_file(files->kernel, group->os->path);
		if (fd < 0 && !event->open_error)
			event->open_error =
				xasprintf("cannot read %s: %s", group->os->path, strerror(-fd));
		*APPEND(files->sources, files->count) =
			(struct os_source){ .group = group, .fd = fd, .shares_file = shares_file };
		previous = group->os;
	}
}

void os_files_close(struct os_files *files)
{
	for (size_t i = 0; i < files->count; i++)
		if (files->sources[i].fd >= 0 && !files->sources[i].shares_file)
			files->kernel->ops->close(files->kernel, files->sources[i].fd);
	free(files->sources);
	text_clear(&files->text);
	*files = (struct os_files){ .kernel = files->kernel };
}

/* Reads the file in one call, so that its numbers are consistent. Returns "" on failure. */
static const char *load(struct os_files *files, struct os_source *source)
{
	struct kernel *kernel = files->kernel;
	struct text *text = &files->text;

	for (size_t room = 4096;; room = text->capacity) {
		char *bytes = text_reserve(text, room);
		ssize_t got =
			kernel->ops->read_file(kernel, source->fd, bytes, text->capacity - 1, 0);
		/* If an interface or resctrl group was recreated, the old descriptor is dead. */
		int fd = got < 0 ? kernel->ops->open_file(kernel, source->group->os->path) : -1;

		bytes[got < 0 ? 0 : got] = '\0';
		if (fd >= 0) {
			kernel->ops->close(kernel, source->fd);
			source->fd = fd;
		}
		if (got < (ssize_t)text->capacity - 1)
			return bytes;
	}
}

/* Counters come in the file's order, so the search starts where the last one was found. */
static bool parse(struct os_source *source, const char *text, const char **cursor, uint64_t *count)
{
	const struct os_counter *os = source->group->os;
	uint64_t number;
	const char *key = *os->key ? os_counter_parse(os, *cursor, &number) : NULL;

	if (!key)
		key = os_counter_parse(os, text, &number);
	if (!key)
		return false;
	*cursor = key;
	if (number < source->last)
		source->wrapped += os->wrap;
	source->last = number;
	*count = (number + source->wrapped) * os->scale;
	return true;
}

void os_files_read(struct os_files *files, uint64_t *words)
{
	const char *text = "";
	const char *cursor = text;
	uint64_t now_ns = 0;

	for (size_t i = 0; i < files->count; i++) {
		struct os_source *source = &files->sources[i];
		uint64_t *reading = words + source->group->offset;

		memset(reading, 0, (READING_VALUES + 1) * sizeof(*reading));
		if (source->fd < 0) {
			reading[READING_COUNT] = READING_OPEN_FAILED;
			continue;
		}
		if (!source->shares_file) {
			cursor = text = load(files, source);
			now_ns = (uint64_t)files->kernel->ops->now_ns(files->kernel,
								      CLOCK_MONOTONIC);
		}
		reading[READING_COUNT] = parse(source, text, &cursor, &reading[READING_VALUES]);
		reading[READING_ENABLED_NS] = reading[READING_RUNNING_NS] = now_ns;
	}
}
