/* These tests describe the CPUs, nodes, PMUs and OS counters of unusual machines. */
#include "backend/machine/host.h"

#include <errno.h>
#include <stdio.h>

#include "tests/support/test.h"
#include "tests/support/tree.h"

enum { ICE_LAKE = 0x6a, UNKNOWN_MODEL = 0xfe };

static const char *parent_of(const struct machine *machine, const char *name)
{
	const struct place *place = machine_place(machine, name);

	assert_non_null(place);
	return place->parent->name;
}

/* Returns the files that a counter reads at a place, each followed by a space. */
static void assert_sources(const struct tree *tree, const struct machine *machine, const char *name,
			   const char *place, const char *metrics)
{
	struct text got = { 0 };

	text_add(&got, "");
	for (size_t i = 0; i < machine->os_counter_count; i++) {
		const struct os_counter *counter = &machine->os_counters[i];

		if (strcmp(counter->name, name) == 0 && strcmp(counter->place, place) == 0)
			text_printf(&got, "%s ", counter->path + strlen(tree->root));
	}
	assert_string_equal(got.bytes, metrics);
	text_clear(&got);
}

static void dies_that_repeat_core_ids_keep_their_cores_apart(void **state)
{
	struct machine *machine;

	tree_server(*state, ICE_LAKE);
	tree_cpu(*state, 0, 0, 0, 0);
	tree_cpu(*state, 1, 0, 1, 0);
	machine = tree_machine(*state, NULL);
	assert_string_equal(parent_of(machine, "cpu0"), "socket0/core0");
	assert_string_not_equal(parent_of(machine, "cpu1"), "socket0/core0");
	machine_unref(machine);
}

static void identity_comes_from_the_first_cpu(void **state)
{
	struct machine *machine;

	tree_server(*state, ICE_LAKE);
	tree_number(*state, 1, "/proc/sys/kernel/nmi_watchdog");
	machine = tree_machine(*state, NULL);
	assert_string_equal(machine->vendor, "GenuineIntel");
	assert_string_equal(machine->model_name, "Intel(R) Xeon(R) Test");
	assert_string_equal(machine->kernel_release, "6.12.0-1");
	assert_int_equal(machine->family, 6);
	assert_int_equal(machine->model, ICE_LAKE);
	assert_int_equal(machine->stepping, 6);
	assert_true(machine->nmi_watchdog);
	assert_false(machine->guest);
	assert_false(machine_has_smt(machine));
	machine_unref(machine);
}

static bool finds_non_ddr_memory(const struct tree *tree)
{
	struct machine *machine = tree_machine(tree, NULL);
	bool found = machine->non_ddr_memory;

	machine_unref(machine);
	return found;
}

static void hbm_cxl_and_optane_are_found_in_any_mode(void **state)
{
	static const char *const signs[] = { SYSFS_NODES "/node1/memory_side_cache",
					     "/sys/bus/nd/devices/nmem0",
					     "/sys/bus/cxl/devices/mem0" };

	tree_server(*state, ICE_LAKE);
	tree_text(*state, "0-2", SYSFS_NODES "/online");
	tree_text(*state, "", SYSFS_NODES "/node2/cpulist");
	tree_text(*state, "0-2", SYSFS_NODES "/has_memory");
	assert_true(finds_non_ddr_memory(*state));
	tree_text(*state, "0-1", SYSFS_NODES "/has_memory");
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		assert_false(finds_non_ddr_memory(*state));
		tree_text(*state, "", "%s", signs[i]);
		assert_true(finds_non_ddr_memory(*state));
		tree_remove(*state, signs[i]);
	}
	tree_pmu(*state, "uncore_hbm_0", 20, "0,2");
	assert_true(finds_non_ddr_memory(*state));
}

static void without_sysfs_there_is_no_machine(void **state)
{
	const struct tree *tree = *state;
	struct error err;

	assert_null(host_describe(tree->root, &err));
	assert_int_equal(err.code, -ENOENT);
	assert_contains(err.text, "is /sys mounted?");
}

static void a_bare_kernel_has_one_socket_and_node(void **state)
{
	struct machine *machine;

	tree_text(*state, "0-1", SYSFS_CPUS "/online");
	tree_cpu(*state, 1, -1, -1, -1);
	machine = tree_machine(*state, NULL);
	assert_string_equal(parent_of(machine, "cpu1"), "socket0/core1");
	assert_string_equal(parent_of(machine, "node0"), "socket0");
	assert_sources(*state, machine, "os.memory_free", "node0", "/proc/meminfo ");
	machine_unref(machine);
}

