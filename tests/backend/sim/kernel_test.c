/* These tests hold the simulated kernel's calls against what Linux is known to do. */
#include <errno.h>
#include <stdio.h>

#include "backend/base/clock.h"
#include "backend/sim/sim.h"
#include "tests/support/test.h"

#define CAS_READ 0x0f04
#define OCCUPANCY 0xc817fe00000136
#define SLOTS 0x400
#define CYCLES 0x3c
#define MISPREDICTS 0xc5

struct fixture {
	struct kernel *kernel;
	struct machine *machine;
	int64_t now_ns;
	int cpu; /* on which events are opened */
};

struct group_reading {
	uint64_t count;
	uint64_t enabled_ns;
	uint64_t running_ns;
	uint64_t values[12];
};

static struct machine *describe(const struct fixture *f)
{
	struct error err;
	struct machine *machine = f->kernel->ops->describe(f->kernel, &err);

	machine_index_places(machine);
	return machine;
}

static struct fixture start(const char *spec)
{
	struct error err;
	struct fixture f = { .kernel = sim_kernel_new(spec, &err) };

	assert_non_null(f.kernel);
	sim_set_time(f.kernel, 0);
	f.machine = describe(&f);
	return f;
}

static void finish(struct fixture *f)
{
	machine_unref(f->machine);
	f->kernel->ops->free(f->kernel);
}

static void pass_second(struct fixture *f)
{
	sim_set_time(f->kernel, f->now_ns += NS_PER_S);
}

