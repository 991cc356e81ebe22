/* The processes, threads and cgroups that there are, kept from one scan to the next. */
#pragma once

#include "backend/procs/files.h"
#include "backend/procs/process_table.h"

/* The rate of a running count between two scans in a row. Starts zeroed. */
struct pulse {
	uint64_t count;
	double rate; /* NAN until it is known */
};

/* A placement, and when it may be read again. */
struct survey {
	struct placement placement;
	int64_t due_ns;
};

struct cgroup {
	uint64_t id;
	char *path;
	char *own_container;	    /* the one that it is, or NULL */
	const char *container;	    /* the one that it is or lies in, or "" */
	struct cgroup *parent;	    /* NULL for the root, and for those just below it */
	struct task *first_process; /* of its own */
	uint64_t used_at;	    /* the last scan that found a process in or below it */
	uint64_t read_at;
	int64_t read_ns;
	bool has_children;
	struct pulse usage; /* microseconds, which include processes too brief to be seen */
	struct survey survey;
	size_t row; /* in the census being made */
};

/* In order of pid. */
struct task_list {
	struct task *items;
	size_t count;
	uint64_t read_at; /* the scan */
	int64_t read_ns;
};

/* A process or a thread. Pointers to one hold until the next scan. */
struct task {
	uint64_t id;
	int pid;
	int parent_pid;
	uint64_t start;
	char name[64];
	bool reused; /* the last scan found another under this pid */
	int cpu;
	int thread_count;
	double resident_bytes;
	struct pulse ticks;
	struct pulse faults;
	uint64_t first_at;   /* the scan that found it */
	uint64_t ran_at;     /* the last that saw it use a CPU, or 0 */
	uint64_t counted_at; /* the last assignment that gave it counters, or 0 */

	/* Of a process. */
	char *command;
	const char *user;
	struct cgroup *cgroup;
	struct task *next_in_cgroup;
	struct task *first_child;
	struct task *next_sibling;
	struct task_list threads;
	struct survey survey;
};

/* Set `reader.files` and zero the rest. */
struct process_cache {
	struct proc_reader reader;
	struct text ids;
	uint64_t scan; /* from 1; rates need two in a row */
	int64_t now_ns;
	uint64_t last_id;
	struct task_list processes;
	struct task *first_root;
	struct cgroup **cgroups; /* each followed by those below it */
	size_t cgroup_count;
};

/* Reads every process. One that ends meanwhile is left out. */
void process_cache_scan(struct process_cache *cache, int64_t now_ns);

/* A process's threads, read once a scan at most. One with a single thread is that thread. */
struct task_list process_cache_threads(struct process_cache *cache, struct task *process);

void process_cache_clear(struct process_cache *cache);

/* The share of one CPU's time, or NAN. */
double task_load(const struct task *task);

/* The cgroup that the text of /proc/PID/cgroup names, which it overwrites. */
struct cgroup *cgroups_find(struct process_cache *cache, char *text);

/* Gives each cgroup its processes, and forgets those that have none in or below them. */
void cgroups_settle(struct process_cache *cache);

/* The start of a file in its folder, or NULL. */
const char *cgroup_read(struct process_cache *cache, const struct cgroup *cgroup, const char *file);

/* The share of one CPU's time by the kernel's own account; NAN if that is not known. */
double cgroup_load(struct process_cache *cache, struct cgroup *cgroup);

/* Takes the next count, `span_ns` after the last; with 0 there is no rate yet. */
void pulse_take(struct pulse *pulse, uint64_t count, int64_t span_ns);