static void cpu_0_offline_holes_and_interleaved_sockets(void **state)
{
	struct machine *machine;

	tree_text(*state, "1-3,6,9", SYSFS_CPUS "/online");
	tree_text(*state, "3", SYSFS_CPUS "/isolated");
	tree_text(*state, "(null)", SYSFS_CPUS "/nohz_full");
	for (int cpu = 0; cpu < 10; cpu++)
		tree_cpu(*state, cpu, cpu % 2, 0, cpu / 2 % 2);
	tree_pmu(*state, "uncore_cha_0", 20, "1-2");
	machine = tree_machine(*state, NULL);
	assert_null(machine_place(machine, "cpu0"));
	assert_string_equal(parent_of(machine, "cpu9"), "socket1/core0");
	assert_string_equal(parent_of(machine, "cpu6"), "socket0/core1");
	assert_int_equal(places_in(machine, machine_place(machine, "socket1"), PLACE_CPU).count, 3);
	assert_true(machine_has_smt(machine));
	assert_true(machine_cpu(machine, 3)->isolated);
	assert_false(machine_cpu(machine, 2)->isolated);
	assert_string_equal(
		place_of_pmu(machine, machine->families, machine->families->pmus, 1)->name,
		"socket1/cha0");
	machine_unref(machine);
}

static void sub_numa_clusters_and_a_node_without_cpus(void **state)
{
	struct machine *machine;

	tree_server(*state, ICE_LAKE);
	tree_text(*state, "0-4", SYSFS_NODES "/online");
	for (int node = 0; node < 4; node++)
		tree_number(*state, node, SYSFS_NODES "/node%d/cpulist", node);
	tree_text(*state, "", SYSFS_NODES "/node4/cpulist");
	tree_pmu(*state, "uncore_imc_0", 20, "0,2");
	machine = tree_machine(*state, NULL);
	assert_string_equal(parent_of(machine, "node1"), "socket0");
	assert_string_equal(parent_of(machine, "node2"), "socket1");
	assert_string_equal(parent_of(machine, "node4"), "system");
	assert_string_equal(machine_place(machine, "cpu3")->node->name, "node3");
	assert_null(machine_place(machine, "socket1/imc0")->node);
	assert_sources(*state, machine, "os.memory_total", "node4", SYSFS_NODES "/node4/meminfo ");
	machine_unref(machine);
}

static void eight_sockets_whose_dies_are_numbered_throughout(void **state)
{
	struct machine *machine;

	tree_text(*state, "0-15", SYSFS_CPUS "/online");
	for (int cpu = 0; cpu < 16; cpu++)
		tree_cpu(*state, cpu, cpu / 2, cpu, cpu % 2);
	tree_pmu(*state, "uncore_iio_1", 20, "0-15");
	machine = tree_machine(*state, NULL);
	assert_int_equal(machine->kinds[PLACE_SOCKET].count, 8);
	assert_int_equal(machine->kinds[PLACE_STACK].count, 16);
	assert_string_equal(
		place_of_pmu(machine, machine->families, machine->families->pmus, 14)->name,
		"socket7/iio1");
	assert_string_equal(
		place_of_pmu(machine, machine->families, machine->families->pmus, 15)->name,
		"socket7/die1_iio1");
	machine_unref(machine);
}

