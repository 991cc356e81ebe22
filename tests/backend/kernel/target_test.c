/* Tests -p and -G on the running kernel, against work of a known size and against perf stat. */
#include "backend/kernel/target.h"

#include <jansson.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/base/format.h"
#include "backend/machine/sysfs.h"
#include "backend/monitor/monitor.h"
#include "backend/sampler/fork_log.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

enum { PAGES = 10000, NAPS = 200, NOBODY = 65534 };

static const char *const events[] = { "page-faults", "context-switches", "task-clock" };

/* A child that carries out each command. */
struct child {
	pid_t pid;
	int commands;
	int answers;
};

struct counting {
	struct monitor *monitor;
	struct metric_set metrics;
	double sums[ARRAY_SIZE(events)];
};

static void touch_pages(void)
{
	size_t size = (size_t)getpagesize();
	char *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (int i = 0; i < PAGES; i++) {
		*(volatile char *)page = 1;
		madvise(page, size, MADV_DONTNEED);
		if (i % (PAGES / NAPS) == 0)
			usleep(50);
	}
	munmap(page, size);
}

/* Returns in a grandchild whose parent has exited. The first process stays until its input ends. */
static void daemonize(void)
{
	pid_t parent;

	if (fork() > 0) {
		wait(NULL);
		poll(&(struct pollfd){ .fd = STDIN_FILENO }, 1, -1);
		_exit(0);
	}
	setsid();
	parent = getpid();
	if (fork() > 0)
		_exit(0);
	while (getppid() == parent)
		usleep(100);
}

static void *nap(void *unused)
{
	usleep(300);
	return unused;
}

static void *start_threads_forever(void *unused)
{
	for (pthread_t thread;; usleep(20))
		if (pthread_create(&thread, NULL, nap, NULL) == 0)
			pthread_detach(thread);
	return unused;
}

/*
 * 'w' does work, and 'c' starts short-lived threads from now on. 'd', 't', 'f' and 'o' pass all
 * further commands to a daemon, a new thread, a child and an orphaned child respectively. The
 * process exits at the end of its input.
 */
static void *obey(void *unused)
{
	pthread_t thread;
	char command = 0;

	while (write(STDOUT_FILENO, "\n", 1) == 1 && read(STDIN_FILENO, &command, 1) == 1) {
		if (command == 'w')
			touch_pages();
		else if (command == 't' && pthread_create(&thread, NULL, obey, unused) == 0)
			pthread_join(thread, NULL);
		else if (command == 'c')
			pthread_create(&thread, NULL, start_threads_forever, NULL);
		else if (command == 'd')
			daemonize();
		else if (fork() > 0 && (command == 'o' || wait(NULL) > 0))
			break;
	}
	_exit(0);
}

static bool answers(const struct child *child)
{
	char answer;

	return read(child->answers, &answer, 1) == 1;
}

/* Starts a child that runs a shell command, or that reads our commands if that is NULL. */
static struct child child_start(const char *command)
{
	int commands[2];
	int replies[2];
	pid_t pid;

	assert_int_equal(pipe(commands) | pipe(replies), 0);
	pid = fork();
	if (pid == 0) {
		dup2(commands[0], STDIN_FILENO);
		dup2(replies[1], STDOUT_FILENO);
		closefrom(STDERR_FILENO + 1);
		if (command)
			execl("/bin/sh", "sh", "-c", command, NULL);
		obey(NULL);
	}
	close(commands[0]);
	close(replies[1]);
	return (struct child){ pid, commands[1], replies[0] };
}

static struct child worker_start(void)
{
	struct child child = child_start(NULL);

	assert_true(answers(&child));
	return child;
}

static void tell(const struct child *child, const char *command)
{
	assert_int_equal(write(child->commands, command, 1), 1);
	assert_true(answers(child));
}

static void child_end(const struct child *child)
{
	close(child->commands);
	waitpid(child->pid, NULL, 0);
	close(child->answers);
}

static void await(struct monitor *monitor, enum monitor_event result)
{
	struct error err;

	while (monitor_next(monitor, &err) != (int)result)
		usleep(200);
}

static void count_also(struct counting *counting, const char *event)
{
	struct error err;

	metric_set_add(&counting->metrics,
		       catalog_event_metric(counting->monitor->catalog, event, event, &err),
		       KINDS_ALL);
	monitor_set_metrics(counting->monitor, &counting->metrics,
			    (struct timing){ .interval_ns = 20 * NS_PER_MS });
	await(counting->monitor, MONITOR_NEW_PLAN);
}

