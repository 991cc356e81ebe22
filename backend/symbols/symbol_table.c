#include "backend/symbols/symbol_table.h"

#include <stdlib.h>

struct symbol_entry *symbol_table_add(struct symbol_table *table, uint64_t offset, uint64_t size,
				      const char *name)
{
	struct symbol_entry *entry = APPEND(table->entries, table->count);

	entry->offset = offset;
	entry->size = symbol_size(size);
	entry->name = (unsigned)table->names.length;
	text_add_bytes(&table->names, name, strlen(name) + 1);
	return entry;
}

static int compare_entries(const void *left, const void *right)
{
	const struct symbol_entry *a = left;
	const struct symbol_entry *b = right;

	if (a->offset != b->offset)
		return a->offset < b->offset ? -1 : 1;
	return (int)a->name - (int)b->name;
}

void symbol_table_sort(struct symbol_table *table)
{
	/* kallsyms is large and usually in order, and qsort() would copy all of it. */
	for (size_t i = 1; i < table->count; i++) {
		if (compare_entries(&table->entries[i - 1], &table->entries[i]) > 0) {
			qsort(table->entries, table->count, sizeof(*table->entries),
			      compare_entries);
			return;
		}
	}
}

static bool replaces(const struct symbol_table *table, const struct symbol_entry *next,
		     const struct symbol_entry *kept, enum overlap_rule rule)
{
	const char *next_name = symbol_table_name(table, next);
	const char *kept_name = symbol_table_name(table, kept);

	if (rule == KEEP_LATEST)
		return next->name > kept->name;
	if (!*next_name != !*kept_name)
		return *next_name;
	if (next->size != kept->size)
		return next->size > kept->size;
	if (next->binding != kept->binding)
		return next->binding > kept->binding;
	if (strspn(next_name, "_") != strspn(kept_name, "_"))
		return strspn(next_name, "_") < strspn(kept_name, "_");
	return strlen(next_name) > strlen(kept_name);
}

void symbol_table_finish(struct symbol_table *table, enum overlap_rule rule)
{
	size_t count = 0;

	symbol_table_sort(table);
	for (size_t i = 0; i < table->count; i++) {
		const struct symbol_entry *next = &table->entries[i];
		struct symbol_entry *kept = count ? &table->entries[count - 1] : NULL;

		if (next->size == 0)
			continue;
		if (!kept || next->offset - kept->offset >= kept->size)
			table->entries[count++] = *next;
		else if (replaces(table, next, kept, rule))
			*kept = *next;
	}
	table->count = count;
}

static int compare_offset(const void *key, const void *item)
{
	const struct symbol_entry *entry = item;
	uint64_t offset = *(const uint64_t *)key;

	return offset < entry->offset ? -1 : offset - entry->offset >= entry->size;
}

const struct symbol_entry *symbol_table_find(const struct symbol_table *table, uint64_t offset)
{
	if (table->count == 0)
		return NULL;
	return bsearch(&offset, table->entries, table->count, sizeof(*table->entries),
		       compare_offset);
}

void symbol_table_gap(const struct symbol_table *table, uint64_t offset, uint64_t *first,
		      uint64_t *last)
{
	size_t low = 0;
	size_t high = table->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (table->entries[middle].offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	*first = low > 0 ? table->entries[low - 1].offset + table->entries[low - 1].size : 0;
	*last = low < table->count ? table->entries[low].offset - 1 : UINT64_MAX;
}

void symbol_table_clear(struct symbol_table *table)
{
	free(table->entries);
	text_clear(&table->names);
	*table = (struct symbol_table){ 0 };
}
