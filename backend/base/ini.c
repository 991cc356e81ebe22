#include "backend/base/ini.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/base/file.h"
#include "backend/base/text.h"

enum { SECTION_LIMIT = 49 }; /* inih silently truncates a longer name */

/*
 * The reader passes inih one line at a time, so it knows each line's number and whether inih
 * accepted it. inih's buffer holds only 200 bytes, so values are taken from `text` instead.
 */
struct ini_reader {
	struct ini *ini;
	struct warnings *warnings;
	const char *file;
	const char *rest;
	struct text text; /* the current line, without its indent or comment */
	int line;
	int section_line;
	struct ini_entry *last; /* the latest entry of this section, or NULL */
	size_t key_indent;	/* the indent of the entry that may be continued, or SIZE_MAX */
	bool entry_due;		/* inih was given a line, and has not yet accepted it as an entry */
	bool in_bad_section;
};

static void complain(struct ini_reader *reader, const char *cause)
{
	warnings_add(reader->warnings, "%s:%d: %s", reader->file, reader->line, cause);
}

size_t ini_uncommented(const char *line)
{
	size_t length = strcspn(line, "\r\n");

	for (const char *at = line; at + 1 < line + length; at++)
		if ((at[1] == ';' || (at[1] == '#' && strchr(" \t\r\n", at[2]))) &&
		    strchr(" \t", at[0]))
			return (size_t)(at - line);
	return length;
}

static void reject_line(struct ini_reader *reader)
{
	complain(reader, reader->last ? "expected 'key = value'; indent a line to continue a value"
				      : "expected 'key = value'");
	if (reader->last && !reader->last->lost_line)
		reader->last->lost_line = reader->line;
	reader->key_indent = SIZE_MAX;
}

/* A formula's next line can contain '=' or ':', as in + "cycles:k", and look like an entry. */
static bool starts_with_operator(const char *line)
{
	size_t length = strcspn(line, " \t(");
	const char *next = line + length + strspn(line + length, " \t");
	char word[5];

	if (strchr("+-*/<>!(),", *line))
		return true;
	if (strchr("=:", *next))
		return false;
	snprintf(word, sizeof(word), "%.*s", (int)length, line);
	return has_word("if and or", word);
}

static char *read_line(char *line, int size, void *context)
{
	struct ini_reader *reader = context;
	struct text *text = &reader->text;
	size_t indent = strspn(reader->rest, " \t");
	const char *start = reader->rest + indent;
	size_t length = ini_uncommented(start);

	if (reader->entry_due)
		reject_line(reader);
	if (!*reader->rest)
		return NULL;
	reader->line++;
	reader->rest = start + strcspn(start, "\r\n");
	reader->rest += *reader->rest == '\r';
	reader->rest += *reader->rest == '\n';
	reader->entry_due = false;
	line[0] = '\0';
	while (length > 0 && isspace((unsigned char)start[length - 1]))
		length--;
	if (length == 0 || strchr("#;", *start))
		return line;
	text->length = 0;
	text_add_bytes(text, start, length);
	if (*start == '[') {
		size_t name_length = strcspn(text->bytes + 1, "]");

		reader->last = NULL;
		reader->key_indent = SIZE_MAX;
		reader->section_line = reader->line;
		reader->in_bad_section = name_length == length - 1 || name_length > SECTION_LIMIT;
		if (reader->in_bad_section)
			complain(reader, "a section is [NAME], in at most 49 characters");
	} else if (indent > reader->key_indent) {
		if (reader->last) {
			char *old = reader->last->value;

			reader->last->value =
				xasprintf("%s%s%s", old, *old ? " " : "", text->bytes);
			reader->last->last_line = reader->line;
			free(old);
		}
		return line;
	} else if (starts_with_operator(text->bytes)) {
		reject_line(reader);
		return line;
	} else {
		reader->entry_due = true;
		reader->key_indent = indent;
	}
	/* inih treats a full buffer as a line that continues, so one byte is left free. */
	snprintf(line, (size_t)size - 1, "%s", text->bytes);
	return line;
}

static char *single_spaced(const char *words)
{
	struct text text = { 0 };
	char word[SECTION_LIMIT + 1];

	while (next_word(&words, word, sizeof(word)))
		text_add_item(&text, " ", word);
	return text_take(&text);
}

static int add_entry(void *context, const char *section, const char *key, const char *cut_value)
{
	struct ini_reader *reader = context;
	struct ini *ini = reader->ini;
	const char *value = strpbrk(reader->text.bytes, "=:");

	(void)cut_value;
	reader->entry_due = !*key || !value;
	if (reader->in_bad_section || !*key || !value)
		return 1;
	reader->last = APPEND(ini->entries, ini->count);
	*reader->last = (struct ini_entry){
		.section = single_spaced(section),
		.key = xstrdup(key),
		.value = xstrdup(value + 1 + strspn(value + 1, " \t")),
		.file = reader->file,
		.line = reader->line,
		.last_line = reader->line,
		.section_line = reader->section_line,
	};
	return 1;
}

