#include "backend/kernel/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/resource.h>

#include "backend/base/clock.h"
#include "backend/machine/host.h"
#include "tests/support/fake_kernel.h"
#include "tests/support/test.h"

enum { ICE_LAKE = 0x6a, SAPPHIRE_RAPIDS = 0x8f, GRANITE_RAPIDS = 0xad, UPI_CLOCK = 0x01 };

static void assert_notices(struct fake_kernel *fake)
{
	assert_true(fake->ops.changed(fake->kernel));
	assert_true(fake->ops.changed(fake->kernel));
	machine_unref(fake_kernel_describe(fake));
	assert_false(fake->ops.changed(fake->kernel));
}

static void each_kind_of_change_is_noticed(void **state)
{
	struct fake_kernel *fake = fake_kernel_new(*state, NULL);

	tree_server(*state, ICE_LAKE);
	assert_notices(fake);
	tree_text(*state, "0-2", SYSFS_CPUS "/online");
	assert_notices(fake);
	tree_nic(*state, "0000:30", 2, 0x31, "ens1");
	assert_notices(fake);
	tree_text(*state, "8.0 GT/s PCIe", SYSFS_PCI "/0000:30:02.0/current_link_speed");
	tree_number(*state, 4, SYSFS_PCI "/0000:30:02.0/current_link_width");
	assert_notices(fake);
	tree_pmu(*state, "uncore_cha_0", 20, "0,2");
	assert_notices(fake);
	tree_text(*state, "", SYSFS_RESCTRL "/web/tasks");
	assert_notices(fake);
	tree_text(*state, "", SYSFS_RESCTRL "/web/mon_groups/tls/tasks");
	assert_notices(fake);
	tree_text(*state, "", SYSFS_RESCTRL "/mon_groups/batch/tasks");
	assert_notices(fake);
	tree_text(*state, "", "/sys/class/nvme/nvme0/nvme0n1/stat");
	assert_notices(fake);
	tree_text(*state, "", "/sys/class/nvme/nvme0/nvme0n2/stat");
	assert_notices(fake);
	tree_text(*state, "", "/sys/class/scsi_disk/0:0:1:0/cache_type");
	assert_notices(fake);
	tree_text(*state, "", "/sys/class/scsi_disk/0:0:1:0/device/block/sdb/stat");
	assert_notices(fake);
	tree_link(*state, "/sys/devices/virtual/block/dm-0", "/sys/block/dm-0");
	tree_link(*state, "/sys/devices/virtual/net/veth1", "/sys/class/net/veth1");
	assert_false(fake->ops.changed(fake->kernel));
	fake_kernel_free(fake);
}

static void a_suspended_function_is_read_only_once_it_wakes(void **state)
{
	struct fake_kernel *fake = fake_kernel_new(*state, NULL);
	struct machine *machine;

	tree_server(*state, ICE_LAKE);
	tree_nic(*state, "0000:30", 2, 0x31, "ens1");
	tree_text(*state, "8.0 GT/s PCIe", SYSFS_PCI "/0000:31:00.0/current_link_speed");
	tree_number(*state, 4, SYSFS_PCI "/0000:31:00.0/current_link_width");
	tree_text(*state, "suspended", SYSFS_PCI "/0000:31:00.0/power/runtime_status");
	machine = fake_kernel_describe(fake);
	assert_int_equal(machine->devices[machine->device_count - 1].link.lanes, 0);
	machine_unref(machine);
	assert_false(fake->ops.changed(fake->kernel));
	tree_text(*state, "active", SYSFS_PCI "/0000:31:00.0/power/runtime_status");
	assert_notices(fake);
	tree_text(*state, "suspended", SYSFS_PCI "/0000:30:02.0/power/runtime_status");
	tree_text(*state, "2.5 GT/s PCIe", SYSFS_PCI "/0000:30:02.0/current_link_speed");
	tree_number(*state, 1, SYSFS_PCI "/0000:30:02.0/current_link_width");
	assert_false(fake->ops.changed(fake->kernel));
	fake_kernel_free(fake);
}

