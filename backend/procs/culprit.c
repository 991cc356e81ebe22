#include "backend/procs/culprit.h"

/* A process's amount is its `rate`, times its `share` if there is one. */
static const struct measure {
	const char *metric;
	const char *of;
	enum process_field rate, share;
	bool any_socket; /* true if the cores of every socket load that place */
} measures[] = {
	{ "cha.requests", "contended loads", FIELD_HITM, PROCESS_FIELDS, true },
	{ "cha.sf_evictions", "memory reads", FIELD_READS, PROCESS_FIELDS, false },
	{ "mem.util", "memory reads", FIELD_READS, PROCESS_FIELDS, false },
	{ "numa.remote", "remote reads", FIELD_READS, FIELD_REMOTE, false },
	{ "upi.util", "remote reads", FIELD_READS, FIELD_REMOTE, true },
	{ "tma.backend", "back-end stalls", FIELD_CPU, FIELD_BACKEND, false },
	{ "tma.frontend", "front-end stalls", FIELD_CPU, FIELD_FRONTEND, false },
	{ "tma.bad_speculation", "bad speculation", FIELD_CPU, FIELD_SPECULATION, false },
};

/* No culprit is named unless the counted processes have this share of the CPU time. */
#define LEAST_COUNTED 0.8

static const struct measure *measure_of(const char *metric)
{
	for (size_t i = 0; i < ARRAY_SIZE(measures); i++)
		if (after_prefix(metric, measures[i].metric))
			return &measures[i];
	return NULL;
}

bool culprit_is_knowable(const char *metric)
{
	return measure_of(metric) != NULL;
}

struct leading_process culprit_find(const struct process_table *processes, const char *metric,
				    const struct place *place)
{
	const struct measure *measure = measure_of(metric);
	const struct process_row *leader = NULL;
	double most = 0, total = 0, load = 0, counted_load = 0;

	if (!measure || !scan_filter_equal(&processes->subject, &(struct scan_filter){ 0 }))
		return (struct leading_process){ 0 };
	for (size_t i = 0; i < processes->count; i++) {
		const struct process_row *row = &processes->rows[i];
		struct value rate = row->values[measure->rate];
		struct value share =
			measure->share < PROCESS_FIELDS ? row->values[measure->share] : value_of(1);

		if (!row->pid || !value_ok(row->values[FIELD_CPU]) ||
		    (!measure->any_socket && place->socket &&
		     !(row->sockets >> (place->socket->number & 63) & 1)))
			continue;
		load += row->values[FIELD_CPU].number;
		if (!value_ok(rate) || !value_ok(share))
			continue;
		counted_load += row->values[FIELD_CPU].number;
		total += rate.number * share.number;
		if (rate.number * share.number > most) {
			most = rate.number * share.number;
			leader = row;
		}
	}
	if (most <= total / 2 || counted_load < LEAST_COUNTED * load)
		return (struct leading_process){ 0 };
	return (struct leading_process){ leader, most / total, measure->of };
}
