#include "backend/model/ceiling.h"

#include <string.h>

/* Counters are not all read at one instant, so a true 100% can come out a little higher. */
#define HIGHEST_SHARE 1.05

/*
 * Whether the inputs were counted over the same time. If they were multiplexed apart, a burst on
 * a nearly idle CPU can give any ratio there, and yet hardly move the socket's.
 */
static bool counted_together(const struct metric *metric, const struct value *const *inputs,
			     size_t place)
{
	for (size_t i = 1; i < metric->formula->input_count; i++) {
		struct value first = inputs[0][place];
		struct value other = inputs[i][place];

		if (value_ok(first) && value_ok(other) && first.coverage != other.coverage)
			return false;
	}
	return true;
}

/* Users' and Intel's percentages may be any ratio, and so may a relative error. */
static bool is_part_of_a_whole(const struct metric *metric)
{
	return metric->origin == METRIC_BUILT_IN && metric_is_listed(metric) &&
	       strcmp(metric->unit, "share") == 0 && strcmp(metric->name, "mbm.error") != 0;
}

static void spoil(struct value *value)
{
	if (value->state >= VALUE_IDLE)
		*value = value_none(VALUE_UNAVAILABLE, CAUSE_EXCESS);
}

void ceiling_check_shares(const struct machine *machine, const struct metric *metric,
			  const struct value *const *inputs, struct value *values)
{
	if (!is_part_of_a_whole(metric))
		return;

	/* Members come after the places that hold them, so this meets them first. */
	for (size_t i = machine->place_count; i-- > 0;) {
		const struct place *place = &machine->places[i];
		struct value *value = &values[i];

		if (!(value_ok(*value) || value->cause == CAUSE_INVALID) || value->number <= 1)
			continue;
		if (value->number <= HIGHEST_SHARE) {
			value->number = 1;
			continue;
		}
		spoil(value);
		if (!counted_together(metric, inputs, i))
			continue;
		if (place->node)
			spoil(&values[place->node->index]);
		if (place->kind == PLACE_TARGET)
			spoil(&values[machine->places->index]);
		while ((place = place->parent))
			spoil(&values[place->index]);
	}
}
