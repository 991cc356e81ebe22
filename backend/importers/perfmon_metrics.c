/*
 * This file rewrites Intel's metrics as [metric] sections. Intel's formulas take whole-machine
 * counts and a duration. Ours take rates at any place, so Intel's constants are substituted.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/text.h"
#include "backend/events/registry.h"
#include "backend/importers/external_events.h"
#include "backend/importers/perfmon.h"

/* These top-down nodes of Intel's are also built in, so their children attach to ours. */
static const struct {
	const char *intel;
	const char *built_in;
} built_in_nodes[] = {
	{ "Frontend_Bound", "tma.frontend" },
	{ "Fetch_Latency IFetch_Latency", "tma.frontend.latency" },
	{ "Fetch_Bandwidth IFetch_Bandwidth", "tma.frontend.bandwidth" },
	{ "Bad_Speculation", "tma.bad_speculation" },
	{ "Branch_Mispredicts", "tma.bad_speculation.mispredicts" },
	{ "Machine_Clears", "tma.bad_speculation.clears" },
	{ "Backend_Bound", "tma.backend" },
	{ "Core_Bound", "tma.backend.core" },
	{ "Memory_Bound", "tma.backend.memory" },
	{ "L1_Bound", "tma.backend.memory.l1" },
	{ "L2_Bound", "tma.backend.memory.l2" },
	{ "L3_Bound", "tma.backend.memory.l3" },
	{ "DRAM_Bound L3_Miss_Bound", "tma.backend.memory.dram" },
	{ "Store_Bound", "tma.backend.memory.store" },
	{ "Retiring", "tma.retiring" },
	{ "Light_Operations", "tma.retiring.light" },
	{ "Heavy_Operations", "tma.retiring.heavy" },
};

/* A metric's unit is looked up by its UnitOfMeasure, or else by its CountDomain. */
static const struct intel_unit {
	const char *intel;
	const char *unit;
	double factor;
} intel_units[] = {
	{ "percent", "share", 0.01 },
	{ "Scaled_Slots", "share", 0.01 },
	{ "MB/sec", "B/s", 1e6 },
	{ "GB/sec", "B/s", 1e9 },
	{ "GHz", "Hz", 1e9 },
	{ "ns", "ns", 1 },
	{ "NanoSeconds", "ns", 1 },
	{ "per second", "1/s", 1 },
	{ NULL, "", 1 },
};

/* Intel's formulas multiply the energy counts by their units, 61 and 15.6 microjoules. */
static const struct {
	const char *name;
	const char *formula;
} substitutions[] = {
	{ "DURATIONTIMEINSECONDS", "1" },
	{ "DURATIONTIMEINMILLISECONDS", "1000" },
	{ "SYSTEM_TSC_FREQ", "tsc_hz" },
	{ "system.sockets[0].cpus.count * system.socket_count", "members(ref_cycles)" },
	{ "TSC", "(tsc_hz * members(ref_cycles))" },
	{ "FREERUN_PKG_ENERGY_STATUS", "(power.package * 1e6 / 61)" },
	{ "FREERUN_DRAM_ENERGY_STATUS", "(power.dram * 1e6 / 15.6)" },
	{ "#NA", "(0 / 0)" },
};

/* These are the fields of the PERF_METRICS register, which Intel's event files do not list. */
static const struct {
	const char *name;
	const char *alias;
} register_parts[] = {
	{ "PERF_METRICS.RETIRING", "topdown-retiring" },
	{ "PERF_METRICS.BAD_SPECULATION", "topdown-bad-spec" },
	{ "PERF_METRICS.FRONTEND_BOUND", "topdown-fe-bound" },
	{ "PERF_METRICS.BACKEND_BOUND", "topdown-be-bound" },
	{ "PERF_METRICS.HEAVY_OPERATIONS", "topdown-heavy-ops" },
	{ "PERF_METRICS.BRANCH_MISPREDICTS", "topdown-br-mispredict" },
	{ "PERF_METRICS.FETCH_LATENCY", "topdown-fetch-lat" },
	{ "PERF_METRICS.MEMORY_BOUND", "topdown-mem-bound" },
};

enum { LEVEL_LIMIT = 10 };

