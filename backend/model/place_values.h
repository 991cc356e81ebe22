/*
 * These functions work on arrays that hold one value per place of a machine, indexed by
 * place->index. The model keeps such an array for each metric and each formula input.
 */
#pragma once

#include "backend/metrics/catalog.h"

void place_values_fill(const struct machine *machine, struct value *values, struct value value);

/* Adds `value` at `place` and at every place that contains it. */
void place_values_add(const struct machine *machine, struct value *values,
		      const struct place *place, struct value value);

/* Sums the `members` at places of one kind into the places that contain them. */
void place_values_add_up(const struct machine *machine, enum place_kind kind,
			 const struct value *members, struct value *values);

/* If `values` come from per-CPU counters, marks every sum that lacks a skipped CPU unavailable. */
void place_values_add_skipped_cpus(const struct machine *machine, struct value *values,
				   const struct idset *skipped_cpus);

/* Fills a zeroed array with a fact from the machine's description, such as link capacity. */
void place_values_fill_fact(const struct machine *machine, struct value *values, enum fact fact);

/* Applies a formula function that reads other places, such as socket() or peer_median(). */
void place_values_apply(const struct machine *machine, struct value *values,
			enum input_function function);

/*
 * Checks the `values` of a built-in percentage, which were computed from `inputs`. A value slightly
 * above 100% is rounded down. A value far above becomes unavailable, and so do the places that
 * contain it, because their values include the same wrong count.
 */
void place_values_check_shares(const struct machine *machine, const struct metric *metric,
			       const struct value *const *inputs, struct value *values);
