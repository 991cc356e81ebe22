/* The Cores screen shows how busy each physical core is, and the traffic that it causes. */
#include <string.h>

#include "backend/base/text.h"
#include "views/draw/frame.h"
#include "views/widgets/choices.h"
#include "views/widgets/distribution.h"
#include "views/widgets/place_table.h"

enum { MAP_WIDTH = 38, MAP_HEIGHT = 7, LEAST_HEIGHT_WITH_MAPS = 14 };

static const struct column load_columns[] = {
	{ "core, CPUs", 19, .left = true },
	{ "", 10, .stretch = 1, .rank = 4 },
	{ "busy", 5, .metric = "cpu.busy", .form = FORM_PERCENT },
	{ "active", 7, .metric = "core.active", .form = FORM_PERCENT },
	{ "2 busy", 6, .metric = "core.both_active", .form = FORM_PERCENT },
	{ "pipeline", 9, .metric = "core.slots_used", .form = FORM_PERCENT },
	{ "IPC", 4, .metric = "cpu.ipc" },
	{ "GHz", 4, .rank = 1, .metric = "cpu.freq", .form = FORM_GIGA },
	{ "L2 hit", 7, .rank = 2, .metric = "l2.hit", .form = FORM_PERCENT },
	{ "L3 hit", 7, .rank = 2, .metric = "l3.hit", .form = FORM_PERCENT },
};

enum { COLUMN_READ = 2, COLUMN_WRITE, COLUMN_FETCHED };

static const struct column traffic_columns[] = {
	{ "core, CPUs; GB/s", 19, .left = true },
	{ "", 10, .stretch = 1, .rank = 4 },
	[COLUMN_READ] = { "read", 7, .metric = "core.mem.read", .form = FORM_GB_FINE },
	[COLUMN_WRITE] = { "write", 7, .metric = "core.mem.write", .form = FORM_GB_FINE },
	[COLUMN_FETCHED] = { "fetched", 8, .metric = "core.mem.fetched", .form = FORM_GB_FINE },
	{ "into L2", 8, .metric = "core.l2.in", .form = FORM_GB_FINE },
	{ "from L3", 8, .rank = 2, .metric = "core.l2.from_l3", .form = FORM_GB_FINE },
	{ "to L3", 7, .rank = 1, .metric = "core.l2.to_l3", .form = FORM_GB_FINE },
	{ "dropped", 8, .rank = 3, .metric = "core.l2.dropped", .form = FORM_GB_FINE },
	{ "MBM", 7, .metric = "mbm.total", .form = FORM_GB_FINE },
	{ "MBM error", 10, .metric = "mbm.error", .form = FORM_PERCENT },
};

static const struct column power_columns[] = {
	{ "core, CPUs", 19, .left = true },
	{ "", 10, .stretch = 1, .rank = 5 },
	{ "GHz", 4, .metric = "cpu.freq", .form = FORM_GIGA },
	{ "C1", 4, .rank = 4, .metric = "cstate.core.c1", .form = FORM_PERCENT },
	{ "C6", 4, .metric = "cstate.core.c6", .form = FORM_PERCENT },
	{ "pkg C6", 6, .rank = 2, .metric = "cstate.package.c6", .form = FORM_PERCENT },
	{ "package", 7, .metric = "power.package" },
	{ "limit", 6, .metric = "power.limit" },
	{ "DRAM", 6, .rank = 2, .metric = "power.dram" },
	{ "power", 6, .metric = "throttle.power", .form = FORM_PERCENT },
	{ "heat", 5, .metric = "throttle.thermal", .form = FORM_PERCENT },
	{ "PROCHOT", 7, .metric = "throttle.prochot", .form = FORM_PERCENT },
	{ "margin", 7, .rank = 1, .metric = "thermal.margin" },
	{ "uncore", 8, .rank = 3, .metric = "uncore.freq" },
	{ "uncore limit", 12, .rank = 3, .metric = "uncore.limit" },
	{ "SMIs", 7, .rank = 3, .metric = "firmware.smis" },
};

