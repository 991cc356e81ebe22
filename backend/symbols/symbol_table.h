/* A symbol table finds the function or variable that covers an offset. */
#pragma once

#include "backend/base/text.h"

/* No file's names may take more than this, so that a position in them fits in an entry. */
enum { SYMBOL_NAMES_LIMIT = 256 << 20 };

struct symbol_entry {
	uint64_t offset;
	uint32_t size;
	unsigned name : 30;   /* its position in the table's `names` */
	unsigned binding : 2; /* 0 for weak, 1 for local and 2 for global */
};

/* A zeroed struct is an empty table. */
struct symbol_table {
	struct symbol_entry *entries;
	size_t count;
	struct text names; /* Each name ends in a NUL. */
};

/* This says which of two overlapping symbols is kept. */
enum overlap_rule {
	KEEP_BEST_ALIAS, /* one with a name, then the larger, then the one that perf would choose */
	KEEP_LATEST,	 /* the one whose name was added last */
};

/* Adds a symbol and a copy of its name. The entry is valid until the next one is added. */
struct symbol_entry *symbol_table_add(struct symbol_table *table, uint64_t offset, uint64_t size,
				      const char *name);

/* Sorts by offset, and symbols at the same offset in the order of their names in `names`. */
void symbol_table_sort(struct symbol_table *table);

/* Sorts the table, and drops empty and overlapped symbols. Call it before the first search. */
void symbol_table_finish(struct symbol_table *table, enum overlap_rule rule);

/* Returns the symbol that covers `offset`, or NULL. */
const struct symbol_entry *symbol_table_find(const struct symbol_table *table, uint64_t offset);

/* Gives the first and last offsets of the gap between symbols in which `offset` lies. */
void symbol_table_gap(const struct symbol_table *table, uint64_t offset, uint64_t *first,
		      uint64_t *last);

void symbol_table_clear(struct symbol_table *table);

static inline const char *symbol_table_name(const struct symbol_table *table,
					    const struct symbol_entry *entry)
{
	return table->names.bytes + entry->name;
}

/* Returns a size that fits in an entry. Only the first 4 GiB of a larger variable have its name. */
static inline uint32_t symbol_size(uint64_t size)
{
	return size < UINT32_MAX ? (uint32_t)size : UINT32_MAX;
}
