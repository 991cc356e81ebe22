/*
 * Finds which programmable IIO box counts each root bus, from Sapphire Rapids on. There the
 * platform's table gives only a bus's free-running box, and the firmware numbers the programmable
 * boxes in an order of its own. Both families count the bytes that devices send, so the two boxes
 * of a stack are the ones whose counts agree.
 *
 * A comparison takes three counters of each unpaired programmable box for at most 40 ms, and moves
 * the thread. In between, only the free-running counters of unpaired stacks stay open.
 */
#pragma once

#include "backend/base/ini.h"
#include "backend/kernel/kernel.h"
#include "backend/machine/stacks.h"

/* A function of this type waits for `length_ns` on the kernel's clock. */
typedef void pairing_sleep(struct kernel *kernel, int64_t length_ns);

struct iio_pairing;

/* `kernel` must outlive the result. */
struct iio_pairing *pairing_new(struct kernel *kernel, pairing_sleep *sleep);
void pairing_free(struct iio_pairing *pairing);

/*
 * Switches to a new description of the machine, and keeps the pairs found so far. `table` names the
 * free-running box of each bus. The first call compares the counts at once.
 */
void pairing_set_machine(struct iio_pairing *pairing, struct machine *machine,
			 const struct ini *platform, const struct stack_table *table);

/* Compares the counts again if an unpaired stack is now busy. Returns true if it found a pair. */
bool pairing_step(struct iio_pairing *pairing);

/* Returns the programmable box of each bus that is paired. */
const struct stack_table *pairing_result(const struct iio_pairing *pairing);

/* Returns how many descriptors the pairing holds. */
size_t pairing_descriptors(const struct iio_pairing *pairing);