struct translator {
	const struct perfmon *perfmon;
	struct catalog *catalog;
	const struct machine *machine;
	struct hashmap by_legacy_name; /* Intel's metrics, under the names that thresholds use */
	struct ini ini;
	const char *last_at_level[LEVEL_LIMIT];

	/* The remaining fields describe the metric that is being translated. */
	const json_t *metric;
	char *section;
	struct text text;
	const char *lacks; /* why it cannot be translated, or NULL */
	bool uses_latency;
};

static const struct intel_unit *unit_of(const json_t *metric)
{
	const char *unit = perfmon_text(metric, "UnitOfMeasure");
	const struct intel_unit *intel_unit = intel_units;

	if (!*unit)
		unit = perfmon_text(metric, "CountDomain");
	while (intel_unit->intel && strcasecmp(intel_unit->intel, unit) != 0)
		intel_unit++;
	return intel_unit;
}

static const char *built_in_name(const struct translator *translator, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(built_in_nodes); i++) {
		const struct metric *built_in =
			has_word(built_in_nodes[i].intel, name)
				? catalog_metric(translator->catalog, built_in_nodes[i].built_in)
				: NULL;

		if (built_in && !built_in->unavailable)
			return built_in->name;
	}
	return NULL;
}

static void add_own_name(struct text *text, const char *name)
{
	text_add(text, INTEL_PREFIX);
	for (; *name; name++)
		text_printf(text, "%c",
			    isalnum((unsigned char)*name) ? tolower((unsigned char)*name) : '_');
}

static void add_node_name(struct translator *translator, const char *name)
{
	const char *built_in = built_in_name(translator, name);

	if (built_in)
		text_add(&translator->text, built_in);
	else
		add_own_name(&translator->text, name);
}

/* Returns the member `key` of the object in `list` that has this Alias, or NULL. */
static const char *look_up(const json_t *list, const char *alias, const char *key)
{
	for (size_t i = 0; i < json_array_size(list); i++)
		if (strcmp(perfmon_text(json_array_get(list, i), "Alias"), alias) == 0)
			return perfmon_text(json_array_get(list, i), key);
	return NULL;
}

/* Returns the name of the metric's event or constant that contains `part`, or NULL. */
static const char *input_with(const json_t *metric, const char *list_key, const char *part)
{
	const json_t *list = json_object_get(metric, list_key);

	for (size_t i = 0; i < json_array_size(list); i++)
		if (strstr(perfmon_text(json_array_get(list, i), "Name"), part))
			return perfmon_text(json_array_get(list, i), "Name");
	return NULL;
}

/*
 * Intel divides a sum of clock ticks by the boxes per socket and by the sockets. The equivalent at
 * any place is members() of the clock event.
 */
static void add_box_count(struct translator *translator, bool sockets)
{
	const char *clock = input_with(translator->metric, "Events", "CLOCKTICKS");
	const struct pmu_family *family;
	const struct event *event;

	if (sockets && input_with(translator->metric, "Constants", "_PER_SOCKET")) {
		text_add(&translator->text, "1");
		return;
	}
	event = clock ? events_named(catalog_events(translator->catalog), clock) : NULL;
	if (!event) {
		translator->lacks = "its count of boxes or sockets belongs to no clock event";
		return;
	}
	family = machine_family(translator->machine, event->encoding.family);
	text_printf(&translator->text, "(members(\"%s\") / %zu)", clock,
		    sockets && family ? family->pmu_count : 1);
}

static void add_event(struct translator *translator, const char *name, bool one_box)
{
	const char *latency = strstr(name, ":retire_latency");
	const char *one_unit = strstr(name, ":one_unit");
	int length = (int)(one_unit ? (size_t)(one_unit - name) : strlen(name));

	for (size_t i = 0; i < ARRAY_SIZE(register_parts); i++) {
		if (strcmp(name, register_parts[i].name) == 0) {
			text_printf(&translator->text, "\"cpu/%s/\"", register_parts[i].alias);
			return;
		}
	}
	if (strstr(name, ":percore")) {
		translator->lacks = "it compares one CPU with its whole core";
	} else if (latency) {
		const json_t *known = json_object_getn(translator->perfmon->latencies, name,
						       (size_t)(latency - name));
		const json_t *mean = json_object_get(known, "MEAN");

		if (!json_is_number(mean))
			translator->lacks =
				"it needs a retirement latency, which only sampling measures";
		translator->uses_latency = true;
		text_printf(&translator->text, "%g", json_number_value(mean));
	} else if (one_box || one_unit) {
		text_printf(&translator->text, "(\"%.*s\" / members(\"%.*s\"))", length, name,
			    length, name);
	} else {
		text_printf(&translator->text, "\"%s\"", name);
	}
}

