/* This file writes a perf command for a metric, to check a value or to measure it without us. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "backend/explain/explain.h"
#include "backend/explain/uses.h"
#include "backend/metrics/formula_print.h"

enum { ARITHMETIC_LIMIT = 1 << 16 }; /* bytes; Linux allows twice this in one argument */

struct command_writer {
	struct model *model;
	const struct machine *machine;
	const struct place *place;
	const struct task_value *task; /* NULL to count the place */
	struct uses uses;
	bool averaged;
	bool impossible;
};

/* A formula is evaluated at `place`, which is taken to be the average of `shares` such places. */
struct formula_site {
	const struct place *place;
	size_t shares;
};

static bool holds(const struct place *whole, const struct place *part)
{
	if (part->node == whole)
		return true;
	while (part && part != whole)
		part = part->parent;
	return part != NULL;
}

static size_t count_within(const struct machine *machine, const struct place *whole,
			   enum place_kind kind)
{
	size_t count = 0;

	FOR_EACH_PLACE(place, machine->kinds[kind])
		count += holds(whole, place);
	return count;
}

static const struct pmu_family *family_of(const struct command_writer *writer,
					  const struct event *event)
{
	return machine_family(writer->machine, event->encoding.family);
}

/* Returns the PMU that counts the writer's place, or NULL. */
static const struct pmu *pmu_at(const struct command_writer *writer,
				const struct pmu_family *family)
{
	for (const struct pmu *pmu = family->pmus; pmu < family->pmus + family->pmu_count; pmu++)
		for (size_t i = 0; i < pmu->cpu_count; i++)
			if (place_of_pmu(writer->machine, family, pmu, pmu->cpus[i]) ==
			    (writer->place->kind == PLACE_PORT ? writer->place->parent
							       : writer->place))
				return pmu;
	return NULL;
}

static bool is_set_of_cpus(const struct place *place)
{
	return KIND(place->kind) & (KIND(PLACE_NODE) | KIND(PLACE_CORE) | KIND(PLACE_CPU));
}

/* Narrows an encoding to the place's box and port. Returns false if perf cannot do that. */
static bool narrow(const struct command_writer *writer, const struct event *event,
		   struct encoding *encoding)
{
	const struct pmu_family *family = family_of(writer, event);
	const struct place *place = writer->place;
	const struct pmu_format *ports;
	const struct pmu *pmu;

	*encoding = event->encoding;
	if (KIND(place->kind) & KINDS_COARSE)
		return true;
	if (is_set_of_cpus(place))
		return place_kind_of_family(family) == PLACE_CPU;
	pmu = pmu_at(writer, family);
	if (!pmu)
		return false;
	encoding->box = pmu->number;
	if (place->kind != PLACE_PORT)
		return true;
	ports = family_format(family, "ch_mask");
	return ports && writer->machine->ports[place->item].part >= 0 &&
	       encoding_set(encoding, ports, 1U << writer->machine->ports[place->item].part);
}

/* Returns the event's name= label, which is safe in a shell, in perf's syntax and in awk. */
static char *label_of(const struct command_writer *writer, const struct event *event)
{
	const struct use *use = uses_find(&writer->uses, event);
	struct text label = { 0 };

	text_printf(&label, "e%zu_", (size_t)(use - writer->uses.events) + 1);
	for (const char *at = use->event->name; *at && label.length < 60; at++)
		text_add_bytes(&label, isalnum((unsigned char)*at) ? at : "_", 1);
	while (label.bytes[label.length - 1] == '_')
		label.length--;
	return text_take(&label);
}

static char *metric_arithmetic(struct command_writer *writer, const struct metric *metric,
			       struct formula_site site);

/* Evaluates members() for perf, which counts on every CPU, even the isolated ones that we skip. */
static double members_of(struct command_writer *writer, const struct metric *metric, size_t index,
			 struct formula_site site)
{
	const struct operand *operand = &metric->operands[index];
	struct value value = model_operand(writer->model, metric, index, site.place);
	const struct pmu_family *family = operand->event ? family_of(writer, operand->event) : NULL;

	if (family && (place_kind_of_family(family) == PLACE_CPU || !value_ok(value) ||
		       operand->function == READ_ONE))
		return (double)count_within(writer->machine, site.place,
					    place_kind_of_family(family));
	return value_ok(value) ? value.number : 1;
}

/* Functions such as socket() read beyond the place, so they need a whole-machine command. */
static struct formula_site site_of_reading(struct command_writer *writer,
					   enum input_function reading, struct formula_site site)
{
	const struct machine *machine = writer->machine;

	if (reading == READ_HERE || reading == READ_HIGHEST || reading == READ_ONE)
		return site;
	writer->impossible |= writer->place->kind != PLACE_SYSTEM || reading > READ_SYSTEM;
	if (reading == READ_SYSTEM || !site.place->socket)
		return (struct formula_site){ writer->place, 1 };
	return (struct formula_site){ site.place->socket, machine->kinds[PLACE_SOCKET].count };
}

