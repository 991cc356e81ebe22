/* These tests sample the demo, and watch which attributes reach its kernel. */
#include <errno.h>
#include <poll.h>

#include "backend/blame/blame.h"
#include "backend/blame/sample_host.h"
#include "backend/sim/sim.h"
#include "tests/support/test.h"

static struct spy {
	struct kernel_ops ops;
	const struct kernel_ops *real;
	int most_precise; /* A higher precise_ip is refused, as on a machine without PEBS. */
	struct perf_event_attr attrs[3]; /* those of the first events that were opened */
	int leaders[3];
	size_t count;
	struct idset cpus;
} spy;

static int spy_open(struct kernel *kernel, const struct perf_event_attr *attr, int pid, int cpu,
		    int leader, unsigned long flags)
{
	if (attr->precise_ip > spy.most_precise)
		return -EOPNOTSUPP;
	if (spy.count < ARRAY_SIZE(spy.attrs)) {
		spy.attrs[spy.count] = *attr;
		spy.leaders[spy.count++] = leader;
	}
	idset_add(&spy.cpus, cpu);
	return spy.real->open(kernel, attr, pid, cpu, leader, flags);
}

static struct sample_host *open_spied(const struct host *host, int64_t age_ns, struct error *err)
{
	struct sample_host *opened = sim_host(host->spec).open_sample_host(host, age_ns, err);

	spy.real = opened->kernel->ops;
	spy.ops = *spy.real;
	spy.ops.open = spy_open;
	opened->kernel->ops = &spy.ops;
	return opened;
}

static struct monitor *open_demo(const char *spec)
{
	struct error err;
	struct monitor *monitor = monitor_open_host(sim_host(spec), NULL, NULL, NULL, &err);

	assert_non_null(monitor);
	monitor->host.open_sample_host = open_spied;
	spy = (struct spy){ .most_precise = 3 };
	return monitor;
}

static struct blame *sample(struct monitor *monitor, struct blame_request request)
{
	struct error err;
	struct blame *blame;

	request.rows = 50;
	blame = blame_start(monitor, &request, &err);
	if (!blame)
		fail_msg("%s", err.text);
	blame_stop(blame);
	return blame;
}

static void the_hot_slice_holds_a_falsely_shared_variable(void **state)
{
	static const char *const specs[] = { "hsx:cha-hot-slice", "icx:cha-hot-slice",
					     "spr:cha-hot-slice", "srf:cha-hot-slice" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		struct monitor *monitor = open_demo(specs[i]);
		struct blame *blame =
			sample(monitor, (struct blame_request){ .what = "Contention" });
		const struct blame_line *line = blame_result(blame)->lines;
		struct kernel *truth = sim_kernel_new(specs[i], &(struct error){ 0 });
		uint64_t written = 0;

		assert_string_equal(line->name, "cache_stats+0x40");
		assert_int_equal(line->sharing, SHARING_FALSE);
		for (size_t at = 0; at < line->access_count; at++)
			written |= (uint64_t)line->accesses[at].write << line->accesses[at].offset;
		assert_int_equal(written, 1 << 0 | 1 << 8);
		sim_set_time(truth, 0);
		sim_start_truth(truth);
		sim_set_time(truth, 1000000000);
		assert_true(sim_truth(truth, "cha.requests", line->cha) >
			    2 * sim_truth(truth, "cha.requests", "socket0/cha2"));
		truth->ops->free(truth);
		blame_free(blame);
		monitor_close(monitor);
	}
}

static void remote_loads_name_both_nodes(void **state)
{
	struct monitor *monitor = open_demo("icx:numa-remote");
	struct blame *blame = sample(monitor, (struct blame_request){ .what = "remote" });
	const struct blame_data *data = blame_result(blame)->data;

	(void)state;
	assert_string_equal(data->process, "java");
	assert_int_equal(data->thread_node, 1);
	assert_int_equal(data->node, 0);
	assert_true(data->latency > 300);
	blame_free(blame);
	monitor_close(monitor);
}

