#include "backend/base/idset.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "backend/base/text.h"

#define BLANKS " \t\r\n"

static int parse_id(const char **text)
{
	char *end;
	long id;

	*text += strspn(*text, BLANKS);
	if (!isdigit((unsigned char)**text))
		return -EINVAL;
	id = strtol(*text, &end, 10);
	*text = end + strspn(end, BLANKS);
	return id < IDSET_LIMIT ? (int)id : -ERANGE;
}

int idset_parse(struct idset *set, const char *text)
{
	*set = (struct idset){ 0 };
	if (!text[strspn(text, BLANKS)])
		return 0;
	for (;; text++) {
		int first = parse_id(&text);
		int last = first;

		if (first >= 0 && *text == '-') {
			text++;
			last = parse_id(&text);
		}
		if (last < 0)
			return last;
		if (last < first || (*text && *text != ','))
			return -EINVAL;
		for (int id = first; id <= last; id++)
			idset_add(set, id);
		if (!*text)
			return 0;
	}
}

char *idset_format(const struct idset *set)
{
	struct text text = { 0 };

	for (int first = idset_next(set, 0); first >= 0;) {
		int last = first;

		while (idset_has(set, last + 1))
			last++;
		text_printf(&text, "%s%d", text.length ? "," : "", first);
		if (last > first)
			text_printf(&text, "-%d", last);
		first = idset_next(set, last + 1);
	}
	return text_take(&text);
}

void idset_add(struct idset *set, int id)
{
	if (id >= 0 && id < IDSET_LIMIT)
		set->words[id / 64] |= UINT64_C(1) << id % 64;
}

bool idset_has(const struct idset *set, int id)
{
	return id >= 0 && id < IDSET_LIMIT && set->words[id / 64] >> id % 64 & 1;
}

int idset_next(const struct idset *set, int from)
{
	for (; from < IDSET_LIMIT; from = (from | 63) + 1) {
		uint64_t rest = set->words[from / 64] >> from % 64;

		if (rest)
			return from + __builtin_ctzll(rest);
	}
	return -1;
}
