#include "backend/events/syntax.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/events/registry.h"

#define BLANKS " \t\r\n"

/* As in perf, naming some modes of a set (user, kernel, hypervisor) excludes the others. */
static const struct {
	char letter;
	unsigned int keeps;
	unsigned int set;
} modifiers[] = {
	{ 'u', EXCLUDE_USER, EXCLUDE_USER | EXCLUDE_KERNEL | EXCLUDE_HYPERVISOR },
	{ 'k', EXCLUDE_KERNEL, EXCLUDE_USER | EXCLUDE_KERNEL | EXCLUDE_HYPERVISOR },
	{ 'h', EXCLUDE_HYPERVISOR, EXCLUDE_USER | EXCLUDE_KERNEL | EXCLUDE_HYPERVISOR },
	{ 'G', EXCLUDE_GUEST, EXCLUDE_HOST | EXCLUDE_GUEST },
	{ 'H', EXCLUDE_HOST, EXCLUDE_HOST | EXCLUDE_GUEST },
	{ 'I', 0, EXCLUDE_IDLE },
};

/* Letters that are not in the table affect only sampling and scheduling, and are ignored. */
bool spec_is_modifiers(const char *text)
{
	return *text && !text[strspn(text, "ukhGHIpPSDWeb")];
}

unsigned int modifiers_exclude(const char *letters)
{
	unsigned int sets = 0, kept = 0;

	for (size_t i = 0; i < ARRAY_SIZE(modifiers); i++) {
		if (strchr(letters, modifiers[i].letter)) {
			sets |= modifiers[i].set;
			kept |= modifiers[i].keeps;
		}
	}
	return sets & ~kept;
}

void modifiers_describe(unsigned int exclude, struct text *letters)
{
	for (size_t i = 0; i < ARRAY_SIZE(modifiers); i++)
		if (exclude & modifiers[i].set && !(exclude & modifiers[i].keeps))
			text_add_bytes(letters, &modifiers[i].letter, 1);
}

/* Returns the first of `stops` that is outside quotes, or the end of the text. */
static const char *find_unquoted(const char *text, const char *stops)
{
	for (; *text && !strchr(stops, *text); text++) {
		const char *close = *text == '\'' || *text == '"' ? strchr(text + 1, *text) : NULL;

		if (close)
			text = close;
	}
	return text;
}

/* Copies the text up to `end` without the `padding` around it. Returns false if it does not fit. */
static bool copy_trimmed(char *to, size_t size, const char *text, const char *end,
			 const char *padding)
{
	while (text < end && strchr(padding, *text))
		text++;
	while (end > text && strchr(padding, end[-1]))
		end--;
	if ((size_t)(end - text) >= size)
		return false;
	memcpy(to, text, (size_t)(end - text));
	to[end - text] = '\0';
	return true;
}

int term_next(const char **list, struct term *term, struct error *err)
{
	const char *start = *list + strspn(*list, "," BLANKS);
	const char *end = find_unquoted(start, ",");
	const char *equals = find_unquoted(start, ",=");
	uint64_t config;

	if (!*start)
		return 0;
	*list = end;
	if (!copy_trimmed(term->name, sizeof(term->name), start, equals, BLANKS) ||
	    !copy_trimmed(term->value, sizeof(term->value), equals + (equals < end), end,
			  BLANKS "'\""))
		return error_set(err, ERROR_USAGE, "the term '%.40s...' is too long", start);
	if (!term->name[0] || (equals < end && !term->value[0]))
		return error_set(err, ERROR_USAGE, "expected NAME=VALUE, not '%.*s'",
				 (int)(end - start), start);
	if (equals == end && spec_is_raw(term->name, &config)) {
		snprintf(term->name, sizeof(term->name), "config");
		snprintf(term->value, sizeof(term->value), "%#llx", (unsigned long long)config);
	}
	return 1;
}

int term_number(const struct term *term, uint64_t *number, struct error *err)
{
	*number = 1;
	if (term->value[0] && !parse_u64(term->value, number))
		return error_set(err, ERROR_USAGE,
				 "%s needs a number of up to 64 bits, as 17 or 0x11, not '%s'",
				 term->name, term->value);
	return 0;
}

bool term_is_inert(const struct term *term)
{
	return has_word("name period freq metric-id percore call-graph stack-size", term->name);
}

char *terms_before_bar(const char *line, const char **words)
{
	bool quoted = *line == '"' || *line == '\''; /* Some users quote the whole value. */
	size_t length = strcspn(line, "|");

	*words = line + length + strspn(line + length, "|" BLANKS);
	if (quoted && length > 1 && line[length - 1] == *line)
		length--;
	return xstrndup(line + quoted, length - quoted);
}

bool spec_is_raw(const char *text, uint64_t *config)
{
	const char *digits = after_prefix(text, "r0x") ? text + 3 : text + 1;
	size_t length;

	if (*text != 'r')
		return false;
	length = strspn(digits, "0123456789abcdefABCDEF");
	*config = strtoull(digits, NULL, 16);
	/* Text without a digit is more likely to be a word, such as "read" or "ref". */
	return length > 0 && length <= 16 && !digits[length] && strpbrk(text, "0123456789");
}

