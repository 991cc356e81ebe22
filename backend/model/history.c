#include "backend/model/history.h"

#include <math.h>
#include <stdlib.h>

#include "backend/base/clock.h"

#define KEPT_KINDS (KINDS_ALL & ~(KIND(PLACE_CORE) | KIND(PLACE_CPU)))

/* A row locates one metric's values in a frame. They are stored in order of kind and place. */
struct history_row {
	size_t metric;
	size_t offset;
};

/* A frame holds one interval, or a gap if `machine` is NULL. The ring reuses its arrays. */
struct history_frame {
	struct machine *machine;
	const struct catalog *catalog; /* the version for that machine */
	double seconds;
	struct history_row *rows;
	size_t row_count;
	size_t row_capacity;
	float *values;
	size_t value_capacity;
};

struct history {
	struct history_frame frames[HISTORY_LENGTH];
	size_t added;
	int64_t end_ns;
};

struct history *history_new(void)
{
	return xcalloc(1, sizeof(struct history));
}

void history_free(struct history *history)
{
	if (!history)
		return;
	for (size_t i = 0; i < HISTORY_LENGTH; i++) {
		machine_unref(history->frames[i].machine);
		free(history->frames[i].rows);
		free(history->frames[i].values);
	}
	free(history);
}

static struct history_frame *next_frame(struct history *history, double seconds)
{
	struct history_frame *frame = &history->frames[history->added++ % HISTORY_LENGTH];

	machine_unref(frame->machine);
	frame->machine = NULL;
	frame->row_count = 0;
	frame->seconds = seconds;
	return frame;
}

/* Returns how many of the metric's stored values come before those of `kind`. */
static size_t places_before(const struct machine *machine, const struct metric *metric,
			    enum place_kind kind)
{
	size_t count = 0;

	for (enum place_kind earlier = 0; earlier < kind; earlier++)
		if (metric->kinds & KEPT_KINDS & KIND(earlier))
			count += machine->kinds[earlier].count;
	return count;
}

static void lay_out(struct history_frame *frame, struct model *model,
		    const struct metric_set *requested)
{
	const struct catalog *catalog = model_catalog(model);
	size_t value_count = 0;

	for (size_t id = 0; id < catalog_count(catalog); id++) {
		const struct metric *metric = catalog_at(catalog, id);

		if (!metric_is_listed(metric) || !model_counts(model, metric) ||
		    (metric->origin == METRIC_INTEL && !metric_set_has(requested, metric)))
			continue;
		if (frame->row_count == frame->row_capacity) {
			frame->row_capacity += 32;
			frame->rows = xreallocarray(frame->rows, frame->row_capacity,
						    sizeof(*frame->rows));
		}
		frame->rows[frame->row_count++] = (struct history_row){ id, value_count };
		value_count += places_before(frame->machine, metric, PLACE_KINDS);
	}
	if (value_count > frame->value_capacity) {
		frame->value_capacity = value_count;
		frame->values = xreallocarray(frame->values, value_count, sizeof(*frame->values));
	}
}

void history_add(struct history *history, struct model *model, const struct metric_set *requested)
{
	const struct interval *interval = model_interval(model);
	const struct history_frame *last = &history->frames[(history->added - 1) % HISTORY_LENGTH];
	double gap_seconds = (double)(interval->end_monotonic_ns - history->end_ns) / NS_PER_S -
			     interval->seconds;
	struct history_frame *frame;

	/* A paused recording leaves time between intervals. SIGSTOP leaves one long interval. */
	if (history->added > 0 &&
	    (gap_seconds > 1 + 2 * last->seconds || interval->seconds > 2 + 4 * last->seconds))
		next_frame(history, gap_seconds);
	history->end_ns = interval->end_monotonic_ns;
	frame = next_frame(history, interval->seconds);
	frame->machine = machine_ref(model_plan(model)->machine);
	frame->catalog = model_catalog(model);
	lay_out(frame, model, requested);
	for (size_t i = 0; i < frame->row_count; i++) {
		const struct metric *metric =
			catalog_at(model_catalog(model), frame->rows[i].metric);
		size_t at = frame->rows[i].offset;

		for (enum place_kind kind = 0; kind < PLACE_KINDS; kind++) {
			if (!(metric->kinds & KEPT_KINDS & KIND(kind)))
				continue;
			FOR_EACH_PLACE(place, frame->machine->kinds[kind]) {
				struct value value = model_value(model, metric, place);

				frame->values[at++] = value_ok(value) ? (float)value.number : NAN;
			}
		}
	}
}

void history_add_gap(struct history *history, double seconds)
{
	next_frame(history, seconds);
	history->end_ns += (int64_t)(seconds * NS_PER_S);
}

static int compare_id_with_row(const void *id, const void *row)
{
	size_t key = *(const size_t *)id;
	size_t found = ((const struct history_row *)row)->metric;

	return (key > found) - (key < found);
}

static float frame_value(const struct history_frame *frame, const struct metric *metric,
			 const struct place *place)
{
	const struct machine *machine = frame->machine;
	const struct history_row *row =
		frame->row_count ? bsearch(&metric->id, frame->rows, frame->row_count, sizeof(*row),
					   compare_id_with_row)
				 : NULL;

	if (!row)
		return NAN;
	metric = catalog_at(frame->catalog, metric->id);
	if (place->index >= machine->place_count || place != &machine->places[place->index])
		place = machine_place(machine, place->name);
	if (!place || !(metric->kinds & KEPT_KINDS & KIND(place->kind)))
		return NAN;
	return frame->values[row->offset + places_before(machine, metric, place->kind) +
			     (size_t)(place - machine->kinds[place->kind].first)];
}

size_t history_count(const struct history *history)
{
	return history->added < HISTORY_LENGTH ? history->added : HISTORY_LENGTH;
}

/* Returns the frame that is `age` intervals old, or a gap of no length if it is not kept. */
static const struct history_frame *frame_aged(const struct history *history, size_t age)
{
	static const struct history_frame none;

	return age < history_count(history)
		       ? &history->frames[(history->added - 1 - age) % HISTORY_LENGTH]
		       : &none;
}

double history_series(const struct history *history, const struct metric *metric,
		      const struct place *place, float *points, size_t count)
{
	double seconds = 0;

	for (size_t age = 0; age < count; age++) {
		const struct history_frame *frame = frame_aged(history, age);

		points[count - 1 - age] = frame_value(frame, metric, place);
		seconds += frame->seconds;
	}
	return seconds;
}

void history_lengths(const struct history *history, float *seconds, size_t count)
{
	for (size_t age = 0; age < count; age++)
		seconds[count - 1 - age] = (float)frame_aged(history, age)->seconds;
}
