/* This file keeps a user's or Intel's formula in a form that suits any machine, for replays. */
#include <string.h>

#include "backend/metrics/definition.h"

static bool no_constant(void *context, const char *name, double *number)
{
	(void)context, (void)name, (void)number;
	return false;
}

/* Returns false if the name is not known here. */
static bool look_up(struct catalog *catalog, const struct formula_scope *scope, const char *name,
		    struct operand *operand)
{
	const struct metric *metric = catalog_metric(catalog, name);
	struct error ignored;
	double number;

	if (scope->constant(scope->context, name, &number))
		return true;
	if (metric && metric->origin != METRIC_EVENT) {
		operand->metric = metric;
		return true;
	}
	for (enum fact fact = 0; fact < FACTS; fact++)
		if (strcasecmp(name, fact_name(fact)) == 0)
			return true;
	operand->event = events_find(catalog->events, name, &ignored);
	return operand->event != NULL;
}

struct portable_formula *portable_formula_new(struct catalog *catalog,
					      const struct definition *definition,
					      struct formula_scope scope)
{
	const struct formula *compiled = definition->metric.formula;
	struct formula_scope unfolded = scope;
	struct portable_formula *portable;
	struct formula *formula;
	struct error ignored;
	bool all_known = true;

	/* An unavailable metric's validity test was never compiled, and must not be left out. */
	if (!definition->formula || (!compiled && definition->valid))
		return NULL;
	unfolded.constant = no_constant;
	formula = formula_compile(definition->metric.text, &unfolded, &ignored);
	if (!formula ||
	    (compiled && formula_equal(formula, compiled) && definition->smt_places == KINDS_ALL)) {
		formula_free(formula);
		return NULL;
	}
	portable = xcalloc(1, sizeof(*portable));
	*portable = (struct portable_formula){
		.formula = formula,
		.operands = xcalloc(formula->input_count, sizeof(*portable->operands)),
		.places = definition->places,
		.smt_places = definition->smt_places,
	};
	for (size_t i = 0; i < formula->input_count; i++)
		all_known &=
			look_up(catalog, &scope, formula->inputs[i].name, &portable->operands[i]);
	if (compiled || all_known)
		return portable;
	portable_formula_free(portable);
	return NULL;
}

void portable_formula_free(struct portable_formula *portable)
{
	if (!portable)
		return;
	formula_free(portable->formula);
	free(portable->operands);
	free(portable);
}
