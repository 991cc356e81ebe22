/* Tests the monitor on a simulated server, while the machine or the requested metrics change. */
#include "backend/monitor/monitor.h"

#include "backend/base/clock.h"
#include "backend/machine/json.h"
#include "backend/model/history.h"
#include "backend/model/summary.h"
#include "backend/record/metrics_record.h"
#include "tests/support/screen.h"
#include "tests/support/test.h"

static const char users_file[] = "[metric my.threads]\n"
				 "formula = cpu.ipc / cpu.ipc * (2 if smt else 1)\n"
				 "[metric my.backend]\n"
				 "formula = 100 * tma.backend\n"
				 "[metric my.reads]\n"
				 "formula = 2 * mem.read\n";

/* This monitor's source steps the simulated server directly, with no sampler thread. */
struct fixture {
	struct snapshot_source source;
	struct simulated *simulated;
	struct monitor *monitor;
	struct metric_set metrics;
};

static int take(struct snapshot_source *source, struct snapshot *snapshot, struct error *err)
{
	struct simulated *simulated = ((struct fixture *)source)->simulated;

	(void)err;
	sim_start_truth(simulated->kernel);
	simulated_step(simulated);
	snapshot_copy(snapshot, &simulated->snapshot);
	return 1;
}

static void set_request(struct snapshot_source *source, struct request *request,
			struct timing timing)
{
	collector_set_request(((struct fixture *)source)->simulated->collector, request, timing);
}

static void free_nothing(struct snapshot_source *source)
{
	(void)source;
}

static void set_smt(struct simulated *simulated, bool on)
{
	FOR_EACH_PLACE(core, simulated->machine->kinds[PLACE_CORE])
		sim_set_online(simulated->kernel,
			       places_in(simulated->machine, core, PLACE_CPU).first[1].name, on);
}

/* Opens the monitor on `first`, which it then owns. The collector still sees the real server. */
static void start(struct fixture *fixture, struct machine *first, const char *globs)
{
	static const struct source_ops ops = { .take = take,
					       .set_request = set_request,
					       .free = free_nothing };
	struct simulated *simulated = fixture->simulated;
	struct warnings warnings = { 0 };
	struct ini ini = { 0 };
	struct error err;

	machine_index_places(first);
	collector_free(simulated->collector);
	simulated->collector = collector_new(simulated->kernel, simulated->platform, first, NULL);
	fixture->source = (struct snapshot_source){ .ops = &ops, .fd = -1 };
	fixture->monitor = monitor_open_source(&fixture->source, first);
	machine_unref(first);
	ini_add_text(&ini, "config", users_file, &warnings);
	catalog_load(fixture->monitor->catalog, &ini, METRIC_USER, &warnings);
	ini_clear(&ini);
	assert_int_equal(warnings.count, 0);
	assert_int_equal(metric_set_add_globs(&fixture->metrics, fixture->monitor->catalog, globs,
					      KINDS_ALL, &err),
			 0);
	metric_set_add(
		&fixture->metrics,
		catalog_event_metric(fixture->monitor->catalog, "mine", "instructions", &err),
		KINDS_ALL);
	monitor_set_metrics(fixture->monitor, &fixture->metrics,
			    (struct timing){ .interval_ns = NS_PER_S });
}

static struct machine *describe(const struct fixture *fixture)
{
	struct kernel *kernel = fixture->simulated->kernel;
	struct error err;

	return kernel->ops->describe(kernel, &err);
}

static void finish(struct fixture *fixture)
{
	metric_set_clear(&fixture->metrics);
	monitor_close(fixture->monitor);
	simulated_free(fixture->simulated);
}

static void run(struct fixture *fixture, int intervals)
{
	struct error err;

	while (intervals > 0)
		intervals -= monitor_next(fixture->monitor, &err) == MONITOR_INTERVAL;
}

/* Looks the metric up in the original catalog, as a report does. */
static struct value value_at(const struct fixture *fixture, const char *name)
{
	struct model *model = fixture->monitor->model;

	return model_value(model, catalog_metric(fixture->monitor->catalog, name),
			   model_machine(model)->places);
}

static double truth(const struct fixture *fixture, const char *name)
{
	return sim_truth(fixture->simulated->kernel, name, "system");
}

