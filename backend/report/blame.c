#include "backend/report/blame.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

#include "backend/base/format.h"

enum { TEXT_ROWS = 20, TEXT_LINES = 5, TEXT_WIDTH = 100, JSON_ROWS = 100, WIDEST_COLUMN = 48 };

/* A smaller share would be rounded to 0%. */
#define LEAST_PROCESS_SHARE 0.005

static const struct {
	const char *json, *words;
} sharing_names[] = {
	[SHARING_FALSE] = { "false", "false sharing" },
	[SHARING_TRUE] = { "true", "true sharing" },
};

const char *blame_sharing_words(enum sharing sharing)
{
	return sharing_names[sharing].words;
}

/* Adds a name from outside, in which '?' replaces each `special` or unprintable character. */
static void add_name(struct text *out, const char *name, const char *special)
{
	size_t start = out->length;

	text_add(out, name);
	make_printable(out->bytes + start);
	for (char *at = out->bytes + start; (at = strpbrk(at, special));)
		*at = '?';
}

/* Adds a column of at least `width` characters. A name that is not known is shown as "-". */
static void add_column(struct text *out, const char *name, int width)
{
	size_t start = out->length + 2;

	text_add(out, "  ");
	add_name(out, name ? name : "-", "");
	if (out->length - start < (size_t)width)
		text_printf(out, "%*s", width - (int)(out->length - start), "");
}

/* Adds a number, or "-" if it is negative. */
static void add_number(struct text *out, double number, int width)
{
	if (number < 0)
		text_printf(out, "  %*s", width, "-");
	else
		text_printf(out, "  %*.0f", width, number);
}

/* Adds the columns that every row starts with. */
static void start_row(struct text *out, double share, int pid, const char *process)
{
	text_printf(out, "%5.1f%%", 100 * share);
	add_number(out, pid, 7);
	add_column(out, process, 15);
}