static void pmus_fall_into_families(void **state)
{
	static const struct {
		const char *name;
		const char *family;
		int number;
	} pmus[] = {
		{ "uncore_imc_11", "uncore_imc", 11 },
		{ "uncore_imc_free_running_3", "uncore_imc_free_running", 3 },
		{ "uncore_type_6_0", "uncore_type_6", 0 },
		{ "uncore_type_4", "uncore_type_4", -1 },
		{ "uncore_pcu", "uncore_pcu", -1 },
		{ "uncore_m2m_1", "uncore_m2m", 1 },
		{ "dmar3", "dmar", 3 },
		{ "i915_0000_03_00.0", "i915_0000_03_00.0", -1 },
	};
	struct machine *machine;

	tree_server(*state, UNKNOWN_MODEL);
	for (size_t i = 0; i < ARRAY_SIZE(pmus); i++)
		tree_pmu(*state, pmus[i].name, 20 + (int)i, "0,2");
	tree_pmu(*state, "uncore_iio_12", 40, "");
	machine = tree_machine(*state, NULL);
	assert_int_equal(machine->family_count, ARRAY_SIZE(pmus));
	for (size_t i = 0; i < ARRAY_SIZE(pmus); i++) {
		const struct pmu_family *family = machine_family(machine, pmus[i].family);

		assert_non_null(family);
		assert_int_equal(family->pmu_count, 1);
		assert_int_equal(family->pmus->number, pmus[i].number);
		assert_int_equal(family->pmus->type, 20 + i);
	}
	assert_non_null(machine_place(machine, "socket1/imc0"));
	assert_non_null(machine_place(machine, "socket1/m2m1"));
	machine_unref(machine);
}

static void formats_and_aliases_come_from_the_lowest_number(void **state)
{
	const struct pmu_family *family;
	const struct pmu_alias *alias;
	struct machine *machine;

	tree_server(*state, UNKNOWN_MODEL);
	tree_pmu(*state, "uncore_imc_10", 21, "0,2");
	tree_pmu(*state, "uncore_imc_2", 20, "0,2");
	tree_text(*state, "config1:8-15,32-43", SYSFS_PMUS "/uncore_imc_2/format/wide");
	tree_text(*state, "config3:0-63", SYSFS_PMUS "/uncore_imc_2/format/beyond");
	tree_text(*state, "event=0x04", SYSFS_PMUS "/uncore_imc_2/events/cas_count_read");
	tree_text(*state, "6.103515625e-5", SYSFS_PMUS "/uncore_imc_2/events/cas_count_read.scale");
	tree_text(*state, "MiB", SYSFS_PMUS "/uncore_imc_2/events/cas_count_read.unit");
	tree_text(*state, "event=0x07", SYSFS_PMUS "/uncore_imc_2/events/margin");
	tree_text(*state, "1", SYSFS_PMUS "/uncore_imc_2/events/margin.snapshot");
	machine = tree_machine(*state, NULL);
	family = machine_family(machine, "uncore_imc");
	assert_int_equal(family->pmus[1].number, 10);
	assert_int_equal(family_format(family, "wide")->word, 1);
	assert_int_equal(family_format(family, "wide")->mask, 0xfff0000ff00);
	assert_null(family_format(family, "beyond"));
	assert_int_equal(family->alias_count, 2);
	alias = family_alias(family, "cas_count_read");
	assert_near(alias->scale, 64.0 / (1 << 20), 0);
	assert_string_equal(alias->unit, "MiB");
	assert_false(alias->is_gauge);
	assert_true(family_alias(family, "margin")->is_gauge);
	assert_near(family_alias(family, "margin")->scale, 1, 0);
	machine_unref(machine);
}

static void hybrid_cores_are_one_family_with_the_names_they_share(void **state)
{
	const struct pmu_family *family;
	struct machine *machine;

	tree_server(*state, UNKNOWN_MODEL);
	tree_pmu(*state, "cpu_atom", 10, NULL);
	tree_pmu(*state, "cpu_core", 4, NULL);
	tree_text(*state, "2-3", SYSFS_PMUS "/cpu_atom/cpus");
	tree_text(*state, "0-1", SYSFS_PMUS "/cpu_core/cpus");
	tree_text(*state, "event=0xc0", SYSFS_PMUS "/cpu_atom/events/instructions");
	tree_text(*state, "event=0xc0", SYSFS_PMUS "/cpu_core/events/instructions");
	tree_text(*state, "event=0xc2", SYSFS_PMUS "/cpu_atom/events/topdown-retiring");
	tree_text(*state, "umask=0x80", SYSFS_PMUS "/cpu_core/events/topdown-retiring");
	machine = tree_machine(*state, NULL);
	family = machine_family(machine, "cpu");
	assert_int_equal(family->pmu_count, 2);
	assert_string_equal(family->pmus[0].name, "cpu_core");
	assert_int_equal(family->pmus[1].number, 1);
	assert_int_equal(family->pmus[1].cpus[0], 2);
	assert_non_null(family_alias(family, "instructions"));
	assert_null(family_alias(family, "topdown-retiring"));
	machine_unref(machine);
}

