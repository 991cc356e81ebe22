#include "backend/model/gate.h"

#include <stdio.h>
#include <stdlib.h>

#include "backend/base/format.h"
#include "backend/base/suggest.h"
#include "backend/model/rules.h"
#include "backend/model/summary.h"

/* A condition cannot pass if its counters were missing for more than this share of the run. */
#define MAX_MISSED_SHARE 0.1

/* Exactly one of `rule` and `formula` is set. */
struct condition {
	char *text;
	const struct compiled_rule *rule;
	const struct metric *formula;

	double measured_seconds;
	double missed_seconds;
	char *reason;	 /* why it was first missed, or NULL */
	char *raised;	 /* the text of the rule's first finding, or NULL */
	bool seen_clear; /* The rule's test was false everywhere in some interval. */
	bool *clear_at;	 /* for each place id, whether the test was ever false there */
};

struct gate {
	struct condition *conditions;
	size_t count;
	struct metric_set summarized; /* the formulas, and the metrics that they read */
	struct summary *summary;
	struct place_ids place_ids;
};

static int find_rule(struct condition *condition, const struct findings *findings,
		     struct metric_set *counted, struct error *err)
{
	struct suggestion suggestion = { .typed = condition->text };
	const struct compiled_rule *rule;

	for (size_t i = 0; i < findings_rule_count(findings); i++) {
		rule = (const struct compiled_rule *)findings_rule_at(findings, i);
		if (strcasecmp(rule->rule.id, condition->text) == 0)
			condition->rule = rule;
		suggest_add_candidate(&suggestion, rule->rule.id);
	}
	rule = condition->rule;
	if (!rule && strchr(condition->text, '.'))
		return error_set(err, ERROR_USAGE,
				 "--fail-on needs a comparison in quotes, such as '%.80s > 0.7'",
				 condition->text);
	if (!rule)
		return suggest_error(&suggestion, "finding", err);
	findings_add_metrics(findings, rule->rule.id, counted, KIND(rule->kind));
	for (size_t i = 0; i < rule->variant_count; i++) {
		metric_set_add(counted, rule->variants[i].when, KIND(rule->variants[i].kind));
		metric_set_add(counted, rule->variants[i].lasting, KIND(rule->variants[i].kind));
	}
	return 0;
}

static int compile_formula(struct gate *gate, struct condition *condition, struct catalog *catalog,
			   struct metric_set *counted, struct error *err)
{
	char section[48];
	struct ini_entry entry = { section, (char[]){ "formula" }, condition->text, (char[]){ "" },
				   .line = 1 };
	struct warnings warnings = { 0 };
	const struct metric *metric;
	int status = 0;

	snprintf(section, sizeof(section), "metric _gate%zu", catalog_count(catalog));
	catalog_load(catalog, &(struct ini){ .entries = &entry, .count = 1 }, METRIC_USER,
		     &warnings);
	metric = condition->formula = catalog_metric(catalog, after_prefix(section, "metric "));
	/* A warning starts with a file and a line, which this formula does not have. */
	if (warnings.count > 0)
		status = error_set(err, ERROR_USAGE, "--fail-on '%.100s':%s", condition->text,
				   strchrnul(warnings.texts[0], ' '));
	warnings_clear(&warnings);
	if (status < 0)
		return status;
	metric_set_add(counted, metric, KIND(PLACE_SYSTEM));
	metric_set_add(&gate->summarized, metric, KIND(PLACE_SYSTEM));
	for (size_t i = 0; !metric->unavailable && i < metric->formula->input_count; i++)
		if (metric->operands[i].metric && metric->operands[i].function == READ_HERE)
			metric_set_add(&gate->summarized, metric->operands[i].metric,
				       KIND(PLACE_SYSTEM));
	return 0;
}

/* Returns the length of the first condition. A comma inside parentheses or quotes is part of it. */
static size_t condition_length(const char *list)
{
	bool quoted = false;
	size_t length = 0;

	for (int depth = 0; list[length] && (list[length] != ',' || depth > 0 || quoted);
	     length++) {
		depth += (list[length] == '(') - (list[length] == ')');
		quoted ^= list[length] == '"' || list[length] == '\'';
	}
	return length;
}

struct gate *gate_new(const char *conditions, struct catalog *catalog,
		      const struct findings *findings, struct metric_set *counted,
		      struct error *err)
{
	struct gate *gate = xcalloc(1, sizeof(*gate));

