/* The help overlay (F1) lists the key bindings, and explains the symbols and the terms. */
#include "views/draw/frame.h"
#include "views/view.h"

enum { COLUMN_WIDTH = 38, WIDEST_COLUMN = 48, KEYS_WIDTH = 12, MOST_COLUMNS = 5 };

enum { TERM_WIDTH = 14, GLOSSARY_COLUMN_WIDTH = 76 };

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

static const struct {
	const char *term;
	const char *meaning;
} glossary[] = {
	{ "uncore", "the parts of a processor outside its cores" },
	{ "LLC, L3", "the last-level cache, which a socket's cores share" },
	{ "CHA, slice", "one part of the LLC, with its Caching and Home Agent" },
	{ "snoop filter", "a CHA's record of the lines in the cores' own caches" },
	{ "HITM", "a load that hit a line that another core had modified" },
	{ "imc", "one channel of the integrated memory controller" },
	{ "page hit", "a DRAM access to a row that was already open" },
	{ "UPI, QPI", "the links between sockets" },
	{ "remote", "in the memory or cache of another socket" },
	{ "IIO stack", "a group of PCIe root ports that share their counters" },
	{ "DMA", "a device's own reads and writes of memory" },
	{ "MMIO", "a CPU's reads and writes of a device" },
	{ "DDIO", "DMA that goes to the LLC instead of DRAM" },
	{ "IOMMU", "the unit that translates DMA addresses" },
	{ "IOTLB", "the IOMMU's cache of translations" },
	{ "IPC", "instructions per cycle" },
	{ "MPKI", "LLC load misses per 1,000 instructions" },
	{ "top-down", "Intel's division of a core's issue slots by what used them" },
	{ "MBM", "the kernel's Memory Bandwidth Monitoring" },
	{ "multiplex", "to rotate events that do not all fit on the counters" },
	{ "finding", "a problem that a rule has detected, with advice" },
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

/* Wraps `meaning` from column `x` of `row` onto the page's next rows, and returns their number. */
static int draw_meaning(struct canvas page, struct canvas row, int x, const char *meaning)
{
	return draw_wrapped(canvas_part(page, row.x - page.x + x, row.y - page.y,
					int_max(row.width - x, 1), page.height),
			    ROLE_TEXT, meaning);
}

static void flow_entry(struct flow *flow, struct line *keys, const char *meaning)
{
	struct canvas row = flow_row(flow);
	int x = int_max(KEYS_WIDTH, keys->width + 1);

	canvas_line(row, 0, 0, keys);
	flow->y += draw_meaning(flow->canvas, row, x, meaning) - 1;
	flow->tallest = int_max(flow->tallest, flow->y);
}

/* Draws the glossary from row `top` down, and returns the row after it. */
static int draw_glossary(struct canvas canvas, int top)
{
	int columns = int_max(canvas.width / GLOSSARY_COLUMN_WIDTH, 1);
	int per_column = int_groups(ARRAY_SIZE(glossary), columns);
	int width = canvas.width / columns, bottom = 0;

	canvas_text(canvas, 0, top, ROLE_TITLE, "Glossary");
	for (int i = 0, y = 0; i < (int)ARRAY_SIZE(glossary); i++) {
		struct canvas row;

		y = i % per_column ? y : top + 1;
		row = canvas_part(canvas, i / per_column * width, y, width, 1);
		canvas_text(row, 0, 0, ROLE_NUMBER, glossary[i].term);
		y += draw_meaning(canvas, row, TERM_WIDTH, glossary[i].meaning);
		bottom = int_max(bottom, y);
	}
	return bottom;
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
	struct canvas nowhere = canvas_part(canvas, 0, 0, canvas.width - FRAME_WIDTH, 0);
	int columns = int_clamp((canvas.width - FRAME_WIDTH) / COLUMN_WIDTH, 1, MOST_COLUMNS);
	int aim = draw_sections(nowhere, 1, 0) / columns;
	struct line title = { 0 };
	struct line note = { 0 };
	struct canvas inside, page;

	(void)context;
	line_add(&title, ROLE_TITLE, "Help");
	line_add(&note, ROLE_LABEL, "keys, symbols and glossary · uncoretop " VERSION);
	inside = draw_frame(canvas, &title, &note);
	help->page = inside.height;
	help->rows = draw_glossary(nowhere, draw_sections(nowhere, columns, aim) + 1);
	help->top = int_clamp(help->top, 0, help->rows - help->page);
	page = canvas_part(inside, 0, -help->top, inside.width, help->rows);
	draw_glossary(page, draw_sections(page, columns, aim) + 1);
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
