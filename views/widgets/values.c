/* Looks up metrics by name for the views, and formats their values. */
#include "views/widgets/values.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/format.h"

enum { AS_NEEDED = -1 };

static const struct {
	double divisor;
	int decimals;
	const char *suffix;
} forms[] = {
	[FORM_PERCENT] = { 0.01, 0, "%" },    [FORM_POINTS] = { 0.01, 0, "" },
	[FORM_GB] = { 1e9, 1, "" },	      [FORM_GB_FINE] = { 1e9, 2, "" },
	[FORM_M_FINE] = { 1e6, 2, "" },	      [FORM_UNITS] = { 1, AS_NEEDED, "" },
	[FORM_KILO] = { 1e3, AS_NEEDED, "" }, [FORM_MEGA] = { 1e6, AS_NEEDED, "" },
	[FORM_GIGA] = { 1e9, AS_NEEDED, "" },
};

static const char *const state_words[] = {
	[VALUE_ABSENT] = "n/a", [VALUE_UNAVAILABLE] = "n/a", [VALUE_OFF] = "off",
	[VALUE_PENDING] = "…",	[VALUE_IDLE] = "idle",
};

const struct metric *view_metric(const struct view_context *context, const char *name)
{
	return catalog_metric(model_catalog(context->model), name);
}

struct value view_value(const struct view_context *context, const char *metric,
			const struct place *place)
{
	const struct metric *known = view_metric(context, metric);

	return known ? model_value(context->model, known, place)
		     : value_none(VALUE_UNAVAILABLE, CAUSE_UNDEFINED);
}

double view_number(const struct view_context *context, const char *metric,
		   const struct place *place)
{
	return value_number(view_value(context, metric, place));
}

const char *view_title(const struct view_context *context, const char *metric)
{
	const struct metric *known = view_metric(context, metric);

	return known && *known->title ? known->title : metric;
}

const char *view_unit(const struct view_context *context, const char *metric)
{
	const struct metric *known = view_metric(context, metric);

	return known ? known->unit : "";
}

bool view_has(const struct view_context *context, const char *metric)
{
	const struct metric *known = view_metric(context, metric);

	return known && !known->unavailable && !model_is_refused(context->model, known);
}

bool view_has_for(const struct view_context *context, const char *metric, unsigned int kinds)
{
	return view_has(context, metric) && (view_metric(context, metric)->kinds & kinds) == kinds;
}

bool view_shows_place(const struct view_context *context, const char *metric,
		      const struct place *place)
{
	struct value value = view_value(context, metric, place);

	if (place->kind == PLACE_UPI && value.cause == CAUSE_EMPTY)
		return false;
	return value.state != VALUE_ABSENT || value.cause != CAUSE_NO_CLOCK;
}

bool view_over_threshold(const struct view_context *context, const char *metric,
			 const struct place *place)
{
	const struct metric *known = view_metric(context, metric);

	return known && known->threshold &&
	       value_number(model_value(context->model, known->threshold, place)) > 0;
}

struct place_range view_sockets(const struct view_context *context)
{
	return places_in(context->machine, context->whole, PLACE_SOCKET);
}

void line_targets(struct line *line, const struct view_context *context, const char *label)
{
	struct place_range tasks = context->machine->kinds[PLACE_TARGET];
	const char *name = tasks.count ? strrchr(tasks.first->name, '/') : NULL;

	if (tasks.count == 1)
		line_printf(line, ROLE_NUMBER, "%s%s", label,
			    name && name[1] ? name + 1 : tasks.first->name);
	else if (tasks.count > 1)
		line_printf(line, ROLE_NUMBER, "%s%zu tasks", label, tasks.count);
}

double value_number(struct value value)
{
	return value_ok(value) ? value.number : NAN;
}

void line_value(struct line *line, struct value value, const char *unit, enum form form)
{
	bool marked = value_estimated(value) && !(form & FORM_UNMARKED);
	char text[FORMAT_SIZE];
	double number;
	int decimals;

	if (!value_ok(value)) {
		line_add(line, ROLE_LABEL,
			 value.cause == CAUSE_EMPTY ? "empty" : state_words[value.state]);
		return;
	}
	form &= ~FORM_UNMARKED;
	decimals = forms[form].decimals;
	line_add(line, ROLE_LABEL, marked ? "~" : "");
	if (form == FORM_FULL) {
		line_add(line, ROLE_NUMBER, format_quantity(text, value.number, unit));
		return;
	}
	number = value.number / forms[form].divisor;
	if (decimals == AS_NEEDED)
		decimals = fabs(number) < 9.95;
	snprintf(text, sizeof(text), "%.*f%s", number == 0 ? 0 : decimals, number,
		 forms[form].suffix);
	line_add(line, ROLE_NUMBER, text);
}

/* Returns whether the metric uses no event, as a link's capacity does. */
static bool is_constant(const struct metric *metric)
{
	for (size_t i = 0; i < metric->formula->input_count; i++)
		if (metric->operands[i].event ||
		    (metric->operands[i].metric && !is_constant(metric->operands[i].metric)))
			return false;
	return true;
}

