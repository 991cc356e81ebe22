/* A load is a set of threads that move a known number of bytes to or from local memory. */
#pragma once

#include "backend/base/error.h"
#include "backend/machine/machine.h"

enum load { LOAD_READ, LOAD_STORE, LOAD_STREAM, LOADS };

struct load_info {
	const char *name;
	bool reads;  /* each line touched is read from memory once */
	bool writes; /* each line touched is written to memory once */
	bool built;  /* true if this architecture supports the load */
};

const struct load_info *load_info(enum load load);

struct loads;

/*
 * Starts an idle thread on each core of a socket or node that is not isolated and is in our
 * affinity mask. The threads share `bytes` of memory, or half of the free memory if that is less.
 * Returns NULL if that leaves less than a quarter of `bytes`, or on any other failure.
 */
struct loads *loads_open(const struct machine *machine, const struct place *where, size_t bytes,
			 struct error *err);
void loads_close(struct loads *loads);

/* Switches every thread to this load. */
void loads_run(struct loads *loads, enum load load);

size_t loads_thread_count(const struct loads *loads);
const struct cpu *loads_cpu(const struct loads *loads, size_t thread);

/* Returns the total size of the cache lines that a thread has touched so far. */
uint64_t loads_touched(const struct loads *loads, size_t thread);
