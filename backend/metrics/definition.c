/* This file compiles a metric for one machine: it resolves names and finds the valid places. */
#include "backend/metrics/definition.h"

#include <errno.h>
#include <string.h>

#include "backend/base/suggest.h"
#include "backend/base/text.h"

#define KINDS_OF_CPUS (KINDS_COARSE | KIND(PLACE_NODE) | KIND(PLACE_CORE) | KIND(PLACE_CPU))
#define KINDS_OF_LINKS (KINDS_COARSE | KIND(PLACE_STACK) | KIND(PLACE_PORT) | KIND(PLACE_DEVICE))

/* Compiling fails with ERROR_USAGE for a mistake, or -ENODEV if the machine lacks something. */
struct compiler {
	struct catalog *catalog;
	struct definition *definition;
	struct warnings *warnings;
	int depth; /* how many metrics and has() tests enclose this one */
};

static void compile(const struct compiler *compiler);
static int compile_text(const struct compiler *compiler, const char *text, struct metric *metric,
			struct error *err);

static const char *find_term(void *context, const char *name)
{
	const struct compiler *compiler = context;

	return hashmap_get(&compiler->catalog->terms, name);
}

static const char *const constants[] = {
	"smt",	       "sockets",	"dimm_mts",	 "non_ddr_memory",
	"peer_events", "timed_targets", "hbm_memory",	 "pmem_memory",
	"cxl_memory",  "memory_cache",	"node_channels", "dram_mhz"
};

/* The root cgroup includes the idle tasks, so its task-clock is not CPU time. */
static bool has_timed_targets(const struct machine *machine)
{
	for (size_t i = 0; i < machine->target_count; i++)
		if (strcmp(machine->targets[i], "cgroup/") == 0)
			return false;
	return machine->target_count > 0;
}

static double constant_of(const struct machine *machine, size_t index)
{
	const double values[ARRAY_SIZE(constants)] = { machine_has_smt(machine),
						       (double)machine->kinds[PLACE_SOCKET].count,
						       machine->dimm_mts,
						       machine->non_ddr_memory,
						       !machine->lacks_peer_events,
						       has_timed_targets(machine),
						       machine->has_hbm,
						       machine->has_pmem,
						       machine->has_cxl,
						       machine->has_memory_cache,
						       places_have_nodes(machine, PLACE_IMC),
						       machine->dram_mhz };

	return values[index];
}

static bool find_constant(void *context, const char *name, double *number)
{
	const struct compiler *compiler = context;

	for (size_t i = 0; i < ARRAY_SIZE(constants); i++) {
		if (strcasecmp(name, constants[i]) == 0) {
			*number = constant_of(compiler->catalog->machine, i);
			return true;
		}
	}
	return false;
}

bool definition_same_constants(const struct machine *a, const struct machine *b)
{
	for (size_t i = 0; i < ARRAY_SIZE(constants); i++)
		if (constant_of(a, i) != constant_of(b, i))
			return false;
	return true;
}

static void forget_formula(struct metric *metric)
{
	formula_free(metric->formula);
	free(metric->operands);
	metric->formula = NULL;
	metric->operands = NULL;
}

static bool machine_has(void *context, const char *name)
{
	struct compiler inner = *(const struct compiler *)context;
	char *text = xasprintf(find_term(context, name) ? "%s" : "\"%s\"", name);
	struct metric scratch = { 0 };
	struct error err;
	bool has;

	/* has() counts as several levels, or a term that tests itself takes exponential time. */
	inner.depth += METRIC_NESTING_LIMIT / 8;
	has = inner.depth < METRIC_NESTING_LIMIT && compile_text(&inner, text, &scratch, &err) == 0;
	forget_formula(&scratch);
	free(text);
	return has;
}

static int use_metric(const struct compiler *compiler, struct definition *used,
		      struct operand *operand, struct error *err)
{
	struct definition *user = compiler->definition;
	struct compiler inner = *compiler;

