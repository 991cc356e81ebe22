/* These functions split perf's event syntax into its parts. They need no machine. */
#pragma once

#include "backend/base/error.h"
#include "backend/base/text.h"

enum { SPEC_LIMIT = 512 }; /* the longest spec of one event, in bytes */

/* A term is "umask=0x11", or a bare word such as "edge", whose value is empty. */
struct term {
	char name[128];
	char value[128];
};

/* Parses the next term and moves `*list` past it. Returns 1, 0 at the end, or ERROR_USAGE. */
int term_next(const char **list, struct term *term, struct error *err);

/* Parses the term's value as a number. A term without a value counts as 1. */
int term_number(const struct term *term, uint64_t *number, struct error *err);

/* Returns true for perf's terms that do not affect a count, such as name= and period=. */
bool term_is_inert(const struct term *term);

/* Splits "TERMS | words". Returns a copy of the terms, and points `words` at the rest. */
char *terms_before_bar(const char *line, const char **words);

/* This holds "HEAD/TERMS/TAIL" or "HEAD:TAIL". It points into itself, so it cannot be copied. */
struct spec_parts {
	char head[SPEC_LIMIT + 1];
	const char *terms; /* NULL if there are no slashes */
	const char *tail;  /* modifiers and suffixes, split by colons */
};

int spec_split(struct spec_parts *parts, const char *spec, struct error *err);

/* Parses perf's rNNN, and returns false for other text. A code with no digit needs "r0x". */
bool spec_is_raw(const char *text, uint64_t *config);

/* Returns true if `text` consists of perf's modifier letters, such as "uk" or "ppp". */
bool spec_is_modifiers(const char *text);

/* Returns the EXCLUDE_* bits that the modifier letters stand for. */
unsigned int modifiers_exclude(const char *letters);

/* Appends the modifier letters that stand for `exclude`. */
void modifiers_describe(unsigned int exclude, struct text *letters);
