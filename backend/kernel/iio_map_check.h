/*
 * Checks a table of stacks against what NICs and disks say they wrote to memory, and against
 * traffic on buses that have no device. It reads the free-running counters, so it takes nothing
 * from any plan, and it closes a port's once that is confirmed. To read a counter, it moves the
 * thread to that socket.
 */
#pragma once

#include "backend/base/ini.h"
#include "backend/kernel/kernel.h"
#include "backend/machine/stacks.h"

/* In rising order of weight: a stack has the weightiest of its ports'. */
enum testimony { TESTIMONY_NONE, TESTIMONY_CONFIRMS, TESTIMONY_REFUTES };

struct audit;

/*
 * Starts to check `table`, which gives each bus's free-running box. It keeps what `earlier`, which
 * may be NULL, has found, and frees that. `kernel` must outlast it.
 */
struct audit *audit_new(struct kernel *kernel, const struct machine *machine,
			const struct ini *platform, const struct stack_table *table,
			struct audit *earlier);
void audit_free(struct audit *audit);

/* Weighs the bytes moved since the start. True if audit_apply() would now do otherwise. */
bool audit_step(struct audit *audit);

/* On one root bus, or with NULL on all of them. */
enum testimony audit_testimony(const struct audit *audit, const char *bus);

/*
 * Unmaps each refuted stack. One wrong entry discredits the table that it came from, so its
 * other stacks go too, unless they are confirmed. What the config or the kernel has mapped stays.
 */
void audit_apply(const struct audit *audit, struct machine *machine);

/* How many descriptors it holds. */
size_t audit_descriptors(const struct audit *audit);
