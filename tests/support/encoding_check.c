#include "tests/support/encoding_check.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/text.h"

void phrase_counts_add(struct phrase_counts *counts, const char *phrase)
{
	for (size_t i = 0; i < counts->count; i++) {
		if (strcmp(counts->items[i].phrase, phrase) == 0) {
			counts->items[i].count++;
			return;
		}
	}
	*APPEND(counts->items, counts->count) = (struct phrase_count){ phrase, 1 };
}

void phrase_counts_print(struct phrase_counts *counts, const char *title)
{
	printf("  %s\n", title);
	for (size_t i = 0; i < counts->count; i++)
		printf("  %7zu %s\n", counts->items[i].count, counts->items[i].phrase);
	free(counts->items);
}

static uint64_t bits_of(const struct pmu_family *family, const char *fields)
{
	uint64_t bits = 0;

	for (size_t i = 0; i < family->format_count; i++)
		if (has_word(fields, family->formats[i].name))
			bits |= family->formats[i].mask;
	return bits;
}

static bool has_filters(const struct encoding *encoding)
{
	return has_word("uncore_cha uncore_cbox", encoding->family);
}

static const char *compare_with_namesake(const struct encoding *ours, const struct encoding *intel,
					 const struct pmu_family *family)
{
	if (encoding_equal(ours, intel))
		return "the same as Intel's";
	if (has_filters(ours) && strcmp(ours->family, intel->family) == 0 && !intel->config[1] &&
	    (ours->config[0] & ~bits_of(family, "tid_en")) == intel->config[0])
		return "Intel's, with a filter";
	return NULL;
}

/* The length of the longest stem of `name` that ends before a dot and starts a name in the table.
 */
static size_t stem_length(const struct perfmon *table, const char *name)
{
	size_t longest = strcspn(name, ".");

	for (const char *dot = strchr(name, '.'); dot; dot = strchr(dot + 1, '.'))
		for (size_t i = 0; i < table->event_count; i++)
			if (strncasecmp(table->events[i].name, name, dot - name + 1) == 0)
				longest = dot - name;
	return longest;
}

/* Whether a name such as X.ALL or X.ALL_PARTS promises to include the table's event X.`suffix`. */
static bool promises(const char *our_suffix, const char *suffix)
{
	if (strcmp(our_suffix, ".ALL_PARTS") == 0)
		return after_prefix(suffix, ".PART") != NULL;
	return has_word(".ALL .ANY_STATE", our_suffix) && *suffix == '.';
}

/* A threshold that we add is the number after GE_ in the name, or else 1 to count cycles. */
static bool has_named_threshold(const struct event *event, const struct pmu_family *family)
{
	const struct pmu_format *cmask = family_format(family, "cmask");
	const char *at_least = strstr(event->name, "GE_");
	uint64_t named = at_least ? strtoull(at_least + strlen("GE_"), NULL, 10)
				  : strstr(event->name, "CYCLES") != NULL;

	return !cmask || encoding_get(&event->encoding, cmask) == named;
}

/* Whether some event in the table filters on each Skylake CHA opcode that ours does. */
static bool has_known_opcodes(const struct encoding *ours, const struct perfmon *table,
			      const struct pmu_family *family)
{
	const struct pmu_format *first = family_format(family, "filter_opc0");
	const struct pmu_format *fields[] = { first, family_format(family, "filter_opc1") };

	for (size_t f = 0; f < ARRAY_SIZE(fields) && fields[f]; f++) {
		uint64_t opcode = encoding_get(ours, fields[f]);
		bool known = opcode == 0;

		for (size_t i = 0; i < table->event_count && !known; i++)
			known = strcmp(table->events[i].encoding.family, ours->family) == 0 &&
				encoding_get(&table->events[i].encoding, first) == opcode;
		if (!known)
			return false;
	}
	return true;
}

/*
 * The name is ours, so the bits must be an OR of Intel's events with the same stem and code. An
 * offcore mask may pick any of the request types that those have.
 */
static const char *compare_with_kin(const struct event *event, const struct perfmon *perfmon,
				    const struct pmu_family *family)
{
	const uint64_t requests = 0xffff;
	const struct encoding *ours = &event->encoding;
	uint64_t heeded = ~bits_of(family, "cmask thresh edge inv any tid_en");
	uint64_t ports = bits_of(family, "ch_mask fc_mask");
	uint64_t code = bits_of(family, "event");
	uint64_t covered[2] = { 0, has_filters(ours) ? ours->config[1] : 0 };
	size_t stem = stem_length(perfmon, event->name);
	bool found = false;

	for (size_t i = 0; i < perfmon->event_count; i++) {
		const struct event *kin = &perfmon->events[i];
		const uint64_t *config = kin->encoding.config;

		if (kin->unavailable || strncasecmp(kin->name, event->name, stem) != 0 ||
		    strcmp(kin->encoding.family, ours->family) != 0)
			continue;
		if ((config[0] ^ ours->config[0]) & code || config[0] & ~ours->config[0] & heeded) {
			if (promises(event->name + stem, kin->name + stem))
				return NULL;
			continue;
		}
		covered[1] |= config[1] & requests;
		if (config[1] & ~ours->config[1] & ~requests)
			continue;
		found = true;
		covered[0] |= config[0];
		covered[1] |= config[1];
	}
	if (!(covered[0] & ports))
		heeded &= ~ports; /* Intel gives no masks, so they are a filter */
	if (!found || ours->config[0] & ~covered[0] & heeded || ours->config[1] & ~covered[1])
		return NULL;
	if (!has_named_threshold(event, family) || !has_known_opcodes(ours, perfmon, family))
		return NULL;
	return "an OR of Intel's with the same stem, or one with a threshold or filter";
}

