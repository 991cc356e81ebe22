#include "tui/cli/launch.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/config/config.h"
#include "backend/machine/stacks.h"
#include "backend/record/replay.h"
#include "tui/cli/hosts.h"

static void equip(struct monitor *monitor, const struct options *options, const struct ini *config,
		  struct warnings *warnings)
{
	const struct ini_entry *entry = ini_find(config, "events", "dir");
	const char *dir = options->events_dir || !entry ? options->events_dir : ini_plain(entry);

	monitor->external = external_events_new(monitor->catalog, dir);
	/* Events are found as formulas name them, but Intel's metrics must be there first. */
	for (size_t i = 0; i < config->count; i++)
		if (strcasestr(config->entries[i].value, INTEL_PREFIX) &&
		    config_holds_formulas(config->entries[i].section))
			external_events_add_intel(monitor->external);
	catalog_load(monitor->catalog, config, METRIC_USER, warnings);
	findings_load(monitor->findings, config, warnings);
}

struct monitor *launch_monitor(const struct options *options, const char *demo,
			       struct warnings *warnings, struct error *err)
{
	struct monitor *monitor;
	struct ini config = { 0 };

	config_load(&config, warnings);
	monitor = monitor_open_host(host_named(demo), &config, &options->scope,
				    demo ? NULL : (const char *const *)options->targets, err);
	if (monitor)
		equip(monitor, options, &config, warnings);
	if (monitor && !demo)
		stack_overrides_check(&config, monitor->machine, warnings);
	if (monitor && demo && options->target_count > 0)
		warnings_add(warnings, "-p and -G do not narrow the demo");
	if (monitor && monitor->scope.user_only)
		warnings_add(warnings,
			     "only user mode is counted: the kernel's share needs more rights");
	ini_clear(&config);
	return monitor;
}

struct monitor *launch_source(const struct options *options, struct snapshot_source *source,
			      struct machine *machine, struct warnings *warnings)
{
	struct monitor *monitor = monitor_open_source(source, machine);
	struct ini config = { 0 };

	config_load(&config, warnings);
	equip(monitor, options, &config, warnings);
	ini_clear(&config);
	return monitor;
}

struct monitor *launch_recording(const struct options *options, const char *path,
				 struct metric_set *recorded, struct warnings *warnings,
				 struct error *err)
{
	struct monitor *monitor;
	struct reader *reader;
	struct snapshot_source *source;

	if (strcmp(path, "-") == 0 && isatty(STDIN_FILENO)) {
		error_fill(err, ERROR_USAGE, "standard input is a terminal; pipe a recording in");
		return NULL;
	}
	reader = reader_open(path, err);
	source = reader ? replay_source(reader, err) : NULL;
	if (!source)
		return NULL;
	monitor = launch_source(options, source, reader_machine(reader), warnings);
	reader_recorded_metrics(reader, monitor->catalog, recorded, warnings);
	return monitor;
}

static int want_events(const char *list, struct monitor *monitor, unsigned int kinds,
		       struct metric_set *metrics, struct error *err)
{
	struct event_specs specs = { 0 };
	int status = event_specs_add(&specs, list, err);

	if (status == 0 && specs.count == 0)
		status = error_set(err, ERROR_USAGE, "'%.100s' holds no event to count", list);
	for (size_t i = 0; status == 0 && i < specs.count; i++) {
		const struct event_spec *spec = &specs.items[i];
		const struct metric *metric =
			catalog_event_metric(monitor->catalog, spec->name, spec->text, err);
		struct metric_ref *wanted = metric ? metric_set_add(metrics, metric, kinds) : NULL;

		if (wanted)
			*wanted = (struct metric_ref){ metric, wanted->kinds, spec->group,
						       .first = true };
		else
			status = ERROR_USAGE;
	}
	event_specs_clear(&specs);
	return status;
}

static bool has_intel_metrics(const struct catalog *catalog)
{
	for (size_t id = 0; id < catalog_count(catalog); id++)
		if (catalog_at(catalog, id)->origin == METRIC_INTEL)
			return true;
	return false;
}

/* Intel's files are read only if a glob matches nothing without them. */
static int want_metrics(const char *globs, struct monitor *monitor, unsigned int kinds,
			struct metric_set *metrics, struct error *err)
{
	if (metric_set_add_globs(metrics, monitor->catalog, globs, kinds, err) == 0)
		return 0;
	external_events_add_intel(monitor->external);
	if (metric_set_add_globs(metrics, monitor->catalog, globs, kinds, err) == 0)
		return 0;
	if (strcasestr(globs, INTEL_PREFIX) && !has_intel_metrics(monitor->catalog))
		return error_set(err, ERROR_USAGE,
				 "the " INTEL_PREFIX
				 "* metrics need Intel's files for this CPU; see --events-dir");
	return ERROR_USAGE;
}

int launch_metrics(const struct options *options, struct monitor *monitor, const char *fallback,
		   unsigned int kinds, struct metric_set *metrics, struct error *err)
{
	const char *globs = options->metrics || options->events ? options->metrics : fallback;
	const char *scenario = options->demo ? strchr(options->demo, ':') : NULL;

	if (globs && want_metrics(globs, monitor, kinds, metrics, err) < 0)
		return ERROR_USAGE;
	/* A scenario that is named after a finding shows it, whatever the screen. */
	if (scenario && !options->metrics && !options->events &&
	    monitor->machine->origin == ORIGIN_SIMULATED)
		findings_add_metrics(monitor->findings, scenario + 1, metrics,
				     kinds & ~KINDS_COSTLY);
	return options->events ? want_events(options->events, monitor, kinds, metrics, err) : 0;
}

int launch_recorded_metrics(const struct options *options, struct monitor *monitor,
			    const struct metric_set *recorded, unsigned int kinds,
			    struct metric_set *metrics, struct error *err)
{
	if (options->metrics || options->events || recorded->count == 0)
		return launch_metrics(options, monitor, DEFAULT_METRICS, kinds, metrics, err);
	for (size_t i = 0; i < recorded->count; i++)
		metric_set_add(metrics, recorded->items[i].metric,
			       options->per ? kinds : kinds & recorded->items[i].kinds);
	return 0;
}

int64_t launch_interval_ns(const struct options *options)
{
	return options->interval_ns ? options->interval_ns : NS_PER_S;
}

unsigned int launch_kinds(const struct options *options, enum per fallback)
{
	enum per per = options->per == PER_DEFAULT ? fallback : options->per;

	if (per == PER_ALL)
		return KINDS_ALL;
	return KIND(PLACE_SYSTEM) | KIND(PLACE_TARGET) |
	       (per == PER_SOCKET ? KIND(PLACE_SOCKET) : 0);
}
