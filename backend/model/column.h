/* Work on columns: arrays with a value for each of a machine's places. */
#pragma once

#include "backend/metrics/catalog.h"

/* Adds a member's value at its own place and at each that holds it. */
void column_add(const struct machine *machine, struct value *column, const struct place *place,
		struct value value);

/* If the column is of an event that CPUs count, spoils the sums that lack those CPUs. */
void column_add_skipped_cpus(const struct machine *machine, struct value *column,
			     const struct idset *skipped_cpus);

/* Fills a zeroed column with what the description says. */
void column_fill_fact(const struct machine *machine, struct value *column, enum fact fact);

/* Gives each place the value of its socket or the system, or the statistic of its peers. */
void column_reread(const struct machine *machine, struct value *column,
		   enum input_function reading);
