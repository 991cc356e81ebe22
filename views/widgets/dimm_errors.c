#include "views/widgets/dimm_errors.h"

#include "views/draw/frame.h"
#include "views/widgets/place_table.h"

static const struct column columns[] = {
	{ "", 24, .left = true, .stretch = 1, .most = 48 },
	{ "corrected", 10, .metric = "errors.mem" },
	{ "since boot", 11, .metric = "errors.mem.corrected", .form = FORM_UNITS },
	{ "uncorrected", 12, .metric = "errors.mem.uncorrected", .form = FORM_UNITS },
};

enum { MOST_LISTED = 4 };

static bool has_errors(const struct view_context *context, const struct place *place)
{
	return view_number(context, "errors.mem.corrected", place) > 0 ||
	       view_number(context, "errors.mem.uncorrected", place) > 0;
}

static int count_failing(const struct view_context *context)
{
	int count = 0;

	FOR_EACH_PLACE(place, places_in(context->machine, context->whole, PLACE_BOX))
		count += has_errors(context, place);
	return count;
}

int dimm_error_rows(const struct view_context *context)
{
	int count;

	if (!value_ok(view_value(context, "errors.mem.corrected", context->whole)))
		return 0;
	count = count_failing(context);
	return count ? int_min(count, MOST_LISTED) + PLACE_TABLE_TRIM : 1;
}

void draw_dimm_errors(struct canvas canvas, const struct view_context *context)
{
	struct columns layout = { .items = columns, .count = ARRAY_SIZE(columns) };
	int count = count_failing(context);
	struct line title = { 0 };
	struct line note = { 0 };

	if (count == 0) {
		canvas_text(canvas, 1, 0, ROLE_LABEL, "EDAC has seen no memory errors since boot.");
		return;
	}
	line_add(&title, ROLE_TITLE, "Memory errors");
	line_printf(&note, ROLE_LABEL, "%d DIMM%s", count, count > 1 ? "s" : "");
	canvas = draw_frame(canvas, &title, &note);
	columns_fit(&layout, context, canvas.width);
	draw_column_titles(canvas_take_top(&canvas, 1), &layout, &(struct table){ 0 });
	FOR_EACH_PLACE(place, places_in(context->machine, context->whole, PLACE_BOX)) {
		struct canvas row;

		if (!has_errors(context, place))
			continue;
		row = canvas_take_top(&canvas, 1);
		canvas_text(columns_cell(&layout, row, 0), 0, 0, ROLE_TEXT, place->name);
		draw_column_values(row, &layout, context, place);
	}
}
