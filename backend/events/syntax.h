/* The pieces of perf's event syntax, taken apart with no regard to any machine. */
#pragma once

#include "backend/base/error.h"
#include "backend/base/text.h"

enum { SPEC_LIMIT = 512 }; /* bytes of one event */

/* "umask=0x11", or "edge" with an empty value. */
struct term {
	char name[128];
	char value[128];
};

/* Takes the next of a list of terms, and moves `*list` past it. Returns 1, 0 at the end, or
 * ERROR_USAGE. */
int term_next(const char **list, struct term *term, struct error *err);

/* Its value, which is 1 if it has none. */
int term_number(const struct term *term, uint64_t *number, struct error *err);

/* Whether it is one of perf's that make no difference to a count, such as name= or period=. */
bool term_is_inert(const struct term *term);

/* Splits a file's "TERMS | words": gives a copy of the terms, and points `words` at the rest. */
char *terms_before_bar(const char *line, const char **words);

/* "HEAD/TERMS/TAIL" or "HEAD:TAIL". It points into itself, so it cannot be copied. */
struct spec_parts {
	char head[SPEC_LIMIT + 1];
	const char *terms; /* NULL if there are no slashes */
	const char *tail;  /* modifiers and suffixes, split by colons */
};

int spec_split(struct spec_parts *parts, const char *spec, struct error *err);

/* Whether `text` is perf's rNNN, and if so the number. A code of letters alone needs r0x. */
bool spec_is_raw(const char *text, uint64_t *config);

/* Whether `text` is made of perf's modifier letters, such as "uk" or "ppp". */
bool spec_is_modifiers(const char *text);

/* The EXCLUDE_* bits that such letters ask for. */
unsigned int modifiers_exclude(const char *letters);

/* Appends the letters that ask for `exclude`. */
void modifiers_describe(unsigned int exclude, struct text *letters);