static const struct column time_columns[] = {
	{ "core, CPUs", 19, .left = true },
	{ "", 10, .stretch = 1, .rank = 1 },
	{ "busy", 5, .metric = "cpu.busy", .form = FORM_PERCENT },
	{ "user", 5, .metric = "cpu.user", .form = FORM_PERCENT },
	{ "system", 6, .metric = "cpu.system", .form = FORM_PERCENT },
	{ "irq", 4, .metric = "cpu.irq", .form = FORM_PERCENT },
	{ "softirq", 7, .metric = "cpu.softirq", .form = FORM_PERCENT },
	{ "iowait", 6, .metric = "cpu.iowait", .form = FORM_PERCENT },
	{ "steal", 5, .metric = "cpu.steal", .form = FORM_PERCENT },
};

static const struct column work_columns[] = {
	{ "core, CPUs", 19, .left = true },
	{ "", 10, .stretch = 1, .rank = 1 },
	{ "data TLB", 9, .metric = "tlb.data_mpki" },
	{ "code TLB", 9, .metric = "tlb.code_mpki" },
	{ "FLOPS", 10, .metric = "fp.flops" },
	{ "AMX busy", 9, .metric = "fp.amx", .form = FORM_PERCENT },
	{ "split locks", 12, .metric = "cpu.split_locks" },
};

static const struct column kernel_columns[] = {
	{ "core, CPUs", 19, .left = true },
	{ "", 10, .stretch = 1, .rank = 1 },
	{ "busy", 5, .metric = "cpu.busy", .form = FORM_PERCENT },
	{ "switches", 10, .metric = "os.context_switches" },
	{ "migrations", 11, .metric = "os.migrations" },
	{ "faults", 10, .metric = "os.page_faults" },
};

/* The metric chosen for the heatmap selects the page, and only that page's metrics are counted. */
static const struct page {
	const char *title;
	const char *about;
	const struct column *columns;
	int column_count;
} pages[] = {
	{ "Load", "active: one of a core's CPUs runs; 2 busy: both CPUs run", load_columns,
	  ARRAY_SIZE(load_columns) },
	{ "Traffic", "read and write share out the memory controllers' count", traffic_columns,
	  ARRAY_SIZE(traffic_columns) },
	{ "Power", "power, heat and PROCHOT are the time that each held the clock down",
	  power_columns, ARRAY_SIZE(power_columns) },
	{ "Kernel", "the kernel's software events", kernel_columns, ARRAY_SIZE(kernel_columns) },
	{ "Time", "shares of the CPUs' time, as in top", time_columns, ARRAY_SIZE(time_columns) },
	{ "Work", "TLB columns are page walks per 1000 instructions", work_columns,
	  ARRAY_SIZE(work_columns) },
};

enum { PAGE_LOAD, PAGE_TRAFFIC, PAGE_POWER, PAGE_KERNEL, PAGE_TIME, PAGE_WORK };

static const struct core_choice {
	const char *label;
	const char *metric;
	int page;
} choices[] = {
	{ "busy", "cpu.busy", PAGE_LOAD },
	{ "active", "core.active", PAGE_LOAD },
	{ "2 busy", "core.both_active", PAGE_LOAD },
	{ "pipeline", "core.slots_used", PAGE_LOAD },
	{ "IPC", "cpu.ipc", PAGE_LOAD },
	{ "GHz, power", "cpu.freq", PAGE_POWER },
	{ "L2", "l2.hit", PAGE_LOAD },
	{ "L3", "l3.hit", PAGE_LOAD },
	{ "memory", "core.mem.read", PAGE_TRAFFIC },
	{ "into L2", "core.l2.in", PAGE_TRAFFIC },
	{ "TLB", "tlb.data_mpki", PAGE_WORK },
	{ "FLOPS", "fp.flops", PAGE_WORK },
	{ "system", "cpu.system", PAGE_TIME },
	{ "softirq", "cpu.softirq", PAGE_TIME },
	{ "steal", "cpu.steal", PAGE_TIME },
	{ "switches", "os.context_switches", PAGE_KERNEL },
};

struct cores {
	struct place_table list;
	const struct core_choice *choices[ARRAY_SIZE(choices)]; /* the choices on this machine */
	const char *labels[ARRAY_SIZE(choices)];
	int choice_count;
	int choice;
	const struct page *page;
	bool partial; /* some CPUs are not counted, so DRAM traffic cannot be split among cores */
	struct scale scale;
	int top; /* the first socket whose heatmap is visible */
};