int spec_split(struct spec_parts *parts, const char *spec, struct error *err)
{
	char *stop;

	if (!copy_trimmed(parts->head, sizeof(parts->head), spec, strchr(spec, '\0'), BLANKS))
		return error_set(err, ERROR_USAGE, "the event '%.40s...' is longer than %d bytes",
				 spec, SPEC_LIMIT);
	stop = parts->head + strcspn(parts->head, "/:");
	if (stop == parts->head)
		return error_set(err, ERROR_USAGE, "expected an event, not '%s'", spec);
	parts->terms = NULL;
	if (*stop == '/') {
		*stop++ = '\0';
		parts->terms = stop;
		stop += find_unquoted(stop, "/") - stop;
		if (!*stop)
			return error_set(err, ERROR_USAGE,
					 "the event '%.200s' lacks its closing '/'", spec);
	}
	parts->tail = *stop ? stop + 1 : stop;
	*stop = '\0';
	return 0;
}

/* Returns the end of the first event in a list. Commas between its slashes do not end it. */
static const char *end_of_spec(const char *list)
{
	const char *end = list + strcspn(list, "/,{}");

	if (*end != '/')
		return end;
	end = find_unquoted(end + 1, "/");
	return end + strcspn(end, ",{}");
}

/* Appends each tracepoint that a spec such as "iommu:*" matches. Returns false if there is none. */
static bool add_tracepoints(struct event_specs *specs, const struct spec_parts *parts, int group)
{
	const char *suffix = strchrnul(parts->tail, ':');
	char *pattern = xstrndup(parts->tail, (size_t)(suffix - parts->tail));
	char *list = tracepoints_matching(parts->head, pattern);
	size_t before = specs->count;
	char name[SPEC_LIMIT];

	for (const char *rest = list; next_word(&rest, name, sizeof(name));) {
		char *text = xasprintf("%s%s", name, suffix);

		*APPEND(specs->items, specs->count) =
			(struct event_spec){ .text = text, .name = xstrdup(text), .group = group };
	}
	free(list);
	free(pattern);
	return specs->count > before;
}

static int add_spec(struct event_specs *specs, const char **list, int group, struct error *err)
{
	const char *end = end_of_spec(*list);
	char text[SPEC_LIMIT + 2];
	struct spec_parts parts;
	struct event_spec *spec;
	struct error ignored;
	struct term term;

	if (!copy_trimmed(text, sizeof(text), *list, end, BLANKS))
		snprintf(text, sizeof(text), "%s", *list); /* spec_split() reports the length. */
	if (spec_split(&parts, text, err) < 0)
		return error_code(err);
	*list = end;
	/* These perf pseudo-events are skipped: every report already has the interval's length. */
	if (has_word("duration_time dummy", parts.head))
		return 0;
	if (!parts.terms && *parts.tail && strpbrk(text, "*?") &&
	    add_tracepoints(specs, &parts, group))
		return 0;
	spec = APPEND(specs->items, specs->count);
	*spec = (struct event_spec){ .text = xstrdup(text), .group = group };
	while (!spec->name && parts.terms && term_next(&parts.terms, &term, &ignored) > 0)
		if (strcasecmp(term.name, "name") == 0 && term.value[0])
			spec->name = xstrdup(term.value);
	if (!spec->name)
		spec->name = xstrdup(text);
	return 0;
}

static void add_modifiers(struct event_spec *spec, const char *letters)
{
	const char *colon = strrchr(spec->text, ':');
	bool joins = strchr(spec->text, '/') || (colon && spec_is_modifiers(colon + 1));
	char *text = xasprintf("%s%s%s", spec->text, joins ? "" : ":", letters);

	if (strcmp(spec->name, spec->text) == 0) {
		free(spec->name);
		spec->name = xstrdup(text);
	}
	free(spec->text);
	spec->text = text;
}

/* Parses a group in braces. `*list` points just past the opening brace. */
static int add_group(struct event_specs *specs, const char **list, struct error *err)
{
	size_t first = specs->count;
	char letters[32];
	const char *end;

	for (;;) {
		*list += strspn(*list, "," BLANKS);
		if (**list == '}')
			break;
		if (**list == '{')
			return error_set(err, ERROR_USAGE, "a group of events cannot hold another");
		if (!**list)
			return error_set(err, ERROR_USAGE,
					 "a group of events lacks its closing '}'");
		if (add_spec(specs, list, (int)first + 1, err) < 0)
			return error_code(err);
	}
	if (specs->count == first)
		return error_set(err, ERROR_USAGE, "a group of events is empty");
	end = strchrnul(*list, ',');
	if (!copy_trimmed(letters, sizeof(letters), *list + 1, end, ":" BLANKS) ||
	    (letters[0] && !spec_is_modifiers(letters)))
		return error_set(err, ERROR_USAGE, "expected modifiers such as :u, not '%.40s'",
				 *list + 1);
	for (size_t i = first; letters[0] && i < specs->count; i++)
		add_modifiers(&specs->items[i], letters);
	*list = end;
	return 0;
}

int event_specs_add(struct event_specs *specs, const char *list, struct error *err)
{
	int status = 0;

	while (status == 0 && *(list += strspn(list, "," BLANKS))) {
		const char *end = end_of_spec(list);

		if (*end == '}')
			return error_set(err, ERROR_USAGE,
					 "a '}' among the events closes no group");
		if (*end == '{') {
			list = end + 1; /* perf allows a name before the brace, which is ignored. */
			status = add_group(specs, &list, err);
		} else {
			status = add_spec(specs, &list, 0, err);
		}
	}
	return status;
}

void event_specs_clear(struct event_specs *specs)
{
	for (size_t i = 0; i < specs->count; i++) {
		free(specs->items[i].text);
		free(specs->items[i].name);
	}
	free(specs->items);
	*specs = (struct event_specs){ 0 };
}
