/* Reads maps, tables and lists of addresses, which pass through editors and spreadsheets. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "backend/base/error.h"

/* The comment that marks a file as made by the simulator. */
#define SIMULATED_ROW "# DEMO: simulated data\n"

enum { ROW_LIMIT = 1024 }; /* bytes */

struct row_reader {
	FILE *file;
	const char *name;
	size_t number; /* of the current line */
	char bytes[ROW_LIMIT];
	const char *fields[ROW_LIMIT / 2];
	size_t field_count;
	size_t unfinished; /* its length, if the file ends in it with no newline; else 0 */
	bool after_return;
	bool simulated; /* SIMULATED_ROW has gone by */
};

/* "-" is standard input. Call rows_close() even if it fails. */
int rows_open(struct row_reader *rows, const char *path, struct error *err);
void rows_close(struct row_reader *rows);

/*
 * Splits the next row that is not blank at commas, semicolons, bars, blanks and quotes; "#" starts
 * a comment. Returns 1, 0 at the end, or -errno.
 */
int rows_next(struct row_reader *rows, struct error *err);

/* Returns -EBADMSG with "FILE:LINE: cause". */
PRINTF_LIKE(3, 4)
int rows_error(const struct row_reader *rows, struct error *err, const char *format, ...);
