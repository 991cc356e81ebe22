#include "backend/symbols/text_tables.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/sysmacros.h>

enum { LINE_LIMIT = 8192, SMALL_PAGE = 4096 };

/* Returns the next line without its ending, or NULL. It skips long and unfinished lines. */
static char *next_line(FILE *file, struct text *buffer)
{
	char *line = text_reserve(buffer, LINE_LIMIT);

	for (bool whole = true; fgets_unlocked(line, LINE_LIMIT, file);) {
		char *end = strchr(line, '\n');

		if (end && whole) {
			end[end > line && end[-1] == '\r' ? -1 : 0] = '\0';
			return line;
		}
		whole = end != NULL;
	}
	return NULL;
}

/* Parses a hexadecimal number that a blank follows, and moves past the blanks. */
static bool next_hex(char **text, uint64_t *number)
{
	if (!isxdigit((unsigned char)**text))
		return false;
	*number = strtoull(*text, text, 16);
	if (!isblank((unsigned char)**text))
		return false;
	*text += strspn(*text, " \t");
	return true;
}

/* These mark the end of a section, or the padding before a function. They name nothing. */
static bool is_marker(const char *name)
{
	return name[0] == '_' && (strncmp(name, "__pfx_", 6) == 0 || strcmp(name, "_etext") == 0 ||
				  strcmp(name, "_einittext") == 0 || strcmp(name, "_edata") == 0 ||
				  strcmp(name, "__bss_stop") == 0 || strcmp(name, "_end") == 0);
}

/* Returns the "\t[module]" that follows a name, or "" for the kernel itself. */
static const char *module_of(const struct symbol_table *table, const struct symbol_entry *entry)
{
	return strchrnul(symbol_table_name(table, entry), '\t');
}

void kallsyms_read(FILE *file, struct symbol_table *table)
{
	struct text buffer = { 0 };
	uint64_t address;

	for (char *line;
	     table->names.length < SYMBOL_NAMES_LIMIT / 2 && (line = next_line(file, &buffer));) {
		if (!next_hex(&line, &address) || address >> 63 == 0 || !line[0] || line[1] != ' ')
			continue;
		if (is_marker(line + 2))
			symbol_table_add(table, address, 0, "");
		else
			symbol_table_add(table, address, 1, line + 2);
	}
	text_clear(&buffer);

	/*
	 * kallsyms gives no sizes, so a symbol reaches to the next one. Anything may lie between
	 * modules or between BPF programs, so the last symbol there ends with its page.
	 */
	symbol_table_sort(table);
	for (size_t i = 0; i < table->count; i++) {
		struct symbol_entry *entry = &table->entries[i];
		const char *module = module_of(table, entry);
		uint64_t size = SMALL_PAGE - entry->offset % SMALL_PAGE;

		if (entry->size == 0)
			continue;
		if (i + 1 < table->count) {
			uint64_t gap = entry[1].offset - entry->offset;
			bool contiguous =
				!*module || (strcmp(module, "\t[bpf]") != 0 &&
					     strcmp(module, module_of(table, entry + 1)) == 0);

			if (gap < size || (contiguous && gap < 1 << 24))
				size = gap;
		}
		entry->size = symbol_size(size);
		table->names.bytes[module - table->names.bytes] = '\0';
	}
	symbol_table_finish(table, KEEP_LATEST);
}

void perf_map_read(FILE *file, struct symbol_table *table)
{
	struct text buffer = { 0 };
	uint64_t start;
	uint64_t size;

	for (char *line;
	     table->names.length < SYMBOL_NAMES_LIMIT && (line = next_line(file, &buffer));)
		if (next_hex(&line, &start) && next_hex(&line, &size) && *line)
			symbol_table_add(table, start, size, line);
	text_clear(&buffer);
	/* A JIT reuses memory, and appends a line for the new code. */
	symbol_table_finish(table, KEEP_LATEST);
}

bool maps_next(FILE *file, struct text *line, struct mapping_record *record)
{
	for (char *at; (at = next_line(file, line));) {
		uint64_t end;
		uint64_t major;
		uint64_t minor;

		record->start = strtoull(at, &at, 16);
		if (*at++ != '-' || !next_hex(&at, &end) || end <= record->start ||
		    strnlen(at, 5) < 5)
			continue;
		record->length = end - record->start;
		record->executable = at[2] == 'x';
		at += 5;
		if (!next_hex(&at, &record->file_offset))
			continue;
		major = strtoull(at, &at, 16);
		if (*at++ != ':' || !next_hex(&at, &minor))
			continue;
		record->device = makedev((unsigned)major, (unsigned)minor);
		record->inode = strtoull(at, &at, 10);
		record->path = at + strspn(at, " ");
		return true;
	}
	return false;
}
