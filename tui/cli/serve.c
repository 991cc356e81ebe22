/* `uncoretop serve` is a Prometheus exporter. A scrape reads the model, never the counters. */
#include "backend/report/prometheus.h"
#include "tui/cli/commands.h"
#include "tui/cli/http.h"
#include "tui/cli/outputs.h"

#define DEFAULT_ADDRESS "127.0.0.1:9747"

/* The first interval is at most this long, so that an early scrape already has values. */
#define FIRST_NS NS_PER_S

static const struct text *page(void *exposition)
{
	return exposition_page(exposition);
}

int exporter_open(struct exporter *exporter, const struct launch *launch, struct error *err)
{
	const struct monitor *monitor = launch->monitor;
	struct http_site site = {
		.listen = launch->options->listen ? launch->options->listen : DEFAULT_ADDRESS,
		.deadline_ms = HTTP_DEADLINE_MS,
		.page = page,
	};

	*exporter = (struct exporter){ .launch = launch };
	metric_set_copy(&exporter->metrics, &launch->metrics);
	for (size_t i = 0; i < exporter->metrics.count; i++)
		exporter->metrics.items[i].kinds &= launch_kinds(launch->options, EXPORTER_KINDS);
	site.context = exporter->exposition = exposition_new(
		monitor->model, monitor->findings, &exporter->metrics, monitor_label(monitor), err);
	exporter->http = site.context ? http_open(site, err) : NULL;
	return exporter->http ? 0 : error_code(err);
}

void exporter_announce(const struct exporter *exporter)
{
	print_notice("serving %s%s", exporter->launch->options->demo ? "simulated values at " : "",
		     http_url(exporter->http));
}

void exporter_close(struct exporter *exporter)
{
	if (exporter->http)
		http_close(exporter->http);
	exposition_free(exporter->exposition);
	metric_set_clear(&exporter->metrics);
}

static int export_interval(void *context, enum monitor_event event, struct error *err)
{
	const struct exporter *exporter = context;

	if (event != MONITOR_INTERVAL)
		return LOOP_CONTINUE;
	exposition_add(exporter->exposition);
	if (model_interval(exporter->launch->monitor->model)->number > 1)
		return LOOP_CONTINUE;
	if (outcome_check_interval(exporter->launch, err) < 0)
		return error_code(err);
	print_missing(exporter->launch);
	print_skipped_cpus_if_needed(exporter->launch);
	return LOOP_CONTINUE;
}

static void wait_for_requests(void *exporter, struct loop_wait *wait)
{
	http_prepare(((struct exporter *)exporter)->http, wait);
}

static int answer_requests(void *exporter, const struct loop_wait *wait, struct error *err)
{
	(void)wait, (void)err;
	return http_step(((struct exporter *)exporter)->http) ? LOOP_CONTINUE : LOOP_STOP;
}

struct loop_output exporter_output(struct exporter *exporter)
{
	return (struct loop_output){ .context = exporter,
				     .prepare = wait_for_requests,
				     .update = export_interval,
				     .wake = answer_requests };
}

static enum exit_status run_serve(const struct options *options)
{
	struct launch launch = { .options = options,
				 .default_metrics = DEFAULT_METRICS,
				 .kinds = launch_kinds(options, EXPORTER_KINDS) };
	struct timing timing = { .interval_ns = launch_interval_ns(options), .first_ns = FIRST_NS };
	struct outcome outcome = { .launch = &launch };
	struct exporter exporter = { 0 };
	struct loop_output outputs[] = { outcome_output(&outcome), exporter_output(&exporter) };
	struct error err;
	int status = launch_open(&launch, &err);

	if (status == 0)
		status = exporter_open(&exporter, &launch, &err);
	if (status == 0) {
		monitor_set_metrics(launch.monitor, &launch.metrics, timing);
		exporter_announce(&exporter);
		status = loop_run(launch.monitor, outputs, ARRAY_SIZE(outputs), &err);
	}
	exporter_close(&exporter);
	launch_close(&launch);
	return exit_status_of(status, &err);
}

const struct command serve_command = {
	.name = "serve",
	.usage = "[OPTIONS]",
	.summary = "a Prometheus endpoint at /metrics",
	.options = "listen interval metrics event per cpu socket pid cgroup demo events-dir",
	.run = run_serve,
};
