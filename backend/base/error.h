/* A function that fails returns -errno or NULL, and fills in a message for its caller to print. */
#pragma once

#include "backend/base/alloc.h"

/* These codes lie outside the range of -errno, so no failed system call can be mistaken for one. */
enum {
	ERROR_USAGE = -4096,   /* The user asked for something wrong, such as an unknown metric. */
	SOURCE_END = -4097,    /* A source of snapshots, such as a recording, has no more. */
	ERROR_FAIL_ON = -4098, /* A condition of --fail-on held. */
};

struct error {
	int code; /* -errno, or one of the codes above */
	char text[400];
};

PRINTF_LIKE(3, 4) void error_fill(struct error *err, int code, const char *format, ...);

/* Returns the code, in a form that lets static analysis see that it is negative. */
static inline int error_code(const struct error *err)
{
	return err->code < 0 ? err->code : -1;
}

/* Fills `err` and evaluates to `code`. The arguments may include `err->text`. */
#define error_set(err, code, ...) (error_fill(err, code, __VA_ARGS__), error_code(err))

/* Warnings describe mistakes that do not stop the work, such as one bad line in a file. */
struct warnings {
	char **texts;
	size_t count;
};

PRINTF_LIKE(2, 3) void warnings_add(struct warnings *warnings, const char *format, ...);
void warnings_clear(struct warnings *warnings);
