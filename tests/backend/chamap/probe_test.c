/* These tests run the real probe on real memory, with fake counters that never advance. */
#include "tests/support/test.h"

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>

#include "backend/chamap/lookup.h"
#include "backend/sim/sim.h"
#include "tests/support/fake_kernel.h"

enum { CHAS = 6, FIRST_TYPE = 30, ICE_LAKE = 0x6a };

static struct fake_kernel *server(const struct tree *tree, int model, int chas)
{
	tree_server(tree, model);
	for (int i = 0; i < chas; i++) {
		char name[32];

		snprintf(name, sizeof(name), "uncore_cha_%d", i);
		tree_pmu(tree, name, FIRST_TYPE + i, "1-2");
	}
	return fake_kernel_new(tree, NULL);
}

static ssize_t read_old_cpuinfo(struct kernel *kernel, int fd, char *buffer, size_t size,
				off_t offset)
{
	(void)kernel;
	(void)fd;
	(void)offset;
	return snprintf(buffer, size, "\nflags\t: fpu clflushopt\nclflush size\t: 64\n");
}

static void stay_on_cpu_0(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(0, &cpus);
#ifndef __x86_64__
	skip();
#endif
	if (sched_setaffinity(0, sizeof(cpus), &cpus) < 0)
		skip();
}

/* Opens and starts a probe, which must fail for `cause` and leave nothing open. */
static void assert_stops(struct fake_kernel *fake, int socket, const char *cause)
{
	struct machine *machine = fake_kernel_describe(fake);
	const struct platform *platform = platform_for(machine);
	struct cha_probe_site site = { fake->kernel, machine, platform, socket, 4096, false };
	struct error err;
	struct cha_probe *probe = cha_probe_open(&site, &err);
	struct finder finder;

	if (probe) {
		assert_int_equal(fake_kernel_open_count(fake), CHAS);
		assert_int_equal(fake->counters[CHAS - 1].type, FIRST_TYPE + CHAS - 1);
		assert_int_equal(fake->counters[CHAS - 1].config, 0x0350);
		assert_true(finder_start(&finder, probe, &err) < 0);
		probe->ops->free(probe);
	}
	assert_contains(err.text, cause);
	machine_unref(machine);
	fake_kernel_free(fake);
}

static void each_obstacle_is_named(void **state)
{
	struct fake_kernel *fake;

	stay_on_cpu_0();
	assert_stops(server(*state, ICE_LAKE, 0), 0, "no CHA counters");
	assert_stops(server(*state, 0x01, CHAS), 0, "no event is known");
	assert_stops(server(*state, ICE_LAKE, CHAS), 2, "no socket 2");
	assert_stops(server(*state, ICE_LAKE, CHAS), 1, "cannot run on socket 1");
	assert_stops(server(*state, ICE_LAKE, CHAS), 0, "no slice answers:");

	fake = server(*state, ICE_LAKE, CHAS);
	fake->open_error = -EACCES;
	assert_stops(fake, 0, "uncore_cha_0: Permission denied");

	fake = server(*state, ICE_LAKE, CHAS);
	fake->ops.read_file = read_old_cpuinfo;
	assert_stops(fake, 0, "no clflush");
}

static void physical_addresses_are_real_or_refused(void **state)
{
	uint64_t first = 0;
	uint64_t second = 0;
	struct region region;
	struct error err;

	(void)state;
	assert_int_equal(region_open(&region, 100, 0, &err), 0);
	assert_int_equal((uintptr_t)region.start % PAGE_BYTES, 0);
	if (region_locate(&region, 0x140, &first, &err) < 0) {
		assert_contains(err.text, "physical addresses");
	} else {
		assert_int_equal(region_locate(&region, 0x100140, &second, &err), 0);
		assert_int_equal(first % 4096, 0x140);
		assert_true(first > 4096 && second != first);
	}
	region_close(&region);
}

static void a_lookup_signals_its_descriptor(void **state)
{
	struct fake_kernel *fake = server(*state, ICE_LAKE, CHAS);
	struct machine *machine = fake_kernel_describe(fake);
	struct host demo = sim_host("");
	struct found_line line;
	struct lookup *lookup;
	struct error err;

	lookup = lookup_start(&demo, machine, 1, 0x1c0, &err);
	assert_non_null(lookup);
	assert_int_equal(poll(&(struct pollfd){ lookup_fd(lookup), POLLIN, 0 }, 1, -1), 1);
	assert_int_equal(lookup_finish(lookup, &line, &err), 0);
	assert_in_range(line.owner.slice, 0, CHAS - 1);
	assert_int_equal(line.address % PAGE_BYTES, 0x1c0);

	assert_int_equal(lookup_finish(lookup_start(&demo, machine, 7, 0, &err), &line, &err),
			 ERROR_USAGE);
	machine_unref(machine);
	fake_kernel_free(fake);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(each_obstacle_is_named),
		cmocka_unit_test(physical_addresses_are_real_or_refused),
		tree_test(a_lookup_signals_its_descriptor),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