static const char *shown_metric(const struct cores *cores)
{
	const char *metric = cores->choices[cores->choice]->metric;

	if (cores->partial && strcmp(metric, traffic_columns[COLUMN_READ].metric) == 0)
		return traffic_columns[COLUMN_FETCHED].metric;
	return metric;
}

static bool cores_refresh(void *state, const struct view_context *context)
{
	struct cores *cores = state;
	const struct page *before = cores->page;
	struct place_table *list = &cores->list;
	const char *unit;

	cores->choice_count = 0;
	for (size_t i = 0; i < ARRAY_SIZE(choices); i++) {
		if (i > 0 && !view_has(context, choices[i].metric))
			continue;
		cores->labels[cores->choice_count] = choices[i].label;
		cores->choices[cores->choice_count++] = &choices[i];
	}
	cores->choice = int_min(cores->choice, cores->choice_count - 1);
	cores->page = &pages[cores->choices[cores->choice]->page];
	/* Without a core PMU, as in most guests, only the kernel's figures are left. */
	if (cores->page == &pages[PAGE_LOAD] && !view_has(context, "cpu.ipc"))
		cores->page = &pages[view_has(context, "cpu.user") ? PAGE_TIME : PAGE_KERNEL];
	place_table_begin(list, context, cores->page->columns, cores->page->column_count);
	cores->partial = false;
	if (cores->page == &pages[PAGE_TRAFFIC]) {
		/* Hidden columns are still counted, so that they return when they have values. */
		cores->partial =
			view_value(context, "core.mem.read", context->machine->places).cause ==
			CAUSE_INVALID;
		list->columns.hidden = cores->partial ? 1U << COLUMN_READ | 1U << COLUMN_WRITE
						      : 1U << COLUMN_FETCHED;
		list->table.sortable &= ~list->columns.hidden;
	}
	if (view_sockets(context).count > 1 && !list->table.flat)
		place_table_add(list, context, context->whole, 0);
	if (cores->page == &pages[PAGE_TRAFFIC] && view_has(context, "mbm.total"))
		FOR_EACH_PLACE(group, context->machine->kinds[PLACE_RESCTRL_GROUP])
			place_table_add(list, context, group, 0);
	FOR_EACH_PLACE(socket, view_sockets(context)) {
		place_table_add(list, context, socket, 0);
		FOR_EACH_PLACE(core, places_in(context->machine, socket, PLACE_CORE))
			place_table_add(list, context, core, 1);
	}
	table_end(&list->table);
	unit = view_unit(context, shown_metric(cores));
	if (strcmp(unit, "share") == 0)
		cores->scale.top = 1;
	else
		scale_follow_places(&cores->scale, context, shown_metric(cores),
				    context->machine->kinds[PLACE_CORE], scale_floor(unit));
	return cores->page != before;
}

static void cores_add_metrics(void *state, const struct view_context *context,
			      struct metric_set *metrics)
{
	place_table_add_metrics(&((struct cores *)state)->list, context,
				KINDS_FREE | KIND(PLACE_RESCTRL_GROUP), metrics);
}

