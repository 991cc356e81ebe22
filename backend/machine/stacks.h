/*
 * These functions find which IIO box counts which root bus. The sources, most trusted first, are
 * the user's [stacks] section, the kernel's dieN files, and the registers that the platform's
 * [stack_map] names. From Sapphire Rapids on, the registers identify only the free-running box, and
 * kernel/iio_pairing.h finds the programmable one. A box with no source stays unmapped.
 */
#pragma once

#include "backend/base/ini.h"
#include "backend/machine/pci.h"

/* An entry says that an IIO box serves a root bus. */
struct stack_entry {
	int socket;
	int die;
	int box;
	char bus[PCI_NAME_SIZE]; /* "" if the box is to stay unmapped */
};

/* The owner of a table frees `items`. */
struct stack_table {
	struct stack_entry *items;
	size_t count;
};

/* Returns the valid [stacks] lines, such as "socket0/iio4 = 0000:26". `config` may be NULL. */
struct stack_table stack_overrides_from(const struct ini *config);

/* Warns about each [stacks] line that is malformed, or that had no effect on `machine`. */
void stack_overrides_check(const struct ini *config, const struct machine *machine,
			   struct warnings *warnings);

/* Returns the entry for a bus, or NULL. */
const struct stack_entry *stack_table_find(const struct stack_table *table, const char *bus);

/* Returns whether the platform numbers its programmable and free-running IIO boxes differently. */
bool stacks_need_pairing(const struct ini *platform);

/* Returns the free-running box of each root bus, from the processor's registers below `root`. */
struct stack_table stacks_read_table(const struct machine *machine, const char *root,
				     const struct ini *platform);

/* Returns the stacks whose mapping came from `source`. */
struct stack_table stacks_mapped_by(const struct machine *machine, enum stack_mapping source);

/* A free-running box counts the inbound bytes of each part. Both fields are 0 if it does not. */
struct inbound_counters {
	int parts;
	int bytes_per_count;
};

struct inbound_counters stacks_inbound_counters(const struct ini *platform);

/*
 * Gives every IIO box of the machine below `root` a stack, and each root port its part. A box that
 * may serve an unmapped bus gets a port named "partN" for each part in use on such buses.
 * `pairs` holds the programmable boxes that pairing has identified, and may be NULL.
 */
void stacks_map(struct machine *machine, const char *root, const struct ini *platform,
		const struct stack_table *overrides, const struct stack_table *pairs);

/* Removes the mapping between a bus and its box. The machine's places must not be indexed yet. */
void stacks_unmap(struct machine *machine, const char *bus);

/* Returns the source of a mapping as words for a message, such as "the kernel". */
const char *stack_mapping_name(enum stack_mapping mapping);
