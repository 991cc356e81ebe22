/* Turns the options into an open monitor and a set of metrics. */
#include "tui/cli/launch.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/base/suggest.h"
#include "backend/config/config.h"
#include "backend/machine/clusters.h"
#include "backend/machine/stacks.h"
#include "backend/record/range.h"
#include "backend/record/replay.h"
#include "tui/cli/commands.h"
#include "tui/cli/hosts.h"

/* With -p or -G, these join the default metrics. They need no hardware counters. */
#define TARGET_METRICS "os.task_cpus,os.context_switches,os.migrations,os.page_faults"

static void apply_config(struct monitor *monitor, const struct options *options,
			 const struct ini *config, struct warnings *warnings)
{
	const struct ini_entry *entry = ini_find(config, "events", "dir");
	const char *dir = options->events_dir || !entry ? options->events_dir : ini_plain(entry);

	monitor->external = external_events_new(monitor->catalog, dir);
	/* Events load on demand, but Intel's metrics must load before a formula that uses them. */
	for (size_t i = 0; i < config->count; i++)
		if (strcasestr(config->entries[i].value, INTEL_PREFIX) &&
		    config_holds_formulas(config->entries[i].section))
			external_events_add_intel(monitor->external);
	catalog_load(monitor->catalog, config, METRIC_USER, warnings);
	findings_load(monitor->findings, config, warnings);
}

struct monitor *launch_source(const struct options *options, struct snapshot_source *source,
			      struct machine *machine, struct warnings *warnings)
{
	struct monitor *monitor = monitor_open_source(source, machine);
	struct ini config = { 0 };

	monitor->scope = options->scope;
	config_load(&config, warnings);
	apply_config(monitor, options, &config, warnings);
	ini_clear(&config);
	return monitor;
}

static int add_event(const struct event_spec *spec, struct monitor *monitor, unsigned int kinds,
		     struct metric_set *metrics, struct error *err)
{
	const struct metric *metric =
		catalog_event_metric(monitor->catalog, spec->name, spec->text, err);
	struct metric_ref *ref = metric ? metric_set_add(metrics, metric, kinds) : NULL;

	if (!ref)
		return ERROR_USAGE;
	*ref = (struct metric_ref){ metric, ref->kinds, spec->group, .first = true };
	return 0;
}

/* Intel's files are slow to read, so they are read only if a glob matches nothing without them. */
static int add_globs(const char *globs, struct monitor *monitor, unsigned int kinds,
		     struct metric_set *metrics, struct error *err)
{
	if (metric_set_add_globs(metrics, monitor->catalog, globs, kinds, err) == 0)
		return 0;
	external_events_add_intel(monitor->external);
	if (metric_set_add_globs(metrics, monitor->catalog, globs, kinds, err) == 0)
		return 0;
	if (!strcasestr(globs, INTEL_PREFIX))
		return ERROR_USAGE;
	for (size_t id = 0; id < catalog_count(monitor->catalog); id++)
		if (catalog_at(monitor->catalog, id)->origin == METRIC_INTEL)
			return ERROR_USAGE;
	return error_set(err, ERROR_USAGE,
			 "the %s* metrics need Intel's files for this CPU; see --events-dir",
			 INTEL_PREFIX);
}

/*
 * Adds the list of -e or of -m. Either may hold both events and metrics, and the option decides
 * only which a name is looked up as first.
 */
static int add_names(const char *list, bool events_first, struct monitor *monitor,
		     unsigned int kinds, struct metric_set *metrics, struct error *err)
{
	struct event_specs specs = { 0 };
	int status = event_specs_add(&specs, list, err);

	if (status == 0 && specs.count == 0)
		status = error_set(err, ERROR_USAGE, "'%.100s' holds no event to count", list);
	for (size_t i = 0; status == 0 && i < specs.count; i++) {
		const struct event_spec *spec = &specs.items[i];
		struct error as_event, as_metric;

		if ((events_first && add_event(spec, monitor, kinds, metrics, &as_event) == 0) ||
		    add_globs(spec->text, monitor, kinds, metrics, &as_metric) == 0 ||
		    (!events_first && add_event(spec, monitor, kinds, metrics, &as_event) == 0))
			continue;
		if (suggest_was_made(&as_event) != suggest_was_made(&as_metric) &&
		    !strchr(spec->text, '/'))
			*err = suggest_was_made(&as_event) ? as_event : as_metric;
		else
			*err = events_first || strchr(spec->text, '/') ? as_event : as_metric;
		status = ERROR_USAGE;
	}
	event_specs_clear(&specs);
	return status;
}

