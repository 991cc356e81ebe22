#include "backend/importers/perf_list.h"

#include <ctype.h>
#include <stdlib.h>

#include "backend/events/syntax.h"

#define WORD "abcdefghijklmnopqrstuvwxyz0123456789_"

/*
 * An entry looks like this. perf 6.1 adds its box number to the PMU and may put a metric after the
 * encoding. perf 6.12 wraps a long encoding after a comma.
 *
 *   unc_m_cas_count.rd
 *        [All DRAM read CAS commands issued (including underfills). Unit:
 *         uncore_imc]
 *         uncore_imc/event=4,umask=0xf/
 */
struct draft {
	struct text name;
	struct text meaning;
	struct text encoding;
};

static bool starts_encoding(const char *line)
{
	const char *slash = line + strspn(line, WORD);

	return slash > line && *slash == '/' && slash[1 + strspn(slash + 1, WORD)] == '=';
}

/* Removes the brackets and the PMU's name, and restores the blanks that perf 6.12 drops. */
static char *tidy_meaning(const char *printed)
{
	const char *unit = strstr(printed, " Unit: ");
	const char *end = unit ? unit : strrchr(printed, ']');
	struct text meaning = { 0 };

	if (unit && unit[-1] == '.')
		end--;
	text_add(&meaning, "");
	for (const char *at = printed + 1; end && at < end; at++) {
		text_add_bytes(&meaning, *at == '\t' ? " " : at, 1);
		if (*at == ',' && isalpha((unsigned char)at[1]))
			text_add(&meaning, " ");
	}
	return text_take(&meaning);
}

static void finish_entry(struct perf_list *list, struct draft *draft)
{
	const char *open = draft->encoding.length ? strchr(draft->encoding.bytes, '/') : NULL;
	const char *close = open ? strchr(open + 1, '/') : NULL;

	if (close && draft->name.length && draft->meaning.length &&
	    !strpbrk(draft->name.bytes, "/:,{}"))
		*APPEND(list->entries, list->count) = (struct perf_entry){
			.name = xstrdup(draft->name.bytes),
			.pmu = xstrndup(draft->encoding.bytes,
					(size_t)(open - draft->encoding.bytes)),
			.terms = xstrndup(open + 1, (size_t)(close - open - 1)),
			.meaning = tidy_meaning(draft->meaning.bytes),
		};
	draft->name.length = draft->meaning.length = draft->encoding.length = 0;
}

static bool has_wide_value(const char *terms)
{
	struct error ignored;
	struct term term;
	uint64_t value;

	while (term_next(&terms, &term, &ignored) > 0)
		if (parse_u64(term.value, &value) && value > UINT32_MAX)
			return true;
	return false;
}

bool perf_list_parse(struct perf_list *list, const char *output)
{
	char *copy = xstrdup(output);
	struct draft draft = { 0 };
	bool exact = false;

	for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
		size_t indent = strspn(line, " ");

		line += indent;
		if (indent <= 2) {
			finish_entry(list, &draft);
			text_add_bytes(&draft.name, line, indent ? strcspn(line, " \t") : 0);
		} else if (draft.encoding.length || starts_encoding(line)) {
			text_add_bytes(&draft.encoding, line, strcspn(line, "\t"));
		} else if (draft.meaning.length || *line == '[') {
			text_add_item(&draft.meaning, " ", line);
		}
	}
	finish_entry(list, &draft);
	/* Vendors backport perf, so its version says less than one wide value does. */
	for (size_t i = 0; i < list->count && !exact; i++)
		exact = has_wide_value(list->entries[i].terms);
	for (size_t i = 0; i < list->count; i++)
		list->entries[i].exact = exact;
	text_clear(&draft.name);
	text_clear(&draft.meaning);
	text_clear(&draft.encoding);
	free(copy);
	return exact;
}