static void an_iommu_is_in_the_socket_of_its_devices(void **state)
{
	struct machine *machine;

	tree_server(*state, ICE_LAKE);
	tree_pmu(*state, "dmar0", 20, "0");
	tree_pmu(*state, "dmar1", 21, "0");
	tree_nic(*state, "0000:b0", 2, 0xb1, "ens1");
	tree_text(*state, "2-3", SYSFS_PCI "/0000:b1:00.0/local_cpulist");
	tree_link(*state, SYSFS_PCI "/0000:b1:00.0", "/sys/class/iommu/dmar1/devices/0000:b1:00.0");
	machine = tree_machine(*state, NULL);
	assert_int_equal(machine->kinds[PLACE_BOX].count, 2);
	assert_non_null(machine_place(machine, "socket0/dmar0"));
	assert_non_null(machine_place(machine, "socket1/dmar1"));
	machine_unref(machine);
}

static long add_memory_device(const struct tree *tree, long at, uint8_t size, uint8_t type, int mts)
{
	uint8_t record[0x28 + 4] = { 17, 0x28, [0x0c] = size, [0x12] = type, [0x28] = 'A', '1' };

	record[0x15] = 3200 & 0xff; /* rated */
	record[0x16] = 3200 >> 8;
	record[0x20] = (uint8_t)mts;
	record[0x21] = (uint8_t)(mts >> 8);
	tree_bytes(tree, "/sys/firmware/dmi/tables/DMI", at, record, sizeof(record));
	return at + (long)sizeof(record);
}

static void dimms_run_at_their_configured_speed(void **state)
{
	struct machine *machine;
	long at;

	tree_server(*state, ICE_LAKE);
	at = add_memory_device(*state, 0, 0, 0x1a, 1111);   /* an empty slot */
	at = add_memory_device(*state, at, 64, 0x1f, 2222); /* persistent memory */
	tree_bytes(*state, "/sys/firmware/dmi/tables/DMI", at, "\x11\xf0\0\0", 4); /* cut short */
	machine = tree_machine(*state, NULL);
	assert_int_equal(machine->dimm_mts, 0);
	assert_string_equal(machine->dimm_type, "");
	machine_unref(machine);

	add_memory_device(*state, at, 64, 0x1a, 2933);
	machine = tree_machine(*state, NULL);
	assert_int_equal(machine->dimm_mts, 2933);
	assert_string_equal(machine->dimm_type, "DDR4");
	machine_unref(machine);
}

static void without_root_the_dimms_come_from_udev(void **state)
{
	struct machine *machine;

	tree_server(*state, ICE_LAKE);
	tree_text(*state,
		  "E:MEMORY_DEVICE_0_PRESENT=0\nE:MEMORY_DEVICE_0_TYPE=Unknown\n"
		  "E:MEMORY_DEVICE_1_TYPE=Logical non-volatile device\n"
		  "E:MEMORY_DEVICE_1_CONFIGURED_SPEED_MTS=2666\n"
		  "E:MEMORY_DEVICE_2_TYPE=DDR4\nE:MEMORY_DEVICE_2_SPEED_MTS=3200\n"
		  "E:MEMORY_DEVICE_2_CONFIGURED_SPEED_MTS=2933",
		  "/run/udev/data/+dmi:id");
	machine = tree_machine(*state, NULL);
	assert_int_equal(machine->dimm_mts, 2933);
	assert_string_equal(machine->dimm_type, "DDR4");
	machine_unref(machine);
}

static void energy_is_that_of_packages_and_dram(void **state)
{
	static const char *const zones[][2] = {
		{ "intel-rapl:0", "package-1" },      { "intel-rapl:0:0", "core" },
		{ "intel-rapl:0:1", "dram" },	      { "intel-rapl:1", "psys" },
		{ "intel-rapl-mmio:0", "package-1" },
	};
	struct machine *machine;

	tree_server(*state, ICE_LAKE);
	for (size_t i = 0; i < ARRAY_SIZE(zones); i++) {
		tree_text(*state, zones[i][1], "/sys/class/powercap/%s/name", zones[i][0]);
		tree_number(*state, 262143328850, "/sys/class/powercap/%s/max_energy_range_uj",
			    zones[i][0]);
	}
	machine = tree_machine(*state, NULL);
	assert_sources(*state, machine, "os.energy_package", "socket1",
		       "/sys/class/powercap/intel-rapl:0/energy_uj ");
	assert_sources(*state, machine, "os.energy_dram", "socket1",
		       "/sys/class/powercap/intel-rapl:0:1/energy_uj ");
	assert_sources(*state, machine, "os.energy_package", "socket0", "");
	assert_int_equal(machine->os_counters[machine->os_counter_count - 1].wrap, 262143328850);
	machine_unref(machine);
}

