#include "backend/explain/explain.h"

#include <stdlib.h>
#include <string.h>

#include "backend/events/describe.h"
#include "backend/explain/perf_command.h"
#include "backend/explain/uses.h"
#include "backend/metrics/formula_print.h"

struct author {
	struct model *model;
	const struct metric *metric;
	const struct place *place;
	struct uses uses;
	struct text text; /* of the passage in hand */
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

static void end_passage(struct author *author, const char *heading, bool verbatim)
{
	struct explanation *explanation = &author->explanation;

	if (author->text.length)
		*APPEND(explanation->passages, explanation->count) =
			(struct passage){ heading, text_take(&author->text), verbatim };
}

/* Four digits, with an exponent that is a multiple of three: 12.35e9. */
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

static void add_coverage(struct text *text, struct value value)
{
	if (value_estimated(value))
		text_printf(text, ", scaled up from %.0f%% of the interval", 100 * value.coverage);
}

/* The event that a metric is nothing but the rate of, or NULL. */
static const struct event *plain_event(const struct metric *metric)
{
	return metric->origin == METRIC_EVENT && !metric->unavailable ? metric->operands[0].event
								      : NULL;
}

static void write_meaning(struct author *author)
{
	const struct event *event = plain_event(author->metric);

	add_line(&author->text, event ? event->meaning : author->metric->meaning);
	if (author->text.length && author->text.bytes[author->text.length - 1] != '.')
		text_add(&author->text, ".");
	add_line(&author->text, event ? event->about : author->metric->about);
	end_passage(author, "Meaning", false);
}

static void write_value(struct author *author)
{
	const struct metric *metric = author->metric;
	struct value value = model_value(author->model, metric, author->place);
	struct text *text = &author->text;

	if (metric->unavailable) {
		text_printf(text, "Unavailable: %s", metric->unavailable);
	} else if (!value_ok(value)) {
		text_printf(text, "None at %s: %s", author->place->name,
			    model_reason(author->model, metric, author->place));
	} else {
		if (strcmp(metric->unit, "share") == 0) {
			text_printf(text, "%.1f%%", 100 * value.number);
		} else {
			add_number(text, value);
			text_printf(text, "%s%s", *metric->unit ? " " : "",
				    strcmp(metric->unit, "1/s") == 0 ? "a second" : metric->unit);
		}
		text_printf(text, " at %s, over %.2g s", author->place->name,
			    model_interval(author->model)->seconds);
		add_coverage(text, value);
		if (!value_estimated(value))
			text_add(text, ", counted throughout");
		if (model_machine(author->model)->origin == ORIGIN_SIMULATED)
			text_add(text, " (simulated)");
	}
	end_passage(author, "Value", false);
}

static char *input_name(struct author *author, const struct metric *metric, size_t index)
{
	const struct formula_input *input = &metric->formula->inputs[index];
	const char *quote = strpbrk(input->name, "/-=") ? "\"" : "";

	(void)author;
	if (input->function == READ_HERE)
		return xasprintf("%s%s%s", quote, input->name, quote);
	return xasprintf("%s(%s%s%s)", input_function_name(input->function), quote, input->name,
			 quote);
}

static char *input_number(struct author *author, const struct metric *metric, size_t index)
{
	return number_text(model_operand(author->model, metric, index, author->place));
}

static void add_formula(struct author *author, const struct metric *metric,
			char *(*input)(struct author *author, const struct metric *metric,
				       size_t index))
{
	size_t count = metric->formula->input_count;
	char **inputs = xcalloc(count + 1, sizeof(*inputs));
	char *formula;

	for (size_t i = 0; i < count; i++)
		inputs[i] = input(author, metric, i);
	formula = formula_print(metric->formula, inputs, DIALECT_OWN);
	text_printf(&author->text, "= %s", formula);
	for (size_t i = 0; i < count; i++)
		free(inputs[i]);
	free(inputs);
	free(formula);
}

static void add_working(struct author *author, const struct metric *metric)
{
	struct value value = model_value(author->model, metric, author->place);
	bool summed = metric->add_up != PLACE_SYSTEM && metric->add_up != author->place->kind;

	start_line(&author->text);
	text_printf(&author->text, "%s ", metric->name);
	add_formula(author, metric, input_name);
	if (summed)
		text_printf(&author->text, ", for each %s, added up",
			    place_kind_name(metric->add_up));
	if (value.state < VALUE_IDLE)
		return;
	text_add(&author->text, "\n  ");
	if (!summed && metric->formula->step_count > 1) {
		add_formula(author, metric, input_number);
		text_add(&author->text, " ");
	}
	text_add(&author->text, "= ");
	add_number(&author->text, value);
}

static void write_formula(struct author *author)
{
	const struct metric *metric = author->metric;

	if (metric->unavailable && metric->origin <= METRIC_USER && *metric->text)
		text_printf(&author->text, "%s = %s", metric->name, metric->text);
	for (size_t i = 0; i < author->uses.metric_count && !plain_event(metric); i++)
		add_working(author, author->uses.metrics[i]);
	if (metric->threshold && !metric->threshold->unavailable) {
		start_line(&author->text);
		text_add(&author->text, "needs attention ");
		add_formula(author, metric->threshold, input_name);
	}
	end_passage(author, "Formula", false);
}

static const char *path_of(const struct machine *machine, const char *os_counter)
{
	for (size_t i = 0; i < machine->os_counter_count; i++)
		if (strcmp(machine->os_counters[i].name, os_counter) == 0)
			return machine->os_counters[i].path;
	return "the kernel";
}

static void add_event(struct author *author, const struct use *use)
{
	struct value value = model_operand(author->model, use->metric, use->index, author->place);
	const struct event *event = use->event;
	struct text *text = &author->text;

	add_line(text, event->name);
	if (value_ok(value) && use->metric->operands[use->index].function != READ_MEMBERS) {
		text_add(text, ": ");
		add_number(text, value);
		text_add(text, event->encoding.is_gauge ? "" : " a second");
		add_coverage(text, value);
	}
	if (*event->meaning && !plain_event(author->metric))
		text_printf(text, "\n  %s", event->meaning);
	text_add(text, "\n  ");
	if (encoding_is_os(&event->encoding))
		text_printf(text, "read from %s",
			    path_of(model_machine(author->model), event->encoding.family));
	else
		encoding_describe(catalog_events(model_catalog(author->model)), &event->encoding,
				  NULL, text);
}

static void write_events(struct author *author)
{
	for (size_t i = 0; i < author->uses.event_count; i++)
		add_event(author, &author->uses.events[i]);
	end_passage(author, "Events", false);
}

static void add_caution(struct author *author, const char *name, const char *caution)
{
	if (!caution || !*caution || (author->text.length && strstr(author->text.bytes, caution)))
		return;
	start_line(&author->text);
	if (strcasecmp(name, author->metric->name) != 0)
		text_printf(&author->text, "%s: ", name);
	text_add(&author->text, caution);
}

static void write_cautions(struct author *author)
{
	const struct uses *uses = &author->uses;

	add_line(&author->text, author->metric->note);
	for (size_t i = 0; i < uses->metric_count; i++)
		add_caution(author, uses->metrics[i]->name, uses->metrics[i]->note);
	for (size_t i = 0; i < uses->event_count; i++) {
		struct text cautions = { 0 };

		events_add_cautions(catalog_events(model_catalog(author->model)),
				    uses->events[i].event, &cautions);
		add_caution(author, uses->events[i].event->name, cautions.bytes);
		text_clear(&cautions);
	}
	end_passage(author, "Take care", false);
}

static void write_command(struct author *author)
{
	struct perf_command command =
		perf_command_for(author->model, author->metric, author->place);

	if (!command.line)
		return;
	if (command.place != author->place)
		add_line(&author->text, "# For the whole machine.");
	if (command.averaged)
		add_line(&author->text,
			 "# Close, not exact: it takes all cores or boxes to be alike.");
	add_line(&author->text, command.line);
	end_passage(author, "With perf", true);
	free(command.line);
}

struct explanation explain(struct model *model, const struct metric *metric,
			   const struct place *place)
{
	struct author author = { .model = model,
				 .metric = model_metric(model, metric),
				 .place = place };

	uses_add(&author.uses, author.metric);
	write_meaning(&author);
	write_value(&author);
	write_formula(&author);
	write_events(&author);
	write_cautions(&author);
	write_command(&author);
	uses_clear(&author.uses);
	text_clear(&author.text);
	return author.explanation;
}

void explanation_clear(struct explanation *explanation)
{
	for (size_t i = 0; i < explanation->count; i++)
		free(explanation->passages[i].text);
	free(explanation->passages);
	*explanation = (struct explanation){ 0 };
}
