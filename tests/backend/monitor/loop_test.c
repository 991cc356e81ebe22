/* Tests the event loop, on a scripted source and on the demo's sampler. */
#include "backend/monitor/loop.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/procs/procs.h"
#include "backend/sim/sim.h"
#include "tests/support/test.h"

/* This output counts its events. It returns `result` at the first event of kind `stop_at`. */
struct event_counts {
	enum monitor_event stop_at;
	int result;
	int seen[MONITOR_END + 1];
	int wakes;
};

static int count_event(void *context, enum monitor_event event, struct error *err)
{
	struct event_counts *counts = context;

	(void)err;
	counts->seen[event]++;
	return event == counts->stop_at ? counts->result : LOOP_CONTINUE;
}

static struct monitor *open_demo(void)
{
	struct error err;
	struct monitor *monitor = monitor_open_host(sim_host("icx"), NULL, NULL, NULL, &err);
	struct metric_set metrics = { 0 };

	assert_non_null(monitor);
	metric_set_add(&metrics, catalog_metric(monitor->catalog, "mem.read"), KINDS_COARSE);
	monitor_set_metrics(monitor, &metrics, (struct timing){ .interval_ns = 20 * NS_PER_MS });
	metric_set_clear(&metrics);
	return monitor;
}

static void every_output_sees_a_stop_but_a_failure_ends_the_event(void **state)
{
	struct event_counts first = { .stop_at = MONITOR_INTERVAL, .result = LOOP_STOP };
	struct event_counts second = { 0 };
	struct loop_output outputs[] = { { .context = &first, .update = count_event },
					 { .context = &second, .update = count_event } };
	struct monitor *monitor = open_demo();
	struct error err;

	(void)state;
	assert_int_equal(loop_run(monitor, outputs, 2, &err), 0);
	assert_int_equal(second.seen[MONITOR_INTERVAL], 1);
	first.result = -EIO;
	assert_int_equal(loop_run(monitor, outputs, 2, &err), -EIO);
	assert_int_equal(first.seen[MONITOR_INTERVAL], 2);
	assert_int_equal(second.seen[MONITOR_INTERVAL], 1);
	monitor_close(monitor);
}

static void any_output_can_use_the_process_table(void **state)
{
	struct event_counts counts = { .stop_at = MONITOR_PROCESSES, .result = LOOP_STOP };
	struct loop_output output = { .context = &counts, .update = count_event };
	struct monitor *monitor = open_demo();
	struct error err;

	(void)state;
	procs_request(monitor->procs, &(struct scan_request){ 0 });
	assert_int_equal(loop_run(monitor, &output, 1, &err), 0);
	assert_true(procs_table(monitor->procs)->count > 0);
	monitor_close(monitor);
}

static int take_nothing_more(struct snapshot_source *source, struct snapshot *snapshot,
			     struct error *err)
{
	(void)source, (void)snapshot, (void)err;
	return SOURCE_END;
}

static void close_source(struct snapshot_source *source)
{
	close(source->fd);
}

/* This skips the source in the first iteration, and never lets the loop sleep. */
static void wake_at_once(void *context, struct loop_wait *wait)
{
	wait->skip_source = ((struct event_counts *)context)->wakes == 0;
	wait->deadline_ns = 0;
}

static int count_wake(void *context, const struct loop_wait *wait, struct error *err)
{
	(void)wait, (void)err;
	((struct event_counts *)context)->wakes++;
	return LOOP_CONTINUE;
}

static void an_output_can_skip_the_source_and_outlive_it(void **state)
{
	static const struct source_ops ops = { .take = take_nothing_more, .free = close_source };
	struct snapshot_source source = { .ops = &ops, .fd = eventfd(1, 0), .recorded = true };
	struct event_counts counts = { 0 };
	struct loop_output output = { .context = &counts,
				      .prepare = wake_at_once,
				      .update = count_event,
				      .wake = count_wake,
				      .outlives_source = true };
	struct monitor *demo = open_demo();
	struct monitor *monitor = monitor_open_source(&source, demo->machine);
	struct error err;

	(void)state;
	for (int step = 0; step < 3; step++) {
		assert_int_equal(loop_step(monitor, &output, 1, &err), LOOP_CONTINUE);
		assert_int_equal(counts.seen[MONITOR_END], step > 0);
	}
	assert_int_equal(counts.wakes, 3);

	/* Without such an output, a loop on the ended source returns instead of sleeping. */
	assert_int_equal(loop_run(monitor, &(struct loop_output){ 0 }, 1, &err), 0);
	monitor_close(monitor);
	monitor_close(demo);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_output_sees_a_stop_but_a_failure_ends_the_event),
		cmocka_unit_test(any_output_can_use_the_process_table),
		cmocka_unit_test(an_output_can_skip_the_source_and_outlive_it),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
