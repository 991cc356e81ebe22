/* A tally adds up records by address. It reads no symbols until a table is full. */
#pragma once

#include "backend/blame/recipe.h"
#include "backend/blame/sample_host.h"
#include "backend/blame/table.h"

/* The kernel's default for kernel.perf_event_max_stack is one less. */
enum { STACK_FRAMES = 128 };

struct tally {
	struct sample_host *host;
	const struct machine *machine;
	const struct recipe *recipe;
	bool keeps_stacks;

	/* Every key has a process, except those of `contended`. */
	struct tally_table processes; /* by process alone, so it has what `code` drops */
	struct tally_table code;      /* by instruction */
	struct tally_table calls;     /* by instruction and caller */
	struct tally_table data;      /* by the location of the data */
	struct tally_table accesses;  /* by address, instruction, thread and direction */
	struct tally_table contended; /* by cache line, for loads that found it modified */
	struct tally_table stacks;    /* by call stack; each sample weighs 1 */

	uint64_t samples; /* those that the recipe keeps */
	uint64_t lost;
	double weight;
};

/* All the arguments must outlive the tally. */
void tally_init(struct tally *tally, struct sample_host *host, const struct machine *machine,
		const struct recipe *recipe, bool keeps_stacks);
void tally_clear(struct tally *tally);

/* Takes in any record. This is a record_reader, and `context` is the tally. */
void tally_record(void *context, const struct perf_event_header *record, const struct cpu *cpu);

/* Returns the key of the cache line that an entry of `accesses` is in. */
struct tally_key tally_line_key(const struct tally_key *access);