static struct counting counting_start(const char *task, size_t event_count)
{
	struct error err;
	struct counting counting = {
		.monitor = monitor_open(host_kernel_new(NULL), NULL,
					(const char *const[]){ task, NULL }, &err),
	};

	if (!counting.monitor)
		fail_msg("%s", err.text);
	for (size_t i = 0; i < event_count; i++)
		count_also(&counting, events[i]);
	return counting;
}

static struct counting follow(const struct child *child, size_t event_count)
{
	char task[32];

	snprintf(task, sizeof(task), "pid%d", child->pid);
	return counting_start(task, event_count);
}

/* Adds up the intervals since the last cut or plan, until one ends after now. */
static void cut(struct counting *counting)
{
	struct model *model = counting->monitor->model;
	int64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	memset(counting->sums, 0, sizeof(counting->sums));
	do {
		await(counting->monitor, MONITOR_INTERVAL);
		for (size_t i = 0; i < counting->metrics.count; i++) {
			struct value rate =
				model_value(model, counting->metrics.items[i].metric,
					    model_machine(model)->kinds[PLACE_TARGET].first);

			counting->sums[i] +=
				value_ok(rate) ? rate.number * model_interval(model)->seconds : NAN;
		}
	} while (counting->monitor->snapshot.monotonic_ns < now_ns);
}

/* Returns the total up to the last cut, or NAN if there is no count. */
static double counted(const struct counting *counting, size_t event)
{
	return counting->sums[event];
}

static void counting_end(struct counting *counting)
{
	metric_set_clear(&counting->metrics);
	monitor_close(counting->monitor);
}

static void skip_unless_counting(void)
{
	struct child child = worker_start();
	struct counting counting = follow(&child, 1);
	double faults;

	cut(&counting);
	faults = counted(&counting, 0);
	counting_end(&counting);
	child_end(&child);
	if (isnan(faults))
		skip();
}

static struct counting follow_new_worker(struct child *child)
{
	skip_unless_counting();
	*child = worker_start();
	return follow(child, 1);
}

/* Another interval makes a new plan of the same groups. */
static void plan_the_same_again(struct counting *counting)
{
	monitor_set_metrics(counting->monitor, &counting->metrics,
			    (struct timing){ .interval_ns = 30 * NS_PER_MS });
	await(counting->monitor, MONITOR_NEW_PLAN);
}

static void assert_work_counts_once(struct counting *counting, const struct child *child)
{
	tell(child, "w");
	cut(counting);
	assert_near(counted(counting, 0), PAGES, 0.02 * PAGES);
}

static void a_later_thread_counts_once_even_across_plans(void **state)
{
	struct child child;
	struct counting counting = follow_new_worker(&child);

	(void)state;
	tell(&child, "t");
	/* Starting a thread faults too, and much more under a sanitizer. */
	cut(&counting);
	assert_work_counts_once(&counting, &child);
	plan_the_same_again(&counting);
	assert_work_counts_once(&counting, &child);
	counting_end(&counting);
	child_end(&child);
}

static void a_later_child_is_found_again_for_other_events(void **state)
{
	struct counting counting;
	struct child child;

	(void)state;
	if (access("/proc/thread-self/children", F_OK) < 0)
		skip();
	counting = follow_new_worker(&child);
	tell(&child, "f");
	count_also(&counting, events[2]);
	tell(&child, "w");
	cut(&counting);
	assert_work_counts_once(&counting, &child);
	counting_end(&counting);
	child_end(&child);
}

static void an_orphan_counts_on_through_a_plan_of_the_same_events(void **state)
{
	struct child child;
	struct counting counting = follow_new_worker(&child);

	(void)state;
	tell(&child, "o");
	assert_int_equal(waitpid(child.pid, NULL, 0), child.pid);
	tell(&child, "w");
	plan_the_same_again(&counting);
	assert_work_counts_once(&counting, &child);
	counting_end(&counting);
	child_end(&child);
}

static void a_double_forked_child_is_found_again_for_other_events(void **state)
{
	struct counting counting;
	struct fork_log log;
	struct child child;

	(void)state;
	fork_log_open(&log, getpid());
	fork_log_close(&log);
	if (log.socket < 0)
		skip();
	counting = follow_new_worker(&child);
	tell(&child, "d");
	count_also(&counting, events[2]);
	tell(&child, "w");
	cut(&counting);
	assert_work_counts_once(&counting, &child);
	counting_end(&counting);
	child_end(&child);
}