	while (*(conditions += strspn(conditions, ", \t"))) {
		struct condition *condition = APPEND(gate->conditions, gate->count);
		size_t length = condition_length(conditions);

		while (strchr(" \t", conditions[length - 1]))
			length--;
		condition->text = xstrndup(conditions, length);
		conditions += length;
		if ((strpbrk(condition->text, "<>=")
			     ? compile_formula(gate, condition, catalog, counted, err)
			     : find_rule(condition, findings, counted, err)) < 0) {
			gate_free(gate);
			return NULL;
		}
	}
	gate->summary = summary_new(&gate->summarized);
	return gate;
}

struct gate *gate_new_for_rules(const struct findings *findings)
{
	struct gate *gate = xcalloc(1, sizeof(*gate));

	for (size_t i = 0; i < findings_rule_count(findings); i++) {
		const struct rule *rule = findings_rule_at(findings, i);

		*APPEND(gate->conditions, gate->count) =
			(struct condition){ .text = xstrdup(rule->id),
					    .rule = (const struct compiled_rule *)rule };
	}
	gate->summary = summary_new(&gate->summarized);
	return gate;
}

void gate_free(struct gate *gate)
{
	if (!gate)
		return;
	for (size_t i = 0; i < gate->count; i++) {
		free(gate->conditions[i].text);
		free(gate->conditions[i].reason);
		free(gate->conditions[i].raised);
		free(gate->conditions[i].clear_at);
	}
	free(gate->conditions);
	summary_free(gate->summary);
	place_ids_clear(&gate->place_ids);
	metric_set_clear(&gate->summarized);
	free(gate);
}

static void miss(struct condition *condition, struct model *model, const struct metric *metric,
		 const struct place *place)
{
	const char *reason = condition->reason ? "" : model_reason(model, metric, place);

	condition->missed_seconds += model_interval(model)->seconds;
	if (*reason)
		condition->reason = metric_is_listed(metric)
					    ? xasprintf("%s: %s", metric->name, reason)
					    : xstrdup(reason);
}

static void add_to_formula(struct condition *condition, struct model *model)
{
	const struct place *system = model_machine(model)->places;
	enum value_state state = model_value(model, condition->formula, system).state;

	if (state < VALUE_PENDING)
		miss(condition, model, condition->formula, system);
	else if (state > VALUE_PENDING)
		condition->measured_seconds += model_interval(model)->seconds;
}

/* This is what one variant of a rule says about one interval. */
struct variant_test {
	bool measured;
	bool met;
	const struct place *broken; /* a place whose counters failed, or NULL */
};

/* A variant may test the devices in a port, but its finding is raised at the port. */
static void note_clear(const struct gate *gate, struct condition *condition,
		       const struct place *place)
{
	while (place && place->kind != condition->rule->kind)
		place = place->parent;
	if (place)
		condition->clear_at[gate->place_ids.by_index[place->index]] = true;
}

/* A root port without counters of its own is tested at its stack, as findings.c does. */
static struct variant_test test_variant(const struct gate *gate, struct condition *condition,
					const struct variant *variant, struct model *model)
{
	struct variant_test test = { 0 };

	FOR_EACH_PLACE(place, model_machine(model)->kinds[variant->kind]) {
		struct value value = model_value(model, variant->when, place);

		if (place->kind == PLACE_PORT && value.state < VALUE_IDLE)
			value = model_value(model, variant->when, place->parent);
		test.measured |= value.state >= VALUE_IDLE;
		if (value_ok(value) && value.number != 0)
			test.met = true;
		else if (value.state >= VALUE_IDLE)
			note_clear(gate, condition, place);
		if (value.state == VALUE_UNAVAILABLE && value.cause != CAUSE_UNDEFINED)
			test.broken = place;
	}
	return test;
}

static void add_to_rule(const struct gate *gate, struct condition *condition, struct model *model,
			const struct findings *findings)
{
	const struct compiled_rule *rule = condition->rule;
	const struct metric *lacking = rule->variants->when;
	const struct place *broken = NULL;
	bool measured = false, met = false;

	for (size_t i = 0; !condition->raised && i < findings_count(findings); i++)
		if (findings_at(findings, i)->rule == &rule->rule)
			condition->raised = xstrdup(findings_at(findings, i)->text);
	if (findings_watch(&rule->rule, model, &lacking) != WATCHED) {
		miss(condition, model, lacking, model_machine(model)->places);
		return;
	}
	for (size_t i = 0; i < rule->variant_count; i++) {
		struct variant_test test = test_variant(gate, condition, &rule->variants[i], model);

		measured |= test.measured && !test.broken;
		met |= test.met;
		if (test.broken) {
			broken = test.broken;
			lacking = rule->variants[i].when;
		}
	}
	if (measured)
		condition->measured_seconds += model_interval(model)->seconds;
	else if (broken)
		miss(condition, model, lacking, broken);
	condition->seen_clear |= measured && !met;
}

