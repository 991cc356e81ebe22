/* These are the parsed command-line options. */
#pragma once

#include "backend/base/error.h"
#include "backend/plan/request.h"

/* A field is NULL, 0 or false if its option was not given. */
struct options {
	const struct command *command;
	char **arguments; /* the words after the command's name; ends with NULL */
	size_t argument_count;
	char **run; /* the words after "--", or NULL */

	int64_t interval_ns;
	uint64_t count;
	const char *format;
	const char *output;
	char *fail_on;	  /* every --fail-on, joined by commas */
	char *metrics;	  /* every -m, joined by commas */
	char *events;	  /* every -e, joined by commas */
	unsigned int per; /* the kinds of place from --per */
	struct scope scope;
	char **targets; /* place names from -p and -G; ends with NULL */
	size_t target_count;
	const char *view;
	const char *demo; /* "" for a plain --demo */
	const char *events_dir;
	const char *theme;
	bool ascii;
	bool no_color;
	bool force;
	bool mbm_groups;
	bool summary;
	bool command_lines;
	const char *listen;
	int64_t keep_ns;
	uint64_t max_size;
	const char *from;
	const char *to;
	uint64_t size;
	bool sparse;
	const char *solve;
	const char *hash;
	bool help;
	bool version;
};

/* Returns 0, or ERROR_USAGE with the cause. Either way, call options_clear(). */
int options_parse(struct options *options, int argc, char **argv, struct error *err);
void options_clear(struct options *options);

/* Returns whether a file's name ends in ".ucr", in any letter case. `path` may be NULL. */
bool names_recording(const char *path);

/* Prints the help for one command, or for all of them if `only` is plain `uncoretop`. */
void options_print_help(const struct command *only);