static void a_process_that_starts_threads_is_counted_at_every_start(void **state)
{
	struct child child;

	(void)state;
	skip_unless_counting();
	child = worker_start();
	tell(&child, "c");
	for (int start = 0; start < 30; start++) {
		struct counting counting = follow(&child, ARRAY_SIZE(events));

		cut(&counting);
		assert_false(isnan(counted(&counting, 0)));
		assert_false(isnan(counted(&counting, 2)));
		counting_end(&counting);
	}
	child_end(&child);
}

static void a_process_that_ends_keeps_its_last_counts(void **state)
{
	struct child child;
	struct counting counting = follow_new_worker(&child);

	(void)state;
	tell(&child, "w");
	child_end(&child);
	cut(&counting);
	assert_near(counted(&counting, 0), PAGES, 0.02 * PAGES);
	cut(&counting);
	assert_near(counted(&counting, 0), 0, 0);
	count_also(&counting, events[2]);
	cut(&counting);
	assert_true(isnan(counted(&counting, 0)));
	counting_end(&counting);
}

static void an_ending_is_told_once(void **state)
{
	struct child child = worker_start();
	struct counting counting = follow(&child, 0);
	struct warnings endings = { 0 };
	char expected[32];

	(void)state;
	snprintf(expected, sizeof(expected), "pid%d has ended", child.pid);
	monitor_warn_of_exits(counting.monitor, &endings);
	assert_int_equal(endings.count, 0);
	child_end(&child);
	if (counting.monitor->exit_fds[0] < 0) {
		counting_end(&counting);
		skip();
	}
	monitor_warn_of_exits(counting.monitor, &endings);
	monitor_warn_of_exits(counting.monitor, &endings);
	assert_int_equal(endings.count, 1);
	assert_contains(endings.texts[0], expected);
	warnings_clear(&endings);
	counting_end(&counting);
}

/* Switches happen only in the kernel, so they are either counted or refused, but never 0. */
static void count_own_process(void)
{
	struct child child = worker_start();
	struct counting counting = follow(&child, 2);
	struct kernel *kernel = host_kernel_new(NULL);
	struct error err;
	bool right;

	/* Process 1 is not this user's, and the refusal must give that as the reason. */
	if (getuid() == NOBODY && target_user_only(kernel) &&
	    (target_check_countable(kernel, "pid1", 0, &err) == 0 ||
	     !strstr(err.text, "belongs to another user")))
		_exit(2);
	tell(&child, "w");
	cut(&counting);
	right = fabs(counted(&counting, 0) - PAGES) < 0.02 * PAGES &&
		(counting.monitor->scope.user_only ? isnan(counted(&counting, 1))
						   : counted(&counting, 1) > 0);
	child_end(&child);
	_exit(!right);
}

static void an_ordinary_user_counts_their_own_process(void **state)
{
	struct sysfs fs = { .root = "" };
	int64_t paranoid = sysfs_number(&fs, 3, "/proc/sys/kernel/perf_event_paranoid");
	int status;
	pid_t pid;

	(void)state;
	sysfs_clear(&fs);
	skip_unless_counting();
	if (paranoid > 2)
		skip();
	pid = fork();
	if (pid == 0) {
		if (geteuid() == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0)
			prctl(PR_SET_DUMPABLE, 1);
		count_own_process();
	}
	assert_int_equal(waitpid(pid, &status, 0), pid);
	assert_int_equal(status, 0);
}

/* Returns false if perf cannot count there. Both tools count the same work and nothing else. */
static bool compare_with_perf(const struct tree *tree, const struct child *child, const char *task,
			      const char *target)
{
	char *command = xasprintf(
		"cd %s && exec perf stat -x, -o counts -e %s,%s,%s %s -- sh -c 'echo; cat' 2>/dev/null || exit",
		tree->root, events[0], events[1], events[2], target);
	struct counting counting = counting_start(task, ARRAY_SIZE(events));
	struct child perf = child_start(command);
	bool ready = answers(&perf);

	for (int i = 0; i < 3; i++)
		tell(child, "w");
	cut(&counting);
	child_end(&perf);
	for (size_t i = 0; ready && i < ARRAY_SIZE(events); i++) {
		char *script = xasprintf(
			"awk -F, '$3 ~ /^%s/ { print $1 * ($2 == \"msec\" ? 1e6 : 1) }' counts",
			events[i]);
		char *output = shell_run(tree, script, 0);
		double expected = strtod(output, NULL);

		if (getenv("VERBOSE"))
			print_message("%s %s: %.0f, perf %.0f\n", task, events[i],
				      counted(&counting, i), expected);
		if (i != 1 || !counting.monitor->scope.user_only)
			assert_near(counted(&counting, i), expected, 0.02 * expected);
		free(output);
		free(script);
	}
	counting_end(&counting);
	free(command);
	return ready;
}