static void top_down_is_right_once_smt_comes_on(void **state)
{
	struct fixture fixture = { .simulated = simulated_new("skx:cha-hot-slice") };
	struct history *history = history_new();
	const struct metric *threads;
	struct statistics statistics = { 0 };
	struct summary *summary;
	struct model *model;
	float points[4];

	(void)state;
	set_smt(fixture.simulated, false);
	start(&fixture, describe(&fixture), "my.threads,my.backend,tma.backend,tma.retiring");
	model = fixture.monitor->model;
	threads = fixture.metrics.items->metric;
	summary = summary_new(&fixture.metrics);
	for (int i = 0; i < 4; i++) {
		if (i == 1)
			set_smt(fixture.simulated, true);
		run(&fixture, 1);
		history_add(history, model, &fixture.metrics);
		summary_add(summary, model, NULL);
	}
	assert_near(value_at(&fixture, "tma.backend").number, truth(&fixture, "tma.backend"), 0.02);
	assert_near(value_at(&fixture, "tma.retiring").number, truth(&fixture, "tma.retiring"),
		    0.02);
	assert_near(value_at(&fixture, "my.backend").number, 100 * truth(&fixture, "tma.backend"),
		    2);
	assert_true(value_ok(value_at(&fixture, "mine")));

	history_series(history, threads, model_machine(model)->places, points, ARRAY_SIZE(points));
	assert_near(points[0], 1, 1e-6);
	assert_true(isnan(points[1])); /* the interval in which SMT came on */
	assert_near(points[3], 2, 1e-6);
	assert_true(summary_next(summary, fixture.metrics.items, &statistics));
	assert_near(statistics.mean.number, (1 + 2 + 2) / 3.0, 0.01);
	summary_free(summary);
	history_free(history);
	finish(&fixture);
}

static void a_replay_compiles_the_users_formulas_for_each_machine(void **state)
{
	struct fixture fixture = { .simulated = simulated_new("skx") };
	struct warnings warnings = { 0 };
	struct metric_set recorded = { 0 };
	struct text record = { 0 };
	struct catalog *bare;
	struct model *replay;
	struct error err;

	(void)state;
	set_smt(fixture.simulated, false);
	start(&fixture, describe(&fixture), "my.threads");
	bare = catalog_new(fixture.monitor->platform, fixture.monitor->machine);
	replay = model_new(bare, fixture.monitor->platform, fixture.monitor->machine);
	assert_true(metrics_record_put(&record, &fixture.metrics));
	metrics_record_get(wire_over(&record), bare, &recorded, &warnings);
	assert_int_equal(warnings.count, 0);
	for (int threads = 1; threads <= 2; threads++) {
		for (int i = 0; i < 5; i++) {
			monitor_next(fixture.monitor, &err);
			model_update(replay, &fixture.monitor->snapshot);
		}
		assert_near(
			model_value(replay, recorded.items->metric, model_machine(replay)->places)
				.number,
			threads, 1e-6);
		set_smt(fixture.simulated, true);
	}
	metric_set_clear(&recorded);
	text_clear(&record);
	model_free(replay);
	catalog_free(bare);
	finish(&fixture);
}

static struct machine *without_family(struct machine *machine, const char *name)
{
	json_t *json = machine_to_json(machine);
	struct error err;
	struct machine *less;

	json_array_remove(json_object_get(json, "families"),
			  (size_t)(machine_family(machine, name) - machine->families));
	less = machine_from_json(json, &err);
	json_decref(json);
	return less;
}

static void a_pmu_that_appears_is_counted(void **state)
{
	struct fixture fixture = { .simulated = simulated_new("skx") };

	(void)state;
	start(&fixture, without_family(fixture.simulated->machine, "uncore_imc"), "my.reads");
	run(&fixture, 1);
	assert_int_equal(value_at(&fixture, "my.reads").state, VALUE_UNAVAILABLE);
	sim_set_watchdog(fixture.simulated->kernel, true); /* makes the kernel report a change */
	run(&fixture, 2);
	assert_near(value_at(&fixture, "my.reads").number, 2 * truth(&fixture, "mem.read"),
		    0.02 * truth(&fixture, "mem.read"));
	finish(&fixture);
}