	if (used->state == DEFINITION_COMPILING)
		return error_set(err, ERROR_USAGE, "%s and %s are defined by each other",
				 user->metric.name, used->metric.name);
	inner.definition = used;
	if (++inner.depth < METRIC_NESTING_LIMIT)
		compile(&inner);
	if (used->state != DEFINITION_DONE || used->nesting + 1 >= METRIC_NESTING_LIMIT)
		return error_set(err, ERROR_USAGE, "metrics nest past the limit of %d levels",
				 METRIC_NESTING_LIMIT);
	if (used->metric.unavailable)
		return error_set(err, -ENODEV, "%s", used->metric.unavailable);
	if (user->nesting <= used->nesting)
		user->nesting = used->nesting + 1;
	operand->metric = &used->metric;
	return 0;
}

/* Detects an unquoted name such as cache-misses, parsed as a subtraction. Returns its event. */
static const struct event *hyphenated_event(const struct compiler *compiler, const char *name)
{
	const char *text = compiler->definition->metric.text;

	for (const char *at = text; *name && (at = strstr(at, name)); at++) {
		char *whole = xstrndup(at, strcspn(at, " \t\n+*/(),<>=!"));
		struct error ignored;
		const struct event *event =
			whole[strnlen(whole, strlen(name))] == '-'
				? events_find(compiler->catalog->events, whole, &ignored)
				: NULL;

		free(whole);
		if (event)
			return event;
	}
	return NULL;
}

static int unknown_name(const struct compiler *compiler, const char *name, struct error *err)
{
	const struct catalog *catalog = compiler->catalog;
	const char *lacks = ini_get(&catalog->platform->ini, "platform", "lacks");
	bool has_counters = !catalog->machine->guest || machine_family(catalog->machine, "cpu");
	struct suggestion suggestion = { .typed = name };
	const struct event *event;

	if (compiler->definition->metric.origin == METRIC_INTEL)
		return error_set(err, -ENODEV, "it needs %s, which is not known here", name);
	if (compiler->definition->metric.origin == METRIC_BUILT_IN && lacks && !has_counters)
		return error_set(err, -ENODEV, "no hardware counters in this virtual machine");
	if (compiler->definition->metric.origin == METRIC_BUILT_IN && lacks)
		return error_set(err, -ENODEV, "%s", lacks);
	if (compiler->definition->metric.origin == METRIC_BUILT_IN)
		return error_set(err, -ENODEV, "%s has no event for it", catalog->platform->name);
	if ((event = hyphenated_event(compiler, name)))
		return error_set(err, ERROR_USAGE, "'-' subtracts; put the event in quotes: \"%s\"",
				 event->name);
	for (size_t id = 0; id < catalog->count; id++)
		if (metric_is_listed(catalog_at(catalog, id)) &&
		    catalog->definitions[id] != compiler->definition)
			suggest_add_candidate(&suggestion, catalog_at(catalog, id)->name);
	events_suggest(catalog->events, &suggestion);
	suggest_error(&suggestion, "name", err);
	events_add_advice(catalog->events, err);
	return ERROR_USAGE;
}

static int resolve(const struct compiler *compiler, const char *name, struct operand *operand,
		   struct error *err)
{
	struct definition *metric = hashmap_get(&compiler->catalog->by_name, name);

