/* These are the functions and the data of the demo's programs, for which samples.c makes samples.
 */
#pragma once

#include "backend/symbols/symbols.h"

/* A function has a share of its program's cycles, and of what each top-down node counts. */
enum culprit_cost { COST_CYCLES, COST_FRONTEND, COST_SPECULATION, COST_MEMORY, COSTS };

enum culprit_role {
	CULPRIT_PLAIN,
	CULPRIT_LOCKER,	       /* Every thread takes the lock that is its data, now and then. */
	CULPRIT_FIRST_WRITER,  /* Under a hot slice, the program's first thread runs this. */
	CULPRIT_SECOND_WRITER, /* The second thread then runs this, on the same cache line. */
};

struct culprit {
	const char *program; /* as in processes.c */
	const char *function;
	const char *source;
	const char *caller;
	double shares[COSTS];
	const char *variable; /* the data that it uses, or NULL for the heap */
	uint64_t variable_size;
	enum culprit_role role;
};

/* Gives a process its name, its mappings and the symbols of its program. */
void culprits_start_process(struct symbols *symbols, int pid, const char *program);

/* Picks one of a program's functions by its share of a cost. `chance` is from 0 to 1. */
const struct culprit *culprit_by_cost(const char *program, enum culprit_cost cost, double chance);

/* Returns the program's function with this role, or NULL. */
const struct culprit *culprit_by_role(const char *program, enum culprit_role role);

/* These return an address in the function, in its caller, and in the data that it uses. */
uint64_t culprit_code(const struct culprit *culprit);
uint64_t culprit_caller(const struct culprit *culprit);
uint64_t culprit_data(const struct culprit *culprit, double chance);
