/* Tests how the host's description and probes affect a plan, from a fixture tree to values. */
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/machine/host.h"
#include "backend/model/model.h"
#include "backend/sampler/collector.h"
#include "tests/support/fake_kernel.h"
#include "tests/support/test.h"

enum { ICE_LAKE = 0x6a, IOTLB_HIT = 0x2 };

struct run {
	struct fake_kernel *fake;
	const struct platform *platform;
	struct catalog *catalog;
	struct model *model;
	struct collector *collector;
	struct snapshot snapshot;
};

/* Takes ownership of `machine`. */
static struct run start(struct fake_kernel *fake, struct machine *machine, const char *globs,
			unsigned int kinds)
{
	struct run run = { .fake = fake, .platform = platform_for(machine) };
	struct metric_set metrics = { 0 };
	struct error err;

	run.catalog = catalog_new(run.platform, machine);
	run.model = model_new(run.catalog, run.platform, machine);
	run.collector = collector_new(fake->kernel, run.platform, machine, NULL);
	assert_int_equal(metric_set_add_globs(&metrics, run.catalog, globs, kinds, &err), 0);
	model_expect(run.model, &metrics);
	collector_set_request(run.collector,
			      metric_set_request(&metrics, run.catalog, run.platform, machine),
			      (struct timing){ .interval_ns = 3600 * NS_PER_S });
	metric_set_clear(&metrics);
	machine_unref(machine);
	return run;
}

static void count_an_interval(struct run *run)
{
	do {
		collector_cut(run->collector);
		assert_true(collector_step(run->collector, &run->snapshot));
	} while (!model_update(run->model, &run->snapshot));
}

static struct value value_at(struct run *run, const char *metric, const char *name)
{
	const struct place *place = machine_place(model_machine(run->model), name);

	assert_non_null(place);
	return model_value(run->model, catalog_metric(run->catalog, metric), place);
}

static void finish(struct run *run)
{
	collector_free(run->collector);
	snapshot_clear(&run->snapshot);
	model_free(run->model);
	catalog_free(run->catalog);
	fake_kernel_free(run->fake);
}

/* In a microsecond: 100 lookups, 40 of them by 31:00.0; a quarter of that device's hit. */
static void count_lookups(struct fake_kernel *fake, struct fake_counter *counter)
{
	uint64_t lookups = counter->config1 == 0 ? 100 : counter->config1 == 0x31000001 ? 40 : 0;

	(void)fake;
	counter->count += (counter->config & 0xff) == IOTLB_HIT ? lookups / 4 : lookups;
}

static void a_dmar_pmu_counts_each_device(void **state)
{
	struct fake_kernel *fake = fake_kernel_new(*state, NULL);
	struct run run;

	tree_server(*state, ICE_LAKE);
	tree_pmu(*state, "dmar3", 20, "0");
	tree_text(*state, "config1:0", SYSFS_PMUS "/dmar3/format/filter_requester_id_en");
	tree_text(*state, "config1:16-31", SYSFS_PMUS "/dmar3/format/filter_requester_id");
	tree_text(*state, "event=0x1", SYSFS_PMUS "/dmar3/events/iotlb_lookup");
	tree_text(*state, "event=0x2", SYSFS_PMUS "/dmar3/events/iotlb_hit");
	tree_bus(*state, "0000:30", "0-1");
	tree_nic(*state, "0000:30", 2, 0x31, "eth0");
	tree_nic(*state, "0000:30", 3, 0x32, "eth1");
	tree_link(*state, "/dmar3", SYSFS_PCI "/0000:31:00.0/iommu");
	fake->advance = count_lookups;
	run = start(fake, fake_kernel_describe(fake), "iommu.device.*", KINDS_ALL);
	count_an_interval(&run);
	assert_near(value_at(&run, "iommu.device.lookups", "device/0000:31:00.0").number, 40e6, 1);
	assert_near(value_at(&run, "iommu.device.iotlb_hit", "device/0000:31:00.0").number, 0.25,
		    1e-9);
	assert_near(value_at(&run, "iommu.device.lookups", "system").number, 100e6, 1);
	assert_false(value_ok(value_at(&run, "iommu.device.lookups", "device/0000:32:00.0")));
	finish(&run);
}