/* Returns true if both lists have the same terms, and their values agree in the bits of `mask`. */
static bool terms_agree(const char *first, const char *second, uint64_t mask)
{
	struct error ignored;
	struct term a, b;
	uint64_t x, y;

	while (term_next(&first, &a, &ignored) > 0)
		if (term_next(&second, &b, &ignored) <= 0 || strcmp(a.name, b.name) != 0 ||
		    term_number(&a, &x, &ignored) < 0 || term_number(&b, &y, &ignored) < 0 ||
		    (x ^ y) & mask)
			return false;
	return !*second;
}

/* Returns true if the listed meaning has the words of `original`, however they were wrapped. */
static bool same_words(const char *listed, const char *original)
{
	for (;; listed++, original++) {
		listed += strspn(listed, " .");
		original += strspn(original, " .\t\n");
		if (!*listed || *listed != *original)
			return !*listed && (!*original || after_prefix(original, "Unit:"));
	}
}

/* An event's terms are at most this many strings after its name in perf's executable. */
enum { RECORD_STRINGS = 8 };

void perf_list_restore(struct perf_list *list, const char *image, size_t size)
{
	struct match {
		const char *terms;
		bool ambiguous;
	} *matches = xcalloc(list->count + 1, sizeof(*matches));
	const struct perf_entry *entry = NULL;
	struct hashmap names = { 0 };
	bool described = false;
	int left = 0;

	for (size_t i = 0; i < list->count; i++)
		hashmap_put(&names, list->entries[i].name, &list->entries[i]);
	/* The executable has the tables of every CPU, so one name can have several records. */
	for (const char *at = image, *end; (end = memchr(at, '\0', size - (size_t)(at - image)));
	     at = end + 1, left--) {
		const struct perf_entry *named =
			islower((unsigned char)*at) ? hashmap_get(&names, at) : NULL;

		if (named && strcmp(named->name, at) == 0) {
			entry = named;
			described = false;
			left = RECORD_STRINGS;
		} else if (left > 0 && !after_prefix(at, "event=")) {
			described |= *at && same_words(entry->meaning, at);
		} else if (left > 0) {
			struct match *match = &matches[entry - list->entries];

			left = 0;
			if (!described || !terms_agree(entry->terms, at, UINT32_MAX))
				continue;
			match->ambiguous |=
				match->terms && !terms_agree(match->terms, at, UINT64_MAX);
			match->terms = at;
		}
	}
	for (size_t i = 0; i < list->count; i++) {
		if (!matches[i].terms || matches[i].ambiguous)
			continue;
		free(list->entries[i].terms);
		list->entries[i].terms = xstrdup(matches[i].terms);
		list->entries[i].exact = true;
	}
	hashmap_clear(&names);
	free(matches);
}

void perf_list_save(const struct perf_list *list, struct text *lines)
{
	for (size_t i = 0; i < list->count; i++) {
		const struct perf_entry *entry = &list->entries[i];

		text_printf(lines, "%s\t%s\t%s\t%d\t%s\n", entry->name, entry->pmu, entry->terms,
			    entry->exact, entry->meaning);
	}
}

void perf_list_load(struct perf_list *list, char *lines)
{
	enum { NAME, PMU, TERMS, EXACT, MEANING, FIELDS };

	for (char *line; (line = strsep(&lines, "\n"));) {
		const char *fields[FIELDS];

		for (size_t i = 0; i < FIELDS; i++)
			fields[i] = strsep(&line, "\t");
		if (fields[MEANING])
			*APPEND(list->entries, list->count) = (struct perf_entry){
				.name = xstrdup(fields[NAME]),
				.pmu = xstrdup(fields[PMU]),
				.terms = xstrdup(fields[TERMS]),
				.meaning = xstrdup(fields[MEANING]),
				.exact = *fields[EXACT] == '1',
			};
	}
}

void perf_list_clear(struct perf_list *list)
{
	for (size_t i = 0; i < list->count; i++) {
		free(list->entries[i].name);
		free(list->entries[i].pmu);
		free(list->entries[i].terms);
		free(list->entries[i].meaning);
	}
	free(list->entries);
	*list = (struct perf_list){ 0 };
}
