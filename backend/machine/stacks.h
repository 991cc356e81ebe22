/*
 * Which IIO box counts which root bus. In order of trust: the user's [stacks] section, the kernel's
 * dieN files, and the processor's registers read by the platform's [stack_map]. From Sapphire
 * Rapids on, those give only the free-running box; see sampler/pairing.h. Nothing is guessed.
 */
#pragma once

#include "backend/base/ini.h"
#include "backend/machine/machine.h"

/* A line of the config's [stacks] section: "socket0/iio4 = 0000:26", or "= none". */
struct stack_override {
	int socket;
	int die;
	int box;
	char bus[24]; /* "" for none */
};

struct stack_overrides {
	struct stack_override *items;
	size_t count;
};

/* The well-formed lines of `config`, which may be NULL. The caller frees `items`. */
struct stack_overrides stack_overrides_from(const struct ini *config);

/* Notes each line of [stacks] that is malformed, or that `machine` was not mapped by, and why. */
void stack_overrides_check(const struct ini *config, const struct machine *machine,
			   struct warnings *warnings);

/* A root bus, and the number of the IIO box that is said to serve it. */
struct stack_entry {
	int socket;
	int die;
	int box;
	char bus[24];
};

/* Its owner frees `items`. */
struct stack_table {
	struct stack_entry *items;
	size_t count;
};

/* The entry for a bus, or NULL. */
const struct stack_entry *stack_table_find(const struct stack_table *table, const char *bus);

/* Whether the programmable boxes are numbered apart from the free-running ones and the table. */
bool stacks_need_pairing(const struct ini *platform);

/* The free-running box of each root bus, going by the processor's registers below `root`. */
struct stack_table stacks_read_table(const struct machine *machine, const char *root,
				     const struct ini *platform);

/* The stacks that `source` has mapped. */
struct stack_table stacks_mapped_by(const struct machine *machine, enum stack_mapping source);

/* A free-running box has a counter of inbound bytes for each part. Both are 0 if there is none. */
struct inbound_counters {
	int parts;
	int bytes_per_count;
};

struct inbound_counters stacks_inbound_counters(const struct ini *platform);

/*
 * Gives every IIO box of the machine below `root` a stack, and each root port its part. A box that
 * may serve an unmapped bus gets a port named "partN" for each part in use on such buses.
 * `pairs` has the programmable boxes that their counts have proved, and may be NULL.
 */
void stacks_map(struct machine *machine, const char *root, const struct ini *platform,
		const struct stack_overrides *overrides, const struct stack_table *pairs);

/* Parts a bus from its box, in a machine whose places are not yet indexed. */
void stacks_unmap(struct machine *machine, const char *bus);

/* Where a mapping came from, for people: "the kernel". */
const char *stack_mapping_name(enum stack_mapping mapping);
