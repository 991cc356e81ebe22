#include "backend/chamap/rows.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/base/text.h"

#define SEPARATORS ",;| \t\"'`"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

int rows_open(struct row_reader *rows, const char *path, struct error *err)
{
	bool piped = strcmp(path, "-") == 0;
	int fd = piped ? STDIN_FILENO : file_open_input(path);

	*rows = (struct row_reader){
		.file = piped ? stdin : fdopen(fd, "r"),
		.name = piped ? "standard input" : path,
	};
	if (fd < 0)
		return error_set(err, fd, "cannot read %s: %s", path, strerror(-fd));
	if (!rows->file)
		abort(); /* out of memory */
	return 0;
}

void rows_close(struct row_reader *rows)
{
	if (rows->file && rows->file != stdin)
		fclose(rows->file);
}

int rows_error(const struct row_reader *rows, struct error *err, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(err->text, sizeof(err->text), format, arguments);
	va_end(arguments);
	return error_set(err, -EBADMSG, "%s:%zu: %s", rows->name, rows->number, err->text);
}

static void split(struct row_reader *rows)
{
	char *start = rows->bytes;
	char *comment = strchrnul(start, '#');
	char *rest;

	if (after_prefix(start, BYTE_ORDER_MARK))
		start += strlen(BYTE_ORDER_MARK);
	if (strstr(comment, "DEMO"))
		rows->simulated = true;
	*comment = '\0';
	rows->field_count = 0;
	for (char *field = strtok_r(start, SEPARATORS, &rest); field;
	     field = strtok_r(NULL, SEPARATORS, &rest))
		rows->fields[rows->field_count++] = field;
}

/* Reads a line that ends in LF, CRLF or CR. Returns 1, 0 at the end, or -1 if it is not text. */
static int read_line(struct row_reader *rows)
{
	size_t length = 0;
	int byte = getc_unlocked(rows->file);

	if (byte == '\n' && rows->after_return)
		byte = getc_unlocked(rows->file);
	rows->number++;
	for (; byte != EOF && byte != '\n' && byte != '\r'; byte = getc_unlocked(rows->file)) {
		if (!byte || length + 1 == ROW_LIMIT)
			return -1;
		rows->bytes[length++] = (char)byte;
	}
	rows->bytes[length] = '\0';
	rows->after_return = byte == '\r';
	rows->unfinished = byte == EOF ? length : 0;
	return byte != EOF || length;
}

int rows_next(struct row_reader *rows, struct error *err)
{
	for (int status; (status = read_line(rows)) != 0;) {
		if (status < 0)
			return rows_error(rows, err,
					  "expected UTF-8 text in lines of under %d bytes",
					  ROW_LIMIT);
		split(rows);
		if (rows->field_count)
			return 1;
	}
	if (ferror(rows->file))
		return error_set(err, -errno, "cannot read %s: %s", rows->name, strerror(errno));
	return 0;
}