/* Translates one word: the alias of an event or constant, or else a keyword, which is kept. */
static void add_input(struct translator *translator, const char *word, bool one_box)
{
	const json_t *metric = translator->metric;
	const char *event = look_up(json_object_get(metric, "Events"), word, "Name");
	const char *constant = look_up(json_object_get(metric, "Constants"), word, "Name");
	const char *name = event ? event : constant ? constant : word;

	for (size_t i = 0; i < ARRAY_SIZE(substitutions); i++) {
		if (strcasecmp(name, substitutions[i].name) == 0) {
			text_add(&translator->text, substitutions[i].formula);
			return;
		}
	}
	if (event)
		add_event(translator, event, one_box);
	else if (has_word("CHAS_PER_SOCKET CORES_PER_SOCKET SOCKET_COUNT", name))
		add_box_count(translator, strcmp(name, "SOCKET_COUNT") == 0);
	else if (has_word("HYPERTHREADING_ON THREADS_PER_CORE", name))
		text_add(&translator->text, *name == 'T' ? "(1 + smt)" : "smt");
	else
		text_add(&translator->text, name);
}

/* A threshold's aliases are in Intel's units. E-core files use full names, which are fractions. */
static void add_threshold_input(struct translator *translator, const char *word, bool one_box)
{
	const json_t *threshold = json_object_get(translator->metric, "Threshold");
	const char *aliased =
		look_up(json_object_get(threshold, "ThresholdMetrics"), word, "Value");
	const json_t *metric = hashmap_get(&translator->by_legacy_name, aliased ? aliased : word);

	(void)one_box;
	if (!metric) {
		translator->lacks = "unknown metric";
		return;
	}
	text_add(&translator->text, "(");
	add_node_name(translator, perfmon_text(metric, "MetricName"));
	text_printf(&translator->text, " / %g)", aliased ? unit_of(metric)->factor : 1);
}

static void translate(struct translator *translator, const char *formula,
		      void (*add_word)(struct translator *translator, const char *word,
				       bool one_box))
{
	while (*formula) {
		const char *end = formula + 1, *after;
		char *word;

		if (!isalnum((unsigned char)*formula) && *formula != '#') {
			text_add_bytes(&translator->text, formula, 1);
			/* Some files spell >= with a space in it. */
			formula = strchr("<>", *formula) && after_prefix(end, " =") ? end + 1 : end;
			continue;
		}
		while (isalnum((unsigned char)*end) || *end == '_' || *end == '.')
			end++;
		if ((after = after_prefix(end, "(%)")))
			end = after;
		word = xstrndup(formula, (size_t)(end - formula));
		after = after_prefix(end, "[0]");
		if (isdigit((unsigned char)*word))
			text_add(&translator->text, word);
		else
			add_word(translator, word, after != NULL);
		free(word);
		formula = after ? after : end;
	}
}

/* Adds an entry for `key`, whose value is the translator's pending text followed by `rest`. */
static void put(struct translator *translator, const char *key, const char *rest)
{
	text_add(&translator->text, rest);
	*APPEND(translator->ini.entries, translator->ini.count) = (struct ini_entry){
		.section = xstrdup(translator->section),
		.key = xstrdup(key),
		.value = xstrdup(translator->text.bytes),
		.file = "Intel's metric file",
	};
	translator->text.length = 0;
}