int launch_metrics(const struct options *options, struct monitor *monitor, const char *fallback,
		   unsigned int kinds, struct metric_set *metrics, struct error *err)
{
	const char *scenario = options->demo ? strchr(options->demo, ':') : NULL;

	if (options->metrics &&
	    add_names(options->metrics, false, monitor, kinds, metrics, err) < 0)
		return ERROR_USAGE;
	if (options->events)
		return add_names(options->events, true, monitor, kinds, metrics, err);
	if (options->metrics)
		return 0;
	if (monitor->machine->target_count > 0 && (fallback || options->targets) &&
	    add_globs(TARGET_METRICS, monitor, kinds, metrics, err) < 0)
		return ERROR_USAGE;
	if (fallback && add_globs(fallback, monitor, kinds, metrics, err) < 0)
		return ERROR_USAGE;
	/* A demo scenario named after a finding counts that finding's metrics on every screen. */
	if (scenario)
		findings_add_metrics(monitor->findings, scenario + 1, metrics,
				     kinds & ~KINDS_COSTLY);
	return 0;
}

static int open_recording(struct launch *launch, struct metric_set *recorded, struct error *err)
{
	struct snapshot_source *source;
	struct reader *reader;

	if (strcmp(launch->recording, "-") == 0 && isatty(STDIN_FILENO))
		return error_set(err, ERROR_USAGE,
				 "standard input is a terminal; pipe a recording in");
	reader = reader_open(launch->recording, err);
	if (reader && range_apply(reader, launch->options->from, launch->options->to, err) < 0) {
		reader_close(reader);
		return error_code(err);
	}
	source = reader ? replay_source(reader, err) : NULL;
	if (!source)
		return error_code(err);
	launch->monitor =
		launch_source(launch->options, source, reader_machine(reader), &launch->warnings);
	reader_recorded_metrics(reader, launch->monitor->catalog, recorded, &launch->warnings);
	return 0;
}

/* Opens the real machine, or the demo with --demo. Returns NULL on failure. */
static struct monitor *open_host(const struct options *options, const struct scope *scope,
				 struct warnings *warnings, struct error *err)
{
	const char *const *targets = options->demo ? NULL : (const char *const *)options->targets;
	struct ini config = { 0 };
	struct monitor *monitor;

	config_load(&config, warnings);
	monitor = monitor_open_host(host_named(options->demo), &config, scope, targets, err);
	if (monitor)
		apply_config(monitor, options, &config, warnings);
	if (monitor && !options->demo) {
		stack_overrides_check(&config, monitor->machine, warnings);
		clusters_check(&config, monitor->machine, warnings);
	}
	if (monitor && options->targets && !targets)
		warnings_add(warnings, "-p and -G have no effect on the demo");
	if (monitor && monitor->scope.user_only)
		warnings_add(warnings, "only user mode is counted: counting kernel mode needs "
				       "CAP_PERFMON or a lower perf_event_paranoid");
	ini_clear(&config);
	return monitor;
}

/* The resctrl groups come first, because the monitor discovers groups when it opens. */
static int open_live(struct launch *launch, struct error *err)
{
	const struct options *options = launch->options;

	if (options->mbm_groups && options->demo)
		return error_set(err, ERROR_USAGE, "--mbm-groups is for the host, not for --demo");
	if (options->mbm_groups) {
		struct kernel *kernel = host_kernel_new(NULL);
		struct machine *machine = kernel->ops->describe(kernel, err);
		int status = machine ? core_groups_create(&launch->groups, "", machine,
							  &options->scope, &launch->warnings, err)
				     : error_code(err);

		machine_unref(machine);
		kernel->ops->free(kernel);
		if (status < 0)
			return status;
	}
	launch->monitor = open_host(options, launch->all_sockets ? NULL : &options->scope,
				    &launch->warnings, err);
	return launch->monitor ? 0 : error_code(err);
}

