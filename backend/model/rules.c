#include "backend/model/rules.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/format.h"
#include "backend/base/suggest.h"
#include "backend/base/text.h"

enum { NAME_SIZE = 128, DEFAULT_SECONDS = 3 };

#define KEYS "title places when while seconds text advice view metric"
#define ID_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789-_."

/* This is the section that is being read. Its entries may be spread over the file. */
struct rule_section {
	const struct ini *ini;
	const struct ini_entry *first;
	struct catalog *catalog;
	enum metric_origin origin;
	struct warnings *warnings;
};

static const struct ini_entry *find(const struct rule_section *source, const char *key)
{
	return ini_find(source->ini, source->first->section, key);
}

static char *copy(const struct rule_section *source, const char *key, const char *otherwise)
{
	const struct ini_entry *entry = find(source, key);

	return xstrdup(entry ? ini_plain(entry) : otherwise);
}

/* Compiles a condition as an unlisted metric, so that the model evaluates it like any other. */
static const struct metric *compile(const struct rule_section *source,
				    const struct ini_entry *entry, enum place_kind kind)
{
	char section[NAME_SIZE];
	char kinds[NAME_SIZE];
	struct ini_entry entries[] = {
		{ section, (char[]){ "formula" }, entry->value, entry->file, .line = entry->line,
		  .lost_line = entry->lost_line },
		{ section, (char[]){ "places" }, kinds, entry->file, .line = entry->line },
	};

	snprintf(section, sizeof(section), "metric _rule%zu", catalog_count(source->catalog));
	/* A rule on a port may fall back to the values of its stack. */
	snprintf(kinds, sizeof(kinds), "%s %s", place_kind_name(kind),
		 kind == PLACE_PORT ? place_kind_name(PLACE_STACK) : "");
	catalog_load(source->catalog, &(struct ini){ .entries = entries, .count = 2 },
		     source->origin, source->warnings);
	return catalog_metric(source->catalog, after_prefix(section, "metric "));
}

/* Moves past the next {name} and copies the name. Returns the length of the text before it. */
static size_t next_placeholder(const char **text, char name[NAME_SIZE])
{
	size_t before = strcspn(*text, "{");
	size_t length;

	*text += before + ((*text)[before] == '{');
	length = strcspn(*text, "}");
	snprintf(name, NAME_SIZE, "%.*s", (int)length, *text);
	*text += length + ((*text)[length] == '}');
	return before;
}

static void check_placeholders(const struct rule_section *source, const struct ini_entry *entry)
{
	char name[NAME_SIZE];

	for (const char *text = entry ? ini_plain(entry) : ""; *text;) {
		next_placeholder(&text, name);
		if (*name && !has_word("place device", name) &&
		    !catalog_metric(source->catalog, name))
			ini_warn(entry, source->warnings,
				 "{%s} is not {place}, {device} or a metric", name);
	}
}

static void check_keys(const struct rule_section *source)
{
	const struct ini *ini = source->ini;

	for (const struct ini_entry *at = source->first; at < ini->entries + ini->count; at++) {
		struct suggestion suggestion = { .typed = at->key };
		char key[NAME_SIZE];
		struct error err;

		if (strcasecmp(at->section, source->first->section) != 0 || has_word(KEYS, at->key))
			continue;
		for (const char *keys = KEYS; next_word(&keys, key, sizeof(key));)
			suggest_add_candidate(&suggestion, key);
		suggest_error(&suggestion, "key", &err);
		ini_warn(at, source->warnings, "%s", err.text);
	}
}

static enum place_kind read_kind(const struct rule_section *source, enum place_kind otherwise)
{
	const struct ini_entry *entry = find(source, "places");

	for (enum place_kind kind = 0; entry && kind < PLACE_KINDS; kind++)
		if (strcasecmp(ini_plain(entry), place_kind_name(kind)) == 0)
			return kind;
	if (entry)
		ini_warn(entry, source->warnings,
			 "places is one kind of place, such as socket, cpu, cha or port");
	return otherwise;
}

