#include "views/widgets/change.h"

#include <math.h>

static struct value value_before(const struct view_context *context, const char *metric,
				 const struct place *place)
{
	const struct place *same = machine_place(model_machine(context->baseline), place->name);

	return same ? model_value(context->baseline, view_metric(context, metric), same)
		    : value_none(VALUE_ABSENT, CAUSE_NONE);
}

/* Such as a link's capacity, which figures are read against. */
static bool is_ceiling(const struct metric *metric)
{
	for (size_t i = 0; i < metric->formula->input_count; i++)
		if (metric->operands[i].event ||
		    (metric->operands[i].metric && !is_ceiling(metric->operands[i].metric)))
			return false;
	return true;
}

static bool shows_as_zero(const struct line *number)
{
	for (int i = 0; i < number->width; i++)
		if (number->cells[i].glyph >= '1' && number->cells[i].glyph <= '9')
			return false;
	return true;
}

/* The sign takes the cell that a view keeps for the mark of an estimate. */
void line_change(struct line *line, const struct view_context *context, const char *metric,
		 const struct place *place, enum form form)
{
	const char *unit = view_unit(context, metric);
	struct value now = view_value(context, metric, place);
	bool plain = !value_ok(now) || is_ceiling(view_metric(context, metric));
	struct value before = plain ? now : value_before(context, metric, place);
	struct line number = { 0 };

	if (plain || !value_ok(before)) {
		line_value(line, before, unit, form);
		return;
	}
	line_value(&number, value_of(fabs(now.number - before.number)), unit, form);
	line_add(line, ROLE_KEY, now.number > before.number || shows_as_zero(&number) ? "+" : "-");
	line_join(line, &number);
}
