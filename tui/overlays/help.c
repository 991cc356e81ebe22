/* The help overlay (F1) lists the key bindings and explains the symbols. */
#include "views/draw/frame.h"
#include "views/view.h"

enum { COLUMN_WIDTH = 38, WIDEST_COLUMN = 48, KEYS_WIDTH = 12, MOST_COLUMNS = 4 };

struct help {
	int top;
	int page;
	int rows;
};

static const struct {
	const char *symbol;
	enum role role;
	const char *meaning;
} symbols[] = {
	{ "■", ROLE_READ, "read" },
	{ "□", ROLE_WRITE, "write" },
	{ "▆", ROLE_HIGH, "70% of the limit or more" },
	{ "▪", ROLE_METER, "less than one cell" },
	{ "▲", ROLE_ALERT, "deserves attention" },
	{ "~", ROLE_TEXT, "scaled-up estimate" },
	{ "0", ROLE_NUMBER, "a measured zero" },
	{ "idle", ROLE_TEXT, "a ratio with no traffic" },
	{ "…", ROLE_TEXT, "no sample yet" },
	{ "off", ROLE_TEXT, "not being counted" },
	{ "n/a", ROLE_TEXT, "select it for the reason" },
};

/* A flow lays out sections down one column and then the next, without splitting a section. */
struct flow {
	struct canvas canvas;
	int columns;
	int aim; /* the height at which to start the next column */
	int column;
	int y;
	int tallest;
};

static struct canvas flow_row(struct flow *flow)
{
	int width = int_min((flow->canvas.width + 1) / flow->columns, WIDEST_COLUMN);

	flow->tallest = int_max(flow->tallest, flow->y + 1);
	return canvas_part(flow->canvas, flow->column * width, flow->y++, width - 1, 1);
}

static void flow_section(struct flow *flow, const char *title, int rows)
{
	if (flow->y > 0 && flow->y + rows / 2 > flow->aim && flow->column + 1 < flow->columns) {
		flow->column++;
		flow->y = 0;
	}
	flow->y += flow->y > 0;
	canvas_text(flow_row(flow), 0, 0, ROLE_TITLE, title);
}

static void flow_entry(struct flow *flow, struct line *keys, const char *meaning)
{
	line_pad(keys, int_max(KEYS_WIDTH, keys->width + 1));
	line_add(keys, ROLE_TEXT, meaning);
	canvas_line(flow_row(flow), 0, 0, keys);
}

/* Lays the help out in `columns`, drawing what falls on the canvas. Returns its height. */
static int draw_sections(struct canvas canvas, int columns, int aim)
{
	struct flow flow = { .canvas = canvas, .columns = columns, .aim = aim };

	for (const struct binding *binding = bindings; binding->action; binding++) {
		struct line keys = { 0 };
		int rows = 1;

		while (binding->group && binding[rows].action && !binding[rows].group)
			rows++;
		if (binding->group)
			flow_section(&flow, binding->group, rows);
		if (binding->numbered)
			line_printf(&keys, ROLE_KEY, "%c-%c", binding->keys[0],
				    binding->keys[BINDING_KEYS - 1]);
		for (int i = 0; !binding->numbered && i < BINDING_KEYS && binding->keys[i]; i++)
			line_printf(&keys, ROLE_KEY, "%s%s", i ? " " : "",
				    key_label(binding->keys[i]).text);
		flow_entry(&flow, &keys, binding->help);
	}
	flow_section(&flow, "Symbols", ARRAY_SIZE(symbols));
	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
		struct line symbol = { 0 };

		line_add(&symbol, symbols[i].role, symbols[i].symbol);
		flow_entry(&flow, &symbol, symbols[i].meaning);
	}
	return flow.tallest;
}

static void help_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct help *help = state;
	struct canvas nowhere = canvas_part(canvas, 0, 0, 0, 0);
	int columns = int_clamp((canvas.width - FRAME_WIDTH) / COLUMN_WIDTH, 1, MOST_COLUMNS);
	int aim = draw_sections(nowhere, 1, 0) / columns;
	struct line title = { 0 };
	struct line note = { 0 };
	struct canvas inside;

	(void)context;
	line_add(&title, ROLE_TITLE, "Help");
	line_add(&note, ROLE_LABEL, "uncoretop " VERSION);
	inside = draw_frame(canvas, &title, &note);
	help->page = inside.height;
	help->rows = draw_sections(nowhere, columns, aim);
	help->top = int_clamp(help->top, 0, help->rows - help->page);
	draw_sections(canvas_part(inside, 0, -help->top, inside.width, help->rows), columns, aim);
	note.width = 0;
	line_scroll_position(&note, help->top, help->page, help->rows);
	frame_titles(canvas, canvas.height - 1, NULL, &note);
}

static bool help_act(void *state, const struct view_context *context, struct input input)
{
	struct help *help = state;
	int step = scroll_step(input.action, help->page, help->rows);

	/* Here q closes the help, because a user who presses it does not mean to quit. */
	if (input.key == 'q' || input.action == ACTION_OPEN) {
		context->controller->close_overlay(context);
		return true;
	}
	help->top = int_clamp(help->top + step, 0, help->rows);
	return step != 0;
}

const struct view_ops help_overlay = {
	.name = "help",
	.title = "Help",
	.opened_by = ACTION_HELP,
	.state_size = sizeof(struct help),
	.hints =
		(const struct hint[]){ { ACTION_BACK, "Close" }, { ACTION_DOWN, "Scroll" }, { 0 } },
	.draw = help_draw,
	.act = help_act,
};
