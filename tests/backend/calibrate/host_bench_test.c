/* Tests the real loads, with small buffers, against the simulator's counters. */
#include "backend/calibrate/host_bench.h"

#include <errno.h>
#include <numa.h>
#include <sched.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/sim/sim.h"
#include "tests/support/test.h"

enum { BYTES = 1 << 20 };

/* Returns a machine whose only CPU, in the first of two nodes, is the one that the test runs on. */
static struct machine *this_cpu(bool isolated)
{
	struct machine *machine = machine_new();

	*APPEND(machine->cpus, machine->cpu_count) =
		(struct cpu){ .id = sched_getcpu(), .isolated = isolated };
	APPEND(machine->nodes, machine->node_count)->id = 0;
	APPEND(machine->nodes, machine->node_count)->id = 1;
	machine_index_places(machine);
	return machine;
}

static void each_load_counts_what_it_touches(void **state)
{
	struct machine *machine = this_cpu(false);
	struct error err;
	struct loads *loads = loads_open(machine, machine_place(machine, "node0"), BYTES, &err);

	(void)state;
	assert_non_null(loads);
	assert_int_equal(loads_thread_count(loads), 1);
	assert_ptr_equal(loads_cpu(loads, 0), machine->cpus);
	assert_int_equal(loads_touched(loads, 0), 0);
	for (enum load load = 0; load < LOADS; load++) {
		uint64_t goal = loads_touched(loads, 0) + UINT64_C(3) * BYTES;

		loads_run(loads, load);
		while (loads_touched(loads, 0) < goal)
			usleep(1000);
	}
	loads_close(loads);
	machine_unref(machine);
}

static void explains_why_it_cannot_load(void **state)
{
	struct machine *isolated = this_cpu(true), *machine = this_cpu(false);
	struct error err;

	(void)state;
	assert_null(loads_open(isolated, machine_place(isolated, "socket0"), BYTES, &err));
	assert_contains(err.text, "isolated");
	assert_null(loads_open(machine, machine_place(machine, "node1"), BYTES, &err));
	assert_null(loads_open(machine, machine_place(machine, "socket0"), SIZE_MAX / 2, &err));
	assert_int_equal(err.code, -ENOMEM);
	machine_unref(isolated);
	machine_unref(machine);
}

static void check_progress(struct host_bench *host)
{
	assert_true(host->measurements >= 0 && host->measurements <= 1 + LOADS);
}

/* Starts the bench on a demo, and returns the place there of the CPU that the test runs on. */
static const struct place *start_on(struct host_bench *host, const char *demo)
{
	struct error err;
	const struct cpu *cpu;

	*host = (struct host_bench){ .interval_ns = NS_PER_S / 10,
				     .bytes = BYTES,
				     .progress = check_progress };
	host->monitor = monitor_open(sim_kernel_new(demo, &err), NULL, NULL, &err);
	cpu = machine_cpu(host->monitor->machine, sched_getcpu());
	if (!cpu || (numa_available() >= 0 && numa_max_node() > 0)) {
		monitor_close(host->monitor);
		skip();
		abort();
	}
	assert_int_equal(host_bench_start(host, &err), 0);
	return place_of_pmu(host->monitor->machine, machine_family(host->monitor->machine, "cpu"),
			    NULL, cpu->id);
}

/* The simulated Skylake has no MBM, and its counters take no notice of the loads. */
static void measures_through_a_monitor(void **state)
{
	struct host_bench host;
	const struct place *cpu = start_on(&host, "skx");
	struct calibration result;
	struct error err;

	(void)state;
	assert_int_equal(calibrate_socket(&host.bench, cpu->socket, &result, &err), 0);
	assert_true(result.results[LOAD_STORE].ran);
	assert_true(value_ok(result.idle) && result.idle.number > 1e9);
	assert_null(host.reasons[CALIBRATE_CONTROLLER_READ]);
	assert_contains(host.reasons[CALIBRATE_MBM], "resctrl");
	assert_false(value_ok(result.results[LOAD_READ].errors[CALIBRATE_MBM]));
	assert_false(value_ok(result.results[LOAD_READ].least_core_error));
	host_bench_clear(&host);
	monitor_close(host.monitor);
}

static double reads_of(struct host_bench *host, const struct place *socket, enum place_kind kind)
{
	double sum = 0;

	FOR_EACH_PLACE(box, places_in(host->monitor->machine, socket, kind)) {
		struct value reads = host->bench.box_reads(&host->bench, box);

		assert_true(value_ok(reads));
		sum += reads.number;
	}
	return sum;
}

/* The slices' misses differ from the channels' reads by DMA and by the other socket's traffic. */
static void counts_every_channel_and_slice_under_clustering(void **state)
{
	struct host_bench host;
	const struct place *cpu = start_on(&host, "emr:healthy");
	struct socket_traffic traffic;
	struct error err;
	double reads;

	(void)state;
	assert_int_equal(host.bench.open(&host.bench, cpu->node, &err), 0);
	assert_int_equal(host.bench.measure(&host.bench, &traffic, &err), 0);
	host.bench.close(&host.bench);
	reads = traffic.metrics[CALIBRATE_CONTROLLER_READ].number;
	assert_true(reads > 1e9);
	assert_near(reads_of(&host, cpu->socket, PLACE_IMC), reads, 1);
	assert_near(reads_of(&host, cpu->socket, PLACE_CHA), reads, 0.2 * reads);
	host_bench_clear(&host);
	monitor_close(host.monitor);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_load_counts_what_it_touches),
		cmocka_unit_test(explains_why_it_cannot_load),
		cmocka_unit_test(measures_through_a_monitor),
		cmocka_unit_test(counts_every_channel_and_slice_under_clustering),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
