/* What is asked of a scan of the processes, and the rows that come of it. Plain data. */
#pragma once

#include "backend/base/idset.h"
#include "backend/base/text.h"
#include "backend/metrics/value.h"

enum {
	SCAN_BUSIEST = 16,	 /* rows that get counters whether or not they are on show */
	SCAN_VISIBLE_LIMIT = 96, /* rows on show that get them too */
	SCAN_DESCRIPTORS = 4096, /* for all of those, or a quarter of the limit if that is less */
	PLACEMENT_NODES = 4,
};

enum scan_kind { SCAN_PROCESSES, SCAN_THREADS, SCAN_CGROUPS, SCAN_KINDS };

/* Which rows there are. Zeroed, it is every process. */
struct scan_filter {
	enum scan_kind kind;
	uint64_t within;   /* the id of the one process or cgroup to list, or 0 */
	struct idset cpus; /* if there are any, only the threads that last ran on them */
};

struct scan_request {
	struct scan_filter subject;
	bool no_counters;
	uint64_t visible[SCAN_VISIBLE_LIMIT]; /* ids of rows */
	size_t visible_count;
};

enum process_field {
	FIELD_CPU, /* 1 is one CPU's whole time */
	FIELD_RESIDENT,
	FIELD_FAULTS,
	FIELD_SWITCHES, /* this and the rest take counters */
	FIELD_MIGRATIONS,
	FIELD_IPC,
	FIELD_MPKI,
	FIELD_READS,
	FIELD_RETIRING,
	FIELD_FRONTEND,
	FIELD_SPECULATION,
	FIELD_BACKEND,
	PROCESS_FIELDS,
	FIRST_COUNTED_FIELD = FIELD_SWITCHES,
};

/* The NUMA nodes that hold most of some memory, the fullest first. Unused ones have no share. */
struct placement {
	uint8_t state; /* enum value_state */
	int16_t nodes[PLACEMENT_NODES];
	float shares[PLACEMENT_NODES];
};

struct process_row {
	uint64_t id; /* never used again, unlike a pid */
	char key[20];
	int depth;
	int pid;	  /* or thread id; 0 for a cgroup */
	int members;	  /* threads of a process, or processes of a cgroup */
	int cpu;	  /* on which it last ran; -1 for a cgroup */
	bool total;	  /* a cgroup with no process of its own, which adds up those below it */
	uint64_t sockets; /* a bit for each on which it runs */
	struct placement placement;
	struct value figures[PROCESS_FIELDS];

	/* Outside text, at these offsets in the census's. */
	uint32_t name;	  /* of a cgroup, its container's or else the end of its path */
	uint32_t command; /* of a cgroup, its path */
	uint32_t user;	  /* "" for a cgroup */
	uint32_t cgroup;
	uint32_t container;
	uint32_t words; /* all of the above with the pid, to search in */
};

/* Starts zeroed. Parents come before their children. */
struct process_table {
	uint64_t number; /* from 1 */
	int64_t realtime_ns;
	struct scan_filter subject;
	struct process_row *rows;
	size_t count;
	size_t capacity;
	struct text text;

	size_t process_count;
	size_t thread_count;
	size_t descriptors;
	size_t descriptor_budget;
	unsigned int lacking; /* a bit for each figure that this machine cannot give for a thread */
	bool user_only;
	char open_error[200]; /* why the kernel gives some or all rows no counters, or "" */
};

static inline const char *process_table_text(const struct process_table *processes, uint32_t offset)
{
	return processes->text.bytes + offset;
}

/* The metric that a figure is, or NULL. */
const char *process_field_metric(enum process_field figure);

bool scan_filter_equal(const struct scan_filter *a, const struct scan_filter *b);

/* Drops the rows, and keeps their memory. */
void process_table_restart(struct process_table *processes);

/* The row holds until the next is added. Its counted figures are off, and the rest absent. */
struct process_row *process_table_add(struct process_table *processes, uint64_t id, int depth);

/* Set the row's `pid` first. */
void process_table_name(struct process_table *processes, struct process_row *row, const char *name,
			const char *command, const char *user, const char *cgroup,
			const char *container);

void process_table_clear(struct process_table *processes);
