#include "backend/model/findings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/embedded.h"
#include "backend/base/text.h"
#include "backend/model/rules.h"

#define LEAST_COVERAGE 0.05
#define QUIET_SECONDS 5.0 /* without evidence, after which a finding is dropped */
#define JITTER 0.95	  /* three intervals of about a second make three seconds */

/* How one rule stands at one place. */
struct standing {
	double held_seconds;
	double quiet_seconds;
	struct finding *finding; /* while it is raised */
};

struct findings {
	struct catalog *catalog;
	struct rules rules;
	bool twin;		    /* its rules are another's */
	struct machine *machine;    /* whose places the standings are of, or NULL */
	struct standing *standings; /* for each rule, one for each place of its kind */
	size_t standing_count;
	const struct finding **raised;
	size_t raised_count;
	int64_t judged_ns; /* the end of the last interval */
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
				 .twin = true };

	return xmemdup(&twin, sizeof(twin));
}

static void forget(struct findings *findings)
{
	for (size_t i = 0; i < findings->standing_count; i++)
		free(findings->standings[i].finding);
	free(findings->standings);
	free(findings->raised);
	machine_unref(findings->machine);
	findings->standings = NULL;
	findings->raised = NULL;
	findings->machine = NULL;
	findings->standing_count = findings->raised_count = 0;
}

void findings_free(struct findings *findings)
{
	if (!findings)
		return;
	forget(findings);
	if (!findings->twin)
		rules_clear(&findings->rules);
	free(findings);
}

void findings_load(struct findings *findings, const struct ini *ini, struct warnings *warnings)
{
	forget(findings);
	rules_load(&findings->rules, findings->catalog, ini, METRIC_USER, warnings);
}

/* Carries one rule's standings over to the places of the same names. */
static void carry_over(struct standing *to, const struct machine *machine, struct standing *from,
		       struct place_range old_places)
{
	FOR_EACH_PLACE(old, old_places) {
		const struct place *place = machine_place(machine, old->name);
		struct standing *standing = from++;

		if (!place || place->kind != old->kind)
			continue;
		if (standing->finding)
			standing->finding->place = place;
		to[place - machine->kinds[place->kind].first] = *standing;
		standing->finding = NULL;
	}
}

static void follow_machine(struct findings *findings, const struct machine *machine)
{
	const struct rules *rules = &findings->rules;
	struct standing *old = findings->standings;
	struct standing *standings;
	size_t count = 0;

	for (size_t i = 0; i < rules->count; i++)
		count += machine->kinds[rules->items[i].kind].count;
	standings = xcalloc(count + 1, sizeof(*standings));
	for (size_t i = 0, at = 0; findings->machine && i < rules->count; i++) {
		enum place_kind kind = rules->items[i].kind;

		carry_over(standings + at, machine, old, findings->machine->kinds[kind]);
		old += findings->machine->kinds[kind].count;
		at += machine->kinds[kind].count;
	}
	forget(findings);
	findings->machine = machine_ref((struct machine *)machine);
	findings->standings = standings;
	findings->standing_count = count;
	findings->raised = xcalloc(count + 1, sizeof(*findings->raised));
}

/* Root ports are counted only on request, but a stack with nothing else in it speaks for one. */
static const struct place *stand_in(const struct machine *machine, const struct place *place)
{
	if (place->kind != PLACE_PORT || places_in(machine, place->parent, PLACE_PORT).count > 1 ||
	    places_in(machine, place->parent, PLACE_DEVICE).count >
		    places_in(machine, place, PLACE_DEVICE).count)
		return place;
	return place->parent;
}

struct verdict {
	const struct variant *variant; /* that holds, or NULL */
	const struct place *source;    /* of its figures */
	bool pending;
};

static bool holds(struct value value)
{
	return value_ok(value) && value.number != 0 && value.coverage >= LEAST_COVERAGE;
}