static const char *base_name(const char *path)
{
	return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* Returns the width that a column needs for one more name. A very long name overflows instead. */
static int widen(int width, const char *name)
{
	int length = (int)strlen(name);

	return length > width && length <= WIDEST_COLUMN ? length : width;
}

void blame_add_processes(struct text *out, const struct blame_result *result, size_t width)
{
	static const char more[] = ", ...";
	size_t start = out->length;

	text_add(out, "By process:");
	for (size_t i = 0; i < result->process_count; i++) {
		const struct blame_process *process = &result->processes[i];
		size_t before = out->length;

		if (i > 0 && process->share <= LEAST_PROCESS_SHARE)
			break;
		text_add(out, i > 0 ? ", " : " ");
		add_name(out, process->name ? process->name : "[unknown]", "");
		if (process->count == 1)
			text_printf(out, " (%d)", process->pid);
		else
			text_printf(out, " (%d processes)", process->count);
		text_printf(out, " %.0f%%", 100 * process->share);
		if (i > 0 && out->length - start + strlen(more) > width) {
			out->length = before;
			text_add(out, more);
			break;
		}
	}
}

static void add_functions(struct text *out, const struct blame_result *result, bool latency)
{
	int object_width = (int)strlen("OBJECT"), name_width = (int)strlen("FUNCTION");

	for (size_t i = 0; i < result->function_count; i++) {
		object_width = widen(object_width, base_name(result->functions[i].object));
		name_width = widen(name_width, result->functions[i].name);
	}
	text_printf(out, "\n SHARE      PID  PROCESS        %s  %-*s  %-*s  SOURCE\n",
		    latency ? "  CYCLES" : "", object_width, "OBJECT", name_width, "FUNCTION");
	for (size_t i = 0; i < result->function_count; i++) {
		const struct blame_function *row = &result->functions[i];

		start_row(out, row->share, row->pid, row->process);
		if (latency)
			add_number(out, row->latency > 0 ? row->latency : -1, 6);
		add_column(out, base_name(row->object), object_width);
		add_column(out, row->name, row->source ? name_width : 0);
		if (row->source)
			add_column(out, row->source, 0);
		text_add(out, "\n");
	}
}

static void add_data(struct text *out, const struct blame_result *result, bool latency)
{
	text_printf(out, "\n SHARE      PID  PROCESS        %s  THREAD NODE  DATA NODE  DATA\n",
		    latency ? "  CYCLES" : "");
	for (size_t i = 0; i < result->data_count; i++) {
		const struct blame_data *row = &result->data[i];

		start_row(out, row->share, row->pid, row->process);
		if (latency)
			add_number(out, row->latency > 0 ? row->latency : -1, 6);
		add_number(out, row->thread_node, 11);
		add_number(out, row->node, 9);
		add_column(out, row->name, 0);
		text_add(out, "\n");
	}
}

static void add_lines(struct text *out, const struct blame_result *result)
{
	text_printf(out, "\n SHARE      PID  %-15s  %-18s  %-13s  %-14s  VARIABLE\n", "PROCESS",
		    "CACHE LINE", "SHARING", "SLICE");
	for (size_t i = 0; i < result->line_count && i < TEXT_LINES; i++) {
		const struct blame_line *line = &result->lines[i];

		start_row(out, line->share, line->pid, line->process);
		text_printf(out, "  %-#18" PRIx64, line->address);
		add_column(out, blame_sharing_words(line->sharing), 13);
		add_column(out, line->cha, 14);
		add_column(out, line->name, 0);
		text_add(out, "\n");
		for (size_t at = 0; at < line->access_count; at++) {
			const struct blame_access *access = &line->accesses[at];

			text_printf(out, "%14.1f%%  %-5s at +0x%02x by ", 100 * access->share,
				    access->write ? "write" : "read", (unsigned int)access->offset);
			if (access->tid >= 0)
				text_printf(out, "thread %d in ", access->tid);
			else
				text_printf(out, "%d threads in ", access->threads);
			add_name(out, access->function, "");
			if (access->source)
				add_column(out, access->source, 0);
			text_add(out, "\n");
		}
	}
}

static void write_text(struct text *out, struct blame *blame, const char *source)
{
	const struct blame_result *result = blame_result(blame);
	bool latency = result->data_count > 0 && result->data->latency > 0;

	text_add(out, strcmp(source, "demo") == 0 ? "DEMO (simulated): " : "");
	add_name(out, result->what, "");
	text_printf(out, ": %" PRIu64 " sample%s of ", result->samples, plural(result->samples));
	add_name(out, result->event, "");
	text_printf(out, " in %.1f s, %" PRIu64 " lost\n", result->seconds, result->lost);
	if (result->note)
		text_printf(out, "Note: %s.\n", result->note);
	if (result->unlisted >= 0.0005)
		text_printf(out, "Note: %.1f%% of the samples were too scattered to list.\n",
			    100 * result->unlisted);
	if (result->process_count > 0) {
		blame_add_processes(out, result, TEXT_WIDTH);
		text_add(out, "\n");
	}
	if (strcmp(result->what, "contention") == 0 && result->line_count > 0)
		add_lines(out, result);
	if (result->function_count > 0)
		add_functions(out, result, latency);
	if (result->data_count > 0)
		add_data(out, result, latency);
	text_add(out, "\nWith perf: ");
	add_name(out, result->perf_command, "");
	text_add(out, "\n");
}

/* These three leave out a member that is not known. */
static void set_name(json_t *object, const char *key, const char *name)
{
	char *printable = name ? make_printable(xstrdup(name)) : NULL;

	if (printable)
		json_object_set_new(object, key, json_string(printable));
	free(printable);
}

static void set_id(json_t *object, const char *key, int id)
{
	if (id >= 0)
		json_object_set_new(object, key, json_integer(id));
}

static void set_positive(json_t *object, const char *key, double number)
{
	if (number > 0)
		json_object_set_new(object, key, json_real(number));
}

static json_t *add_array(json_t *object, const char *key)
{
	json_t *array = json_array();

	json_object_set_new(object, key, array);
	return array;
}

/* Appends an object with the members that every row has, and returns it. */
static json_t *add_row(json_t *array, const char *key, const char *name, const char *process,
		       int pid, double share)
{
	json_t *row = json_object();

	json_array_append_new(array, row);
	set_name(row, key, name);
	set_name(row, "process", process);
	set_id(row, "pid", pid);
	set_positive(row, "share", share);
	return row;
}

static void add_json_line(json_t *lines, const struct blame_line *line)
{
	json_t *row = add_row(lines, "name", line->name, line->process, line->pid, line->share);
	json_t *accesses;

	json_object_set_new(row, "address", json_sprintf("0x%" PRIx64, line->address));
	set_name(row, "sharing", sharing_names[line->sharing].json);
	set_id(row, "node", line->node);
	set_name(row, "cha", line->cha);
	accesses = line->access_count > 0 ? add_array(row, "accesses") : NULL;
	for (size_t i = 0; i < line->access_count; i++) {
		const struct blame_access *access = &line->accesses[i];

		row = add_row(accesses, "function", access->function, NULL, -1, access->share);
		set_id(row, "offset", access->offset);
		json_object_set_new(row, "write", json_boolean(access->write));
		set_name(row, "variable", access->variable);
		set_name(row, "source", access->source);
		set_id(row, "threads", access->threads);
		set_id(row, "tid", access->tid);
	}
}

static void write_json(struct text *out, struct blame *blame, const char *source)
{
	const struct blame_result *result = blame_result(blame);
	json_t *root = json_pack("{si ss}", "schema", 1, "source", source);
	json_t *array;
	char *text;

	set_name(root, "what", result->what);
	set_name(root, "event", result->event);
	json_object_set_new(root, "seconds", json_real(result->seconds));
	json_object_set_new(root, "samples", json_integer((json_int_t)result->samples));
	json_object_set_new(root, "lost", json_integer((json_int_t)result->lost));
	set_positive(root, "unlisted", result->unlisted > 1e-6 ? result->unlisted : 0);
	set_name(root, "note", result->note);
	set_name(root, "perf", result->perf_command);
	array = add_array(root, "processes");
	for (size_t i = 0; i < result->process_count; i++) {
		const struct blame_process *process = &result->processes[i];
		json_t *row =
			add_row(array, NULL, NULL, process->name, process->pid, process->share);

		set_id(row, "count", process->count);
	}
	array = add_array(root, "functions");
	for (size_t i = 0; i < result->function_count; i++) {
		const struct blame_function *function = &result->functions[i];
		json_t *row = add_row(array, "function", function->name, function->process,
				      function->pid, function->share);

		set_name(row, "object", function->object);
		set_name(row, "source", function->source);
		set_positive(row, "latency", function->latency);
	}
	array = result->has_addresses ? add_array(root, "data") : NULL;
	for (size_t i = 0; i < result->data_count; i++) {
		const struct blame_data *data = &result->data[i];
		json_t *row =
			add_row(array, "name", data->name, data->process, data->pid, data->share);

		set_id(row, "node", data->node);
		set_id(row, "thread_node", data->thread_node);
		set_positive(row, "latency", data->latency);
	}
	array = result->has_addresses ? add_array(root, "lines") : NULL;
	for (size_t i = 0; i < result->line_count; i++)
		add_json_line(array, &result->lines[i]);
	text = json_dumps(root, JSON_COMPACT | JSON_REAL_PRECISION(6));
	text_printf(out, "%s\n", text);
	free(text);
	json_decref(root);
}

struct folded_output {
	struct text *out;
	const char *root; /* what each line starts with */
};

static void add_stack(void *context, const struct blame_stack *stack)
{
	const struct folded_output *folded = context;

	text_add(folded->out, folded->root);
	add_name(folded->out, stack->process ? stack->process : "[unknown]", ";");
	for (size_t i = stack->depth; i-- > 0;) {
		text_add(folded->out, ";");
		add_name(folded->out, stack->frames[i], ";");
	}
	text_printf(folded->out, " %" PRIu64 "\n", stack->samples);
}

static void write_folded(struct text *out, struct blame *blame, const char *source)
{
	struct folded_output folded = { out, strcmp(source, "demo") == 0 ? "DEMO;" : "" };

	blame_each_stack(blame, add_stack, &folded);
}

const struct blame_format *blame_format_named(const char *name, struct error *err)
{
	static const struct blame_format formats[] = {
		{ "text", TEXT_ROWS, false, write_text },
		{ "json", JSON_ROWS, false, write_json },
		{ "folded", 0, true, write_folded },
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (strcasecmp(name, formats[i].name) == 0)
			return &formats[i];
	error_fill(err, ERROR_USAGE, "blame writes text, json or folded, not '%.40s'", name);
	return NULL;
}