static void add_variant(struct compiled_rule *rule, const struct rule_section *source)
{
	struct variant *variant = APPEND(rule->variants, rule->variant_count);
	const struct ini_entry *when = find(source, "when");
	const struct ini_entry *lasting = find(source, "while");
	const struct ini_entry *seconds = find(source, "seconds");

	check_keys(source);
	check_placeholders(source, find(source, "text"));
	check_placeholders(source, find(source, "advice"));
	if (rule->variant_count == 1)
		rule->kind = read_kind(source, PLACE_SOCKET);
	variant->kind = rule->kind;
	if (rule->kind == PLACE_PORT && read_kind(source, rule->kind) == PLACE_DEVICE)
		variant->kind = PLACE_DEVICE;
	if (rule->kind == PLACE_SOCKET && rule->variant_count > 1 &&
	    read_kind(source, rule->kind) == PLACE_NODE)
		variant->kind = PLACE_NODE;
	variant->seconds = DEFAULT_SECONDS;
	if (seconds &&
	    (!parse_double(ini_plain(seconds), &variant->seconds) || variant->seconds < 0))
		ini_warn(seconds, source->warnings, "seconds must be a number, 0 or more");
	if (when)
		variant->when = compile(source, when, variant->kind);
	else
		ini_warn(source->first, source->warnings, "a finding needs 'when = FORMULA'");
	variant->lasting =
		when && lasting ? compile(source, lasting, variant->kind) : variant->when;
	variant->metric = copy(source, "metric", rule->rule.metric);
	variant->advice =
		copy(source, "advice", rule->variant_count > 1 ? rule->variants->advice : "");
	variant->text = find(source, "text") ? copy(source, "text", "")
					     : xasprintf("{place}: %s", rule->rule.title);
}

static void rule_clear(struct compiled_rule *rule)
{
	for (size_t i = 0; i < rule->variant_count; i++) {
		free(rule->variants[i].metric);
		free(rule->variants[i].text);
		free(rule->variants[i].advice);
	}
	free(rule->variants);
	free(rule->rule.id);
	free(rule->rule.title);
	free(rule->rule.view);
	free(rule->rule.metric);
}

void rules_clear(struct rules *rules)
{
	for (size_t i = 0; i < rules->count; i++)
		rule_clear(&rules->items[i]);
	free(rules->items);
}

/* Copies the rule's id in lower case. Returns false if the entry is not in a [finding] section. */
static bool id_of(const struct ini_entry *entry, char id[NAME_SIZE])
{
	const char *words = entry->section;

	if (!next_word(&words, id, NAME_SIZE) || strcasecmp(id, "finding") != 0)
		return false;
	if (!next_word(&words, id, NAME_SIZE))
		*id = '\0';
	for (char *letter = id; *letter; letter++)
		if (*letter >= 'A' && *letter <= 'Z')
			*letter += 'a' - 'A';
	return true;
}

static bool starts_section(const struct ini *ini, const struct ini_entry *entry)
{
	for (const struct ini_entry *before = entry; before-- > ini->entries;)
		if (strcasecmp(before->section, entry->section) == 0)
			return false;
	return true;
}

/* Loads a rule from all sections that have its id, and marks their entries in `read`. */
static void load_rule(struct rules *rules, struct rule_section source, const char *id, bool *read)
{
	const struct ini *ini = source.ini;
	size_t known_warnings = source.warnings->count;
	struct compiled_rule rule = { .rule = { .id = xstrdup(id),
						.title = copy(&source, "title", id),
						.view = copy(&source, "view", ""),
						.metric = copy(&source, "metric", "") } };
	char other[NAME_SIZE];
	size_t at = 0;

	if (!*id || id[strspn(id, ID_LETTERS)])
		ini_warn(source.first, source.warnings,
			 "a finding's section is [finding ID], of letters, digits and dashes");
	for (; source.first < ini->entries + ini->count; source.first++) {
		if (!id_of(source.first, other) || strcmp(other, id) != 0)
			continue;
		read[source.first - ini->entries] = true;
		if (starts_section(ini, source.first))
			add_variant(&rule, &source);
	}
	if (source.warnings->count != known_warnings) {
		rule_clear(&rule);
		return;
	}
	while (at < rules->count && strcmp(rules->items[at].rule.id, id) != 0)
		at++;
	if (at == rules->count)
		(void)APPEND(rules->items, rules->count);
	rule_clear(&rules->items[at]);
	rules->items[at] = rule;
}

void rules_load(struct rules *rules, struct catalog *catalog, const struct ini *ini,
		enum metric_origin origin, struct warnings *warnings)
{
	bool *read = xcalloc(ini->count + 1, sizeof(*read));
	char id[NAME_SIZE];

	for (size_t i = 0; i < ini->count; i++)
		if (!read[i] && id_of(&ini->entries[i], id))
			load_rule(rules,
				  (struct rule_section){ ini, &ini->entries[i], catalog, origin,
							 warnings },
				  id, read);
	free(read);
}

/* Returns the sum of two metrics at a place, or NAN if either has no value there. */
static double sum_at(struct model *model, const char *one, const char *other,
		     const struct place *place)
{
	const struct metric *metrics[] = { catalog_metric(model_catalog(model), one),
					   catalog_metric(model_catalog(model), other) };
	double sum = 0;

	for (size_t i = 0; i < ARRAY_SIZE(metrics); i++) {
		struct value value = metrics[i] ? model_value(model, metrics[i], place)
						: value_none(VALUE_UNAVAILABLE, CAUSE_NONE);

		sum += value_ok(value) ? value.number : NAN;
	}
	return sum;
}

