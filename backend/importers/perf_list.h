/* This file parses what `perf list --details` prints, and turns its entries into events. */
#pragma once

#include "backend/events/events.h"

struct perf_entry {
	char *name;
	char *pmu;
	char *terms;
	char *meaning;
	bool exact; /* false if a value in `terms` may have lost the bits above its lowest 32 */
};

/* A zeroed list is empty. */
struct perf_list {
	struct perf_entry *entries;
	size_t count;
};

/*
 * Adds the events that have a description and an encoding. The others are generic events and sysfs
 * aliases, which backend/events knows already. Returns true if the entries are exact.
 */
bool perf_list_parse(struct perf_list *list, const char *output);

/*
 * Before 6.6, perf lists only the lowest 32 bits of each value, although it counts with all 64.
 * Its executable holds each event's name and then its whole terms, as plain strings. This restores
 * the entries for which `image`, the executable's contents, gives a single answer.
 */
void perf_list_restore(struct perf_list *list, const char *image, size_t size);

/* These write and read the list as lines of tab-separated fields. Reading overwrites `lines`. */
void perf_list_save(const struct perf_list *list, struct text *lines);
void perf_list_load(struct perf_list *list, char *lines);

void perf_list_clear(struct perf_list *list);

/*
 * Encodes an entry for the machine, and corrects the known mistakes in perf's tables. An entry that
 * cannot be corrected becomes unavailable. The caller owns the event's strings.
 */
struct event perf_entry_event(const struct perf_entry *entry, const struct machine *machine);
