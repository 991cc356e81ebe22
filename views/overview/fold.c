#include "views/overview/fold.h"

#include <math.h>

#include "backend/base/sort.h"

enum { MEMBER_LIMIT = 64, LABEL_WIDTH = 11, NARROW_LABEL_WIDTH = 8, RATE_ROW_WIDTH = 44 };

/* A place stands out if it differs from the median by this share of it, and by this much. */
#define NOTABLE_SHARE 0.25
#define NOTABLE_BYTES_PER_SECOND 5e8

struct members {
	const struct place *places[MEMBER_LIMIT];
	double distances[MEMBER_LIMIT]; /* from the median, or 0 unless the place stands out */
	int count;
	int outliers;
	const struct place *typical; /* of the other places, the nearest to the median */
};

static struct value rate_at(const struct view_context *context, const struct folded_list *fold,
			    const struct place *place)
{
	struct value rate = view_value(context, fold->rate.metric, place);

	if (fold->rate.plus && value_ok(rate))
		value_add(&rate, view_value(context, fold->rate.plus, place));
	return rate;
}

/* Leaves out the places that have no value while others have one, such as empty channels. */
static void find_members(struct members *members, const struct panel *panel,
			 const struct folded_list *fold)
{
	const struct view_context *context = panel->context;
	bool counted = value_ok(rate_at(context, fold, panel->socket));
	double rates[MEMBER_LIMIT];
	double sorted[MEMBER_LIMIT];
	double nearest = INFINITY;
	int count = 0;

	FOR_EACH_PLACE(place, places_in(context->machine, panel->socket, fold->kind)) {
		struct value rate = rate_at(context, fold, place);

		if (count == MEMBER_LIMIT || !view_shows_place(context, fold->rate.metric, place) ||
		    rate.cause == CAUSE_EMPTY || (counted && !value_ok(rate)))
			continue;
		rates[count] = sorted[count] = value_ok(rate) ? rate.number : 0;
		members->places[count++] = place;
	}
	sort_numbers(sorted, (size_t)count);
	members->count = count;
	members->outliers = 0;
	members->typical = NULL;
	for (int i = 0; i < count; i++) {
		double median = sorted[(count - 1) / 2];
		double distance = fabs(rates[i] - median);
		bool stands_out = distance > fmax(NOTABLE_SHARE * median, NOTABLE_BYTES_PER_SECOND);

		members->distances[i] = stands_out ? distance : 0;
		members->outliers += stands_out;
		if (distance < nearest) {
			nearest = distance;
			members->typical = members->places[i];
		}
	}
}

int fold_rows(const struct panel *panel, const struct folded_list *fold)
{
	struct members members;

	find_members(&members, panel, fold);
	return members.outliers + (members.count > 0);
}

/* Draws a place's row, which stands for `count` places. `all` is true if there are no others. */
static void draw_row(struct canvas *canvas, const struct view_context *context,
		     const struct folded_list *fold, const struct place *place, int count, bool all)
{
	const struct meter share = { .metric = fold->share };
	const struct meter *meter = fold->bar_is_share ? &share : &fold->rate;
	bool has_share = value_ok(view_value(context, fold->share, place));
	struct line label = { 0 };
	struct line values = { 0 };
	struct line rate = { 0 };

	if (count == 1)
		line_add(&label, ROLE_TEXT, place_short_name(place));
	else if (all && !fold->plural)
		line_printf(&label, ROLE_LABEL, "all %d", count);
	else
		line_printf(&label, ROLE_LABEL, "%d %s", count, all ? fold->plural : "others");
	line_pad(&label, canvas->width >= RATE_ROW_WIDTH ? LABEL_WIDTH : NARROW_LABEL_WIDTH);
	if (has_share)
		line_metric_in(&values, 5, context, fold->share, place, FORM_PERCENT);
	if (!has_share || canvas->width >= RATE_ROW_WIDTH) {
		if (!fold->rate.plus)
			line_metric(&rate, context, fold->rate.metric, place, FORM_FULL);
		else if (!context->baseline)
			line_value(&rate, rate_at(context, fold, place), "B/s", FORM_FULL);
		line_pad(&values, values.width + 11 - rate.width);
		line_join(&values, &rate);
	}
	line_add(&values, ROLE_LABEL, count > 1 ? " each" : "     ");
	draw_meter_bar(take_meter_row(canvas, &label, &values), context, meter, place,
		       has_share ? meter_top(context, meter, place)
				 : meter_shared_top(
					   context, meter,
					   places_in(context->machine, place->socket, fold->kind)));
}

void draw_fold(const struct panel *panel, struct canvas canvas, const struct folded_list *fold)
{
	const struct view_context *context = panel->context;
	struct members members;
	int listed;

	find_members(&members, panel, fold);
	listed = int_min(members.outliers, canvas.height);
	if (panel->alone)
		listed = canvas.height >= members.count ? members.count
							: int_max(listed, canvas.height - 1);
	for (int i = 0; i < members.count; i++) {
		int rank = 0;

		for (int other = 0; other < members.count; other++)
			rank += members.distances[other] > members.distances[i] ||
				(members.distances[other] == members.distances[i] && other < i);
		if (rank < listed)
			draw_row(&canvas, context, fold, members.places[i], 1, false);
	}
	if (members.typical && listed < members.count && canvas.height > 0)
		draw_row(&canvas, context, fold, members.typical, members.count - listed,
			 listed == 0);
}
