#include "backend/explain/explain.h"

#include <stdlib.h>
#include <string.h>

#include "backend/explain/uses.h"
#include "backend/metrics/formula_print.h"

struct explanation_writer {
	struct model *model;
	const struct metric *metric;
	const struct place *place;
	const struct task_value *task; /* NULL to explain the value at the place */
	struct uses uses;
	struct text text; /* the passage that is being written */
	struct explanation explanation;
};

static void start_line(struct text *text)
{
	if (text->length)
		text_add(text, "\n");
}

static void add_line(struct text *text, const char *line)
{
	if (!line || !*line)
		return;
	start_line(text);
	text_add(text, line);
}

static void end_passage(struct explanation_writer *writer, const char *heading, bool verbatim)
{
	struct explanation *explanation = &writer->explanation;

	if (writer->text.length)
		*APPEND(explanation->passages, explanation->count) =
			(struct passage){ heading, text_take(&writer->text), verbatim };
}

/* Formats four significant digits, with an exponent that is a multiple of three, as in 12.35e9. */
static char *number_text(struct value value)
{
	double number = value.number;
	int exponent = 0;

	if (!value_ok(value))
		return xstrdup("?");
	for (; number >= (exponent ? 1e3 : 1e4) || number <= -1e4; number /= 1e3)
		exponent += 3;
	return exponent ? xasprintf("%.4ge%d", number, exponent) : xasprintf("%.4g", number);
}

static void add_number(struct text *text, struct value value)
{
	char *number = number_text(value);

	text_add(text, number);
	free(number);
}

static void add_coverage(struct text *text, struct value value, bool spread)
{
	if (value_estimated(value))
		text_printf(text, ", scaled up from %.0f%% of the %s", 100 * value.coverage,
			    spread ? "slices" : "interval");
}

/* Returns the event if the metric is just one event's rate, or else NULL. */
static const struct event *plain_event(const struct metric *metric)
{
	return metric->origin == METRIC_EVENT && !metric->unavailable ? metric->operands[0].event
								      : NULL;
}

static void add_quantity(struct text *text, struct value value, const char *unit)
{
	if (strcmp(unit, "share") == 0) {
		text_printf(text, "%.1f%%", 100 * value.number);
		return;
	}
	add_number(text, value);
	text_printf(text, "%s%s", *unit ? " " : "", strcmp(unit, "1/s") == 0 ? "per second" : unit);
}

static void write_task_value(struct explanation_writer *writer, const char *unit)
{
	const struct task_value *task = writer->task;
	struct text *text = &writer->text;

	if (value_ok(task->value)) {
		add_quantity(text, task->value, unit);
		text_printf(text, " for %s", task->name);
		add_coverage(text, task->value, false);
		if (model_machine(writer->model)->origin == ORIGIN_SIMULATED)
			text_add(text, " (simulated)");
	} else {
		text_printf(text, "No value for %s: it %s.", task->name,
			    task->value.state == VALUE_IDLE ? "did not run" : "was not counted");
	}
	end_passage(writer, "Value", false);
}

static void write_value(struct explanation_writer *writer)
{
	const struct metric *metric = writer->metric;
	struct value value = model_value(writer->model, metric, writer->place);
	struct text *text = &writer->text;

	if (metric->unavailable) {
		text_printf(text, "Unavailable: %s", metric->unavailable);
	} else if (!value_ok(value)) {
		text_printf(text, "No value at %s: %s", writer->place->name,
			    model_reason(writer->model, metric, writer->place));
	} else {
		add_quantity(text, value, metric->unit);
		text_printf(text, " at %s, over %.2g s", writer->place->name,
			    model_interval(writer->model)->seconds);
		add_coverage(text, value, model_is_spread(writer->model, metric));
		if (!value_estimated(value))
			text_add(text, ", counted throughout");
		if (model_machine(writer->model)->origin == ORIGIN_SIMULATED)
			text_add(text, " (simulated)");
	}
	end_passage(writer, "Value", false);
}

/* Prints the formula with either the names of its inputs or their values. */
static void add_formula(struct explanation_writer *writer, const struct metric *metric, bool values)
{
	size_t count = metric->formula->input_count;
	char **inputs = xcalloc(count + 1, sizeof(*inputs));
	char *formula;

	for (size_t i = 0; i < count; i++) {
		const struct formula_input *input = &metric->formula->inputs[i];
		const char *quote = strpbrk(input->name, "/-=") ? "\"" : "";

		if (values)
			inputs[i] =
				number_text(model_operand(writer->model, metric, i, writer->place));
		else if (input->function == READ_HERE)
			inputs[i] = xasprintf("%s%s%s", quote, input->name, quote);
		else
			inputs[i] = xasprintf("%s(%s%s%s)", input_function_name(input->function),
					      quote, input->name, quote);
	}
	formula = formula_print(metric->formula, inputs, DIALECT_OWN);
	text_printf(&writer->text, "= %s", formula);
	for (size_t i = 0; i < count; i++)
		free(inputs[i]);
	free(inputs);
	free(formula);
}

static void add_calculation(struct explanation_writer *writer, const struct metric *metric)
{
	struct value value = model_value(writer->model, metric, writer->place);
	bool summed = !writer->task && metric->add_up != PLACE_SYSTEM &&
		      metric->add_up != writer->place->kind;

	start_line(&writer->text);
	text_printf(&writer->text, "%s ", metric->name);
	add_formula(writer, metric, false);
	if (summed)
		text_printf(&writer->text, ", for each %s, added up",
			    place_kind_name(metric->add_up));
	if (writer->task || value.state < VALUE_IDLE)
		return;
	text_add(&writer->text, "\n  ");
	if (!summed && metric->formula->step_count > 1) {
		add_formula(writer, metric, true);
		text_add(&writer->text, " ");
	}
	text_add(&writer->text, "= ");
	add_number(&writer->text, value);
}