/* Intel lists only some pairs of an offcore request, in the low 16 bits, and a response. */
static bool is_offcore_pair(const struct encoding *ours, const struct perfmon *perfmon)
{
	uint64_t requests = 0;
	bool has_response = false;

	for (size_t i = 0; i < perfmon->event_count; i++) {
		const uint64_t *config = perfmon->events[i].encoding.config;

		if (!after_prefix(perfmon->events[i].name, "OFFCORE_RESPONSE.") ||
		    config[0] != ours->config[0])
			continue;
		requests |= config[1] & 0xffff;
		has_response |= config[1] >> 16 == ours->config[1] >> 16;
	}
	return has_response && !(ours->config[1] & 0xffff & ~requests);
}

static bool is_the_kernels(const struct events *events, const struct event *event)
{
	for (size_t i = 0; i < events_count(events); i++)
		if (events_at(events, i)->origin == EVENT_KERNEL &&
		    encoding_equal(&events_at(events, i)->encoding, &event->encoding))
			return true;
	return false;
}

static const struct event *find_event(const struct perfmon *table, const char *name)
{
	for (size_t i = 0; i < table->event_count; i++)
		if (strcasecmp(table->events[i].name, name) == 0)
			return &table->events[i];
	return NULL;
}

bool table_has_event(const struct perfmon *table, const char *name)
{
	return find_event(table, name) != NULL;
}

const char *encoding_confirm(const struct generation *generation, const struct perfmon *table,
			     const struct event *event)
{
	const struct pmu_family *family =
		machine_family(generation->machine, event->encoding.family);
	const struct event *namesake = find_event(table, event->name);
	const char *verdict;

	if (namesake)
		return compare_with_namesake(&event->encoding, &namesake->encoding, family);
	verdict = compare_with_kin(event, table, family);
	if (!verdict && is_the_kernels(generation->events, event))
		return "not in Intel's files, but the same as one of the kernel's";
	if (!verdict && event->encoding.config[0] == 0xff && after_prefix(family->name, "uncore_"))
		return "not in Intel's files, but the kernel's code for a fixed counter";
	if (!verdict && is_offcore_pair(&event->encoding, table))
		return "one of Intel's offcore responses, to requests that Intel lists";
	return verdict;
}

size_t check_each_platform(size_t (*check)(const struct generation *generation, void *context),
			   void *context)
{
	char id[32], *ids = generation_ids(), *last_name = xstrdup("");
	size_t sum = 0;

	for (const char *rest = ids; next_word(&rest, id, sizeof(id));) {
		for (int model = generation_next_model(id, 0); model >= 0;
		     model = generation_next_model(id, model + 1)) {
			/* Only the Xeon Max has every PMU that Sapphire Rapids' file names. */
			struct generation generation =
				generation_open_model(strcmp(id, "spr") == 0 ? "max" : id, model);

			if (strcmp(generation.platform->name, last_name) != 0)
				sum += check(&generation, context);
			free(last_name);
			last_name = xstrdup(generation.platform->name);
			generation_close(&generation);
		}
	}
	free(last_name);
	free(ids);
	return sum;
}

struct ini encoding_settings(void)
{
	struct warnings warnings = { 0 };
	struct ini settings = { 0 };
	struct error err;

	if (ini_add_file(&settings, ENCODING_SETTINGS, &warnings, &err) < 0 || warnings.count) {
		fprintf(stderr, "%s\n", warnings.count ? warnings.texts[0] : err.text);
		abort();
	}
	return settings;
}

const struct ini_entry *encoding_exception(const struct ini *settings,
					   const struct generation *generation, const char *name,
					   const char *spec)
{
	for (size_t i = 0; i < settings->count; i++) {
		const struct ini_entry *entry = &settings->entries[i];

		if (has_word(after_prefix(entry->section, "exceptions "),
			     generation->platform->id) &&
		    strcmp(entry->key, name) == 0 && strcmp(entry->value, spec) == 0)
			return entry;
	}
	return NULL;
}
