/* A tally table adds up the weight of samples by key, and never holds more than its limit. */
#pragma once

#include "backend/symbols/symbols.h"

/* Each table uses some of the fields and leaves the others zero. There is no padding. */
struct tally_key {
	struct location code;
	struct location other; /* the caller, or the data */
	uint64_t number;       /* the address of the data, or the hash of a call stack */
	int pid;
	unsigned int tid : 29;
	unsigned int write : 1;
	unsigned int physical : 1; /* `number` is a physical address. */
	unsigned int folded : 1;   /* The locations were moved to the start of their symbols. */
	char process[16];
};

/* This is a Boyer-Moore majority vote: if one node has over half of the weight, it is `node`. */
struct node_vote {
	int node;
	float lead;
};

struct tally_entry {
	struct tally_key key;
	double weight;
	double load_weight; /* the part of the weight that has a latency */
	double latency;	    /* the sum of the latencies, each multiplied by its weight */
	struct node_vote thread_node, data_node;
	/* A new entry takes these from its first sample. */
	union {
		uint64_t address;	 /* the virtual address of an access */
		struct location *frames; /* a call stack, which ends with a NULL object */
		const struct tally_entry *heaviest; /* the heaviest entry that was merged into it */
	};
};

struct tally_table {
	struct tally_entry *entries;
	size_t count;
	size_t limit;
	uint32_t *slots; /* a hash index of positions in `entries`, plus 1 */
	size_t slot_count;
};

void tally_table_init(struct tally_table *table, size_t limit);
void tally_table_clear(struct tally_table *table);

struct tally_entry *tally_table_find(const struct tally_table *table, const struct tally_key *key);

/* Adds the sums of `entry` to the entry with its key. The table must have room for a new one. */
struct tally_entry *tally_table_add(struct tally_table *table, const struct tally_entry *entry);

/* Sorts the entries, heaviest first, and keeps at most `count` of them. */
void tally_table_sort(struct tally_table *table, size_t count);

/* Moves a key's locations to the start of their function or variable, if they are in one. */
void tally_key_fold(struct tally_key *key, struct symbols *symbols);

/* Folds the key of each entry from `first` on, and merges the entries that then have equal keys. */
void tally_table_fold(struct tally_table *table, size_t first, struct symbols *symbols);

/* Returns the node that won the vote, or -1. */
static inline int vote_winner(struct node_vote vote)
{
	return vote.lead > 0 ? vote.node : -1;
}

/* Mixes one more word into a hash. */
static inline uint64_t tally_hash(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	return hash ^ hash >> 32;
}