/* Linux refuses mem-loads on Sapphire Rapids unless it follows event 0x8203 in a group. */
static void only_sapphire_rapids_has_the_auxiliary_leader(void **state)
{
	struct monitor *monitor = open_demo("spr");

	(void)state;
	blame_free(sample(monitor, (struct blame_request){ .what = "contention" }));
	assert_int_equal(spy.attrs[0].config, 0x8203);
	assert_int_equal(spy.attrs[1].config, 0x01cd);
	assert_int_equal(spy.attrs[1].config1, 30);
	assert_true(spy.attrs[1].precise_ip > 0 && spy.attrs[1].mmap_data && spy.leaders[1] >= 0);
	assert_int_equal(spy.attrs[2].config, 0x02cd);
	assert_int_equal(spy.leaders[2], -1);
	monitor_close(monitor);

	monitor = open_demo("gnr");
	blame_free(sample(monitor, (struct blame_request){ .what = "misses" }));
	assert_int_equal(spy.attrs[0].config, 0x01cd);
	monitor_close(monitor);
}

static void without_pebs_cycles_work_and_loads_say_why_not(void **state)
{
	struct monitor *monitor = open_demo("icx");
	struct blame *blame;
	struct error err;

	(void)state;
	spy.most_precise = 0;
	blame = sample(monitor, (struct blame_request){ .what = "cycles" });
	assert_string_equal(blame_result(blame)->event, "cycles");
	assert_true(blame_result(blame)->samples > 0);
	blame_free(blame);
	assert_null(blame_start(monitor, &(struct blame_request){ .what = "misses" }, &err));
	assert_contains(err.text, "PEBS");
	monitor_close(monitor);
}

static void isolated_cpus_and_other_sockets_are_left_alone(void **state)
{
	struct monitor *monitor = open_demo("icx");
	struct machine *machine = monitor->machine;
	struct blame_request request = { .what = "cycles" };
	struct blame *blame;

	(void)state;
	machine->cpus[3].isolated = true;
	idset_add(&request.scope.sockets, 0);
	blame = sample(monitor, request);
	for (const struct cpu *cpu = machine->cpus; cpu < machine->cpus + machine->cpu_count; cpu++)
		assert_int_equal(idset_has(&spy.cpus, cpu->id), cpu->socket == 0 && cpu->id != 3);
	assert_contains(blame_result(blame)->note, "isolated");
	assert_contains(blame_result(blame)->perf_command, " -C 0-2,4-");
	blame_free(blame);
	monitor_close(monitor);
}

static void a_live_result_of_a_cgroup_has_callers(void **state)
{
	static const char *const targets[] = { "cgroup/system.slice/mysql.service", NULL };
	struct blame_request request = {
		.what = "tma.frontend", .targets = targets, .callers = true, .live = true, .rows = 9
	};
	struct monitor *monitor = open_demo("icx:tma-bottleneck");
	struct blame *blame = blame_start(monitor, &request, &(struct error){ 0 });
	const struct blame_result *result;

	(void)state;
	assert_non_null(blame);
	assert_int_equal(poll(&(struct pollfd){ blame_fd(blame), POLLIN, 0 }, 1, 60000), 1);
	result = blame_result(blame);
	assert_string_equal(result->event, "FRONTEND_RETIRED.LATENCY_GE_4");
	assert_string_equal(result->functions->name, "parse_statement");
	assert_string_equal(result->functions->callers->name, "handle_connection");
	for (size_t i = 0; i < result->function_count; i++)
		assert_string_equal(result->functions[i].process, "mysqld");
	blame_free(blame);
	monitor_close(monitor);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_hot_slice_holds_a_falsely_shared_variable),
		cmocka_unit_test(remote_loads_name_both_nodes),
		cmocka_unit_test(only_sapphire_rapids_has_the_auxiliary_leader),
		cmocka_unit_test(without_pebs_cycles_work_and_loads_say_why_not),
		cmocka_unit_test(isolated_cpus_and_other_sockets_are_left_alone),
		cmocka_unit_test(a_live_result_of_a_cgroup_has_callers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