static void put_description(struct translator *translator)
{
	const char *name = perfmon_text(translator->metric, "MetricName");
	const char *description = perfmon_text(translator->metric, "BriefDescription");
	const char *stop = strstr(description, ". ");

	for (const char *letter = name; *letter; letter++)
		text_add_bytes(&translator->text, *letter == '_' ? " " : letter, 1);
	put(translator, "title", "");
	/* The first sentence serves as the one-line meaning. */
	while (stop && stop - description > 2 && stop[-2] == '.')
		stop = strstr(stop + 1, ". "); /* The dot in "e.g." does not end a sentence. */
	text_add_bytes(&translator->text, description,
		       stop ? (size_t)(stop - description) : strlen(description));
	put(translator, "meaning", "");
	if (stop)
		put(translator, "about", stop + 1 + strspn(stop + 1, " "));
	put(translator, "unit", unit_of(translator->metric)->unit);
}

static void put_formula(struct translator *translator, bool is_node)
{
	const char *levels = perfmon_text(translator->metric, "ResolutionLevels");
	double factor = unit_of(translator->metric)->factor;

	text_add(&translator->text, is_node ? "min(max((" : "(");
	translate(translator, perfmon_text(translator->metric, "Formula"), add_input);
	text_printf(&translator->text,
		    factor == 1	 ? ")"
		    : factor < 1 ? ") / %g"
				 : ") * %g",
		    factor < 1 ? 1 / factor : factor);
	if (translator->lacks) {
		translator->text.length = 0;
		put(translator, "lacks", translator->lacks);
		put(translator, "formula", "not_to_be_had");
		return;
	}
	put(translator, "formula", is_node ? ", 0), 1)" : "");
	if (translator->uses_latency)
		put(translator, "note",
		    "This is an estimate: it prices each event at Intel's typical retirement latency.");
	if (has_word(levels, "CORE") && !has_word(levels, "THREAD"))
		put(translator, "smt_places", "system socket node core");
	else if (has_word("SOCKET SYSTEM", levels + strspn(levels, " ")) ||
		 after_prefix(levels, "SOCKET,"))
		put(translator, "places", "system socket");
}

/* A few nodes name no parent. The tree is listed in order, so it is the last node one level up. */
static const char *parent_of(struct translator *translator, const json_t *metric)
{
	json_int_t level = json_integer_value(json_object_get(metric, "Level"));
	const char *parent = perfmon_text(metric, "ParentCategory");

	if (level < 1 || level >= LEVEL_LIMIT)
		return parent;
	translator->last_at_level[level] = perfmon_text(metric, "MetricName");
	return *parent || !translator->last_at_level[level - 1]
		       ? parent
		       : translator->last_at_level[level - 1];
}

static void put_metric(struct translator *translator, const json_t *metric)
{
	const char *name = perfmon_text(metric, "MetricName");
	const char *parent = parent_of(translator, metric);

	text_add(&translator->text, "metric ");
	add_own_name(&translator->text, name);
	translator->section = text_take(&translator->text);
	translator->metric = metric;
	translator->lacks = NULL;
	translator->uses_latency = false;
	put_description(translator);
	put_formula(translator, *parent);
	translate(translator, perfmon_text(json_object_get(metric, "Threshold"), "Formula"),
		  add_threshold_input);
	if (translator->text.length && !translator->lacks)
		put(translator, "threshold", "");
	translator->text.length = 0;
	if (*parent && !built_in_name(translator, name)) {
		add_node_name(translator, parent);
		put(translator, "parent", "");
	}
	free(translator->section);
}

void perfmon_add_metrics(const struct perfmon *perfmon, struct catalog *catalog)
{
	struct translator translator = {
		.perfmon = perfmon,
		.catalog = catalog,
		.machine = events_machine(catalog_events(catalog)),
	};
	struct warnings ignored = { 0 }; /* Each failure is also the metric's `unavailable`. */
	json_t *metric;
	size_t i;

	json_array_foreach(perfmon->metrics, i, metric)
		hashmap_put(&translator.by_legacy_name, perfmon_text(metric, "LegacyName"), metric);
	json_array_foreach(perfmon->metrics, i, metric) if (*perfmon_text(metric, "MetricName"))
		put_metric(&translator, metric);
	catalog_load(catalog, &translator.ini, METRIC_INTEL, &ignored);
	warnings_clear(&ignored);
	hashmap_clear(&translator.by_legacy_name);
	ini_clear(&translator.ini);
	text_clear(&translator.text);
}