static void a_process_counts_as_in_perf(void **state)
{
	struct child child = worker_start();
	char target[32];
	char task[32];
	bool compared;

	tell(&child, "t");
	snprintf(task, sizeof(task), "pid%d", child.pid);
	snprintf(target, sizeof(target), "-p %d", child.pid);
	compared = compare_with_perf(*state, &child, task, target);
	child_end(&child);
	if (!compared)
		skip();
}

/* Returns the directory of a new cgroup, or skips the test. */
static char *cgroup_make(const char *task)
{
	char *path = target_cgroup_path(task);

	if (!path || mkdir(path, 0755) < 0) {
		free(path);
		skip();
		return NULL;
	}
	return path;
}

static struct child worker_start_in(const struct tree *tree, const char *cgroup)
{
	struct child child = worker_start();
	char *script = xasprintf("echo %d >%s/cgroup.procs", child.pid, cgroup);

	free(shell_run(tree, script, 0));
	free(script);
	return child;
}

static void a_cgroup_counts_as_in_perf(void **state)
{
	char task[64];
	char target[64];
	struct child child;
	bool compared;
	char *path;

	skip_unless_counting();
	snprintf(task, sizeof(task), "cgroup/uncoretop-test-%d", getpid());
	snprintf(target, sizeof(target), "-a -G uncoretop-test-%d", getpid());
	path = cgroup_make(task);
	child = worker_start_in(*state, path);
	compared = compare_with_perf(*state, &child, task, target);
	child_end(&child);
	assert_int_equal(rmdir(path), 0);
	free(path);
	if (!compared)
		skip();
}

static void a_cgroup_that_is_recreated_is_counted(void **state)
{
	struct counting counting;
	struct child child;
	double while_gone;
	char task[64];
	char *path;

	skip_unless_counting();
	snprintf(task, sizeof(task), "cgroup/uncoretop-test-%d", getpid());
	path = cgroup_make(task);
	counting = counting_start(task, 1);
	assert_int_equal(rmdir(path), 0);
	for (int i = 0; i < 3; i++)
		cut(&counting);
	while_gone = counted(&counting, 0);
	assert_int_equal(mkdir(path, 0755), 0);
	child = worker_start_in(*state, path);
	cut(&counting);
	cut(&counting);
	tell(&child, "w");
	cut(&counting);
	child_end(&child);
	assert_int_equal(rmdir(path), 0);
	assert_true(isnan(while_gone));
	assert_near(counted(&counting, 0), PAGES, 0.02 * PAGES);
	counting_end(&counting);
	free(path);
}

static void a_text_report_says_why_a_metric_has_vanished(void **state)
{
	char *path, *script;
	char task[64];

	skip_unless_counting();
	snprintf(task, sizeof(task), "cgroup/uncoretop-test-%d", getpid());
	path = cgroup_make(task);
	script = xasprintf("uncoretop -f text -d 20ms -n 1000 -m os.page_faults -G %s 2>&1 | "
			   "{ read -r header; rmdir %s; grep -m 1 uncoretop:; }",
			   path, path);
	assert_shell(*state, script, 0, "os.page_faults: a target cgroup was removed");
	free(script);
	free(path);
}

