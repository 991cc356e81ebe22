/*
 * A gate decides whether a run meets any of the conditions of --fail-on. A condition is the id of a
 * finding, or a comparison that is applied to the run's means for the whole system.
 */
#pragma once

#include "backend/model/findings.h"

/* The verdicts go from best to worst. A gate has the verdict of its worst condition. */
enum gate_verdict { GATE_PASSED, GATE_UNMEASURED, GATE_FAILED };

struct gate;

/*
 * Compiles a comma-separated list of conditions into `catalog`, and adds the metrics that they need
 * to `counted`. Returns NULL, with ERROR_USAGE, if a condition has a mistake.
 */
struct gate *gate_new(const char *conditions, struct catalog *catalog,
		      const struct findings *findings, struct metric_set *counted,
		      struct error *err);

/* Returns a gate with one condition per rule, for gate_checked(). */
struct gate *gate_new_for_rules(const struct findings *findings);
void gate_free(struct gate *gate);

/* Adds the model's latest interval, to which `findings` have been applied. */
void gate_add(struct gate *gate, struct model *model, const struct findings *findings);

/* Returns the verdict, and adds one sentence to `reasons` for each condition that did not pass. */
enum gate_verdict gate_verdict(const struct gate *gate, struct warnings *reasons);

/* Returns whether the run was measured well enough to show the rule `id` clear at this place. */
bool gate_checked(const struct gate *gate, const char *id, const char *place);
