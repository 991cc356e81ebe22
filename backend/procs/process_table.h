/* What is asked of a scan of the processes, and the rows that come of it. Plain data. */
#pragma once

#include "backend/base/idset.h"
#include "backend/base/text.h"
#include "backend/metrics/value.h"

enum {
	CENSUS_BUSIEST = 16,	   /* rows that get counters whether or not they are on show */
	CENSUS_VISIBLE_LIMIT = 96, /* rows on show that get them too */
	CENSUS_DESCRIPTORS = 4096, /* for all of those, or a quarter of the limit if that is less */
	PLACEMENT_NODES = 4,
};

enum census_kind { CENSUS_PROCESSES, CENSUS_THREADS, CENSUS_CGROUPS, CENSUS_KINDS };

/* Which rows there are. Zeroed, it is every process. */
struct census_subject {
	enum census_kind kind;
	uint64_t within;   /* the id of the one process or cgroup to list, or 0 */
	struct idset cpus; /* if there are any, only the threads that last ran on them */
};

struct census_order {
	struct census_subject subject;
	bool no_counters;
	uint64_t visible[CENSUS_VISIBLE_LIMIT]; /* ids of rows */
	size_t visible_count;
};

enum census_figure {
	FIGURE_CPU, /* 1 is one CPU's whole time */
	FIGURE_RESIDENT,
	FIGURE_FAULTS,
	FIGURE_SWITCHES, /* this and the rest take counters */
	FIGURE_MIGRATIONS,
	FIGURE_IPC,
	FIGURE_MPKI,
	FIGURE_READS,
	FIGURE_RETIRING,
	FIGURE_FRONTEND,
	FIGURE_SPECULATION,
	FIGURE_BACKEND,
	FIGURES,
	FIRST_COUNTED_FIGURE = FIGURE_SWITCHES,
};

/* The NUMA nodes that hold most of some memory, the fullest first. Unused ones have no share. */
struct placement {
	uint8_t state; /* enum value_state */
	int16_t nodes[PLACEMENT_NODES];
	float shares[PLACEMENT_NODES];
};

struct census_row {
	uint64_t id; /* never used again, unlike a pid */
	char key[20];
	int depth;
	int pid;	  /* or thread id; 0 for a cgroup */
	int members;	  /* threads of a process, or processes of a cgroup */
	int cpu;	  /* on which it last ran; -1 for a cgroup */
	bool total;	  /* a cgroup with no process of its own, which adds up those below it */
	uint64_t sockets; /* a bit for each on which it runs */
	struct placement placement;
	struct value figures[FIGURES];

	/* Outside text, at these offsets in the census's. */
	uint32_t name;	  /* of a cgroup, its container's or else the end of its path */
	uint32_t command; /* of a cgroup, its path */
	uint32_t user;	  /* "" for a cgroup */
	uint32_t cgroup;
	uint32_t container;
	uint32_t words; /* all of the above with the pid, to search in */
};

/* Starts zeroed. Parents come before their children. */
struct census {
	uint64_t number; /* from 1 */
	int64_t realtime_ns;
	struct census_subject subject;
	struct census_row *rows;
	size_t count;
	size_t capacity;
	struct text text;

	size_t process_count;
	size_t thread_count;
	size_t descriptors;
	size_t descriptor_budget;
	unsigned int lacking; /* a bit for each figure that this machine cannot give for a thread */
	bool user_only;
	char refusal[200]; /* why the kernel gives some or all rows no counters, or "" */
};

static inline const char *census_text(const struct census *census, uint32_t offset)
{
	return census->text.bytes + offset;
}

/* The metric that a figure is, or NULL. */
const char *census_metric(enum census_figure figure);

bool census_subject_equal(const struct census_subject *a, const struct census_subject *b);

/* Drops the rows, and keeps their memory. */
void census_restart(struct census *census);

/* The row holds until the next is added. Its counted figures are off, and the rest absent. */
struct census_row *census_add(struct census *census, uint64_t id, int depth);

/* Set the row's `pid` first. */
void census_name(struct census *census, struct census_row *row, const char *name,
		 const char *command, const char *user, const char *cgroup, const char *container);

void census_clear(struct census *census);
