#include "backend/model/findings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "backend/base/embedded.h"
#include "backend/base/format.h"
#include "backend/base/text.h"
#include "backend/model/place_ids.h"
#include "backend/model/rules.h"

#define MIN_COVERAGE 0.05
#define CLEAR_SECONDS 5.0 /* A finding is dropped once its condition has failed for this long. */
#define JITTER 0.95	  /* Three intervals of just under a second count as three seconds. */

/* This is the state of one rule at one place. */
struct rule_state {
	double held_seconds;
	double clear_seconds;
	size_t age_length;	 /* the length of the "3 s ago: " that opens the finding's text */
	struct finding *finding; /* NULL unless the finding is raised */
};

struct findings {
	struct catalog *catalog;
	struct rules rules;
	bool borrows_rules;
	struct place_ids place_ids;
	struct rule_state *states; /* indexed by place id, then by rule */
	const struct finding **raised;
	size_t raised_count;
	int64_t updated_ns; /* the end of the last interval */
};

struct findings *findings_new(struct catalog *catalog)
{
	struct findings *findings = xcalloc(1, sizeof(*findings));
	const struct embedded_file *file = embedded_find("backend/model/findings.ini");
	struct warnings warnings = { 0 };
	struct ini ini = { 0 };

	findings->catalog = catalog;
	ini_add_text(&ini, file->path, file->text, &warnings);
	catalog_load(catalog, &ini, METRIC_BUILT_IN, &warnings);
	rules_load(&findings->rules, catalog, &ini, METRIC_BUILT_IN, &warnings);
	warnings_clear(&warnings);
	ini_clear(&ini);
	return findings;
}

struct findings *findings_twin(const struct findings *findings)
{
	struct findings twin = { .catalog = findings->catalog,
				 .rules = findings->rules,
				 .borrows_rules = true };

	return xmemdup(&twin, sizeof(twin));
}

static void reset(struct findings *findings)
{
	for (size_t i = 0; i < findings->place_ids.count * findings->rules.count; i++)
		free(findings->states[i].finding);
	free(findings->states);
	free(findings->raised);
	place_ids_clear(&findings->place_ids);
	findings->states = NULL;
	findings->raised = NULL;
	findings->raised_count = 0;
}

void findings_free(struct findings *findings)
{
	if (!findings)
		return;
	reset(findings);
	if (!findings->borrows_rules)
		rules_clear(&findings->rules);
	free(findings);
}

void findings_load(struct findings *findings, const struct ini *ini, struct warnings *warnings)
{
	reset(findings);
	rules_load(&findings->rules, findings->catalog, ini, METRIC_USER, warnings);
}

/* After hotplug, findings move to the new machine's places, or end if their place is gone. */
static void follow_machine(struct findings *findings, const struct machine *machine)
{
	struct place_ids *place_ids = &findings->place_ids;
	size_t known = place_ids->count, rules = findings->rules.count;

	for (size_t i = 0; i < rules; i++)
		place_ids->kinds |= KIND(findings->rules.items[i].kind);
	if (!place_ids_follow(place_ids, (struct machine *)machine))
		return;
	findings->states = place_ids_fit(place_ids, findings->states, known,
					 rules * sizeof(*findings->states));
	findings->raised = xreallocarray(findings->raised, place_ids->count * rules + 1,
					 sizeof(*findings->raised));
	for (size_t i = 0; i < known * rules; i++) {
		const struct place *place = place_ids->ids[i / rules].place;
		struct rule_state *state = &findings->states[i];

		if (!place) {
			free(state->finding);
			*state = (struct rule_state){ 0 };
		} else if (state->finding) {
			state->finding->place = state->finding->source = place;
		}
	}
}

/* Root ports are counted only on request. If a stack holds just one port, its values are used. */
static const struct place *fallback_place(const struct machine *machine, const struct place *place)
{
	if (place->kind != PLACE_PORT || places_in(machine, place->parent, PLACE_PORT).count > 1 ||
	    places_in(machine, place->parent, PLACE_DEVICE).count >
		    places_in(machine, place, PLACE_DEVICE).count)
		return place;
	return place->parent;
}

