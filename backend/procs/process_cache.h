/* Keeps the processes, threads and cgroups from one scan to the next, so that they have rates. */
#pragma once

#include "backend/procs/files.h"
#include "backend/procs/process_table.h"

/* A cumulative count, and its rate between the last two scans. */
struct rate_counter {
	uint64_t count;
	double rate; /* NAN until it is known */
};

/* The NUMA placement as last read, and the time at which it may be read again. */
struct cached_placement {
	struct placement placement;
	int64_t due_ns;
};

struct cgroup {
	uint64_t id;
	char *path;
	char *own_container;	    /* name of the container that this cgroup is, or NULL */
	const char *container;	    /* name of the container that it is or is inside, or "" */
	struct cgroup *parent;	    /* NULL for the root and for its direct children */
	struct task *first_process; /* head of the list of its own processes */
	uint64_t used_at;	    /* the last scan that found a process in or below it */
	uint64_t read_at;	    /* the last scan that read `usage` */
	int64_t read_ns;
	bool has_children;
	struct rate_counter usage; /* CPU microseconds, including processes too brief to be seen */
	struct cached_placement numa;
	size_t row; /* index of its row in the table being built */
};

/* The tasks are sorted by pid. */
struct task_list {
	struct task *items;
	size_t count;
	uint64_t read_at; /* the last scan that read this list */
	int64_t read_ns;
};

/* A task is a process or a thread. Pointers to it are valid until the next scan. */
struct task {
	uint64_t id;
	int pid;
	int parent_pid;
	uint64_t start;
	char name[64];
	bool reused; /* this pid belonged to another task in the previous scan */
	int cpu;
	int thread_count;
	double resident_bytes;
	struct rate_counter ticks;
	struct rate_counter faults;
	uint64_t first_at;   /* the scan that found it */
	uint64_t ran_at;     /* the last scan that saw it use a CPU, or 0 */
	uint64_t counted_at; /* the last assignment that gave it counters, or 0 */

	/* The remaining fields are set only for a process. */
	char *command;
	const char *user;
	struct cgroup *cgroup;
	struct task *next_in_cgroup;
	struct task *first_child;
	struct task *next_sibling;
	struct task_list threads;
	struct cached_placement numa;
};

/* Initialize this by setting `reader.files` and zeroing the rest. */
struct process_cache {
	struct proc_reader reader;
	struct text ids;
	uint64_t scan; /* number of the current scan, from 1; rates take two consecutive scans */
	int64_t now_ns;
	uint64_t last_id;
	struct task_list processes;
	struct task *first_root;
	struct cgroup **cgroups; /* sorted so that each is followed by its descendants */
	size_t cgroup_count;
};

/* Reads every process. A process that exits during the scan is left out. */
void process_cache_scan(struct process_cache *cache, int64_t now_ns);

/* Returns a process's threads, which it reads once per scan. A lone thread is the process. */
struct task_list process_cache_threads(struct process_cache *cache, struct task *process);
void process_cache_clear(struct process_cache *cache);

/* Returns the task's CPU load, where 1 is one whole CPU, or NAN if it is not known yet. */
double task_load(const struct task *task);

/* Returns the CPU time that the task has used since it started. */
double task_cpu_seconds(const struct task *task);

/* Returns the cgroup named by the text of /proc/PID/cgroup. It modifies `text`. */
struct cgroup *cgroups_find(struct process_cache *cache, char *text);

/* Links each cgroup to its processes, and frees the cgroups with no process in or below them. */
void cgroups_update(struct process_cache *cache);

/* Returns the start of a file in the cgroup's directory, or NULL. */
const char *cgroup_read(struct process_cache *cache, const struct cgroup *cgroup, const char *file);

/* Returns the cgroup's CPU load from its cpu.stat, or NAN if that is not known. */
double cgroup_load(struct process_cache *cache, struct cgroup *cgroup);

/*
 * Returns the name, or else the short id, of the container whose cgroup's path ends in `part`.
 * Returns NULL if the cgroup is not a container. The caller frees the result.
 */
char *container_name(struct proc_reader *reader, const char *part);

/* Stores a count taken `span_ns` after the previous one. With a span of 0 the rate is unknown. */
void rate_counter_update(struct rate_counter *counter, uint64_t count, int64_t span_ns);