/* Adds `now` minus the baseline's value. The sign takes the cell that the ~ would have. */
static void line_change(struct line *line, struct model *baseline, const struct metric *metric,
			const struct place *place, struct value now, enum form form)
{
	const struct place *same = machine_place(model_machine(baseline), place->name);
	struct value before =
		same ? model_value(baseline, metric, same) : value_none(VALUE_ABSENT, CAUSE_NONE);
	struct line number = { 0 };
	bool nonzero = false;

	if (!value_ok(before)) {
		line_value(line, before, metric->unit, form);
		return;
	}
	line_value(&number, value_of(fabs(now.number - before.number)), metric->unit, form);
	for (int i = 0; i < number.width; i++)
		nonzero |= number.cells[i].glyph >= '1' && number.cells[i].glyph <= '9';
	line_add(line, ROLE_KEY, now.number <= before.number && nonzero ? "-" : "+");
	line_join(line, &number);
}

void line_metric(struct line *line, const struct view_context *context, const char *metric,
		 const struct place *place, enum form form)
{
	line_metric_in(line, 0, context, metric, place, form);
}

void line_metric_in(struct line *line, int width, const struct view_context *context,
		    const char *metric, const struct place *place, enum form form)
{
	const struct metric *known = view_metric(context, metric);
	struct value value = view_value(context, metric, place);
	bool marked =
		known && !known->threshold && findings_about(context->findings, metric, place);
	struct line text = { 0 };

	if (context->drawn && known)
		drawn_values_add(context->drawn, known, place);
	if (context->baseline && known && value_ok(value) && !is_constant(known))
		line_change(&text, context->baseline, known, place, value, form);
	else
		line_value(&text, value, known ? known->unit : "", form);
	marked &= width == 0 || text.width < width;
	line_pad(line, line->width + width - text.width - marked);
	line_add(line, ROLE_ALERT, marked ? "▲" : "");
	line_join(line, &text);
}

void line_item(struct line *line, const struct view_context *context, const char *label,
	       const char *metric, const struct place *place, enum form form)
{
	if (!view_has(context, metric))
		return;
	line_separate(line);
	line_add(line, ROLE_LABEL, label);
	line_metric(line, context, metric, place, form);
}

void draw_metric(struct canvas canvas, const struct view_context *context, const char *metric,
		 const struct place *place, enum form form)
{
	struct line line = { 0 };

	line_metric(&line, context, metric, place, form);
	canvas_line_right(canvas, 0, &line);
}

void line_scale(struct line *line, double top, const char *unit)
{
	char text[FORMAT_SIZE];
	char *point = strchr(format_quantity(text, top, unit), '.');
	size_t zeros = point ? strspn(point + 1, "0") : 0;

	if (point && zeros == strspn(point + 1, "0123456789"))
		memmove(point, point + 1 + zeros, strlen(point + 1 + zeros) + 1);
	line_add(line, ROLE_LABEL, text);
}

enum form form_for_scale(double top, const char *unit)
{
	enum form form = FORM_UNITS;

	if (strcmp(unit, "share") == 0)
		return FORM_POINTS;
	while (form < FORM_GIGA && top >= 5 * forms[form + 1].divisor)
		form++;
	return form;
}

const char *form_prefix(enum form form)
{
	return form == FORM_GIGA ? "G" : form == FORM_MEGA ? "M" : form == FORM_KILO ? "k" : "1";
}

static bool is_spread(const struct view_context *context, const char *name)
{
	return model_is_spread(context->model, view_metric(context, name));
}

void line_coverage(struct line *line, const struct view_context *context, const char *metrics,
		   const struct place *place)
{
	/* The name of an event in perf's syntax may hold commas. */
	bool is_one = view_metric(context, metrics);
	struct value least = is_one ? view_value(context, metrics, place) : value_of(0);
	bool spread = is_one && is_spread(context, metrics);
	char metric[128];

	while (!is_one && next_word(&metrics, metric, sizeof(metric))) {
		struct value value = view_value(context, metric, place);

		if (!value_ok(value))
			continue;
		if (value.coverage < least.coverage)
			spread = is_spread(context, metric);
		least = value_from(0, least, value);
	}
	if (!value_estimated(least))
		return;
	line_separate(line);
	if (value_carried_over(least))
		line_add(line, ROLE_LABEL, "~ counted over several intervals");
	else if (spread)
		line_printf(line, ROLE_LABEL, "~ counted on %.0f%% of the slices",
			    100 * least.coverage);
	else
		line_printf(line, ROLE_LABEL, "~ counted %.0f%% of the time",
			    fmin(100 * least.coverage, 99));
}

void drawn_values_add(struct drawn_values *values, const struct metric *metric,
		      const struct place *place)
{
	*APPEND(values->items, values->count) =
		(struct drawn_value){ metric, xstrdup(place->name) };
}

void drawn_values_clear(struct drawn_values *values)
{
	for (size_t i = 0; i < values->count; i++)
		free(values->items[i].place);
	free(values->items);
}
