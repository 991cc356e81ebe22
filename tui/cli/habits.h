/* This file knows what users of perf, top and PCM type out of habit, and what they mean by it. */
#pragma once

#include "tui/cli/options.h"

/* An alias is another tool's spelling of one of our options. */
struct alias {
	const char *name;
	char letter;
	const char *argument; /* the name of its argument, or NULL if it takes none */
	const char *option;   /* our option's long name, or NULL if the alias changes nothing */
	const char *value;    /* the option's value, or a unit for the alias's bare number */
};

enum { ALIAS_COUNT = 13 };
extern const struct alias aliases[ALIAS_COUNT];

/* Returns the name of our command for a word such as perf's "report", or else the word itself. */
const char *habit_command_name(const char *word);

/* Returns what to do instead of another tool's option, such as "-r" or "--per-die", or NULL. */
const char *habit_advice(const char *option);

/* Explains a first word that is not a command: a program, a file or a typo. Returns ERROR_USAGE. */
int habit_explain_word(const char *word, struct error *err);