static struct verdict weigh(const struct compiled_rule *rule, struct model *model,
			    const struct place *place, bool raised)
{
	struct verdict verdict = { 0 };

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
					return (struct verdict){ .variant = variant,
								 .source = inner };
			continue;
		}
		value = model_value(model, test, source);
		if (!value_ok(value) && (source = stand_in(model_machine(model), place)) != place)
			value = model_value(model, test, source);
		if (holds(value))
			return (struct verdict){ .variant = variant, .source = source };
		verdict.pending |= value.state == VALUE_PENDING;
	}
	return verdict;
}

static struct finding *finding_new(const struct rule *rule, const struct place *place)
{
	struct finding *finding = xcalloc(1, sizeof(*finding));

	finding->rule = rule;
	finding->place = place;
	snprintf(finding->key, sizeof(finding->key), "%s %s", rule->id, place->name);
	return finding;
}

/* An interval whose counters have not had their turn neither adds to a run nor breaks it. */
static bool is_over(const struct standing *standing, struct verdict verdict)
{
	if (verdict.variant)
		return false;
	return standing->quiet_seconds >= QUIET_SECONDS * JITTER ||
	       (!standing->finding && !verdict.pending);
}

static void judge(const struct compiled_rule *rule, struct model *model, const struct place *place,
		  struct standing *standing)
{
	struct finding *finding = standing->finding;
	struct verdict verdict = weigh(rule, model, place, finding != NULL);
	double seconds = model_interval(model)->seconds;

	standing->quiet_seconds = verdict.variant ? 0 : standing->quiet_seconds + seconds;
	if (is_over(standing, verdict)) {
		free(finding);
		*standing = (struct standing){ 0 };
		return;
	}
	if (verdict.variant || finding)
		standing->held_seconds += seconds;
	if (!finding && verdict.variant &&
	    standing->held_seconds >= verdict.variant->seconds * JITTER)
		finding = finding_new(&rule->rule, place);
	if (!finding)
		return;
	finding->fresh = !standing->finding;
	finding->seconds = standing->held_seconds;
	standing->finding = finding;
	if (verdict.variant)
		variant_word(verdict.variant, model, verdict.source, finding);
}

void findings_update(struct findings *findings, struct model *model)
{
	const struct machine *machine = model_machine(model);
	const struct interval *interval = model_interval(model);
	struct standing *standing;

	if (interval->end_monotonic_ns < findings->judged_ns)
		forget(findings);
	if (!findings->machine || machine != findings->machine)
		follow_machine(findings, machine);
	findings->judged_ns = interval->end_monotonic_ns;
	findings->raised_count = 0;
	standing = findings->standings;
	for (size_t i = 0; i < findings->rules.count; i++) {
		const struct compiled_rule *rule = &findings->rules.items[i];

		FOR_EACH_PLACE(place, machine->kinds[rule->kind]) {
			judge(rule, model, place, standing);
			if (standing->finding)
				findings->raised[findings->raised_count++] = standing->finding;
			standing++;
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

		if (finding->place == place && rest && (!*rest || *rest == '.'))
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
		    model_value(model, metric, stand_in(model_machine(model), place)).state >=
			    VALUE_PENDING)
			return true;
	return false;
}

/* The first listed metric beneath an unlisted one that has no value, or else that one itself. */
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

static void want_listed(struct metric_set *metrics, const struct metric *metric, unsigned int kinds)
{
	if (!metric || metric->unavailable)
		return;
	if (metric_is_listed(metric)) {
		metric_set_add(metrics, metric, kinds);
		return;
	}
	for (size_t i = 0; i < metric->formula->input_count; i++)
		want_listed(metrics, metric->operands[i].metric, kinds);
}

void findings_add_metrics(const struct findings *findings, const char *id,
			  struct metric_set *metrics, unsigned int kinds)
{
	for (size_t i = 0; i < findings->rules.count; i++) {
		const struct compiled_rule *rule = &findings->rules.items[i];

		for (size_t j = 0; strcasecmp(rule->rule.id, id) == 0 && j < rule->variant_count;
		     j++)
			want_listed(metrics, rule->variants[j].when, kinds);
	}
}
