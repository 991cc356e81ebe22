/* This reads rows of fields leniently, as maps and tables pass through editors and spreadsheets. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "backend/base/error.h"

/* This comment marks a file that was made by the simulator. */
#define SIMULATED_ROW "# DEMO: simulated data\n"

enum { ROW_LIMIT = 1024 }; /* bytes */

struct row_reader {
	FILE *file;
	const char *name;
	size_t number; /* the current line number */
	char bytes[ROW_LIMIT];
	const char *fields[ROW_LIMIT / 2];
	size_t field_count;
	size_t unfinished; /* the row's length if it ends the file without a newline, or else 0 */
	bool after_return;
	bool simulated; /* whether SIMULATED_ROW has been read */
};

/* Opens a file, or standard input for "-". Call rows_close() even after a failure. */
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