static void between_surveys_only_cpus_are_looked_at(void **state)
{
	const struct tree *tree = *state;
	struct kernel *kernel = host_kernel_below(tree->root, NULL, 3600 * NS_PER_S);
	struct error err;

	assert_null(kernel->ops->describe(kernel, &err));
	assert_false(kernel->ops->changed(kernel));
	tree_server(tree, ICE_LAKE);
	machine_unref(kernel->ops->describe(kernel, &err));
	tree_nic(tree, "0000:30", 2, 0x31, "ens1");
	assert_false(kernel->ops->changed(kernel));
	tree_text(tree, "1-3", SYSFS_CPUS "/online");
	assert_true(kernel->ops->changed(kernel));
	kernel->ops->free(kernel);
}

static void count_apart(struct fake_kernel *fake, struct fake_counter *counter)
{
	(void)fake;
	counter->count += counter->config == UPI_CLOCK ? 2000 : 10;
}

/* The fake PMUs share their registers, so all of them count the event programmed last. */
static void count_on_link_0(struct fake_kernel *fake, struct fake_counter *counter)
{
	counter->count += fake->counters[fake->count - 1].config == UPI_CLOCK ? 2000 : 10;
}

static void links_that_share_registers_are_found_by_trying(void **state)
{
	tree_server(*state, SAPPHIRE_RAPIDS);
	tree_pmu(*state, "uncore_upi_0", 20, "0,2");
	tree_pmu(*state, "uncore_upi_1", 21, "0,2");
	tree_pmu(*state, "uncore_m3upi_0", 22, "0,2");
	tree_pmu(*state, "uncore_cha_0", 23, "0,2");
	for (int round = 0; round < 4; round++) {
		struct fake_kernel *fake = fake_kernel_new(*state, NULL);
		struct machine *machine;
		size_t opens;

		/* The cases are a sound kernel, a faulty one, links down, and no permission. */
		fake->advance = round == 0 ? count_apart : round == 1 ? count_on_link_0 : NULL;
		fake->open_error = round == 3 ? -EACCES : 0;
		machine_unref(fake_kernel_describe(fake));
		opens = fake->count;
		machine = fake_kernel_describe(fake);
		assert_int_equal(fake->count, opens);
		assert_int_equal(machine_family(machine, "uncore_upi")->aliased, round == 1);
		assert_int_equal(machine_family(machine, "uncore_m3upi")->aliased, round == 1);
		assert_null(family_defect(machine_family(machine, "uncore_cha")));
		machine_unref(machine);
		fake_kernel_free(fake);
	}
}

enum { EMPTY_CHANNEL = 20, FIRST_CHANNEL, SECOND_CHANNEL };

static void tick_at_3200_mhz(struct fake_kernel *fake, struct fake_counter *counter)
{
	(void)fake;
	counter->count += counter->type == EMPTY_CHANNEL ? 0 : FAKE_READ_NS * 32 / 10;
}

static void tick_with_pauses(struct fake_kernel *fake, struct fake_counter *counter)
{
	tick_at_3200_mhz(fake, counter);
	counter->count -= counter->type == SECOND_CHANNEL ? FAKE_READ_NS / 10 : 0;
}

static void the_dram_clock_is_timed_if_two_channels_agree(void **state)
{
	tree_server(*state, GRANITE_RAPIDS);
	tree_pmu(*state, "uncore_imc_0", EMPTY_CHANNEL, "0,2");
	tree_pmu(*state, "uncore_imc_1", FIRST_CHANNEL, "0,2");
	tree_pmu(*state, "uncore_imc_2", SECOND_CHANNEL, "0,2");
	for (int round = 0; round < 4; round++) {
		struct fake_kernel *fake = fake_kernel_new(*state, NULL);
		struct machine *machine;

		/* The cases are a steady clock, one that pauses, dead boxes, and no permission. */
		fake->advance = round == 0   ? tick_at_3200_mhz
				: round == 1 ? tick_with_pauses
					     : NULL;
		fake->open_error = round == 3 ? -EACCES : 0;
		machine_unref(fake_kernel_describe(fake));
		machine = fake_kernel_describe(fake);
		assert_int_equal(machine->dram_mhz, round == 0 ? 3200 : 0);
		machine_unref(machine);
		fake_kernel_free(fake);
	}
}