static void overlapping_targets_count_once_in_the_system(void **state)
{
	struct counting counting = { 0 };
	char tasks[4][64];
	struct child child;
	struct error err;
	char *outer, *inner;
	double total = 0;
	int64_t end_ns;

	skip_unless_counting();
	snprintf(tasks[0], sizeof(tasks[0]), "cgroup/uncoretop-test-%d/kid", getpid());
	snprintf(tasks[1], sizeof(tasks[1]), "cgroup/uncoretop-test-%d", getpid());
	snprintf(tasks[2], sizeof(tasks[2]), "cgroup/./uncoretop-test-%d", getpid());
	outer = cgroup_make(tasks[1]);
	inner = cgroup_make(tasks[0]);
	child = worker_start_in(*state, inner);
	snprintf(tasks[3], sizeof(tasks[3]), "pid%d", child.pid);
	counting.monitor = monitor_open(
		host_kernel_new(NULL), NULL,
		(const char *const[]){ tasks[0], tasks[1], tasks[2], tasks[3], NULL }, &err);
	assert_non_null(counting.monitor);
	count_also(&counting, events[0]);
	tell(&child, "w");
	end_ns = clock_ns(CLOCK_MONOTONIC);
	do {
		struct model *model = counting.monitor->model;

		await(counting.monitor, MONITOR_INTERVAL);
		total += model_value(model, counting.metrics.items->metric,
				     model_machine(model)->places)
				 .number *
			 model_interval(model)->seconds;
	} while (counting.monitor->snapshot.monotonic_ns < end_ns);
	counting_end(&counting);
	child_end(&child);
	assert_int_equal(rmdir(inner) | rmdir(outer), 0);
	free(inner);
	free(outer);
	assert_near(total, PAGES, 0.05 * PAGES);
}

static int open_without_controller(struct kernel *kernel, const struct perf_event_attr *attr,
				   int pid, int cpu, int leader, unsigned long flags)
{
	(void)kernel, (void)attr, (void)pid, (void)cpu, (void)leader;
	return flags & PERF_FLAG_PID_CGROUP ? -ENOENT : -EACCES;
}

static void a_cgroup_without_the_controller_is_refused_with_that_cause(void **state)
{
	struct kernel *kernel = host_kernel_new(NULL);
	struct kernel_ops ops = *kernel->ops;
	struct error err;

	(void)state;
	ops.open = open_without_controller;
	kernel->ops = &ops;
	if (target_check("cgroup/", &err) < 0) {
		ops.free(kernel);
		skip();
	}
	assert_null(monitor_open(kernel, NULL, (const char *const[]){ "cgroup/", NULL }, &err));
	assert_contains(err.text, "no perf_event controller");
}

static void an_odd_cgroup_name_stays_text_in_every_format(void **state)
{
	static const char *const formats[][2] = { { "json", "\\\"q\\\\," },
						  { "csv", "\"\"q\\," },
						  { "text", "\"q\\," } };
	char *outputs[ARRAY_SIZE(formats)];
	char task[64];
	json_t *json;
	char *path;

	skip_unless_counting();
	snprintf(task, sizeof(task), "cgroup/%d\033[2J\"q\\,\xff数\r", getpid());
	path = cgroup_make(task);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		char *script = xasprintf("uncoretop -n1 -d0.01 -e page-faults -f %s -G '%s'",
					 formats[i][0], task + strlen("cgroup/"));

		outputs[i] = shell_run(*state, script, 0);
		free(script);
	}
	assert_int_equal(rmdir(path), 0);
	json = json_loads(outputs[0], 0, NULL);
	assert_non_null(json);
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		assert_contains(outputs[i], formats[i][1]);
		assert_contains(outputs[i], "数");
		for (char *rest = outputs[i], *line; (line = strsep(&rest, "\n"));)
			assert_int_equal(printable_length(line), strlen(line));
		free(outputs[i]);
	}
	json_decref(json);
	free(path);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_later_thread_counts_once_even_across_plans),
		cmocka_unit_test(a_later_child_is_found_again_for_other_events),
		cmocka_unit_test(an_orphan_counts_on_through_a_plan_of_the_same_events),
		cmocka_unit_test(a_double_forked_child_is_found_again_for_other_events),
		cmocka_unit_test(a_process_that_starts_threads_is_counted_at_every_start),
		cmocka_unit_test(a_process_that_ends_keeps_its_last_counts),
		cmocka_unit_test(an_ending_is_told_once),
		cmocka_unit_test(an_ordinary_user_counts_their_own_process),
		tree_test(a_process_counts_as_in_perf),
		tree_test(a_cgroup_counts_as_in_perf),
		tree_test(a_cgroup_that_is_recreated_is_counted),
		tree_test(a_text_report_says_why_a_metric_has_vanished),
		tree_test(overlapping_targets_count_once_in_the_system),
		cmocka_unit_test(a_cgroup_without_the_controller_is_refused_with_that_cause),
		tree_test(an_odd_cgroup_name_stays_text_in_every_format),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