/* As sysfs does. */
static ssize_t read_unless_removed(struct kernel *kernel, int fd, char *bytes, size_t size,
				   off_t offset)
{
	struct stat status;

	(void)kernel;
	assert_int_equal(fstat(fd, &status), 0);
	return status.st_nlink ? pread(fd, bytes, size, offset) : -ENODEV;
}

static void an_interface_that_is_made_anew_is_read_again(void **state)
{
	const char *received = "/sys/class/net/eth0/statistics/rx_bytes";
	struct fake_kernel *fake = fake_kernel_new(*state, NULL);
	struct value rate;
	struct run run;

	tree_server(*state, ICE_LAKE);
	tree_nic(*state, "0000:30", 2, 0x31, "eth0");
	fake->ops.read_file = read_unless_removed;
	run = start(fake, fake_kernel_describe(fake), "device.write", KINDS_ALL);
	count_an_interval(&run);
	tree_remove(*state, received);
	tree_number(*state, 100, "%s", received);
	count_an_interval(&run);
	assert_false(value_ok(value_at(&run, "device.write", "device/0000:31:00.0")));
	count_an_interval(&run);
	tree_number(*state, 600, "%s", received);
	count_an_interval(&run);
	rate = value_at(&run, "device.write", "device/0000:31:00.0");
	assert_true(value_ok(rate) && rate.number > 0);
	finish(&run);
}

static void count_dma(struct fake_kernel *fake, struct fake_counter *counter)
{
	(void)fake;
	counter->count += counter->type < TREE_FREE_RUNNING_TYPE ? 100 : 0;
}

static void a_refuted_stack_shows_nothing_under_its_bus(void **state)
{
	struct fake_kernel *fake = fake_kernel_new(*state, NULL);
	struct run run;

	tree_server(*state, ICE_LAKE);
	tree_register_stack(*state, "0000:30", 2, 1);
	tree_text(*state, "config:36-47", SYSFS_PMUS "/uncore_iio_1/format/ch_mask");
	tree_text(*state, "config:48-50", SYSFS_PMUS "/uncore_iio_1/format/fc_mask");
	tree_nic(*state, "0000:30", 2, 0x31, "eth0");
	fake->advance = count_dma;
	run = start(fake, fake_kernel_describe(fake), "pcie.in.write", KIND(PLACE_STACK));
	count_an_interval(&run);
	assert_near(value_at(&run, "pcie.in.write", "socket0/pci0000:30").number, 400e6, 1);

	tree_number(*state, 1000000000, "/sys/class/net/eth0/statistics/rx_bytes");
	count_an_interval(&run);
	assert_false(value_ok(value_at(&run, "pcie.in.write", "socket0/pci0000:30")));
	count_an_interval(&run);
	assert_false(value_ok(value_at(&run, "pcie.in.write", "socket0/pci0000:30")));
	assert_near(value_at(&run, "pcie.in.write", "socket0/iio1").number, 400e6, 1);
	finish(&run);
}

static void aliased_links_are_refused_with_the_reason(void **state)
{
	struct fake_kernel *fake = fake_kernel_new(*state, NULL);
	struct machine *machine;
	struct run run;

	tree_server(*state, ICE_LAKE);
	tree_pmu(*state, "uncore_upi_0", 20, "0,2");
	machine = fake_kernel_describe(fake);
	machine->families->aliased = true;
	run = start(fake, machine, "upi.tx", KINDS_ALL);
	count_an_interval(&run);
	assert_int_equal(fake->count, 0);
	assert_contains(model_reason(run.model, catalog_metric(run.catalog, "upi.tx"),
				     model_machine(run.model)->places),
			"every link's PMU at link 0");
	finish(&run);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(a_dmar_pmu_counts_each_device),
		tree_test(an_interface_that_is_made_anew_is_read_again),
		tree_test(a_refuted_stack_shows_nothing_under_its_bus),
		tree_test(aliased_links_are_refused_with_the_reason),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
