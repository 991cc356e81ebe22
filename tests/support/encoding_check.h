/* Compares built-in encodings with an event table in the format of Intel's perfmon JSON. */
#pragma once

#include "backend/importers/perfmon.h"
#include "tests/support/generation.h"

#define ENCODING_SETTINGS "tests/encodings/perf_tables.ini"

/* This counts how often each phrase was added. It keeps the pointers that it is given. */
struct phrase_counts {
	struct phrase_count {
		const char *phrase;
		size_t count;
	} * items;
	size_t count;
};

void phrase_counts_add(struct phrase_counts *counts, const char *phrase);

/* Prints the counts and frees them. */
void phrase_counts_print(struct phrase_counts *counts, const char *title);

/* Whether the table has an event with exactly this name. */
bool table_has_event(const struct perfmon *table, const char *name);

/* Says how the table or the kernel confirms an available event's encoding; NULL if neither does. */
const char *encoding_confirm(const struct generation *generation, const struct perfmon *table,
			     const struct event *event);

/* Reads ENCODING_SETTINGS, and ends the program if it has a mistake. */
struct ini encoding_settings(void);

/* The entry of the settings that lists the event with exactly this encoding, or NULL. */
const struct ini_entry *encoding_exception(const struct ini *settings,
					   const struct generation *generation, const char *name,
					   const char *spec);

/*
 * Calls `check` for every generation and every variant, such as the -D parts. Returns the sum of
 * the results.
 */
size_t check_each_platform(size_t (*check)(const struct generation *generation, void *context),
			   void *context);