static void follow_machine(struct gate *gate, struct machine *machine)
{
	size_t known = gate->place_ids.count;

	gate->place_ids.kinds = KINDS_ALL;
	if (!place_ids_follow(&gate->place_ids, machine))
		return;
	for (size_t i = 0; i < gate->count; i++)
		gate->conditions[i].clear_at = place_ids_fit(
			&gate->place_ids, gate->conditions[i].clear_at, known, sizeof(bool));
}

void gate_add(struct gate *gate, struct model *model, const struct findings *findings)
{
	summary_add(gate->summary, model, NULL);
	follow_machine(gate, model_plan(model)->machine);
	for (size_t i = 0; i < gate->count; i++)
		if (gate->conditions[i].rule)
			add_to_rule(gate, &gate->conditions[i], model, findings);
		else
			add_to_formula(&gate->conditions[i], model);
}

/* Returns the run's mean for the whole system, which is absent if the metric never had a value. */
static struct value run_mean(const struct gate *gate, const struct metric *metric)
{
	struct statistics statistics = { 0 };

	summary_next(gate->summary,
		     &(struct metric_ref){ .metric = metric, .kinds = KIND(PLACE_SYSTEM) },
		     &statistics);
	return statistics.mean;
}

static void explain_formula(const struct gate *gate, const struct condition *condition,
			    struct warnings *reasons)
{
	const struct metric *formula = condition->formula;
	struct text inputs = { 0 };
	char mean[FORMAT_SIZE];

	for (size_t i = 0; i < formula->formula->input_count; i++) {
		const struct metric *input = formula->operands[i].metric;

		if (metric_set_has(&gate->summarized, input) && value_ok(run_mean(gate, input)))
			text_printf(
				&inputs, "%s %s was %s", inputs.length ? "," : ":", input->name,
				format_quantity(mean, run_mean(gate, input).number, input->unit));
	}
	warnings_add(reasons, "'%s' held for the run%s", condition->text,
		     inputs.bytes ? inputs.bytes : "");
	text_clear(&inputs);
}

static enum gate_verdict judge(const struct gate *gate, const struct condition *condition,
			       struct warnings *reasons)
{
	struct value held = condition->rule ? value_of(0) : run_mean(gate, condition->formula);
	double seconds = gate->summary->seconds;

	if (condition->raised) {
		warnings_add(reasons, "%s was raised: %s", condition->text, condition->raised);
		return GATE_FAILED;
	}
	if (condition->measured_seconds == 0 || !value_ok(held)) {
		warnings_add(reasons, "cannot check '%s': %s", condition->text,
			     condition->reason ? condition->reason : "it had no value in this run");
		return GATE_UNMEASURED;
	}
	if (condition->missed_seconds > MAX_MISSED_SHARE * seconds) {
		warnings_add(reasons, "cannot check '%s' for %.1f s of %.1f s: %s", condition->text,
			     condition->missed_seconds, seconds,
			     condition->reason ? condition->reason : "it had no value");
		return GATE_UNMEASURED;
	}
	if (held.number != 0) {
		explain_formula(gate, condition, reasons);
		return GATE_FAILED;
	}
	if (condition->rule && !condition->seen_clear) {
		warnings_add(reasons,
			     "cannot check '%s': its test was true throughout, but %.1f s is too "
			     "short to raise it",
			     condition->text, seconds);
		return GATE_UNMEASURED;
	}
	return GATE_PASSED;
}

enum gate_verdict gate_verdict(const struct gate *gate, struct warnings *reasons)
{
	enum gate_verdict worst = GATE_PASSED;

	for (size_t i = 0; i < gate->count; i++) {
		enum gate_verdict verdict = judge(gate, &gate->conditions[i], reasons);

		worst = verdict > worst ? verdict : worst;
	}
	return worst;
}

bool gate_checked(const struct gate *gate, const char *id, const char *place)
{
	struct warnings reasons = { 0 };
	bool checked = false;

	for (size_t i = 0; i < gate->count; i++) {
		const struct condition *condition = &gate->conditions[i];

		if (strcmp(condition->text, id) != 0 ||
		    judge(gate, condition, &reasons) == GATE_UNMEASURED)
			continue;
		for (size_t at = 0; at < gate->place_ids.count; at++)
			checked |= condition->clear_at[at] &&
				   strcmp(gate->place_ids.ids[at].name, place) == 0;
	}
	warnings_clear(&reasons);
	return checked;
}
