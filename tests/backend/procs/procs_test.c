/* Tests the scanning thread on the running kernel's own /proc. */
#include "backend/procs/procs.h"

#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/monitor/monitor.h"
#include "tests/support/test.h"
#include "tui/cli/hosts.h"

static const struct process_table *settle(struct procs *procs)
{
	while (procs_busy(procs)) {
		poll(&(struct pollfd){ .fd = procs_fd(procs), .events = POLLIN }, 1, 100);
		procs_take(procs);
	}
	return procs_table(procs);
}

static const struct process_row *own_row(const struct process_table *processes)
{
	for (size_t i = 0; i < processes->count; i++)
		if (processes->rows[i].pid == getpid())
			return &processes->rows[i];
	fail_msg("this process is not among the %zu rows", processes->count);
	return NULL;
}

static void it_finds_this_process_and_works_only_on_request(void **state)
{
	struct error err;
	struct host host = host_named(NULL);
	struct monitor *monitor = monitor_open(host_kernel_new(NULL), NULL, NULL, &err);
	struct scan_request request = { 0 };
	const struct process_table *processes;
	struct procs *procs;

	(void)state;
	assert_non_null(monitor);
	prctl(PR_SET_NAME, ") 1 \n(\xff");
	procs = procs_new(&host, monitor->platform, monitor->machine, &monitor->scope);
	procs_tick(procs, &(struct snapshot){ .monotonic_ns = clock_ns(CLOCK_MONOTONIC) });
	assert_int_equal(settle(procs)->number, 0);

	procs_request(procs, &request);
	processes = settle(procs);
	assert_string_equal(process_table_text(processes, own_row(processes)->name), ") 1 \n(\xff");
	request.subject = (struct scan_filter){ SCAN_THREADS, .within = own_row(processes)->id };
	procs_request(procs, &request);
	processes = settle(procs);
	assert_true(processes->count >= 3);
	assert_int_equal(processes->count, own_row(processes)->members);

	procs_request(procs, NULL);
	procs_tick(procs,
		   &(struct snapshot){ .monotonic_ns = clock_ns(CLOCK_MONOTONIC) + NS_PER_S });
	assert_int_equal(settle(procs)->number, 2);
	procs_free(procs);
	monitor_close(monitor);
}

/* Ticks at this time, and returns the number of the table that there is afterwards. */
static uint64_t table_after_tick(struct procs *procs, int64_t monotonic_ns)
{
	procs_tick(procs, &(struct snapshot){ .monotonic_ns = monotonic_ns });
	return settle(procs)->number;
}

static void a_sparing_request_waits_5_ms_per_process(void **state)
{
	struct error err;
	struct host host = host_named(NULL);
	struct monitor *monitor = monitor_open(host_kernel_new(NULL), NULL, NULL, &err);
	int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	struct procs *procs;
	int64_t period_ns;

	(void)state;
	assert_non_null(monitor);
	procs = procs_new(&host, monitor->platform, monitor->machine, &monitor->scope);
	procs_request(procs, &(struct scan_request){ .busiest = true, .sparing = true });
	assert_int_equal(table_after_tick(procs, now_ns), 1);
	assert_true(procs_table(procs)->pending);
	/* The scanner has a clock of its own, and makes no rates from less than 50 ms. */
	usleep(60000);
	now_ns += 100 * NS_PER_MS;
	assert_int_equal(table_after_tick(procs, now_ns), 2);
	assert_false(procs_table(procs)->pending);
	period_ns = (int64_t)procs_table(procs)->process_count * 5 * NS_PER_MS;
	assert_int_equal(table_after_tick(procs, now_ns + period_ns - 1), 2);
	assert_int_equal(table_after_tick(procs, now_ns + period_ns + 100 * NS_PER_MS), 3);
	procs_free(procs);
	monitor_close(monitor);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_finds_this_process_and_works_only_on_request),
		cmocka_unit_test(a_sparing_request_waits_5_ms_per_process),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
