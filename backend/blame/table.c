#include "backend/blame/table.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "backend/base/alloc.h"

_Static_assert(sizeof(struct tally_key) == 64, "keys are compared and hashed as bytes");

/* The memory comes from calloc(), so pages become resident only as entries fill them. */
void tally_table_init(struct tally_table *table, size_t limit)
{
	*table = (struct tally_table){ .limit = limit, .slot_count = 2 };
	while (table->slot_count < 2 * limit)
		table->slot_count *= 2;
	table->entries = xcalloc(limit, sizeof(*table->entries));
	table->slots = xcalloc(table->slot_count, sizeof(*table->slots));
}

void tally_table_clear(struct tally_table *table)
{
	free(table->entries);
	free(table->slots);
}

/* Returns the slot that holds the key, or else the empty one where it belongs. */
static uint32_t *slot_of(const struct tally_table *table, const struct tally_key *key)
{
	uint64_t words[sizeof(*key) / 8];
	uint64_t hash = 0;

	memcpy(words, key, sizeof(words));
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		hash = tally_hash(hash, words[i]);
	for (;; hash++) {
		uint32_t *slot = &table->slots[hash & (table->slot_count - 1)];

		if (!*slot || memcmp(words, &table->entries[*slot - 1].key, sizeof(words)) == 0)
			return slot;
	}
}

struct tally_entry *tally_table_find(const struct tally_table *table, const struct tally_key *key)
{
	uint32_t position = *slot_of(table, key);

	return position ? &table->entries[position - 1] : NULL;
}

static void add_vote(struct node_vote *vote, struct node_vote more)
{
	vote->lead += vote->node == more.node ? more.lead : -more.lead;
	if (vote->lead < 0)
		*vote = (struct node_vote){ more.node, -vote->lead };
}

struct tally_entry *tally_table_add(struct tally_table *table, const struct tally_entry *entry)
{
	uint32_t *slot = slot_of(table, &entry->key);
	struct tally_entry *sum;

	if (!*slot) {
		sum = &table->entries[table->count++];
		*slot = (uint32_t)table->count;
		*sum = *entry;
		return sum;
	}
	sum = &table->entries[*slot - 1];
	sum->weight += entry->weight;
	sum->load_weight += entry->load_weight;
	sum->latency += entry->latency;
	add_vote(&sum->thread_node, entry->thread_node);
	add_vote(&sum->data_node, entry->data_node);
	return sum;
}

/* Builds the index again. It folds the keys from `first` on, and merges those that are equal. */
void tally_table_fold(struct tally_table *table, size_t first, struct symbols *symbols)
{
	size_t count = table->count;

	table->count = 0;
	memset(table->slots, 0, table->slot_count * sizeof(*table->slots));
	for (size_t i = 0; i < count; i++) {
		struct tally_entry entry = table->entries[i];

		if (i >= first)
			tally_key_fold(&entry.key, symbols);
		tally_table_add(table, &entry);
	}
}

static int heavier_first(const void *first, const void *second)
{
	const struct tally_entry *a = first, *b = second;

	return (a->weight < b->weight) - (a->weight > b->weight);
}

void tally_table_sort(struct tally_table *table, size_t count)
{
	qsort(table->entries, table->count, sizeof(*table->entries), heavier_first);
	table->count = MIN(table->count, count);
	tally_table_fold(table, table->count, NULL);
}

void tally_key_fold(struct tally_key *key, struct symbols *symbols)
{
	if (key->folded)
		return;
	if (key->code.object)
		key->code = symbols_start(symbols, key->code);
	if (key->other.object)
		key->other = symbols_start(symbols, key->other);
	key->folded = 1;
}