struct rule_match {
	const struct variant *variant; /* the variant whose condition holds, or NULL */
	const struct place *source;    /* the place whose values met the condition */
	bool pending;		       /* A condition's counters have not run yet. */
};

static bool holds(struct value value)
{
	return value_ok(value) && value.number != 0 && value.coverage >= MIN_COVERAGE;
}

static struct rule_match match_rule(const struct compiled_rule *rule, struct model *model,
				    const struct place *place, bool raised)
{
	struct rule_match match = { 0 };

	for (size_t i = 0; i < rule->variant_count; i++) {
		const struct variant *variant = &rule->variants[i];
		const struct metric *test = raised ? variant->lasting : variant->when;
		const struct place *source = place;
		struct value value;

		if (!model_counts(model, test))
			continue;
		if (variant->kind != place->kind) {
			FOR_EACH_PLACE(inner, places_in(model_machine(model), place, variant->kind))
				if (holds(model_value(model, test, inner)))
					return (struct rule_match){ .variant = variant,
								    .source = inner };
			continue;
		}
		value = model_value(model, test, source);
		if (!value_ok(value) &&
		    (source = fallback_place(model_machine(model), place)) != place)
			value = model_value(model, test, source);
		if (holds(value))
			return (struct rule_match){ .variant = variant, .source = source };
		match.pending |= value.state == VALUE_PENDING || value_carried_over(value);
	}
	return match;
}

/* A finding outlasts its condition, and its old figures must not pass for the present ones. */
static void write_age(struct rule_state *state)
{
	struct finding *finding = state->finding;
	char age[FORMAT_SIZE];
	char *text = xstrdup(finding->text + state->age_length);
	size_t length;

	snprintf(finding->text, sizeof(finding->text), "%s ago: %s",
		 format_duration(age, state->clear_seconds), text);
	length = strlen(age) + strlen(" ago: ");
	finding->evidence_length = (int)MIN(finding->evidence_length - state->age_length + length,
					    strlen(finding->text));
	state->age_length = length;
	free(text);
}

static void update_state(const struct compiled_rule *rule, struct model *model,
			 const struct place *place, struct rule_state *state)
{
	struct finding *finding = state->finding;
	struct rule_match match = match_rule(rule, model, place, finding != NULL);
	double seconds = model_interval(model)->seconds;

	state->clear_seconds = match.variant ? 0 : state->clear_seconds + seconds;
	/* An interval in which the counters did not run neither adds to the time nor resets it. */
	if (!match.variant &&
	    (state->clear_seconds >= CLEAR_SECONDS * JITTER || (!finding && !match.pending))) {
		free(finding);
		*state = (struct rule_state){ 0 };
		return;
	}
	if (match.variant || finding)
		state->held_seconds += seconds;
	if (!finding && match.variant && state->held_seconds >= match.variant->seconds * JITTER) {
		finding = xcalloc(1, sizeof(*finding));
		finding->rule = &rule->rule;
		finding->place = place;
		snprintf(finding->key, sizeof(finding->key), "%s %s", rule->rule.id, place->name);
	}
	if (!finding)
		return;
	finding->fresh = !state->finding;
	finding->met = match.variant != NULL;
	finding->seconds = state->held_seconds;
	state->finding = finding;
	if (!match.variant) {
		write_age(state);
		return;
	}
	state->age_length = 0;
	finding->source = match.source;
	variant_write_text(match.variant, model, match.source, finding);
}