	if (metric && metric->metric.origin != METRIC_EVENT)
		return use_metric(compiler, metric, operand, err);
	for (operand->fact = 0; operand->fact < FACTS; operand->fact++)
		if (strcasecmp(name, fact_name(operand->fact)) == 0)
			return 0;
	/* In a built-in formula, a lower-case name is a term that this generation lacks. */
	if (compiler->definition->metric.origin == METRIC_BUILT_IN && strchr(name, '_') &&
	    !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")])
		return unknown_name(compiler, name, err);
	operand->event = events_find(compiler->catalog->events, name, err);
	if (operand->event && operand->event->unavailable)
		return error_set(err, -ENODEV, "%s", operand->event->unavailable);
	if (operand->event)
		return 0;
	if (err->code == -ENOENT || compiler->definition->metric.origin == METRIC_BUILT_IN)
		return unknown_name(compiler, name, err);
	return ERROR_USAGE;
}

static unsigned int kinds_of_os_counter(const struct machine *machine, const char *name)
{
	unsigned int kinds = 0;

	for (size_t i = 0; i < machine->os_counter_count; i++) {
		if (strcmp(machine->os_counters[i].name, name) != 0)
			continue;
		for (const struct place *place =
			     machine_place(machine, machine->os_counters[i].place);
		     place; place = place->parent)
			kinds |= KIND(place->kind) | (place->node ? KIND(PLACE_NODE) : 0);
	}
	return kinds;
}

/* Returns a mask of `kind` and the kinds of place that contain it. */
static unsigned int kinds_from(const struct machine *machine, enum place_kind kind)
{
	unsigned int chain = KINDS_OF_CPUS & KIND(kind)	   ? KINDS_OF_CPUS
			     : KINDS_OF_LINKS & KIND(kind) ? KINDS_OF_LINKS
							   : KINDS_COARSE;

	if (places_have_nodes(machine, kind))
		chain |= KIND(PLACE_NODE);
	return KIND(kind) | (chain & (KIND(kind) - 1));
}

static unsigned int kinds_of_event(const struct catalog *catalog, const struct encoding *encoding)
{
	const struct pmu_family *family = machine_family(catalog->machine, encoding->family);
	enum place_kind kind;

	if (!family)
		return kinds_of_os_counter(catalog->machine, encoding->family);
	kind = place_kind_of_family(family);
	if (kind == PLACE_CPU)
		return KINDS_OF_CPUS | KIND(PLACE_TARGET);
	if (kind == PLACE_CORE)
		return KINDS_OF_CPUS & ~KIND(PLACE_CPU);
	return KINDS_COARSE | kinds_from(catalog->machine, kind) |
	       encoding_splits(platform_pmu_limits(catalog->platform, family), family, encoding);
}

static unsigned int kinds_of_operand(const struct catalog *catalog, const struct operand *operand)
{
	if (operand->function == READ_SYSTEM || operand->function == READ_ONE)
		return KINDS_ALL;
	if (operand->function == READ_SOCKET)
		return KINDS_ALL &
		       ~(KIND(PLACE_SYSTEM) | KIND(PLACE_RESCTRL_GROUP) | KIND(PLACE_TARGET));
	if (operand->event)
		return kinds_of_event(catalog, &operand->event->encoding);
	if (operand->metric)
		return operand->metric->kinds;
	return operand->fact < FACT_LINK_CAPACITY ? KINDS_OF_CPUS : KINDS_OF_LINKS;
}

static struct formula_scope scope_of(const struct compiler *compiler)
{
	return (struct formula_scope){ find_term, find_constant, machine_has, (void *)compiler };
}

static int compile_text(const struct compiler *compiler, const char *text, struct metric *metric,
			struct error *err)
{
	const struct formula_scope scope = scope_of(compiler);

	metric->formula = formula_compile(text, &scope, err);
	if (!metric->formula)
		return ERROR_USAGE;
	metric->operands = xcalloc(metric->formula->input_count, sizeof(*metric->operands));
	metric->kinds = KINDS_ALL;
	for (size_t i = 0; i < metric->formula->input_count; i++) {
		const struct formula_input *input = &metric->formula->inputs[i];
		struct operand *operand = &metric->operands[i];
		int status = resolve(compiler, input->name, operand, err);

		if (status < 0)
			return status;
		operand->function = input->function;
		metric->kinds &= kinds_of_operand(compiler->catalog, operand);
	}
	return 0;
}

static int restrict_kinds(struct definition *definition, const struct machine *machine,
			  struct error *err)
{
	struct metric *metric = &definition->metric;
	bool smt = machine_has_smt(machine);

