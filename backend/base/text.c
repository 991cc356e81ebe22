#include "backend/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#define SEPARATORS ", \t\r\n"

enum { MIN_HEADROOM = 16 };

char *text_reserve(struct text *text, size_t size)
{
	if (!text->bytes || text->capacity - text->length <= size) {
		text->capacity = MAX(2 * text->capacity, text->length + size + MIN_HEADROOM);
		text->bytes = xreallocarray(text->bytes, text->capacity, 1);
	}
	return text->bytes + text->length;
}

void text_add_bytes(struct text *text, const void *bytes, size_t size)
{
	char *end = text_reserve(text, size);

	memcpy(end, bytes, size);
	end[size] = '\0';
	text->length += size;
}

void text_printf(struct text *text, const char *format, ...)
{
	for (size_t size = 0;;) {
		char *end = text_reserve(text, size);
		va_list arguments;

		va_start(arguments, format);
		size = (size_t)vsnprintf(end, text->capacity - text->length, format, arguments);
		va_end(arguments);
		if (size < text->capacity - text->length) {
			text->length += size;
			return;
		}
	}
}

void text_add_item(struct text *text, const char *separator, const char *item)
{
	if (text->length > 0)
		text_add(text, separator);
	text_add(text, item);
}

char *text_take(struct text *text)
{
	char *string = text->bytes ? text->bytes : xstrdup("");

	string[text->length] = '\0';
	*text = (struct text){ 0 };
	return string;
}

void text_clear(struct text *text)
{
	free(text->bytes);
	*text = (struct text){ 0 };
}

const char *after_prefix(const char *string, const char *prefix)
{
	for (; *prefix; string++, prefix++)
		if (tolower((unsigned char)*string) != tolower((unsigned char)*prefix))
			return NULL;
	return string;
}

bool next_word(const char **list, char *word, size_t size)
{
	size_t length;
	size_t kept;

	if (!*list)
		return false;
	*list += strspn(*list, SEPARATORS);
	length = strcspn(*list, SEPARATORS);
	kept = MIN(length, size - 1);
	memcpy(word, *list, kept);
	word[kept] = '\0';
	*list += length;
	return length > 0;
}

bool has_word(const char *list, const char *word)
{
	char candidate[128];

	while (next_word(&list, candidate, sizeof(candidate)))
		if (strcasecmp(candidate, word) == 0)
			return true;
	return false;
}

bool parse_u64(const char *string, uint64_t *number)
{
	char *end;

	if (!isdigit((unsigned char)*string))
		return false;
	errno = 0;
	*number = strtoull(string, &end, after_prefix(string, "0x") ? 16 : 10);
	return !errno && !*end;
}

bool parse_double(const char *string, double *number)
{
	char *end;

	*number = strtod(string, &end);
	return end != string && !*end && isfinite(*number);
}

bool parse_bool(const char *string, bool *truth)
{
	*truth = has_word("yes true on 1", string);
	return *truth || has_word("no false off 0", string);
}