void findings_update(struct findings *findings, struct model *model)
{
	const struct machine *machine = model_machine(model);
	const struct interval *interval = model_interval(model);

	if (interval->end_monotonic_ns < findings->updated_ns)
		reset(findings);
	follow_machine(findings, machine);
	findings->updated_ns = interval->end_monotonic_ns;
	findings->raised_count = 0;
	for (size_t i = 0; i < findings->rules.count; i++) {
		const struct compiled_rule *rule = &findings->rules.items[i];

		FOR_EACH_PLACE(place, machine->kinds[rule->kind]) {
			size_t id = findings->place_ids.by_index[place->index];
			struct rule_state *state =
				&findings->states[id * findings->rules.count + i];

			update_state(rule, model, place, state);
			if (state->finding)
				findings->raised[findings->raised_count++] = state->finding;
		}
	}
}

size_t findings_count(const struct findings *findings)
{
	return findings->raised_count;
}

const struct finding *findings_at(const struct findings *findings, size_t index)
{
	return findings->raised[index];
}

const struct finding *findings_about(const struct findings *findings, const char *metric,
				     const struct place *place)
{
	for (size_t i = 0; i < findings->raised_count; i++) {
		const struct finding *finding = findings->raised[i];
		const char *rest = metric ? after_prefix(finding->metric, metric) : "";

		if ((finding->place == place || finding->source == place) && rest &&
		    (!*rest || *rest == '.'))
			return finding;
	}
	return NULL;
}

size_t findings_rule_count(const struct findings *findings)
{
	return findings->rules.count;
}

const struct rule *findings_rule_at(const struct findings *findings, size_t index)
{
	return &findings->rules.items[index].rule;
}

static bool has_values(struct model *model, const struct metric *metric, struct place_range places)
{
	FOR_EACH_PLACE(place, places)
		if (model_value(model, metric, place).state >= VALUE_PENDING ||
		    model_value(model, metric, fallback_place(model_machine(model), place)).state >=
			    VALUE_PENDING)
			return true;
	return false;
}

/* Returns the first listed metric without values that `metric` reads, or else `metric` itself. */
static const struct metric *first_lacking(struct model *model, const struct metric *metric)
{
	struct place_range sockets = model_machine(model)->kinds[PLACE_SOCKET];

	if (metric_is_listed(metric) || metric->unavailable)
		return metric;
	for (size_t i = 0; i < metric->formula->input_count; i++) {
		const struct metric *part = metric->operands[i].metric;

		if (part && (!model_counts(model, part) || !has_values(model, part, sockets)))
			return first_lacking(model, part);
	}
	return metric;
}

enum watch findings_watch(const struct rule *rule, struct model *model,
			  const struct metric **lacking)
{
	const struct compiled_rule *compiled = (const struct compiled_rule *)rule;
	struct place_range places = model_machine(model)->kinds[compiled->kind];
	enum watch watch = WATCH_IMPOSSIBLE;

	for (size_t i = compiled->variant_count; i-- > 0;) {
		const struct metric *when = model_metric(model, compiled->variants[i].when);
		bool counted = model_counts(model, when);

		if (counted && has_values(model, when, places))
			return WATCHED;
		if (watch == WATCH_UNCOUNTED)
			continue;
		if (!counted && !when->unavailable && places.count > 0)
			watch = WATCH_UNCOUNTED;
		*lacking = first_lacking(model, when);
	}
	return watch;
}

static void add_listed(struct metric_set *metrics, const struct metric *metric, unsigned int kinds)
{
	if (!metric || metric->unavailable)
		return;
	if (metric_is_listed(metric)) {
		metric_set_add(metrics, metric, kinds);
		return;
	}
	for (size_t i = 0; i < metric->formula->input_count; i++)
		add_listed(metrics, metric->operands[i].metric, kinds);
}

void findings_add_metrics(const struct findings *findings, const char *id,
			  struct metric_set *metrics, unsigned int kinds)
{
	for (size_t i = 0; i < findings->rules.count; i++) {
		const struct compiled_rule *rule = &findings->rules.items[i];

		for (size_t j = 0; strcasecmp(rule->rule.id, id) == 0 && j < rule->variant_count;
		     j++)
			add_listed(metrics, rule->variants[j].when, kinds);
	}
}
