/* This file turns an encoding back into perf's event syntax. */
#include <inttypes.h>
#include <string.h>

#include "backend/events/registry.h"
#include "backend/events/syntax.h"

/* Returns the name of a generic event such as "cycles", or NULL. perf takes these only by name. */
static const char *generic_name(const struct events *events, const struct encoding *encoding)
{
	struct encoding plain = *encoding;

	if (encoding->type == ENCODING_RAW &&
	    !has_word("software " TRACEPOINT_FAMILY, encoding->family))
		return NULL;
	plain.exclude = 0;
	for (size_t i = 0; i < events_count(events); i++)
		if (encoding_equal(&events_at(events, i)->encoding, &plain))
			return events_at(events, i)->name;
	return NULL;
}

static const char *pmu_name(const struct pmu_family *family, int box)
{
	for (size_t i = 0; i < family->pmu_count; i++)
		if (family->pmu_count == 1 || (box >= 0 && family->pmus[i].number == box))
			return family->pmus[i].name;
	return family->name;
}

/* Returns false if another field overlaps this one, as several do in the core PMU's config1. */
static bool is_unambiguous(const struct pmu_family *family, const struct pmu_format *format)
{
	if (has_word("event umask", format->name))
		return true;
	for (const struct pmu_format *other = family->formats;
	     other < family->formats + family->format_count; other++)
		if (other != format && other->word == format->word && other->mask & format->mask &&
		    !(format->word == 0 && __builtin_popcountll(other->mask) > 32))
			return false;
	return true;
}

/* Returns the field that holds the lowest of `bits`, or NULL. */
static const struct pmu_format *lowest_field(const struct pmu_family *family, int word,
					     uint64_t bits)
{
	for (size_t i = 0; i < family->format_count; i++) {
		const struct pmu_format *format = &family->formats[i];

		if (format->word == word && format->mask & bits & -bits &&
		    is_unambiguous(family, format))
			return format;
	}
	return NULL;
}

static void add_word(const struct pmu_family *family, const struct encoding *encoding, int word,
		     struct text *text)
{
	size_t start = text->length;

	for (uint64_t bits = encoding->config[word]; bits;) {
		const struct pmu_format *format = lowest_field(family, word, bits);

		if (!format) {
			text->length = start;
			text_printf(text, "config%.0d=%#" PRIx64 ",", word, encoding->config[word]);
			return;
		}
		text_printf(text,
			    format->mask & (format->mask - 1) ? "%s=%#" PRIx64 ","
							      : "%s=%" PRIu64 ",",
			    format->name, encoding_get(encoding, format));
		bits &= ~format->mask;
	}
}

void encoding_describe(const struct events *events, const struct encoding *encoding,
		       const char *label, struct text *text)
{
	const struct pmu_family *family = machine_family(events_machine(events), encoding->family);
	const char *name = generic_name(events, encoding);

	if (!family) {
		text_add(text, encoding->family);
		return;
	}
	if (name && !label) {
		text_printf(text, "%s%s", name, encoding->exclude ? ":" : "");
	} else {
		if (name) {
			text_printf(text, "%s/", name);
		} else {
			const struct pmu_format *code = family_format(family, "event");

			text_printf(text, "%s/", pmu_name(family, encoding->box));
			if (code ? !encoding_get(encoding, code) : !encoding->config[0])
				text_add(text, code ? "event=0," : "config=0,");
			for (int word = 0; word < (int)ARRAY_SIZE(encoding->config); word++)
				add_word(family, encoding, word, text);
		}
		if (label)
			text_printf(text, "name=%s,", label);
		text->bytes[text->length - 1] = '/';
	}
	modifiers_describe(encoding->exclude, text);
}
