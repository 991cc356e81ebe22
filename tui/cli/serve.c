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
	 KIND(PLACE_DEVICE) | KIND(PLACE_TASK))

static const struct text *page(void *exposition)
{
	return exposition_page(exposition);
}

static int take_snapshot(struct monitor *monitor, const struct want *want,
			 struct exposition *exposition, struct error *err)
{
	int news = monitor_next(monitor, err);

	if (news != MONITOR_INTERVAL)
		return news < 0 ? news : 0;
	exposition_add(exposition);
	say_endings(monitor);
	if (model_interval(monitor->model)->number > 1)
		return 0;
	return reporter_say_missing(monitor->model, want, err);
}

static int serve(const struct options *options, struct monitor *monitor, const struct want *want,
		 struct exposition *exposition, struct error *err)
{
	struct http_site site = {
		.listen = options->listen ? options->listen : DEFAULT_ADDRESS,
		.deadline_ms = HTTP_DEADLINE_MS,
		.page = page,
		.context = exposition,
		.wake_fd = monitor->feed->fd,
	};
	struct http *http = http_open(site, err);
	int status = 0;

	if (!http)
		return error_code(err);
	monitor_want(
		monitor, want,
		(struct pace){ .interval_ns = launch_interval_ns(options), .first_ns = FIRST_NS });
	say("serving %s%s", options->demo ? "simulated figures at " : "", http_url(http));
	while (status == 0 && http_step(http))
		status = take_snapshot(monitor, want, exposition, err);
	http_close(http);
	return status;
}

static int run_serve(const struct options *options, struct error *err)
{
	struct problems problems = { 0 };
	struct monitor *monitor = launch_monitor(options, options->demo, &problems, err);
	struct exposition *exposition = NULL;
	struct want want = { 0 };
	int status;

	say_problems(&problems);
	if (!monitor)
		return error_code(err);
	status = launch_want(options, monitor, WANT_OVERVIEW,
			     options->per ? launch_kinds(options, options->per) : DEFAULT_KINDS,
			     &want, err);
	say_problems(library_problems(monitor->library));
	if (status == 0)
		exposition = exposition_new(monitor->model, monitor->findings, &want,
					    monitor_source(monitor), err);
	status = exposition ? serve(options, monitor, &want, exposition, err) : error_code(err);
	exposition_free(exposition);
	want_clear(&want);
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
