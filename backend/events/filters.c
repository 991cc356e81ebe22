#include "backend/events/filters.h"

#include <stdlib.h>
#include <string.h>

#include "backend/events/syntax.h"

/* A rule applies to one event code. All filter fields are in config1. */
struct filter_rule {
	const char *family;
	uint64_t code;
	uint64_t umask_bits; /* the bits that must be set in the umask */
	uint64_t fields;     /* the mask of the filter fields */
	uint64_t defaults;   /* the value for those fields if they are all 0 */
	const char *note;
};

static bool add_field(struct filter_rule *rule, const struct pmu_family *family,
		      const struct term *term)
{
	const struct pmu_format *format = family_format(family, term->name);
	struct encoding bits = { 0 };
	struct error ignored;
	uint64_t value;

	if (!format || format->word != 1)
		return false;
	if (strcmp(term->value, "*") == 0)
		bits.config[1] = format->mask;
	else if (term_number(term, &value, &ignored) < 0 || !encoding_set(&bits, format, value))
		return false;
	rule->fields |= format->mask;
	rule->defaults |= bits.config[1];
	return true;
}

static void load_line(struct filters *filters, const struct ini_entry *line,
		      const struct pmu_family *family)
{
	struct filter_rule rule = { .family = family->name };
	char *terms = terms_before_bar(line->value, &rule.note);
	const char *rest = terms;
	struct error ignored;
	struct term term;
	bool holds = true;
	char word[32];

	while (holds && term_next(&rest, &term, &ignored) > 0)
		holds = add_field(&rule, family, &term);
	free(terms);
	for (rest = line->key; holds && next_word(&rest, word, sizeof(word));) {
		char *end;

		rule.code = strtoull(word, &end, 0);
		rule.umask_bits = *end == '&' ? strtoull(end + 1, NULL, 0) : 0;
		*APPEND(filters->rules, filters->count) = rule;
	}
}

void filters_load(struct filters *filters, const struct ini *ini, const struct machine *machine)
{
	for (size_t i = 0; i < ini->count; i++) {
		const char *name = after_prefix(ini->entries[i].section, "filters ");
		const struct pmu_family *family = name ? machine_family(machine, name) : NULL;

		if (family)
			load_line(filters, &ini->entries[i], family);
	}
}

void filters_clear(struct filters *filters)
{
	free(filters->rules);
	*filters = (struct filters){ 0 };
}

/* Returns true if the rule applies to this event, and the rule's fields hold `value`. */
static bool rule_matches(const struct filter_rule *rule, const struct encoding *encoding,
			 uint64_t value)
{
	return (encoding->config[0] & 0xff) == rule->code &&
	       (encoding->config[0] >> 8 & rule->umask_bits) == rule->umask_bits &&
	       (encoding->config[1] & rule->fields) == value &&
	       strcmp(encoding->family, rule->family) == 0;
}

void filters_apply(const struct filters *filters, struct encoding *encoding)
{
	for (size_t i = 0; i < filters->count; i++)
		if (rule_matches(&filters->rules[i], encoding, 0))
			encoding->config[1] |= filters->rules[i].defaults;
}

void filters_undo(const struct filters *filters, struct encoding *encoding)
{
	for (size_t i = 0; i < filters->count; i++)
		if (rule_matches(&filters->rules[i], encoding, filters->rules[i].defaults))
			encoding->config[1] &= ~filters->rules[i].fields;
}

void filters_describe(const struct filters *filters, const struct encoding *encoding,
		      struct text *text)
{
	for (size_t i = 0; i < filters->count; i++) {
		const struct filter_rule *rule = &filters->rules[i];

		if (*rule->note && rule_matches(rule, encoding, rule->defaults))
			text_add_item(text, " ", rule->note);
	}
}
