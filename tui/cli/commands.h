/* The program's commands, a file each. */
#pragma once

#include "tui/cli/options.h"

enum { EXIT_WRONG_CALL = 2 };

struct command {
	const char *name;    /* "" for plain `uncoretop` */
	const char *usage;   /* what follows the name */
	const char *summary; /* one line */
	const char *options; /* the long names of the options that it takes, split by spaces */
	size_t least_arguments;
	size_t most_arguments;
	bool runs_command; /* takes "-- COMMAND..." */
	/* Returns the exit status, or -errno with `err` filled: 2 for ERROR_USAGE, and else 1. */
	int (*run)(const struct options *options, struct error *err);
};

/* Ends with NULL. */
extern const struct command *const commands[];

/* Writes "uncoretop: TEXT" to standard error, with control characters made harmless. */
PRINTF_LIKE(1, 2) void print_notice(const char *format, ...);

/* Says each of them, and clears them. */
void print_warnings(struct warnings *warnings);

/* Says which followed processes have ended since the last call. */
struct monitor;
void print_ended_targets(struct monitor *monitor);

/* Names the isolated CPUs that the plan's core figures lack. False if there are none. */
struct plan;
bool print_skipped_cpus(const struct plan *plan);

/* Draws a bar, `share` full, over the last one if standard error is a terminal. */
void print_progress(double share, const char *label);

/* Wipes the bar. */
void print_progress_end(void);
