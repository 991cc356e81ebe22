#include "backend/platforms/pmu_limits.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/idset.h"
#include "backend/base/text.h"

enum { WORD_SIZE = 64, COUNTER_LIMIT = 32 };

static bool parse_counter_mask(const char *text, double *mask)
{
	struct idset counters;

	if (idset_parse(&counters, text) < 0 || idset_next(&counters, COUNTER_LIMIT) >= 0)
		return false;
	*mask = (double)counters.words[0];
	return *mask > 0;
}

static const struct rules_key {
	const char *key;
	size_t offset;
	bool (*parse_value)(const char *text, double *value);
} rules_keys[] = {
	{ "constraints", offsetof(struct pmu_limits, constraints), parse_counter_mask },
	{ "fixed", offsetof(struct pmu_limits, fixed), parse_double },
	{ "followers", offsetof(struct pmu_limits, followers), parse_double },
	{ "registers", offsetof(struct pmu_limits, registers), parse_double },
	{ "halving", offsetof(struct pmu_limits, halving), parse_double },
	{ "limits", offsetof(struct pmu_limits, limits), parse_double },
};

static struct code_rules *rules_of(struct pmu_limits *unit, const struct rules_key *key)
{
	return (struct code_rules *)((char *)unit + key->offset);
}

/* A rule is CODE[-CODE][/UMASK]:VALUE. */
static bool parse_rule(const char *text, const struct rules_key *key, struct code_rule *rule)
{
	char *rest;

	rule->first = rule->last = (unsigned int)strtoul(text, &rest, 16);
	if (*rest == '-')
		rule->last = (unsigned int)strtoul(rest + 1, &rest, 16);
	rule->umask = *rest == '/' ? (int)strtol(rest + 1, &rest, 16) : -1;
	return *rest == ':' && key->parse_value(rest + 1, &rule->value);
}

static bool parse_rules(const char *list, const struct rules_key *key, struct code_rules *rules)
{
	char word[WORD_SIZE];

	rules->count = 0;
	while (next_word(&list, word, sizeof(word)))
		if (!parse_rule(word, key, APPEND(rules->rules, rules->count)))
			return false;
	return true;
}

static bool parse_filters(const char *list, struct pmu_limits *unit)
{
	char word[WORD_SIZE];

	memset(unit->filters, 0, sizeof(unit->filters));
	for (size_t i = 0; next_word(&list, word, sizeof(word)); i++)
		if (i == ARRAY_SIZE(unit->filters) || !parse_u64(word, &unit->filters[i]))
			return false;
	return true;
}

static bool parse_counters(const char *text, int *counters)
{
	uint64_t number;

	if (!parse_u64(text, &number) || number >= COUNTER_LIMIT)
		return false;
	*counters = (int)number;
	return true;
}

static bool set(struct pmu_limits *unit, const char *key, const char *value)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules_keys); i++)
		if (strcmp(key, rules_keys[i].key) == 0)
			return parse_rules(value, &rules_keys[i], rules_of(unit, &rules_keys[i]));
	if (strcmp(key, "counters") == 0)
		return parse_counters(value, &unit->counters) &&
		       parse_counters(value, &unit->counters_without_smt);
	if (strcmp(key, "counters_without_smt") == 0)
		return parse_counters(value, &unit->counters_without_smt);
	if (strcmp(key, "filters") == 0)
		return parse_filters(value, unit);
	if (strcmp(key, "all_ports") == 0)
		return parse_u64(value, &unit->all_ports);
	if (strcmp(key, "phantoms") == 0)
		return parse_bool(value, &unit->phantoms);
	if (strcmp(key, "absent_boxes") == 0)
		return idset_parse(&unit->absent_boxes, value) >= 0;
	if (strcmp(key, "socket_clock") == 0)
		unit->socket_clock = *value ? value : NULL;
	else if (strcmp(key, "clock") == 0)
		unit->clock = *value ? value : NULL;
	else if (strcmp(key, "traffic") == 0)
		unit->traffic = *value ? value : NULL;
	else
		return false;
	return true;
}

void pmu_limits_load(struct pmu_limits *unit, const struct ini *ini, const char *family,
		     struct warnings *warnings)
{
	*unit = (struct pmu_limits){ .family = family };
	for (size_t i = 0; i < ini->count; i++) {
		const struct ini_entry *entry = &ini->entries[i];
		const char *named = after_prefix(entry->section, "unit ");

		if (named && strcmp(named, family) == 0 && !set(unit, entry->key, entry->value))
			ini_warn(entry, warnings, "a unit cannot have %s = %s", entry->key,
				 entry->value);
	}
}

void pmu_limits_clear(struct pmu_limits *unit)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules_keys); i++)
		free(rules_of(unit, &rules_keys[i])->rules);
}

double code_rules_value(const struct code_rules *rules, uint64_t config, double otherwise)
{
	unsigned int code = config & 0xff;
	int umask = (int)(config >> 8 & 0xff);

	for (size_t i = 0; i < rules->count; i++) {
		const struct code_rule *rule = &rules->rules[i];

		if (code >= rule->first && code <= rule->last &&
		    (rule->umask < 0 || rule->umask == umask))
			return rule->value;
	}
	return otherwise;
}
