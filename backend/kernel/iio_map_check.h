/*
 * Checks a table that maps PCI buses to IIO boxes. It compares each box's counts with the bytes
 * that NIC and disk drivers report, and looks for traffic on buses that have no device. It takes
 * no counter from a plan, as it uses free-running ones. It moves the thread to their socket.
 */
#pragma once

#include "backend/base/ini.h"
#include "backend/kernel/kernel.h"
#include "backend/machine/stacks.h"

/* A stack's result is the highest of its ports' results. */
enum map_result { MAP_UNCHECKED, MAP_CONFIRMED, MAP_REFUTED };

struct map_check;

/*
 * Starts to check `table`, which names each bus's free-running box. It takes over the results of
 * `earlier`, which may be NULL, and frees it. `kernel` must outlive the check.
 */
struct map_check *map_check_new(struct kernel *kernel, const struct machine *machine,
				const struct ini *platform, const struct stack_table *table,
				struct map_check *earlier);
void map_check_free(struct map_check *check);

/* Compares the bytes moved so far. Returns true if that changes what map_check_apply() would do. */
bool map_check_step(struct map_check *check);

/* Returns the result for one root bus, or for all of them if `bus` is NULL. */
enum map_result map_check_result(const struct map_check *check, const char *bus);

/*
 * If any stack is refuted, the whole table is suspect, so this unmaps all of its stacks that are
 * not confirmed. Stacks that the config file or the kernel mapped are left as they are.
 */
void map_check_apply(const struct map_check *check, struct machine *machine);

/* Returns how many descriptors the check holds. */
size_t map_check_descriptors(const struct map_check *check);