static void only_control_groups_add_up_to_a_socket(void **state)
{
	static const char *const folders[] = { "", "/mon_groups/batch", "/mon_groups/web", "/web",
					       "/web/mon_groups/tls" };
	struct machine *machine;

	tree_server(*state, ICE_LAKE);
	for (int cpu = 0; cpu < 4; cpu++)
		tree_number(*state, cpu / 2 * 8, SYSFS_CPUS "/cpu%d/cache/index3/id", cpu);
	tree_number(*state, 256, SYSFS_RESCTRL "/info/L3_MON/num_rmids");
	for (size_t i = 0; i < 2 * ARRAY_SIZE(folders); i++)
		tree_number(*state, 0, SYSFS_RESCTRL "%s/mon_data/mon_L3_%02zu/mbm_total_bytes",
			    folders[i / 2], i % 2 * 8);
	machine = tree_machine(*state, NULL);
	assert_sources(*state, machine, "os.mbm_total", "socket1",
		       SYSFS_RESCTRL "/mon_data/mon_L3_08/mbm_total_bytes " SYSFS_RESCTRL
				     "/web/mon_data/mon_L3_08/mbm_total_bytes ");
	assert_sources(*state, machine, "os.mbm_total", "group/web",
		       SYSFS_RESCTRL "/web/mon_data/mon_L3_00/mbm_total_bytes " SYSFS_RESCTRL
				     "/web/mon_data/mon_L3_08/mbm_total_bytes ");
	assert_sources(*state, machine, "os.mbm_local", "socket1", "");
	assert_int_equal(machine->kinds[PLACE_RESCTRL_GROUP].count, 4);
	assert_non_null(machine_place(machine, "group/batch"));
	assert_non_null(machine_place(machine, "group/mon_groups/web"));
	assert_non_null(machine_place(machine, "group/web/tls"));
	machine_unref(machine);
}

static void a_cpu_is_listed_once_it_has_a_topology_and_a_node(void **state)
{
	struct tree *tree = *state;
	struct sysfs fs = { .root = tree->root };

	tree_server(tree, 106);
	assert_true(host_cpus_are_listed(&fs));
	tree_text(tree, "0-4", SYSFS_CPUS "/online");
	assert_false(host_cpus_are_listed(&fs));
	tree_text(tree, "0", SYSFS_CPUS "/cpu4/topology/core_id");
	assert_false(host_cpus_are_listed(&fs));
	tree_text(tree, "2-4", SYSFS_NODES "/node1/cpulist");
	assert_true(host_cpus_are_listed(&fs));
	sysfs_clear(&fs);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(a_cpu_is_listed_once_it_has_a_topology_and_a_node),
		tree_test(dies_that_repeat_core_ids_keep_their_cores_apart),
		tree_test(identity_comes_from_the_first_cpu),
		tree_test(hbm_cxl_and_optane_are_found_in_any_mode),
		tree_test(without_sysfs_there_is_no_machine),
		tree_test(a_bare_kernel_has_one_socket_and_node),
		tree_test(cpu_0_offline_holes_and_interleaved_sockets),
		tree_test(sub_numa_clusters_and_a_node_without_cpus),
		tree_test(eight_sockets_whose_dies_are_numbered_throughout),
		tree_test(pmus_fall_into_families),
		tree_test(formats_and_aliases_come_from_the_lowest_number),
		tree_test(hybrid_cores_are_one_family_with_the_names_they_share),
		tree_test(an_iommu_is_in_the_socket_of_its_devices),
		tree_test(dimms_run_at_their_configured_speed),
		tree_test(without_root_the_dimms_come_from_udev),
		tree_test(energy_is_that_of_packages_and_dram),
		tree_test(only_control_groups_add_up_to_a_socket),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
