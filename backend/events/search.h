/* This is an incremental search over the names and descriptions of events or any other items. */
#pragma once

#include "backend/base/text.h"

/* A zeroed search is empty. Items are numbered from 0 in the order in which they are added. */
struct search {
	struct text folded; /* each name and meaning, in lower case */
	struct search_item *items;
	size_t count;
	size_t *matches; /* the numbers of the items that the last search_run() found */
	size_t match_count;
};

void search_add(struct search *search, const char *name, const char *meaning);

/*
 * Finds the items that contain every word of `query`, in any letter case and order. An exact name
 * ranks first, then names that contain all the words, then the rest. It allocates nothing.
 */
void search_run(struct search *search, const char *query);

void search_clear(struct search *search);