/*
 * Reports of a recording default to the recorded metrics, at the recorded places unless --per is
 * given. The screen has views for the built-in metrics, so it adds only the other recorded ones.
 */
static int select_metrics(struct launch *launch, const struct metric_set *recorded,
			  struct error *err)
{
	const struct options *options = launch->options;
	bool as_recorded = recorded->count > 0 && !options->metrics && !options->events;
	int status = launch_metrics(options, launch->monitor,
				    as_recorded ? NULL : launch->default_metrics, launch->kinds,
				    &launch->metrics, err);

	for (size_t i = 0; i < recorded->count; i++) {
		const struct metric_ref *ref = &recorded->items[i];

		if (launch->for_screen && ref->metric->origin != METRIC_BUILT_IN)
			metric_set_add(&launch->metrics, ref->metric, ref->kinds);
		else if (!launch->for_screen && as_recorded)
			metric_set_add(&launch->metrics, ref->metric,
				       options->per ? launch->kinds : launch->kinds & ref->kinds);
	}
	return status;
}

int launch_open(struct launch *launch, struct error *err)
{
	struct metric_set recorded = { 0 };
	int status =
		launch->recording ? open_recording(launch, &recorded, err) : open_live(launch, err);

	if (status == 0)
		status = select_metrics(launch, &recorded, err);
	if (status < 0 || !launch->for_screen)
		print_warnings(&launch->warnings);
	if (launch->monitor && !launch->for_screen)
		print_warnings(external_events_warnings(launch->monitor->external));
	launch->had_value = xcalloc(launch->metrics.count + 1, sizeof(*launch->had_value));
	metric_set_clear(&recorded);
	return status;
}

void launch_close(struct launch *launch)
{
	metric_set_clear(&launch->metrics);
	free(launch->had_value);
	monitor_close(launch->monitor);
	warnings_clear(&launch->warnings);
	core_groups_remove(&launch->groups);
}

static int open_for_screen(const struct options *options, struct monitor **monitor,
			   struct metric_set *extra, struct warnings *warnings, struct error *err)
{
	*monitor = open_host(options, &options->scope, warnings, err);
	if (!*monitor)
		return error_code(err);
	return launch_metrics(options, *monitor, NULL, KINDS_ALL & ~KINDS_COSTLY, extra, err);
}

/* The screen's demo key calls this to open the demo from the real machine, or the reverse. */
static int open_other(const void *context, struct monitor **monitor, struct metric_set *extra,
		      struct warnings *warnings, struct error *err)
{
	struct options other = *(const struct options *)context;

	other.demo = other.demo ? NULL : "";
	return open_for_screen(&other, monitor, extra, warnings, err);
}

static int open_target(const void *context, const char *target, struct monitor **monitor,
		       struct metric_set *extra, struct warnings *warnings, struct error *err)
{
	struct options narrowed = *(const struct options *)context;

	narrowed.demo = NULL;
	narrowed.targets = (char *[]){ (char *)target, NULL };
	return open_for_screen(&narrowed, monitor, extra, warnings, err);
}

struct screen_options launch_screen_options(const struct options *options)
{
	return (struct screen_options){
		.theme = options->theme,
		.view = options->view,
		.events_dir = options->events_dir,
		.interval_ns = options->interval_ns,
		.count = options->count,
		.sockets = options->scope.sockets,
		.ascii = options->ascii,
		.no_color = options->no_color,
		.metrics_given = options->events || options->metrics,
		.open_other = open_other,
		.open_target = open_target,
		.context = options,
	};
}

int64_t launch_interval_ns(const struct options *options)
{
	return options->interval_ns ? options->interval_ns : NS_PER_S;
}

unsigned int launch_kinds(const struct options *options, unsigned int fallback)
{
	return options->per ? options->per : fallback;
}