const char *ini_plain(const struct ini_entry *entry)
{
	return entry->unquoted ? entry->unquoted : entry->value;
}

int ini_check_whole(const struct ini_entry *entry, struct error *err)
{
	if (!entry->lost_line)
		return 0;
	return error_set(
		err, ERROR_USAGE,
		"'%s' is ignored: line %d is malformed and may continue its value; indent or fix that line",
		entry->key, entry->lost_line);
}

void ini_add_text(struct ini *ini, const char *file, const char *text, struct warnings *warnings)
{
	const char *after_mark = after_prefix(text, "\xef\xbb\xbf");
	struct text plain = { 0 };
	struct ini_reader reader = { .ini = ini, .warnings = warnings, .key_indent = SIZE_MAX };
	size_t first = ini->count;

	/* Text pasted from a web page often has no-break spaces, which become plain ones. */
	text = after_mark ? after_mark : text;
	for (const char *space; (space = strstr(text, "\xc2\xa0")); text = space + 2)
		text_printf(&plain, "%.*s ", (int)(space - text), text);
	text_add(&plain, text);
	reader.rest = plain.bytes;
	reader.file = *APPEND(ini->files, ini->file_count) = xstrdup(file);
	ini_parse_stream(read_line, &reader, add_entry, &reader);
	for (size_t i = first; i < ini->count; i++) {
		const char *value = ini->entries[i].value;
		size_t length = strlen(value);

		if (length >= 2 && strchr("\"'", *value) &&
		    strchr(value + 1, *value) == value + length - 1)
			ini->entries[i].unquoted = xstrndup(value + 1, length - 2);
	}
	text_clear(&reader.text);
	text_clear(&plain);
}

struct ini ini_from_text(const char *text)
{
	struct warnings ignored = { 0 };
	struct ini ini = { 0 };

	ini_add_text(&ini, "", text, &ignored);
	warnings_clear(&ignored);
	return ini;
}

int ini_add_file(struct ini *ini, const char *path, struct warnings *warnings, struct error *err)
{
	struct text text = { 0 };
	int status = file_load(path, INI_FILE_LIMIT, &text, err);

	if (status == 0 && strlen(text.bytes) != text.length)
		status = error_set(err, -EILSEQ, "%s holds NUL bytes; save it as UTF-8", path);
	if (status == 0)
		ini_add_text(ini, path, text.bytes, warnings);
	text_clear(&text);
	return status;
}

struct ini ini_copy(const struct ini *ini)
{
	struct ini copy = { 0 };

	for (size_t i = 0; i < ini->count; i++) {
		struct ini_entry entry = ini->entries[i];

		if (i == 0 || entry.file != ini->entries[i - 1].file)
			*APPEND(copy.files, copy.file_count) =
				xstrdup(entry.file ? entry.file : "");
		entry.file = copy.files[copy.file_count - 1];
		entry.section = xstrdup(entry.section);
		entry.key = xstrdup(entry.key);
		entry.value = xstrdup(entry.value);
		entry.unquoted = entry.unquoted ? xstrdup(entry.unquoted) : NULL;
		*APPEND(copy.entries, copy.count) = entry;
	}
	return copy;
}

void ini_clear(struct ini *ini)
{
	for (size_t i = 0; i < ini->count; i++) {
		free(ini->entries[i].section);
		free(ini->entries[i].key);
		free(ini->entries[i].value);
		free(ini->entries[i].unquoted);
	}
	for (size_t i = 0; i < ini->file_count; i++)
		free(ini->files[i]);
	free(ini->entries);
	free(ini->files);
	*ini = (struct ini){ 0 };
}

const struct ini_entry *ini_find(const struct ini *ini, const char *section, const char *key)
{
	for (size_t i = ini->count; i-- > 0;) {
		const struct ini_entry *entry = &ini->entries[i];

		/* Comparing the first letters here spares nearly all of the calls. */
		if ((*entry->key | 0x20) == (*key | 0x20) && strcasecmp(entry->key, key) == 0 &&
		    strcasecmp(entry->section, section) == 0)
			return entry;
	}
	return NULL;
}

const char *ini_get(const struct ini *ini, const char *section, const char *key)
{
	const struct ini_entry *entry = ini_find(ini, section, key);

	return entry ? entry->value : NULL;
}

int ini_get_number(const struct ini *ini, const char *section, const char *key, int otherwise)
{
	const char *text = ini_get(ini, section, key);
	uint64_t number;

	return text && parse_u64(text, &number) ? (int)number : otherwise;
}

void ini_warn(const struct ini_entry *entry, struct warnings *warnings, const char *format, ...)
{
	struct error cause;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause.text, sizeof(cause.text), format, arguments);
	va_end(arguments);
	warnings_add(warnings, "%s:%d: %s", entry->file, entry->line, cause.text);
}