	if (metric->add_up != PLACE_SYSTEM && !(metric->kinds & KIND(metric->add_up)))
		return error_set(err, ERROR_USAGE, "it has no value at a %s to add up",
				 place_kind_name(metric->add_up));
	if (metric->add_up != PLACE_SYSTEM)
		metric->kinds = kinds_from(machine, metric->add_up);
	else if (metric->kinds == KINDS_ALL && definition->places == KINDS_ALL)
		metric->kinds = KINDS_COARSE;
	if (!metric->kinds)
		return error_set(err, ERROR_USAGE, "its inputs have no kind of place in common");
	metric->kinds &= definition->places & (smt ? definition->smt_places : KINDS_ALL);
	if (metric->kinds)
		return 0;
	/* A built-in metric is valid on other generations, so it is unavailable, not a mistake. */
	return error_set(err, metric->origin == METRIC_BUILT_IN ? -ENODEV : ERROR_USAGE,
			 "it has no value at that kind of place");
}

/* Compiles a `valid` or `threshold` formula for the places at which its owner has a value. */
static const struct metric *compile_part(const struct compiler *compiler,
					 const struct metric *owner, struct definition *part)
{
	struct compiler inner = *compiler;

	inner.definition = part;
	part->places = owner->kinds;
	compile(&inner);
	return &part->metric;
}

/*
 * Quoted text is taken as one event if it has no blank or bracket before its first '=', or if it
 * ends in '/'. Other quoted text is a whole formula.
 */
const char *formula_of_entry(const struct ini_entry *entry)
{
	const char *plain = ini_plain(entry);
	char stop = plain[strcspn(plain, "= (")];

	if (!plain[strspn(plain, "0123456789.")])
		return plain;
	return stop && stop != '=' && plain[strlen(plain) - 1] != '/' ? plain : entry->value;
}

static int compile_formula(const struct compiler *compiler, struct error *err)
{
	struct definition *definition = compiler->definition;
	struct metric *metric = &definition->metric;
	int status;

	if (!definition->formula)
		return error_set(err, definition->lacks ? -ENODEV : ERROR_USAGE,
				 "%s has no formula", metric->name);
	replace_string(&metric->text, formula_of_entry(definition->formula));
	status = compile_text(compiler, metric->text, metric, err);
	if (status == 0)
		status = restrict_kinds(definition, compiler->catalog->machine, err);
	if (status < 0 || !definition->valid)
		return status;
	metric->check = compile_part(compiler, metric, definition->valid_part);
	if (metric->check->unavailable)
		return error_set(err, -ENODEV, "%s", metric->check->unavailable);
	return 0;
}

static void compile(const struct compiler *compiler)
{
	struct definition *definition = compiler->definition;
	const struct ini_entry *entry =
		definition->formula ? definition->formula : definition->first;
	struct metric *metric = &definition->metric;
	struct error err;
	int status;

	if (definition->state != DEFINITION_FRESH)
		return;
	definition->state = DEFINITION_COMPILING;
	status = compile_formula(compiler, &err);
	definition->state = DEFINITION_DONE;
	if (status < 0)
		forget_formula(metric);
	if (metric->origin != METRIC_BUILT_IN && (status == 0 || status == -ENODEV))
		metric->portable =
			portable_formula_new(compiler->catalog, definition, scope_of(compiler));
	if (status == 0)
		return;
	metric->kinds = 0;
	metric->check = NULL;
	if (status == -ENODEV) {
		metric->unavailable = xstrdup(definition->lacks ? definition->lacks : err.text);
		return;
	}
	ini_warn(entry, compiler->warnings, "%s", err.text);
	metric->unavailable = xasprintf("%s:%d: %s", entry->file, entry->line, err.text);
}

void definition_compile(struct catalog *catalog, struct definition *definition,
			struct warnings *warnings)
{
	compile(&(struct compiler){ catalog, definition, warnings, 0 });
}

const struct metric *definition_compile_part(struct catalog *catalog, const struct metric *owner,
					     struct definition *part, struct warnings *warnings)
{
	const struct compiler compiler = { .catalog = catalog, .warnings = warnings };
	const struct metric *metric = compile_part(&compiler, owner, part);

	return metric->unavailable ? NULL : metric;
}

void definition_bind_event(struct catalog *catalog, struct definition *definition,
			   const struct event *event)
{
	struct metric *metric = &definition->metric;

	definition->state = DEFINITION_DONE;
	if (event->unavailable) {
		metric->unavailable = xstrdup(event->unavailable);
		return;
	}
	metric->formula = formula_of_name(metric->text);
	metric->operands = xmemdup(&(struct operand){ .event = event }, sizeof(*metric->operands));
	metric->kinds = kinds_of_event(catalog, &event->encoding) & ~KIND(PLACE_PORT);
}