static char *input_arithmetic(struct command_writer *writer, const struct metric *metric,
			      size_t index, struct formula_site site)
{
	const struct operand *operand = &metric->operands[index];
	double divisor;
	char *label, *text;

	if (operand->function == READ_MEMBERS)
		return xasprintf("%.10g", members_of(writer, metric, index, site));
	if (!operand->event && !operand->metric)
		return xasprintf("%.10g",
				 model_operand(writer->model, metric, index, site.place).number);
	site = site_of_reading(writer, operand->function, site);
	if (operand->metric)
		return metric_arithmetic(writer, operand->metric, site);
	divisor = (double)site.shares;
	if (operand->function == READ_ONE)
		divisor *= members_of(writer, metric, index, site);
	label = label_of(writer, operand->event);
	text = xasprintf(divisor == 1 ? "n[\"%s\"]" : "(n[\"%s\"] / %.0f)", label, divisor);
	free(label);
	return text;
}

/* Approximates a sum over cores or boxes by moving `site` to one of them. Returns their number. */
static size_t average_member(struct command_writer *writer, const struct metric *metric,
			     struct formula_site *site)
{
	const struct place *whole = site->place;
	size_t count = 0;

	if (metric->add_up == PLACE_SYSTEM || metric->add_up == whole->kind)
		return 1;
	FOR_EACH_PLACE(place, writer->machine->kinds[metric->add_up]) {
		struct value value = model_value(writer->model, metric, place);

		if (!holds(whole, place) || (value.state == VALUE_ABSENT && !is_set_of_cpus(place)))
			continue;
		site->place = count++ ? site->place : place;
	}
	writer->averaged |= count > 1;
	site->shares *= count ? count : 1;
	return count ? count : 1;
}

static char *metric_arithmetic(struct command_writer *writer, const struct metric *metric,
			       struct formula_site site)
{
	size_t members = average_member(writer, metric, &site);
	size_t count = metric->formula->input_count;
	char **inputs = xcalloc(count + 1, sizeof(*inputs));
	char *formula, *text;

	for (size_t i = 0; i < count; i++)
		inputs[i] = writer->impossible ? xstrdup("")
					       : input_arithmetic(writer, metric, i, site);
	formula = formula_print(metric->formula, inputs, DIALECT_AWK);
	writer->impossible |= strlen(formula) > ARITHMETIC_LIMIT;
	if (writer->impossible)
		text = xstrdup("");
	else if (members > 1)
		text = xasprintf("(%zu * (%s))", members, formula);
	else
		text = xasprintf("(%s)", formula);
	for (size_t i = 0; i < count; i++)
		free(inputs[i]);
	free(inputs);
	free(formula);
	return text;
}

/* Returns the config of the group leader that the kernel requires for this event, or 0. */
static uint64_t leader_of(const struct command_writer *writer, const struct event *event)
{
	const struct pmu_limits *limits =
		platform_pmu_limits(model_platform(writer->model), family_of(writer, event));

	if (event->encoding.type != ENCODING_RAW)
		return 0;
	return (uint64_t)code_rules_value(&limits->followers, event->encoding.config[0], 0);
}

/* Names can come from a recording or from another user, and will be pasted into a shell. */
static bool is_safe_word(const char *word)
{
	while (isalnum((unsigned char)*word) || (*word && strchr("_-./=,:@", *word)))
		word++;
	return !*word;
}

static void add_spec(struct command_writer *writer, const struct event *event, struct text *line)
{
	char *label = uses_find(&writer->uses, event) ? label_of(writer, event) : NULL;
	size_t start = line->length;
	struct encoding encoding;

	writer->impossible |= !narrow(writer, event, &encoding);
	encoding_describe(catalog_events(model_catalog(writer->model)), &encoding, label, line);
	writer->impossible |= !is_safe_word(line->bytes + start);
	free(label);
}

static void add_events(struct command_writer *writer, struct text *line)
{
	const struct use *uses = writer->uses.events, *end = uses + writer->uses.event_count;
	struct event leader = { 0 };

	for (const struct use *use = uses; use < end; use++) {
		if (!leader_of(writer, use->event))
			continue;
		if (!leader.encoding.config[0]) {
			leader.encoding = use->event->encoding;
			leader.encoding.config[0] = leader_of(writer, use->event);
			text_add(line, " \\\n  -e '{");
			add_spec(writer, &leader, line);
		}
		text_add(line, ",");
		add_spec(writer, use->event, line);
	}
	if (leader.encoding.config[0])
		text_add(line, "}'");
	for (const struct use *use = uses; use < end; use++) {
		if (leader_of(writer, use->event) ||
		    encoding_equal(&use->event->encoding, &leader.encoding))
			continue;
		text_add(line, " \\\n  -e ");
		add_spec(writer, use->event, line);
	}
}

