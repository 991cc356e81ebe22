/* The events of each generation come from the platform's [sampling] section. */
#include "backend/blame/recipe.h"
#include "backend/base/clock.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "backend/base/suggest.h"
#include "backend/blame/sample.h"
#include "backend/kernel/target.h"

/* One thread decodes every sample, so each CPU of a large machine is sampled less often. */
enum { MOST_HZ = 1999, LEAST_HZ = 199, MACHINE_HZ = 100000 };

/*
 * Faults come in bursts, which a sampling frequency tracks badly, so they have a fixed period. It
 * is prime so that it does not stay in step with a loop.
 */
enum { FAULTS_PER_SAMPLE = 11 };

/* precise_ip 3 would confine the event to one counter, or to none on Sapphire Rapids. */
enum { PRECISE = 2 };

/* These sample loads that take over `latency` cycles. For contention, perf c2c also uses 30. */
static const struct load_word {
	const char *word;
	unsigned int keep;
	int latency;
} load_words[] = {
	{ "misses", ACCESS_LLC_MISS, 64 },
	{ "remote", ACCESS_REMOTE, 128 },
	{ "contention", ACCESS_HITM, 30 },
};

/* Adds the event that `spec` names. `name` is NULL for a leader, which is not sampled. */
static int add_event(struct recipe *recipe, const struct monitor *monitor, const char *name,
		     const char *spec, struct error *err)
{
	struct events *events = catalog_events(monitor->catalog);
	const struct event *event = events_find(events, spec, err);
	bool led = recipe->event_count > 0 && recipe->events[recipe->event_count - 1].leads;

	if (!event)
		return error_code(err);
	if (event->unavailable)
		return error_set(err, -ENODEV, "cannot sample %s: %s", name ? name : spec,
				 event->unavailable);
	if (strcmp(event->encoding.family, "cpu") != 0 &&
	    strcmp(event->encoding.family, "software") != 0)
		return error_set(err, ERROR_USAGE,
				 "%s can be counted but not sampled; only core and software events "
				 "know which code caused them",
				 spec);
	recipe->events[recipe->event_count++] = (struct recipe_event){ event->encoding, !name };
	text_add_item(&recipe->spec, ",", name ? "" : "{");
	if (event->origin == EVENT_KERNEL)
		text_add(&recipe->spec, event->name);
	else
		encoding_describe(events, &event->encoding, NULL, &recipe->spec);
	if (led)
		text_add(&recipe->spec, "}");
	if (name)
		text_add_item(&recipe->name, ",", name);
	return 0;
}

static int add_core_event(struct recipe *recipe, const struct monitor *monitor, const char *name,
			  const char *terms, int latency, struct error *err)
{
	char *spec = latency ? xasprintf("cpu/%s,ldlat=%d/", terms, latency)
			     : xasprintf("cpu/%s/", terms);
	int status = add_event(recipe, monitor, name, spec, err);

	free(spec);
	/* The terms are the platform's, so a field that the kernel lacks is not a usage error. */
	return status < 0 ? error_set(err, -ENODEV, "%s", err->text) : 0;
}

static int add_loads(struct recipe *recipe, const struct monitor *monitor,
		     const struct load_word *word, struct error *err)
{
	const struct ini *ini = &monitor->platform->ini;
	const char *loads = ini_get(ini, "sampling", "loads");
	const char *leader = ini_get(ini, "sampling", "load_leader");
	int status = 0;

	if (!machine_family(monitor->machine, "cpu"))
		return error_set(
			err, -ENODEV,
			"'%s' needs load samples (PEBS), and this machine has no core PMU; "
			"'cycles' and 'faults' work here",
			word->word);
	if (!loads)
		return error_set(err, -ENODEV, "uncoretop does not know how to sample loads on %s",
				 monitor->platform->name);
	recipe->keep = word->keep;
	recipe->sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC |
			       PERF_SAMPLE_PHYS_ADDR;
	if (leader)
		status = add_core_event(recipe, monitor, NULL, leader, 0, err);
	if (status == 0)
		status = add_core_event(recipe, monitor, "mem-loads", loads, word->latency, err);
	if (status == 0 && word->keep == ACCESS_HITM)
		status = add_core_event(recipe, monitor, "mem-stores",
					ini_get(ini, "sampling", "stores"), 0, err);
	return status;
}

static int add_cycles(struct recipe *recipe, const struct monitor *monitor, struct error *err)
{
	if (add_event(recipe, monitor, "cycles", "cycles", err) == 0)
		return 0;
	return add_event(recipe, monitor, "cpu-clock", "cpu-clock", err);
}

