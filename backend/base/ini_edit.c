#include "backend/base/ini_edit.h"

#include <errno.h>
#include <stdlib.h>

struct edit {
	const char *section;
	const char *key;
	const char *value;
	const char *newline;
	struct ini old;
	struct text result;
};

static bool is_edited(const struct edit *edit, const struct ini_entry *entry)
{
	return strcasecmp(entry->section, edit->section) == 0 &&
	       strcasecmp(entry->key, edit->key) == 0;
}

static void end_line(struct edit *edit)
{
	const struct text *result = &edit->result;

	if (result->length > 0 && !strchr("\r\n", result->bytes[result->length - 1]))
		text_add(&edit->result, edit->newline);
}

/* Writes the entry with the indent of the line `like`, so that neither continues the other. */
static void add_entry(struct edit *edit, const char *like, bool with_its_comment)
{
	int indent = (int)strspn(like, " \t");
	const char *end = like + strcspn(like, "\r\n");
	const char *comment =
		with_its_comment ? like + indent + ini_uncommented(like + indent) : end;

	end_line(edit);
	text_printf(&edit->result, "%.*s%s =%s", indent, like, edit->key, *edit->value ? " " : "");
	for (const char *byte = edit->value; *byte; byte++)
		if (*byte == '\n')
			text_printf(&edit->result, "%s%.*s    ", edit->newline, indent, like);
		else
			text_add_bytes(&edit->result, byte, 1);
	text_printf(&edit->result, "%.*s%s", (int)(end - comment), comment, edit->newline);
}

/* Returns whether the line belongs to the old entry, or heads a section that becomes empty. */
static bool is_dropped(const struct edit *edit, const char *line, int number)
{
	const struct ini *old = &edit->old;
	bool emptied = false;

	line += strspn(line, " \t");
	if (strchr("#;\r\n", *line))
		return false;
	for (const struct ini_entry *entry = old->entries; entry < old->entries + old->count;
	     entry++) {
		if (is_edited(edit, entry) && entry->line <= number && number <= entry->last_line)
			return true;
		if (entry->section_line == number && !(emptied = is_edited(edit, entry)))
			return false;
	}
	return emptied && !edit->value && ini_uncommented(line) == strcspn(line, "\r\n");
}

static void copy_lines(struct edit *edit, const char *line)
{
	const struct ini_entry *replaced = ini_find(&edit->old, edit->section, edit->key);
	const struct ini_entry *anchor = replaced;
	const char *like = line;

	/* A new key goes after the last entry of its section. */
	for (size_t i = edit->old.count; !anchor && i-- > 0;)
		if (strcasecmp(edit->old.entries[i].section, edit->section) == 0)
			anchor = &edit->old.entries[i];
	for (int number = 1; *line; number++) {
		size_t length = strcspn(line, "\r\n");

		length += line[length] == '\r';
		length += line[length] == '\n';
		if (!is_dropped(edit, line, number))
			text_add_bytes(&edit->result, line, length);
		if (anchor && number == anchor->line)
			like = line;
		if (anchor && number == anchor->last_line && edit->value)
			add_entry(edit, like, replaced);
		line += length;
	}
	if (anchor || !edit->value)
		return;
	end_line(edit);
	text_printf(&edit->result, "%s[%s]", edit->result.length ? edit->newline : "",
		    edit->section);
	add_entry(edit, "", false);
}

static bool reads_back(const struct edit *edit)
{
	char *joined = xstrdup(edit->value);
	struct ini ini = ini_from_text(edit->result.bytes);
	const char *value = ini_get(&ini, edit->section, edit->key);
	bool same;

	for (char *newline = joined; (newline = strchr(newline, '\n'));)
		*newline = ' ';
	same = value && strcmp(value, joined) == 0;
	ini_clear(&ini);
	free(joined);
	return same;
}

int ini_edit(struct text *text, const char *section, const char *key, const char *value,
	     struct error *err)
{
	struct edit edit = { .section = section, .key = key, .value = value };

	if (strlen(text->bytes) != text->length)
		return error_set(err, -EILSEQ, "the file holds NUL bytes; save it as UTF-8");
	edit.newline = strstr(text->bytes, "\r\n") ? "\r\n" : "\n";
	edit.old = ini_from_text(text->bytes);
	text_add(&edit.result, "");
	copy_lines(&edit, text->bytes);
	ini_clear(&edit.old);
	if (value && !reads_back(&edit)) {
		text_clear(&edit.result);
		return error_set(err, ERROR_USAGE,
				 "'%s' in [%s] would not read back as it was written", key,
				 section);
	}
	text_clear(text);
	*text = edit.result;
	return 0;
}
