/* This is the host kernel on a fixture tree, with counters whose values a test sets. */
#pragma once

#include "backend/kernel/kernel.h"
#include "tests/support/tree.h"

enum { FAKE_COUNTER_LIMIT = 256, FAKE_READ_NS = 1000 };

struct fake_counter {
	bool open;
	uint32_t type;
	uint64_t config;
	uint64_t config1;
	int leader; /* its descriptor, or -1 */
	uint64_t count;
	uint64_t running_ns;
};

struct fake_kernel {
	struct kernel_ops ops; /* This is first, so that a kernel can be cast to its fake. */
	struct kernel *kernel;
	const struct kernel_ops *real;
	bool iio_stopped; /* the free-running IIO clocks, which otherwise tick at each read */
	int open_error;	  /* -errno for every open, or 0 */
	size_t descriptor_limit; /* 1024 at first */
	/* Run on each member before a read, which adds FAKE_READ_NS to the times; may be NULL. */
	void (*advance)(struct fake_kernel *fake, struct fake_counter *counter);
	struct fake_counter counters[FAKE_COUNTER_LIMIT];
	size_t count;
};

struct fake_kernel *fake_kernel_new(const struct tree *tree, const struct ini *config);

/* Fails the test if a counter was left open. */
void fake_kernel_free(struct fake_kernel *fake);

/* Returns the machine, with its places indexed. */
struct machine *fake_kernel_describe(struct fake_kernel *fake);

size_t fake_kernel_open_count(const struct fake_kernel *fake);
