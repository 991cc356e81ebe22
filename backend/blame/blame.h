/*
 * This folder samples an event, and names the functions, data and cache lines behind it. Counting
 * goes on meanwhile, because the kernel multiplexes the sampled event with the counted ones.
 *
 *   sample_host  supplies the system calls and the symbols; the demo has its own
 *   recipe       turns a word such as "misses" into events, from the platform's [sampling]
 *   rings        opens those on each CPU, and reads their ring buffers in the order of time
 *   sample       decodes one record, and tells from its data source where a load was served
 *   tally        adds samples up by address, each kind in a `table` of a fixed size
 *   ranking      looks up names, merges addresses into functions and variables, and sorts them
 *   blame        runs all of this on a thread of its own (this file)
 */
#pragma once

#include "backend/monitor/monitor.h"

enum { BLAME_DEFAULT_SECONDS = 3 };

struct blame_request {
	/* "cycles", "misses", "remote", "contention", "faults", a top-down node, or an event */
	const char *what;
	struct scope scope;	    /* Isolated CPUs are sampled only if `cpus` lists them. */
	const char *const *targets; /* NULL, or place names such as "pid42" that end with NULL */
	bool from_exec;		    /* true to start sampling a target when it calls exec */
	bool callers;		    /* true to find each function's callers */
	bool stacks;	   /* true to keep whole call stacks instead, for blame_each_stack() */
	bool live;	   /* true to get a result every second, and not only after blame_stop() */
	int64_t length_ns; /* how long the equivalent perf command samples; 0 for the default */
	size_t rows;	   /* the most rows in each list; a row's source line is slow to look up */
	const char
		*hash; /* "BASE,MASKS", the tables from cha-map that give a line's slice, or NULL */
};

/* In all rows, `share` is of all samples. An unknown string is NULL, and an unknown id is -1. */
struct blame_process {
	const char *name;
	int count; /* processes of one name share a row, as the compilers of a build do */
	int pid;   /* the process, if there is only one */
	double share;
};

struct blame_function {
	/* With no symbol, it is "libc.so.6+0x1234": the function's start, or else the address. */
	const char *name;
	const char *object;
	const char *process;
	const char *source; /* "app.c:88", for the instruction with the most samples */
	int pid;
	double share;
	double latency; /* the mean latency of its loads in core cycles, or 0 if unknown */
	int node;	/* the node on which it mostly ran */
	struct blame_function *callers; /* sorted by share; they have no source or callers */
	size_t caller_count;
};

struct blame_data {
	const char *name; /* a variable, or else a mapping: "[heap]", or the path of a file */
	const char *process;
	int pid;
	double share;
	double latency;
	int node;	 /* the node that holds most of the sampled addresses */
	int thread_node; /* the node from which most of them were accessed */
};

/* This is one function's loads from, or stores to, one offset of a cache line. */
struct blame_access {
	int offset;
	bool write;
	const char *variable; /* what is at that offset: "counters+0x48" */
	const char *function;
	const char *source;
	int threads; /* how many threads made this access */
	int tid;     /* the thread, if there is only one */
	double share;
};

/* Sharing is true if two threads use the same bytes, and false if they only use the same line. */
enum sharing { SHARING_UNKNOWN, SHARING_FALSE, SHARING_TRUE };

struct blame_line {
	uint64_t address;
	const char *name; /* "counters+0x40" */
	const char *process;
	int pid;
	double share;
	enum sharing sharing;
	int node;
	const char *cha;	       /* the slice that owns it: "socket0/cha17" */
	struct blame_access *accesses; /* sorted by share */
	size_t access_count;
};

/* This covers all the time since the start. Each list is sorted by share. */
struct blame_result {
	const char *what;
	const char *event;	  /* as perf names it */
	const char *perf_command; /* the equivalent `perf record` or `perf c2c record` command */
	const char *note;	  /* what limits the result, such as "user mode only", or NULL */
	double seconds;
	uint64_t samples;
	uint64_t lost;	 /* the samples that the kernel dropped, because a ring buffer was full */
	double unlisted; /* the share of samples at addresses too rare to stay in the tables */
	bool has_addresses; /* whether the event gives data addresses, and so `data` and `lines` */

	struct blame_process *processes;
	size_t process_count;
	struct blame_function *functions;
	size_t function_count;
	struct blame_data *data;
	size_t data_count;
	struct blame_line *lines;
	size_t line_count;
};

/* This is one distinct call stack. Its frames are function names, and the sampled one is first. */
struct blame_stack {
	const char *process;
	int pid;
	const char *const *frames;
	size_t depth;
	uint64_t samples;
};

struct blame;

/* Starts to sample on the monitor's host. The monitor must outlive it. Returns NULL on failure. */
struct blame *blame_start(struct monitor *monitor, const struct blame_request *request,
			  struct error *err);

/* Returns a descriptor that is readable while blame_result() has a newer result. */
int blame_fd(const struct blame *blame);

/* Returns the latest result, which is valid until the next call. It never waits or returns NULL. */
const struct blame_result *blame_result(struct blame *blame);

/* Stops sampling, and makes the final result. That takes a while if it has to read symbols. */
void blame_stop(struct blame *blame);

/* After blame_stop(), this calls `visit` for each call stack. Two may have the same names. */
void blame_each_stack(struct blame *blame,
		      void (*visit)(void *context, const struct blame_stack *stack), void *context);

/* Stops sampling without making a result. `blame` may be NULL. */
void blame_free(struct blame *blame);