/* Returns the device that carries at least three quarters of a place's DMA, or NULL. */
static const struct place *main_device(struct model *model, const struct place *place)
{
	const struct machine *machine = model_machine(model);
	struct place_range devices = places_in(machine, place, PLACE_DEVICE);
	double total;

	if (devices.count == 1)
		return devices.first;
	total = sum_at(model, "pcie.in.read", "pcie.in.write", place);
	FOR_EACH_PLACE(device, devices) {
		/* A port's count is the device's if it is alone there. Otherwise its driver's is
		 * used. */
		double own =
			places_in(machine, device->parent, PLACE_DEVICE).count == 1
				? sum_at(model, "pcie.in.read", "pcie.in.write", device->parent)
				: NAN;

		if (isnan(own))
			own = sum_at(model, "device.read", "device.write", device);
		if (total > 0 && own >= 0.75 * total)
			return device;
	}
	return NULL;
}

/* Names a device by its interface or disk and its model, as several may share one model. */
static const char *device_name(struct model *model, const struct place *place, char name[NAME_SIZE])
{
	const struct machine *machine = model_machine(model);
	const struct place *carrier = main_device(model, place);
	const struct device *device;

	if (!carrier)
		return places_in(machine, place, PLACE_DEVICE).count > 1 ? "several devices"
									 : "a device";
	device = &machine->devices[carrier->item];
	snprintf(name, NAME_SIZE, "%s%s%s", device->label,
		 *device->label && *device->model ? " " : "", device->model);
	return *name ? name : "a device";
}

static const char *placeholder_text(const char *name, struct model *model,
				    const struct place *source, const struct place *place,
				    char buffer[NAME_SIZE])
{
	const struct metric *metric = catalog_metric(model_catalog(model), name);
	struct value value;

	if (strcasecmp(name, "place") == 0)
		return (source->kind == PLACE_NODE ? source : place)->name;
	if (strcasecmp(name, "device") == 0)
		return device_name(model, source->kind == PLACE_DEVICE ? source : place, buffer);
	if (!metric)
		return "";
	value = model_value(model, metric, source);
	if (!value_ok(value))
		return "n/a";
	if (*metric->unit || value.number > 999 || value.number < 0 ||
	    value.number != (int)value.number)
		return format_quantity(buffer, value.number, metric->unit);
	snprintf(buffer, NAME_SIZE, "%.0f", value.number);
	return buffer;
}

/* Appends to the finding's text, and truncates what does not fit. */
static void append_text(struct finding *finding, const char *words, size_t length)
{
	size_t used = strlen(finding->text);

	snprintf(finding->text + used, sizeof(finding->text) - used, "%.*s", (int)length, words);
}

static void append_expanded(struct finding *finding, const char *text, struct model *model,
			    const struct place *source)
{
	char buffer[NAME_SIZE];
	char name[NAME_SIZE];

	while (*text) {
		const char *start = text;

		append_text(finding, start, next_placeholder(&text, name));
		append_text(finding, placeholder_text(name, model, source, finding->place, buffer),
			    sizeof(finding->text));
	}
}

/* Returns whether a formula first compares `name` by < or <=. */
static bool tests_below(const char *formula, const char *name)
{
	for (const char *at = formula; (at = strcasestr(at, name));) {
		at += strlen(name);
		at += strspn(at, " \t\n)");
		if (*at == '<' || *at == '>')
			return *at == '<';
	}
	return false;
}

/* The first figure of the text is the one that a reader compares, so it ranks the intervals. */
static double severity_of(const struct variant *variant, struct model *model,
			  const struct place *source)
{
	const struct metric *metric = NULL;
	char name[NAME_SIZE];
	struct value value;

	for (const char *text = variant->text; *text && !metric;) {
		next_placeholder(&text, name);
		metric = catalog_metric(model_catalog(model), name);
	}
	if (!metric)
		metric = catalog_metric(model_catalog(model), variant->metric);
	value = metric ? model_value(model, metric, source) : value_none(VALUE_ABSENT, CAUSE_NONE);
	if (!value_ok(value))
		return NAN;
	return tests_below(variant->when->text, metric->name) ? -value.number : value.number;
}

void variant_write_text(const struct variant *variant, struct model *model,
			const struct place *source, struct finding *finding)
{
	finding->metric = variant->metric;
	finding->severity = severity_of(variant, model, source);
	finding->text[0] = '\0';
	append_expanded(finding, variant->text, model, source);
	finding->evidence_length = (int)strlen(finding->text);
	if (!*variant->advice)
		return;
	append_text(finding, "; ", 2);
	append_expanded(finding, variant->advice, model, source);
}
