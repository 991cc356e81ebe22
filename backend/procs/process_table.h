/* Defines the request for a scan of the processes, and the table that the scan produces. */
#pragma once

#include "backend/base/idset.h"
#include "backend/base/text.h"
#include "backend/metrics/value.h"

enum {
	SCAN_BUSIEST = 16,	 /* number of busiest rows that get counters even when off screen */
	SCAN_VISIBLE_LIMIT = 96, /* most rows on screen that get counters */
	SCAN_DESCRIPTORS =
		4096, /* most descriptors to use, up to a quarter of the process's limit */
	PLACEMENT_NODES = 4,
};

enum scan_kind { SCAN_PROCESSES, SCAN_THREADS, SCAN_CGROUPS, SCAN_KINDS };

/* A filter chooses the rows to list. A zeroed filter lists every process. */
struct scan_filter {
	enum scan_kind kind;
	uint64_t within;   /* the id of the one process or cgroup to list, or 0 */
	struct idset cpus; /* if not empty, only threads that last ran on these CPUs are listed */
};

struct scan_request {
	struct scan_filter subject;
	bool no_counters;
	bool load_sources; /* true to count FIELD_REMOTE and FIELD_HITM, which take four counters */
	bool busiest; /* true for a table of the busiest (busiest.h), whatever the other fields say
		       */
	bool sparing; /* true to skip intervals on a machine that has many processes */
	uint64_t visible[SCAN_VISIBLE_LIMIT]; /* ids of the rows on screen */
	size_t visible_count;
};

enum process_field {
	FIELD_CPU, /* 1 is one CPU's whole time */
	FIELD_RESIDENT,
	FIELD_FAULTS,
	FIELD_SWITCHES, /* This field and the later ones come from perf counters. */
	FIELD_MIGRATIONS,
	FIELD_IPC,
	FIELD_MPKI,
	FIELD_READS,
	FIELD_REMOTE,
	FIELD_HITM,
	FIELD_RETIRING,
	FIELD_FRONTEND,
	FIELD_SPECULATION,
	FIELD_BACKEND,
	PROCESS_FIELDS,
	FIRST_COUNTED_FIELD = FIELD_SWITCHES,
};

/* The NUMA nodes that hold the most of a row's memory, largest first. Unused shares are 0. */
struct placement {
	uint8_t state; /* enum value_state */
	int16_t nodes[PLACEMENT_NODES];
	float shares[PLACEMENT_NODES];
};

struct process_row {
	uint64_t id; /* unique, and never reused as a pid is */
	char key[20];
	int depth;
	int pid;	  /* process or thread id; 0 for a cgroup */
	int process_id;	  /* the pid of a thread's process, and otherwise the same as `pid` */
	int members;	  /* number of threads in a process, or of processes in a cgroup */
	int cpu;	  /* the CPU on which it last ran; -1 for a cgroup */
	bool total;	  /* it is a cgroup with no process of its own, and sums its descendants */
	bool ipc_only;	  /* it switches so often that it gets no other hardware counters */
	uint64_t sockets; /* one bit per socket on which it runs */
	double cpu_seconds; /* the CPU time since it started; 0 for a cgroup, and in a recording */
	struct placement placement;
	struct value values[PROCESS_FIELDS];

	/* These are offsets of untrusted strings in the table's text; see process_table_text(). */
	uint32_t name;	  /* for a cgroup, its container's name or the last part of its path */
	uint32_t command; /* for a cgroup, its path */
	uint32_t user;	  /* "" for a cgroup */
	uint32_t cgroup;
	uint32_t container;
	uint32_t words; /* the pid, user, name, command and container together, for searching */
};

/* Parents come before their children in the rows. A zeroed table is empty. */
struct process_table {
	uint64_t number; /* 0 if there is no table yet; it changes whenever the rows do */
	int64_t realtime_ns;
	int64_t monotonic_ns; /* 0 in a recording */
	bool busiest; /* true for a table of the busiest (busiest.h), or a selection from one */
	bool pending; /* true if such a table is empty because rates need a second scan */
	struct scan_filter subject;
	struct process_row *rows;
	size_t count;
	size_t capacity;
	struct text text;

	size_t process_count;
	size_t thread_count;
	size_t descriptors;
	size_t descriptor_budget;
	uint64_t interrupts;  /* as in struct snapshot */
	unsigned int lacking; /* one bit per field that this machine cannot count per thread */
	bool user_only;
	char open_error[200]; /* why the kernel gives some or all rows no counters, or "" */
};

static inline const char *process_table_text(const struct process_table *processes, uint32_t offset)
{
	return processes->text.bytes + offset;
}

/* Returns the name of the metric that a field shows, or NULL. */
const char *process_field_metric(enum process_field field);

bool scan_filter_equal(const struct scan_filter *a, const struct scan_filter *b);

/* Appends a row, which is valid until the next is added. Its counted values start as VALUE_OFF. */
struct process_row *process_table_add(struct process_table *processes, uint64_t id, int depth);

/* Stores a row's strings. Set the row's `pid` first, because the search text includes it. */
void process_table_name(struct process_table *processes, struct process_row *row, const char *name,
			const char *command, const char *user, const char *cgroup,
			const char *container);

void process_table_clear(struct process_table *processes);

/* Parses the text of /proc/PID/numa_maps or memory.numa_stat. NULL gives VALUE_UNAVAILABLE. */
struct placement placement_parse(const char *text);
