/* `uncoretop serve`: a Prometheus exporter. Scrapes read the model; only the sampler reads
 * counters. */

#include "backend/base/clock.h"
#include "backend/report/prometheus.h"
#include "tui/cli/commands.h"
#include "tui/cli/http.h"
#include "tui/cli/launch.h"
#include "tui/cli/reporter.h"

#define DEFAULT_ADDRESS "127.0.0.1:9747"

/* So that the first scrape has figures, however long the interval. */
#define FIRST_NS NS_PER_S

/* The places that name what is at fault, without a series for each CPU, slice and channel. */
#define DEFAULT_KINDS                                                            \
	(KINDS_COARSE | KIND(PLACE_NODE) | KIND(PLACE_UPI) | KIND(PLACE_STACK) | \
	 KIND(PLACE_DEVICE) | KIND(PLACE_TARGET))

static const struct text *page(void *exposition)
{
	return exposition_page(exposition);
}

static int take_snapshot(struct monitor *monitor, const struct metric_set *metrics,
			 struct exposition *exposition, struct error *err)
{
	int result = monitor_next(monitor, err);

	if (result != MONITOR_INTERVAL)
		return result < 0 ? result : 0;
	exposition_add(exposition);
	print_ended_targets(monitor);
	if (model_interval(monitor->model)->number > 1)
		return 0;
	return reporter_print_missing(monitor->model, metrics, err);
}

static int serve(const struct options *options, struct monitor *monitor,
		 const struct metric_set *metrics, struct exposition *exposition, struct error *err)
{
	struct http_site site = {
		.listen = options->listen ? options->listen : DEFAULT_ADDRESS,
		.deadline_ms = HTTP_DEADLINE_MS,
		.page = page,
		.context = exposition,
		.wake_fd = monitor->source->fd,
	};
	struct http *http = http_open(site, err);
	int status = 0;

	if (!http)
		return error_code(err);
	monitor_set_metrics(monitor, metrics,
			    (struct timing){ .interval_ns = launch_interval_ns(options),
					     .first_ns = FIRST_NS });
	print_notice("serving %s%s", options->demo ? "simulated figures at " : "", http_url(http));
	while (status == 0 && http_step(http))
		status = take_snapshot(monitor, metrics, exposition, err);
	http_close(http);
	return status;
}

static int run_serve(const struct options *options, struct error *err)
{
	struct warnings warnings = { 0 };
	struct monitor *monitor = launch_monitor(options, options->demo, &warnings, err);
	struct exposition *exposition = NULL;
	struct metric_set metrics = { 0 };
	int status;

	print_warnings(&warnings);
	if (!monitor)
		return error_code(err);
	status = launch_metrics(options, monitor, DEFAULT_METRICS,
				options->per ? launch_kinds(options, options->per) : DEFAULT_KINDS,
				&metrics, err);
	print_warnings(external_events_warnings(monitor->external));
	if (status == 0)
		exposition = exposition_new(monitor->model, monitor->findings, &metrics,
					    monitor_label(monitor), err);
	status = exposition ? serve(options, monitor, &metrics, exposition, err) : error_code(err);
	exposition_free(exposition);
	metric_set_clear(&metrics);
	monitor_close(monitor);
	return status;
}

const struct command serve_command = {
	.name = "serve",
	.usage = "[OPTIONS]",
	.summary = "a Prometheus endpoint at /metrics",
	.options = "listen interval metrics event per cpu socket pid cgroup demo events-dir",
	.run = run_serve,
};
