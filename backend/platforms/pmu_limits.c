#include "backend/platforms/pmu_limits.h"

#include <stdlib.h>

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

static struct code_rules *rules_of(struct pmu_limits *limits, const struct rules_key *key)
{
	return (struct code_rules *)((char *)limits + key->offset);
}

/* Each rule in the list has the form CODE[-CODE][/UMASK]:VALUE. */
static bool parse_rules(const char *list, const struct rules_key *key, struct code_rules *rules)
{
	char word[WORD_SIZE];

	for (rules->count = 0; next_word(&list, word, sizeof(word));) {
		struct code_rule *rule = APPEND(rules->rules, rules->count);
		char *rest;

		rule->first = rule->last = (unsigned int)strtoul(word, &rest, 16);
		if (*rest == '-')
			rule->last = (unsigned int)strtoul(rest + 1, &rest, 16);
		rule->umask = *rest == '/' ? (int)strtol(rest + 1, &rest, 16) : -1;
		if (*rest != ':' || !key->parse_value(rest + 1, &rule->value))
			return false;
	}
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

static bool set(struct pmu_limits *limits, const char *key, const char *value)
{
	for (size_t i = 0; i < ARRAY_SIZE(rules_keys); i++)
		if (strcmp(key, rules_keys[i].key) == 0)
			return parse_rules(value, &rules_keys[i], rules_of(limits, &rules_keys[i]));
	if (strcmp(key, "counters") == 0)
		return parse_counters(value, &limits->counters) &&
		       parse_counters(value, &limits->counters_without_smt);
	if (strcmp(key, "counters_without_smt") == 0)
		return parse_counters(value, &limits->counters_without_smt);
	if (strcmp(key, "filters") == 0) {
		char word[WORD_SIZE];

		memset(limits->filters, 0, sizeof(limits->filters));
		for (size_t i = 0; next_word(&value, word, sizeof(word)); i++)
			if (i == ARRAY_SIZE(limits->filters) ||
			    !parse_u64(word, &limits->filters[i]))
				return false;
		return true;
	}
	if (strcmp(key, "all_ports") == 0)
		return parse_u64(value, &limits->all_ports);
	if (strcmp(key, "phantoms") == 0)
		return parse_bool(value, &limits->phantoms);
	if (strcmp(key, "absent_boxes") == 0)
		return idset_parse(&limits->absent_boxes, value) >= 0;
	if (strcmp(key, "socket_clock") == 0)
		limits->socket_clock = *value ? value : NULL;
	else if (strcmp(key, "clock") == 0)
		limits->clock = *value ? value : NULL;
	else if (strcmp(key, "traffic") == 0)
		limits->traffic = *value ? value : NULL;
	else
		return false;
	return true;
}

void pmu_limits_load(struct pmu_limits *limits, const struct ini *ini, const char *family,
		     struct warnings *warnings)
{
	*limits = (struct pmu_limits){ .family = family };
	for (size_t i = 0; i < ini->count; i++) {
		const struct ini_entry *entry = &ini->entries[i];
		const char *named = after_prefix(entry->section, "unit ");

		if (named && strcmp(named, family) == 0 && !set(limits, entry->key, entry->value))
			ini_warn(entry, warnings, "a unit cannot have %s = %s", entry->key,
				 entry->value);
	}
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