static int add_node(struct recipe *recipe, const struct monitor *monitor, struct error *err)
{
	const char *event = ini_get(&monitor->platform->ini, "sampling", recipe->what);
	char name[64];

	if (!machine_family(monitor->machine, "cpu"))
		return error_set(err, -ENODEV, "cannot sample %s: this machine has no core PMU",
				 recipe->what);
	if (!next_word(&event, name, sizeof(name))) {
		text_printf(&recipe->note, "cycles are sampled, as no event is known for %s on %s",
			    recipe->what, monitor->platform->name);
		return add_cycles(recipe, monitor, err);
	}
	event += strspn(event, " ");
	return *event ? add_core_event(recipe, monitor, name, event, 0, err)
		      : add_event(recipe, monitor, name, name, err);
}

/* Returns the name of the top-down node that `word` gives, with or without "tma.", or NULL. */
static const char *find_node(const struct catalog *catalog, const char *word)
{
	for (size_t id = 0; id < catalog_count(catalog); id++) {
		const char *name = catalog_at(catalog, id)->name;
		const char *rest = after_prefix(name, "tma.");

		if (rest && (strcasecmp(name, word) == 0 || strcasecmp(rest, word) == 0))
			return name;
	}
	return NULL;
}

static int suggest_word(const struct monitor *monitor, const char *typed, struct error *err)
{
	struct suggestion suggestion = { .typed = typed };

	for (size_t i = 0; i < ARRAY_SIZE(load_words); i++)
		suggest_add_candidate(&suggestion, load_words[i].word);
	for (size_t id = 0; id < catalog_count(monitor->catalog); id++)
		if (after_prefix(catalog_at(monitor->catalog, id)->name, "tma."))
			suggest_add_candidate(&suggestion, catalog_at(monitor->catalog, id)->name);
	events_suggest(catalog_events(monitor->catalog), &suggestion);
	suggest_error(&suggestion, "event", err);
	events_add_advice(catalog_events(monitor->catalog), err);
	return ERROR_USAGE;
}

static int add_events(struct recipe *recipe, const struct monitor *monitor, const char *what,
		      struct error *err)
{
	const char *node = find_node(monitor->catalog, what);
	int status;

	for (size_t i = 0; i < ARRAY_SIZE(load_words); i++) {
		if (strcasecmp(what, load_words[i].word) == 0) {
			recipe->what = xstrdup(load_words[i].word);
			return add_loads(recipe, monitor, &load_words[i], err);
		}
	}
	if (node) {
		recipe->what = xstrdup(node);
		return add_node(recipe, monitor, err);
	}
	if (strcasecmp(what, "cycles") == 0) {
		recipe->what = xstrdup("cycles");
		return add_cycles(recipe, monitor, err);
	}
	if (strcasecmp(what, "faults") == 0) {
		recipe->what = xstrdup("faults");
		return add_event(recipe, monitor, "page-faults", "page-faults", err);
	}
	recipe->what = xstrdup(what);
	status = add_event(recipe, monitor, what, what, err);
	return status == -ENOENT ? suggest_word(monitor, what, err) : status;
}

static bool is_software(const struct recipe *recipe)
{
	return strcmp(recipe->events->encoding.family, "software") == 0;
}

int recipe_init(struct recipe *recipe, const struct monitor *monitor,
		const struct blame_request *request, int max_hz, struct error *err)
{
	const struct machine *machine = monitor->machine;
	int cpus = 0;
	uint64_t config;

	*recipe = (struct recipe){ .sample_type = SAMPLE_BASIC };
	if (add_events(recipe, monitor, request->what, err) < 0)
		return error_code(err);
	for (size_t i = 0; i < machine->cpu_count; i++)
		cpus += scope_has_cpu(&request->scope, &machine->cpus[i]);
	if (cpus == 0)
		return error_set(
			err, ERROR_USAGE,
			"there is no CPU to sample; -C must name an isolated CPU to include it");
	recipe->hz = MIN(max_hz, MAX(LEAST_HZ, MIN(MOST_HZ, MACHINE_HZ / cpus | 1)));
	recipe->precise = is_software(recipe) ? 0 : PRECISE;
	config = recipe->events->encoding.config[0];
	if (is_software(recipe) &&
	    (config == PERF_COUNT_SW_PAGE_FAULTS || config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
	     config == PERF_COUNT_SW_PAGE_FAULTS_MAJ)) {
		recipe->sample_type |= PERF_SAMPLE_ADDR;
		recipe->period = config == PERF_COUNT_SW_PAGE_FAULTS_MAJ ? 1 : FAULTS_PER_SAMPLE;
	} else {
		recipe->sample_type |= PERF_SAMPLE_PERIOD;
	}
	if (request->callers || request->stacks)
		recipe->sample_type |= PERF_SAMPLE_CALLCHAIN;
	return 0;
}