static struct perf_event_attr attr_of(const struct fixture *f, const char *family, size_t box,
				      uint64_t config)
{
	return (struct perf_event_attr){
		.type = machine_family(f->machine, family)->pmus[box].type,
		.config = config,
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
}

static int open_attr(const struct fixture *f, struct perf_event_attr attr, int leader)
{
	return f->kernel->ops->open(f->kernel, &attr, -1, f->cpu, leader, 0);
}

static int open_event(const struct fixture *f, const char *family, uint64_t config, int leader)
{
	return open_attr(f, attr_of(f, family, 0, config), leader);
}

static int open_filtered(const struct fixture *f, const char *family, uint64_t config,
			 uint64_t config1, int leader)
{
	struct perf_event_attr attr = attr_of(f, family, 0, config);

	attr.config1 = config1;
	return open_attr(f, attr, leader);
}

static int open_group(const struct fixture *f, const char *family, uint64_t config, int count)
{
	int leader = open_event(f, family, config, -1);

	while (--count > 0)
		assert_true(open_event(f, family, config, leader) >= 0);
	return leader;
}

static struct group_reading read_group(const struct fixture *f, int fd)
{
	struct group_reading reading = { 0 };
	ssize_t size = f->kernel->ops->read(f->kernel, fd, &reading, sizeof(reading));

	assert_int_equal(size, (3 + reading.count) * 8);
	return reading;
}

static void mistakes_name_the_nearest(void **state)
{
	struct error err;

	(void)state;
	assert_null(sim_kernel_new("ixc", &err));
	assert_contains(err.text, "platform 'ixc'");
	assert_null(sim_kernel_new("ICX:healty", &err));
	assert_contains(err.text, "'healthy'");
	assert_int_equal(err.code, ERROR_USAGE);
}

static void shapes_are_as_named(void **state)
{
	static const struct {
		const char *spec;
		size_t sockets, cpus, slices;
	} shapes[] = {
		{ "", 2, 160, 80 },	   { ":idle", 2, 160, 80 },    { "SNB", 2, 32, 16 },
		{ "icx-128", 2, 128, 64 }, { "gnr-480", 2, 480, 252 }, { "spr-1024", 8, 1024, 512 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		struct fixture f = start(shapes[i].spec);

		assert_int_equal(f.machine->origin, ORIGIN_SIMULATED);
		assert_int_equal(f.machine->kinds[PLACE_SOCKET].count, shapes[i].sockets);
		assert_int_equal(f.machine->cpu_count, shapes[i].cpus);
		assert_int_equal(f.machine->kinds[PLACE_CHA].count, shapes[i].slices);
		assert_int_equal(f.machine->kinds[PLACE_DEVICE].count, 3 * shapes[i].sockets);
		finish(&f);
	}
}

static void counts_by_encoding(void **state)
{
	struct fixture f = start("icx:healthy");
	int cas = open_event(&f, "uncore_imc", CAS_READ, -1);
	int phantom = open_attr(&f, attr_of(&f, "uncore_imc", 2, 0xff), -1);
	int unknown = open_event(&f, "uncore_cha", 0x77, -1);
	int tsc = open_event(&f, "msr", 0, -1);
	int clock = open_event(&f, "software", PERF_COUNT_SW_CPU_CLOCK, -1);
	struct perf_event_attr portable = attr_of(&f, "cpu", 0, PERF_COUNT_HW_INSTRUCTIONS);
	uint64_t word;

	(void)state;
	portable.type = PERF_TYPE_HARDWARE;
	assert_true(open_attr(&f, portable, clock) >= 0);
	assert_true(open_event(&f, "uncore_imc", 0xff, cas) >= 0);
	pass_second(&f);
	assert_near(64.0 * read_group(&f, cas).values[0],
		    sim_truth(f.kernel, "mem.read", "socket0/imc0"), 64);
	assert_near(read_group(&f, cas).values[1], 3200e6 / 4, 1);
	assert_int_equal(read_group(&f, phantom).values[0], 0);
	assert_in_range(read_group(&f, unknown).values[0], 1, 1e5);
	assert_near(read_group(&f, tsc).values[0], 2.3e9, 1);
	assert_near(read_group(&f, clock).values[0], 1e9, 1);
	assert_near(read_group(&f, clock).values[1],
		    sim_truth(f.kernel, "cpu.instructions", "cpu0"), 1);
	assert_int_equal(f.kernel->ops->read(f.kernel, cas, &word, sizeof(word)), -ENOSPC);
	finish(&f);
}

static void refuses_what_linux_refuses(void **state)
{
	struct fixture f = start("icx");
	struct perf_event_attr attr = attr_of(&f, "uncore_imc", 0, CAS_READ);
	int full = open_group(&f, "uncore_imc", CAS_READ, 4);
	int slots = open_event(&f, "cpu", SLOTS, -1);
	int offcore = open_filtered(&f, "cpu", 0x1b7, 1, -1);

	(void)state;
	assert_int_equal(open_attr(&f, attr, full), -EINVAL);
	assert_int_equal(open_event(&f, "uncore_cha", 0, full), -EINVAL);
	assert_int_equal(open_event(&f, "uncore_cha", 0xff, -1), -EINVAL);
	assert_int_equal(open_event(&f, "uncore_cha", OCCUPANCY,
				    open_event(&f, "uncore_cha", OCCUPANCY, -1)),
			 -EINVAL);
	assert_int_equal(open_event(&f, "cpu", 0x8000, -1), -EINVAL);
	assert_int_equal(open_event(&f, "cpu", 0x8000, offcore), -EINVAL);
	assert_true(open_event(&f, "cpu", 0x8000, slots) >= 0);
	assert_int_equal(open_event(&f, "cpu", SLOTS, slots), -EINVAL);
	assert_true(open_filtered(&f, "cpu", 0x1b7, 2, offcore) >= 0);
	assert_int_equal(open_filtered(&f, "cpu", 0x1b7, 4, offcore), -EINVAL);
	assert_int_equal(f.kernel->ops->open(f.kernel, &attr, 1, 0, -1, 0), -EINVAL);
	assert_int_equal(f.kernel->ops->open(f.kernel, &attr, -1, 999, -1, 0), -EINVAL);
	assert_int_equal(open_attr(&f, attr, 5), -EBADF);
	attr.exclude_guest = 1;
	assert_int_equal(open_attr(&f, attr, -1), -EINVAL);
	attr.type = 9999;
	assert_int_equal(open_attr(&f, attr, -1), -ENOENT);
	sim_set_descriptor_limit(f.kernel, sim_usage(f.kernel).descriptors);
	/* The limit is for counters, and leaves 16 descriptors spare. */
	for (int i = 0; i < 16; i++)
		assert_true(open_event(&f, "msr", 0, -1) >= 0);
	assert_int_equal(open_event(&f, "msr", 0, -1), -EMFILE);
	assert_int_equal(f.kernel->ops->open_file(f.kernel, "/proc/stat"), -EMFILE);
	assert_int_equal(sim_usage(f.kernel).open_errors, 14);
	finish(&f);
}

static void multiplexes_and_takes_turns(void **state)
{
	struct fixture f = start("icx");
	int first = open_group(&f, "uncore_imc", CAS_READ, 3);
	int second = open_group(&f, "uncore_imc", CAS_READ, 3);

	(void)state;
	pass_second(&f);
	assert_int_equal(read_group(&f, first).running_ns, NS_PER_S / 2);
	f.kernel->ops->enable(f.kernel, second, false);
	pass_second(&f);
	assert_int_equal(read_group(&f, first).running_ns, 3 * NS_PER_S / 2);
	assert_int_equal(read_group(&f, second).enabled_ns, NS_PER_S);
	assert_int_equal(sim_usage(f.kernel).ioctls, 1);

	/* The members of a closed leader carry on alone, and take counters. */
	f.kernel->ops->close(f.kernel, second);
	pass_second(&f);
	assert_true(read_group(&f, first).running_ns < 5 * NS_PER_S / 2);
	assert_int_equal(sim_usage(f.kernel).descriptors, 5);
	finish(&f);
}

static void a_valid_group_may_never_run(void **state)
{
	struct fixture f = start("icx");
	int core = open_group(&f, "cpu", MISPREDICTS, 8);
	int box = open_event(&f, "uncore_cha", OCCUPANCY, -1);
	struct perf_event_attr pinned = attr_of(&f, "uncore_cha", 0, OCCUPANCY);
	struct group_reading reading;
	int lost;

	(void)state;
	assert_true(open_event(&f, "cpu", CYCLES, core) >= 0);
	sim_set_rival(f.kernel, "uncore_cha", 1, SIM_RIVAL_PINNED);
	pinned.pinned = 1;
	lost = open_attr(&f, pinned, -1);
	pass_second(&f);
	assert_int_equal(read_group(&f, core).running_ns, 0);
	assert_int_equal(read_group(&f, box).running_ns, 0);
	assert_int_equal(read_group(&f, box).enabled_ns, NS_PER_S);
	assert_int_equal(f.kernel->ops->read(f.kernel, lost, &reading, sizeof(reading)), 0);
	f.kernel->ops->close(f.kernel, lost);
	sim_set_watchdog(f.kernel, false);
	sim_set_rival(f.kernel, "uncore_cha", 4, SIM_RIVAL_MULTIPLEXED);
	pass_second(&f);
	assert_int_equal(read_group(&f, core).running_ns, NS_PER_S);
	assert_int_equal(read_group(&f, box).running_ns, NS_PER_S / 2);
	finish(&f);
}

static void hotplug_stops_or_moves_events(void **state)
{
	struct fixture f = start("icx");
	int core = open_group(&f, "cpu", MISPREDICTS, 2);
	int box = open_event(&f, "uncore_imc", CAS_READ, -1);
	struct machine *after;

	(void)state;
	f.kernel->ops->enable(f.kernel, box, false);
	assert_false(f.kernel->ops->changed(f.kernel));
	sim_set_online(f.kernel, "cpu0", false);
	sim_set_online(f.kernel, "device/0000:31:00.0", false);
	assert_true(f.kernel->ops->changed(f.kernel));
	after = describe(&f);
	assert_null(machine_cpu(after, 0));
	assert_null(machine_place(after, "device/0000:31:00.0"));
	assert_int_equal(machine_family(after, "uncore_cha")->pmus[3].cpus[0], 1);
	machine_unref(after);
	assert_int_equal(open_event(&f, "cpu", CYCLES, -1), -ENODEV);
	pass_second(&f);
	assert_int_equal(read_group(&f, core).count, 1);
	assert_int_equal(read_group(&f, core).enabled_ns, 0);
	assert_int_equal(read_group(&f, box).running_ns, NS_PER_S);
	assert_near(sim_truth(f.kernel, "pcie.in.write", "socket0/pci0000:30"), 0, 0);

	sim_set_online(f.kernel, "socket0", false);
	sim_set_online(f.kernel, "socket0", true);
	pass_second(&f);
	assert_int_equal(read_group(&f, box).enabled_ns, NS_PER_S);
	assert_int_equal(open_event(&f, "uncore_imc", CAS_READ, box), -ENODEV);
	assert_true(open_event(&f, "cpu", CYCLES, -1) >= 0);
	finish(&f);
}

static void spoils_counts_and_clocks(void **state)
{
	struct fixture f = start("icx");
	int fd = open_event(&f, "uncore_imc", 0xff, -1);
	int64_t wall_ns = f.kernel->ops->now_ns(f.kernel, CLOCK_REALTIME);

	(void)state;
	pass_second(&f);
	sim_spoil(f.kernel, "socket0/imc0", SIM_FAULT_BACKWARDS);
	sim_spoil(f.kernel, "socket0/imc0", SIM_FAULT_DEAD);
	pass_second(&f);
	assert_near(read_group(&f, fd).values[0], 400e6, 1);
	assert_int_equal(read_group(&f, fd).running_ns, 2 * NS_PER_S);
	sim_spoil(f.kernel, "socket0/imc0", SIM_FAULT_HUGE);
	assert_true(read_group(&f, fd).values[0] > 1.8e19);
	sim_step_wall_clock(f.kernel, -3 * NS_PER_S);
	assert_int_equal(f.kernel->ops->now_ns(f.kernel, CLOCK_REALTIME), wall_ns - NS_PER_S);
	assert_int_equal(f.kernel->ops->now_ns(f.kernel, CLOCK_MONOTONIC), 2 * NS_PER_S);
	finish(&f);
}

static void writes_proc_stat(void **state)
{
	struct fixture f = start("icx");
	int fd = f.kernel->ops->open_file(f.kernel, "/proc/stat");
	char text[8192] = "";
	double busy, idle;
	char *rest;

	(void)state;
	assert_int_equal(f.kernel->ops->open_file(f.kernel, "/etc/passwd"), -ENOENT);
	sim_set_time(f.kernel, 1000 * NS_PER_S);
	assert_int_equal(f.kernel->ops->read_file(f.kernel, fd, text, 10, 0), 10);
	assert_true(f.kernel->ops->read_file(f.kernel, fd, text + 10, sizeof(text) - 11, 10) > 0);
	assert_int_equal(f.kernel->ops->read_file(f.kernel, fd, text, 1, (off_t)strlen(text)), 0);
	assert_contains(text, "\ncpu159 ");
	busy = strtod(strstr(text, "\ncpu7 ") + 6, &rest);
	idle = strtod(rest + strlen(" 0 0"), NULL);
	assert_near(busy + idle, 100000, 1);
	assert_near(busy / 100000, sim_truth(f.kernel, "cpu.busy", "cpu7"), 1e-4);
	finish(&f);
}

static void no_field_of_proc_stat_ever_falls(void **state)
{
	struct fixture f = start("icx");
	int fd = f.kernel->ops->open_file(f.kernel, "/proc/stat");
	uint64_t before[160][4] = { 0 };

	(void)state;
	for (int64_t step = 1; step <= 100; step++) {
		char text[16384] = "";
		char *at = text;

		sim_set_time(f.kernel, step * 7 * NS_PER_MS);
		assert_true(f.kernel->ops->read_file(f.kernel, fd, text, sizeof(text) - 1, 0) > 0);
		for (size_t cpu = 0; cpu < ARRAY_SIZE(before); cpu++) {
			at = strchr(strstr(at, "\ncpu"), ' ');
			for (size_t field = 0; field < ARRAY_SIZE(*before); field++) {
				uint64_t ticks = strtoull(at, &at, 10);

				assert_true(ticks >= before[cpu][field]);
				before[cpu][field] = ticks;
			}
		}
	}
	finish(&f);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(mistakes_name_the_nearest),
		cmocka_unit_test(shapes_are_as_named),
		cmocka_unit_test(counts_by_encoding),
		cmocka_unit_test(refuses_what_linux_refuses),
		cmocka_unit_test(multiplexes_and_takes_turns),
		cmocka_unit_test(a_valid_group_may_never_run),
		cmocka_unit_test(hotplug_stops_or_moves_events),
		cmocka_unit_test(spoils_counts_and_clocks),
		cmocka_unit_test(writes_proc_stat),
		cmocka_unit_test(no_field_of_proc_stat_ever_falls),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
