/* This runs the real scanner on made-up processes in a struct tree, with simulated counters. */
#pragma once

#include "backend/procs/scanner.h"
#include "tests/support/tree.h"

struct fake_task {
	int pid;
	int thread; /* 0 for the process itself */
	int parent;
	int threads; /* 0 means 1 */
	int start;
	int ticks;
	int faults;
	int cpu;
	long pages;
	const char *name;
	const char *cgroup; /* the text of that file, if not the root's */
};

/* Writes the process's files, replacing any that exist. */
void tree_task(const struct tree *tree, struct fake_task task);

/* The simulator counts thread N as its CPU number N modulo 160. */
struct scanning {
	struct kernel *kernel;
	struct machine *machine;
	const struct platform *platform;
	struct scope scope;
	struct scanner *scanner;
	struct scan_request order;
	struct process_table processes;
};

/* `spec` is as for --demo, and `descriptors` the simulator's limit or 0. */
struct scanning *scanning_new(const struct tree *tree, const char *spec, size_t descriptors);
void scanning_free(struct scanning *scanning);

/* Scans one second after the last scan. sim_truth() then covers that second. */
void scanning_step(struct scanning *scanning);

/* Returns the first row with this name, and fails the test if there is none. */
const struct process_row *scanning_row(const struct scanning *scanning, const char *name);