void recipe_clear(struct recipe *recipe)
{
	free(recipe->what);
	text_clear(&recipe->name);
	text_clear(&recipe->spec);
	text_clear(&recipe->note);
}

bool recipe_use_clock(struct recipe *recipe, const struct monitor *monitor)
{
	struct error ignored;

	if (strcmp(recipe->what, "cycles") != 0 || is_software(recipe))
		return false;
	recipe->event_count = recipe->name.length = recipe->spec.length = 0;
	recipe->precise = 0;
	return add_event(recipe, monitor, "cpu-clock", "cpu-clock", &ignored) == 0;
}

/* Adds an option and its argument, which is quoted for the shell if it needs to be. */
static void add_option(struct text *command, const char *option, const char *argument)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyz0123456789-_,./:=";

	if (!argument[strspn(argument, plain)]) {
		text_printf(command, " %s %s", option, argument);
		return;
	}
	text_printf(command, " %s '", option);
	for (; *argument; argument++)
		text_add_bytes(command, *argument == '\'' ? "'\\''" : argument,
			       *argument == '\'' ? 4 : 1);
	text_add(command, "'");
}

/* Adds -e, with the modifiers after each event or group. */
static void add_perf_events(struct text *command, const struct recipe *recipe)
{
	const char *spec = recipe->spec.bytes;
	char last = spec[recipe->spec.length - 1];
	bool colon = last == '}' || !strpbrk(spec, "/:");
	char *list = xasprintf("%s%s%.*s%s", spec,
			       colon && (recipe->precise || recipe->user_only) ? ":" : "",
			       recipe->precise, "pp", recipe->user_only ? "u" : "");

	add_option(command, "-e", list);
	free(list);
}

char *recipe_perf_command(const struct recipe *recipe, const struct machine *machine,
			  const struct blame_request *request)
{
	struct text command = { 0 }, pids = { 0 }, cgroups = { 0 };
	struct idset cpus = { 0 };
	bool narrowed = false;

	/* perf c2c chooses the same events by itself. */
	if (recipe->keep == ACCESS_HITM) {
		text_add(&command, "perf c2c record --");
	} else {
		text_add(&command, "perf record");
		add_perf_events(&command, recipe);
	}
	if (recipe->period)
		text_printf(&command, " -c %d", (int)recipe->period);
	else
		text_printf(&command, " -F %d", recipe->hz);
	if (recipe->keep != ACCESS_HITM) {
		text_add(&command, recipe->sample_type & PERF_SAMPLE_ADDR ? " -d" : "");
		text_add(&command, recipe->sample_type & PERF_SAMPLE_WEIGHT ? " -W" : "");
		text_add(&command,
			 recipe->sample_type & PERF_SAMPLE_PHYS_ADDR ? " --phys-data" : "");
	}
	text_add(&command, recipe->sample_type & PERF_SAMPLE_CALLCHAIN ? " -g" : "");
	for (size_t i = 0; i < machine->cpu_count; i++) {
		if (scope_has_cpu(&request->scope, &machine->cpus[i]))
			idset_add(&cpus, machine->cpus[i].id);
		else
			narrowed = true;
	}
	for (const char *const *target = request->targets; target && *target; target++) {
		if (target_is_cgroup(*target))
			text_add_item(&cgroups, ",", after_prefix(*target, "cgroup/"));
		else
			text_add_item(&pids, ",", after_prefix(*target, "pid"));
	}
	if (narrowed) {
		char *list = idset_format(&cpus);

		add_option(&command, "-C", list);
		free(list);
	} else if (!pids.length) {
		text_add(&command, " -a");
	}
	if (pids.length && !request->from_exec)
		add_option(&command, "-p", pids.bytes);
	if (cgroups.length)
		add_option(&command, "-G", cgroups.bytes);
	if (request->from_exec)
		text_add(&command, " -- COMMAND");
	else
		text_printf(&command, " -- sleep %g",
			    request->length_ns ? (double)request->length_ns / NS_PER_S
					       : BLAME_DEFAULT_SECONDS);
	text_clear(&pids);
	text_clear(&cgroups);
	return text_take(&command);
}