static void files_are_fresh_from_offset_0(void **state)
{
	const struct tree *tree = *state;
	struct kernel *kernel = host_kernel_new(NULL);
	char *path = xasprintf("%s/count", tree->root);
	char text[8] = "";
	int fd;

	assert_int_equal(kernel->ops->open_file(kernel, path), -ENOENT);
	tree_number(tree, 1, "/count");
	fd = kernel->ops->open_file(kernel, path);
	assert_true(fcntl(fd, F_GETFD) & FD_CLOEXEC);
	assert_int_equal(kernel->ops->read_file(kernel, fd, text, sizeof(text), 0), 2);
	tree_number(tree, 22, "/count");
	assert_int_equal(kernel->ops->read_file(kernel, fd, text, sizeof(text), 0), 3);
	assert_string_equal(text, "22\n");
	kernel->ops->close(kernel, fd);
	assert_int_equal(kernel->ops->read_file(kernel, fd, text, sizeof(text), 0), -EBADF);
	free(path);
	kernel->ops->free(kernel);
}

static void a_software_counter_runs_once_enabled(void **state)
{
	struct kernel *kernel = host_kernel_new(NULL);
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_TASK_CLOCK,
		.disabled = 1,
		.exclude_kernel = 1,
	};
	int fd = kernel->ops->open(kernel, &attr, 0, -1, -1, 0);
	uint64_t count = 1;

	(void)state;
	if (fd < 0) {
		kernel->ops->free(kernel);
		skip();
		return;
	}
	assert_true(fcntl(fd, F_GETFD) & FD_CLOEXEC);
	assert_int_equal(kernel->ops->read(kernel, fd, &count, sizeof(count)), sizeof(count));
	assert_int_equal(count, 0);
	assert_int_equal(kernel->ops->enable(kernel, fd, true), 0);
	assert_int_equal(kernel->ops->enable(kernel, fd, false), 0);
	assert_int_equal(kernel->ops->read(kernel, fd, &count, sizeof(count)), sizeof(count));
	assert_true(count > 0);
	kernel->ops->close(kernel, fd);
	kernel->ops->free(kernel);
}

static void the_soft_limit_is_raised(void **state)
{
	struct kernel *kernel = host_kernel_new(NULL);
	struct rlimit limit;

	(void)state;
	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = 64;
	assert_int_equal(setrlimit(RLIMIT_NOFILE, &limit), 0);
	assert_in_range(kernel->ops->descriptor_limit(kernel), 65, limit.rlim_max - 1);
	getrlimit(RLIMIT_NOFILE, &limit);
	assert_int_equal(limit.rlim_cur, limit.rlim_max);
	kernel->ops->free(kernel);
}

static void the_thread_stays_within_its_first_mask(void **state)
{
	struct kernel *kernel = host_kernel_new(NULL);
	int home = sched_getcpu();
	struct idset cpus = { 0 };
	cpu_set_t mask;

	(void)state;
	idset_add(&cpus, home);
	kernel->ops->move_to(kernel, &cpus);
	kernel->ops->free(kernel);

	kernel = host_kernel_new(NULL);
	cpus = (struct idset){ 0 };
	idset_add(&cpus, home == 0);
	kernel->ops->move_to(kernel, &cpus);
	assert_int_equal(sched_getaffinity(0, sizeof(mask), &mask), 0);
	assert_int_equal(CPU_COUNT(&mask), 1);
	assert_true(CPU_ISSET(home, &mask));
	kernel->ops->free(kernel);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(each_kind_of_change_is_noticed),
		tree_test(a_suspended_function_is_read_only_once_it_wakes),
		tree_test(between_surveys_only_cpus_are_looked_at),
		tree_test(links_that_share_registers_are_found_by_trying),
		tree_test(the_dram_clock_is_timed_if_two_channels_agree),
		tree_test(files_are_fresh_from_offset_0),
		cmocka_unit_test(a_software_counter_runs_once_enabled),
		cmocka_unit_test(the_soft_limit_is_raised),
		cmocka_unit_test(the_thread_stays_within_its_first_mask),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