static void write_formula(struct explanation_writer *writer)
{
	const struct metric *metric = writer->metric;

	if (metric->unavailable && metric->origin <= METRIC_USER && *metric->text)
		text_printf(&writer->text, "%s = %s", metric->name, metric->text);
	for (size_t i = 0; i < writer->uses.metric_count && !plain_event(metric); i++)
		add_calculation(writer, writer->uses.metrics[i]);
	if (metric->threshold && !metric->threshold->unavailable) {
		start_line(&writer->text);
		text_add(&writer->text, "needs attention ");
		add_formula(writer, metric->threshold, false);
	}
	end_passage(writer, "Formula", false);
}

static const char *path_of(const struct machine *machine, const char *os_counter)
{
	for (size_t i = 0; i < machine->os_counter_count; i++)
		if (strcmp(machine->os_counters[i].name, os_counter) == 0)
			return machine->os_counters[i].path;
	return "the kernel";
}

static void add_event(struct explanation_writer *writer, const struct use *use)
{
	struct value value = model_operand(writer->model, use->metric, use->index, writer->place);
	const struct event *event = use->event;
	struct text *text = &writer->text;

	add_line(text, event->name);
	if (!writer->task && value_ok(value) &&
	    use->metric->operands[use->index].function != READ_MEMBERS) {
		text_add(text, ": ");
		add_number(text, value);
		text_add(text, event->encoding.is_gauge ? "" : " per second");
		add_coverage(text, value, model_is_spread(writer->model, use->metric));
	}
	if (*event->meaning && !plain_event(writer->metric))
		text_printf(text, "\n  %s", event->meaning);
	text_add(text, "\n  ");
	if (encoding_is_os(&event->encoding))
		text_printf(text, "read from %s",
			    path_of(model_machine(writer->model), event->encoding.family));
	else
		encoding_describe(catalog_events(model_catalog(writer->model)), &event->encoding,
				  NULL, text);
}

static void add_caution(struct explanation_writer *writer, const char *name, const char *caution)
{
	if (!caution || !*caution || (writer->text.length && strstr(writer->text.bytes, caution)))
		return;
	start_line(&writer->text);
	if (strcasecmp(name, writer->metric->name) != 0)
		text_printf(&writer->text, "%s: ", name);
	text_add(&writer->text, caution);
}

static void write_cautions(struct explanation_writer *writer)
{
	const struct uses *uses = &writer->uses;

	add_line(&writer->text, writer->metric->note);
	for (size_t i = 0; i < uses->metric_count; i++)
		add_caution(writer, uses->metrics[i]->name, uses->metrics[i]->note);
	for (size_t i = 0; i < uses->event_count; i++) {
		struct text cautions = { 0 };

		events_add_cautions(catalog_events(model_catalog(writer->model)),
				    uses->events[i].event, &cautions);
		add_caution(writer, uses->events[i].event->name, cautions.bytes);
		text_clear(&cautions);
	}
	end_passage(writer, "Take care", false);
}

static void write_command(struct explanation_writer *writer)
{
	struct perf_command command =
		perf_command_for(writer->model, writer->metric, writer->place, writer->task);

	if (!command.line)
		return;
	if (command.place != writer->place)
		add_line(&writer->text, "# This command covers the whole machine.");
	if (command.averaged)
		add_line(&writer->text,
			 "# This is approximate: it assumes that all cores or boxes are alike.");
	add_line(&writer->text, command.line);
	end_passage(writer, "With perf", true);
	free(command.line);
}

static void write_metric(struct explanation_writer *writer)
{
	const struct event *event = plain_event(writer->metric);
	struct text *text = &writer->text;

	uses_add(&writer->uses, writer->metric);
	add_line(text, event ? event->meaning : writer->metric->meaning);
	if (text->length && text->bytes[text->length - 1] != '.')
		text_add(text, ".");
	add_line(text, event ? event->about : writer->metric->about);
	end_passage(writer, "Meaning", false);
	if (writer->task)
		write_task_value(writer, writer->metric->unit);
	else
		write_value(writer);
	write_formula(writer);
	for (size_t i = 0; i < writer->uses.event_count; i++)
		add_event(writer, &writer->uses.events[i]);
	end_passage(writer, "Events", false);
	write_cautions(writer);
	write_command(writer);
}

static struct explanation finish(struct explanation_writer *writer, const char *title,
				 const char *subject)
{
	writer->explanation.title = xstrdup(title);
	writer->explanation.subject = xstrdup(subject);
	uses_clear(&writer->uses);
	text_clear(&writer->text);
	return writer->explanation;
}

struct explanation explain(struct model *model, const struct metric *metric,
			   const struct place *place)
{
	struct explanation_writer writer = { .model = model,
					     .metric = model_metric(model, metric),
					     .place = place };

	write_metric(&writer);
	return finish(&writer, metric->name, place->name);
}

struct explanation explain_task(struct model *model, const struct metric *metric,
				const struct task_value *task)
{
	struct explanation_writer writer = { .model = model,
					     .place = model_machine(model)->places,
					     .task = task };

	if (metric) {
		writer.metric = model_metric(model, metric);
		write_metric(&writer);
	} else {
		text_add(&writer.text, task->meaning);
		end_passage(&writer, "Meaning", false);
		write_task_value(&writer, task->unit);
	}
	return finish(&writer, metric ? metric->name : task->title, task->name);
}

void explanation_clear(struct explanation *explanation)
{
	for (size_t i = 0; i < explanation->count; i++)
		free(explanation->passages[i].text);
	free(explanation->passages);
	free(explanation->title);
	free(explanation->subject);
	*explanation = (struct explanation){ 0 };
}