static void add_task(struct command_writer *writer, struct text *line)
{
	const struct task_value *task = writer->task;

	if (task->pid)
		text_printf(line, " -%c %d", task->is_thread ? 't' : 'p', task->pid);
	else
		text_printf(line, " -a --for-each-cgroup %s",
			    task->cgroup + (task->cgroup[0] == '/' && task->cgroup[1]));
	/* An average over the machine's cores would be wrong for a task that runs on a few. */
	writer->impossible |= writer->averaged || (!task->pid && !is_safe_word(task->cgroup));
}

static void add_target(const struct command_writer *writer, struct text *line)
{
	struct idset cpus = { 0 };
	char *list;

	if (!is_set_of_cpus(writer->place)) {
		text_add(line, writer->place->socket ? " -a --per-socket" : " -a");
		return;
	}
	FOR_EACH_PLACE(cpu, writer->machine->kinds[PLACE_CPU])
		if (holds(writer->place, cpu))
			idset_add(&cpus, cpu->number);
	list = idset_format(&cpus);
	text_printf(line, " -C %s", list);
	free(list);
}

/* perf prints the time, count, unit and name. --per-socket inserts two fields after the time. */
static void add_awk(const struct command_writer *writer, const char *arithmetic, struct text *line)
{
	const struct place *socket = is_set_of_cpus(writer->place) ? NULL : writer->place->socket;

	text_add(line, " \\\n  2>&1 | awk -F, '");
	if (socket)
		text_printf(line, "$2 == \"S%d\" { n[$6] += $4 / $1 }", socket->number);
	else
		text_add(line, "$1 + 0 { n[$4] += $2 / $1 }");
	if (strstr(arithmetic, "min("))
		text_add(line, "\n  function min(a, b) { return a < b ? a : b }");
	if (strstr(arithmetic, "max("))
		text_add(line, "\n  function max(a, b) { return a > b ? a : b }");
	text_printf(line, "\n  END { print %s }'", arithmetic);
}

static struct perf_command write_at(struct command_writer *writer, const struct metric *metric,
				    const struct place *place)
{
	struct text line = { 0 };
	char *arithmetic;

	writer->place = place;
	writer->impossible = writer->averaged = false;
	arithmetic = metric_arithmetic(writer, metric, (struct formula_site){ place, 1 });
	text_add(&line, "LC_ALL=C perf stat");
	if (writer->task)
		add_task(writer, &line);
	else
		add_target(writer, &line);
	text_add(&line, " -x, -I 1000 --interval-count 1");
	add_events(writer, &line);
	add_awk(writer, arithmetic, &line);
	free(arithmetic);
	if (writer->impossible)
		text_clear(&line);
	return (struct perf_command){ line.bytes, place, writer->averaged };
}

struct perf_command perf_command_for(struct model *model, const struct metric *metric,
				     const struct place *place, const struct task_value *task)
{
	struct command_writer writer = { .model = model,
					 .machine = model_machine(model),
					 .task = task };
	const struct place *system = writer.machine->kinds[PLACE_SYSTEM].first;
	struct perf_command command = { .place = place };
	bool countable;

	uses_add(&writer.uses, metric);
	countable = writer.uses.event_count > 0;
	for (size_t i = 0; i < writer.uses.event_count; i++)
		countable = countable && family_of(&writer, writer.uses.events[i].event);
	if (countable)
		command = write_at(&writer, metric, place);
	if (countable && !command.line && place != system)
		command = write_at(&writer, metric, system);
	uses_clear(&writer.uses);
	return command;
}

/* Returns how much of a long line to keep on one row. It prefers to end after a comma or space. */
static size_t row_length(const char *line, size_t room)
{
	for (size_t length = room; length > room / 2; length--)
		if (strchr(", ", line[length - 1]))
			return length;
	return room;
}

char *perf_command_fold(const char *command, int width)
{
	/* A backslash is literal inside single quotes, so they close before a break and reopen. */
	enum { BREAK_WIDTH = 3, LEAST_ROOM = 8 };
	size_t room = width > LEAST_ROOM + BREAK_WIDTH ? (size_t)width - BREAK_WIDTH : LEAST_ROOM;
	struct text folded = { 0 };
	bool quoted = false, comment = *command == '#';

	while (*command) {
		size_t rest = strcspn(command, "\n");
		bool fits = rest <= room + 1;
		size_t length = fits ? rest + (command[rest] == '\n') : row_length(command, room);

		text_add_bytes(&folded, command, length);
		for (; length > 0; length--, command++)
			quoted ^= *command == '\'' && !comment;
		if (fits)
			comment = !quoted && *command == '#';
		else
			text_add(&folded, comment ? "\n# " : quoted ? "'\\\n'" : "\\\n");
	}
	return text_take(&folded);
}