/* Before Ice Lake, a thread has top-down values only while it has a core to itself. */
static void procs_follows_the_machine(void **state)
{
	struct screen *screen = screen_new("skx", 120, 30);
	unsigned int with_smt;

	(void)state;
	screen_keys(screen, "7");
	screen_wait(screen, 2);
	with_smt = procs_table(screen->ui->session.monitor->procs)->lacking;
	set_smt(screen->simulated, false);
	screen_wait(screen, 3);
	assert_int_not_equal(with_smt, 0);
	assert_int_equal(procs_table(screen->ui->session.monitor->procs)->lacking, 0);
	screen_free(screen);
}

static void every_screen_draws_after_smt_changes(void **state)
{
	struct screen *screen = screen_new("skx", 120, 30);

	(void)state;
	for (char key[] = "1"; *key <= '9'; ++*key) {
		screen_keys(screen, key);
		screen_wait(screen, 1);
		set_smt(screen->simulated, *key % 2 == 0);
		for (int i = 0; i < 3; i++) {
			screen_wait(screen, 1);
			assert_shows(screen, "DEMO");
		}
	}
	screen_free(screen);
}

static void events_from_the_command_line_come_first_on_the_screen(void **state)
{
	struct options options = { .events = (char[]){ "branch-misses" } };
	struct simulated *simulated = simulated_new("icx");
	struct screen *screen;
	struct monitor *monitor;

	(void)state;
	/* There are enough descriptors for one event on each of the 160 CPUs, but not for two. */
	sim_set_descriptor_limit(simulated->kernel, 200);
	screen = screen_on(simulated, &options, 80, 24);
	monitor = screen->ui->session.monitor;
	screen_wait(screen, 1);
	assert_true(value_ok(model_value(monitor->model,
					 catalog_metric(monitor->catalog, "branch-misses"),
					 model_machine(monitor->model)->places)));
	screen_free(screen);
}

/* The user changes screen every 1.6 s, which is less than the interval. */
static void changing_events_loses_no_time(void **state)
{
	static const char *const screens[] = { "mem.read,cha.*", "mem.read,upi.*" };
	struct simulated *simulated = simulated_new("icx");
	struct kernel *kernel = simulated->kernel;
	int64_t start_ns = kernel->ops->now_ns(kernel, CLOCK_MONOTONIC);
	double covered = 0;

	(void)state;
	for (int i = 0; i <= 6; i++) {
		sim_set_time(kernel, start_ns + i * (1600 * NS_PER_MS));
		simulated_set_metrics(simulated, screens[i % 2], KINDS_COARSE, 2);
		while (simulated_step(simulated))
			if (value_ok(simulated_value(simulated, "mem.read", "system")))
				covered += model_interval(simulated->model)->seconds;
	}
	assert_near(covered, 6 * 1.6, 0.001);
	simulated_free(simulated);
}

static void highest_sees_the_intervals_that_nobody_looked_at(void **state)
{
	static const char text[] = "[metric my.top]\nformula = highest(mem.read)\n";
	struct simulated *simulated = simulated_new("icx");
	struct warnings warnings = { 0 };
	struct ini ini = { 0 };
	double most = 0;

	(void)state;
	ini_add_text(&ini, "config", text, &warnings);
	catalog_load(simulated->catalog, &ini, METRIC_USER, &warnings);
	simulated_set_metrics(simulated, "my.top", KINDS_COARSE, 1);
	for (int i = 0; i < 100; i++) {
		simulated_run(simulated, 1);
		most = fmax(most, simulated_value(simulated, "mem.read", "system").number);
	}
	assert_true(most > simulated_value(simulated, "mem.read", "system").number);
	assert_near(simulated_value(simulated, "my.top", "system").number, most, 0);
	ini_clear(&ini);
	simulated_free(simulated);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(top_down_is_right_once_smt_comes_on),
		cmocka_unit_test(a_replay_compiles_the_users_formulas_for_each_machine),
		cmocka_unit_test(a_pmu_that_appears_is_counted),
		cmocka_unit_test(procs_follows_the_machine),
		cmocka_unit_test(every_screen_draws_after_smt_changes),
		cmocka_unit_test(events_from_the_command_line_come_first_on_the_screen),
		cmocka_unit_test(changing_events_loses_no_time),
		cmocka_unit_test(highest_sees_the_intervals_that_nobody_looked_at),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