/* Draws one row of heatmaps, with the selected socket's among them, in up to 2/5 of the height. */
static void draw_maps(struct canvas *canvas, struct cores *cores,
		      const struct view_context *context)
{
	const struct place *selected = table_item(&cores->list.table);
	struct place_range sockets = view_sockets(context);
	int count = (int)sockets.count;
	int across = int_clamp(canvas->width / MAP_WIDTH, 1, count);
	int most_cores = 1;
	struct heat_grid grid;
	struct canvas band;

	FOR_EACH_PLACE(socket, sockets)
		most_cores = int_max(most_cores,
				     (int)places_in(context->machine, socket, PLACE_CORE).count);
	grid = heat_fit(most_cores, canvas->width / across - FRAME_WIDTH,
			int_min(canvas->height * 2 / 5 - 2, MAP_HEIGHT));
	band = canvas_take_top(canvas, int_min(grid.height + 2, canvas->height / 2));
	if (selected && selected->socket)
		cores->top = (int)(selected->socket - sockets.first) / across * across;
	cores->top = int_clamp(cores->top, 0, count - across);
	for (int i = 0; i < across; i++) {
		const struct place *socket = &sockets.first[cores->top + i];
		struct canvas frame = canvas_take_left(&band, band.width / (across - i));
		struct distribution dist =
			distribution_of(context, shown_metric(cores), socket, PLACE_CORE);
		struct line title = { 0 };
		struct line note = { 0 };

		dist.top = cores->scale.top;
		line_add(&title, ROLE_TITLE, socket->name);
		line_metric(&note, context, dist.metric, socket, FORM_FULL);
		line_separate(&note);
		line_add(&note, ROLE_LABEL, "scale ");
		line_scale(&note, dist.top, view_unit(context, dist.metric));
		draw_tiles(draw_frame(frame, &title, &note), context, &dist, &grid,
			   selected ? selected : socket);
	}
}

static void cores_draw(void *state, const struct view_context *context, struct canvas canvas)
{
	struct cores *cores = state;
	struct meter meter = { .metric = shown_metric(cores) };
	struct line title = { 0 };

	draw_choices(canvas_take_top(&canvas, 1), cores->labels, cores->choice_count,
		     cores->choice);
	if (canvas.height >= LEAST_HEIGHT_WITH_MAPS)
		draw_maps(&canvas, cores, context);
	line_add(&title, ROLE_TITLE, cores->page->title);
	line_separate(&title);
	line_add(&title, ROLE_LABEL,
		 cores->partial ? "no share of the controllers' count, as some CPUs are not counted"
				: cores->page->about);
	draw_place_table(canvas, &cores->list, context, &title, &meter, cores->scale.top);
}

static struct focus cores_focus(void *state, const struct view_context *context)
{
	const struct cores *cores = state;

	(void)context;
	return place_table_focus(&cores->list, shown_metric(cores));
}

static void cores_show(void *state, const struct view_context *context, struct focus focus)
{
	struct cores *cores = state;
	const struct place *place = focus.place;

	(void)context;
	for (int i = 0; focus.metric && i < cores->choice_count; i++) {
		if (strcmp(cores->choices[i]->metric, focus.metric) == 0 ||
		    (cores->choices[i]->page == PAGE_POWER &&
		     after_prefix(focus.metric, "throttle."))) {
			cores->choice = i;
			cores->scale = (struct scale){ 0 };
		}
	}
	if (place)
		table_select(&cores->list.table,
			     (place->kind == PLACE_CPU ? place->parent : place)->name);
}

static bool cores_act(void *state, const struct view_context *context, struct input input)
{
	struct cores *cores = state;
	struct table *table = &cores->list.table;

	if (choices_act(&cores->choice, cores->choice_count, input))
		cores->scale = (struct scale){ 0 };
	else if (input.action == ACTION_TREE)
		table->flat = !table->flat;
	else if (table_opens(table, input))
		context->controller->go_to(context, "procs", cores_focus(cores, context));
	else if (input.action == ACTION_TILE)
		table_select(table, context->machine->places[input.argument].name);
	else
		return table_act(table, input);
	return true;
}

static void cores_clear(void *state)
{
	table_clear(&((struct cores *)state)->list.table);
}

static const struct hint hints[] = {
	{ ACTION_SEARCH, "Search" },
	{ ACTION_FILTER, "Filter" },
	{ ACTION_TREE, "Tree" },
	{ ACTION_SORT, "Sort" },
	{ ACTION_PREVIOUS_METRIC, "Prev" },
	{ ACTION_NEXT_METRIC, "Next" },
	{ ACTION_OPEN, "Threads" },
	{ 0 },
};

const struct view_ops cores_view = {
	.name = "cores",
	.title = "Cores",
	.number = 6,
	.state_size = sizeof(struct cores),
	.hints = hints,
	.refresh = cores_refresh,
	.add_metrics = cores_add_metrics,
	.draw = cores_draw,
	.act = cores_act,
	.focus = cores_focus,
	.show = cores_show,
	.clear = cores_clear,
};
