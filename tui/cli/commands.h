/*
 * This folder is the command line. main.c parses the options (options.c) and runs one command from
 * the table in commands.c. Each command has a file of the same name. habits.c knows other tools'
 * spellings.
 *
 * A command that counts opens a monitor with launch.c, which gets the real machine or the demo from
 * hosts.c, and then runs the event loop with some of the outputs in outputs.h. child.c and run.c
 * handle `-- COMMAND`, and http.c is the exporter's web server.
 */
#pragma once

#include "tui/cli/options.h"

/* With `-- COMMAND`, uncoretop passes on the command's exit status, which may be any value. */
enum exit_status { STATUS_OK, STATUS_FAILED, STATUS_USAGE, STATUS_FAIL_ON };

struct command {
	const char *name;    /* "" for plain `uncoretop` */
	const char *usage;   /* the text after the name in the usage line */
	const char *summary; /* one line for --help */
	const char *options; /* the long names of its options, separated by spaces */
	size_t least_arguments;
	size_t most_arguments;
	bool runs_command; /* true if it accepts "-- COMMAND..." */
	enum exit_status (*run)(const struct options *options);
};

/* This array starts with plain `uncoretop` and ends with NULL. */
extern const struct command *const commands[];

/* Runs the chosen command. If the command has no use of its own for -o, its output goes there. */
enum exit_status command_run(const struct options *options);

/* Shows the interactive screen for `recording`, or for the live host if that is NULL. */
enum exit_status run_screen(const struct options *options, const char *recording);

/* Measures which CHA owns each cache line, for cha-map. Returns 0 or a negative error code. */
int cha_measure(const struct options *options, struct error *err);

/* Returns STATUS_OK unless `result` is negative. In that case it prints `err` and maps its code. */
enum exit_status exit_status_of(int result, const struct error *err);

/* Writes `text` to a new file, or with --force over an old one. Returns 0 or -errno. */
int write_file(const struct options *options, const char *path, const char *text,
	       struct error *err);

/* Writes "uncoretop: TEXT" to standard error, with control characters replaced. */
PRINTF_LIKE(1, 2) void print_notice(const char *format, ...);

/* Prints each warning as a notice, and clears the list. */
void print_warnings(struct warnings *warnings);

/* Redraws a progress bar that is `share` (0 to 1) full, if standard error is a terminal. */
void print_progress(double share, const char *label);

/* Erases the progress bar. */
void print_progress_end(void);
