/* These tests check what is read from sysfs about nodes, kinds of memory, DIMMs and power. */
#include "backend/machine/host.h"
#include "tests/support/test.h"
#include "tests/support/tree.h"

#define EDAC "/sys/devices/system/edac/mc"

enum { SAPPHIRE_RAPIDS = 0x8f };

static void add_node(const struct tree *tree, int id, const char *cpus, const char *distances)
{
	tree_text(tree, cpus, SYSFS_NODES "/node%d/cpulist", id);
	tree_text(tree, distances, SYSFS_NODES "/node%d/distance", id);
}

static const struct os_counter *counter_at(const struct machine *machine, const char *name,
					   const char *place)
{
	for (size_t i = 0; i < machine->os_counter_count; i++)
		if (strcmp(machine->os_counters[i].name, name) == 0 &&
		    strcmp(machine->os_counters[i].place, place) == 0)
			return &machine->os_counters[i];
	fail_msg("there is no %s at %s", name, place);
	return NULL;
}

static void a_node_without_cpus_goes_under_its_nearest_socket(void **state)
{
	struct machine *machine;

	tree_server(*state, SAPPHIRE_RAPIDS);
	tree_text(*state, "0-3", SYSFS_NODES "/online");
	tree_text(*state, "0-3", SYSFS_NODES "/has_memory");
	add_node(*state, 0, "0-1", "10 21 24 17");
	add_node(*state, 1, "2-3", "21 10 14 17");
	add_node(*state, 2, "", "24 14 10 26");
	add_node(*state, 3, "", "17 17 26 10");
	tree_pmu(*state, "uncore_cxlcm_0", 30, "0,2");
	machine = tree_machine(*state, NULL);
	assert_string_equal(machine_place(machine, "node2")->parent->name, "socket1");
	assert_string_equal(machine_place(machine, "node3")->parent->name, "system");
	assert_true(machine->has_cxl);
	assert_false(machine->has_hbm);
	machine_unref(machine);
}

static void a_node_whose_cpus_are_offline_is_not_other_memory(void **state)
{
	struct machine *machine;

	tree_server(*state, SAPPHIRE_RAPIDS);
	tree_text(*state, "0-1", SYSFS_CPUS "/online");
	tree_text(*state, "0-1", SYSFS_NODES "/online");
	tree_text(*state, "0-1", SYSFS_NODES "/has_memory");
	add_node(*state, 0, "0-1", "10 21");
	add_node(*state, 1, "", "21 10");
	tree_link(*state, SYSFS_CPUS "/cpu2", SYSFS_NODES "/node1/cpu2");
	tree_pmu(*state, "uncore_cxlcm_0", 30, "0");
	machine = tree_machine(*state, NULL);
	assert_null(machine_place(machine, "node1")->socket);
	assert_false(machine->has_cxl);
	machine_unref(machine);
}

static void dimms_are_named_by_their_labels(void **state)
{
	const char *intel = "socket1/CPU_SrcID#1_MC#0_Chan#1_DIMM#0";
	struct machine *machine;

	tree_server(*state, SAPPHIRE_RAPIDS);
	tree_text(*state, "Intel_10nm Socket#1 IMC#0", EDAC "/mc0/mc_name");
	tree_text(*state, strchr(intel, '/') + 1, EDAC "/mc0/dimm2/dimm_label");
	tree_text(*state, "ghes_edac", EDAC "/mc1/mc_name");
	tree_text(*state, "NODE 1/DIMM \"A1\"", EDAC "/mc1/dimm0/dimm_label");
	machine = tree_machine(*state, NULL);
	assert_contains(counter_at(machine, "os.dimm_errors", intel)->path,
			"/mc0/dimm2/dimm_ce_count");
	assert_string_equal(machine_place(machine, intel)->parent->name, "socket1");
	assert_string_equal(machine_place(machine, "system/NODE_1_DIMM__A1_")->parent->name,
			    "system");
	machine_unref(machine);
}

static void limits_and_temperatures_belong_to_their_sockets(void **state)
{
	struct machine *machine;

	tree_server(*state, SAPPHIRE_RAPIDS);
	tree_text(*state, "package-1", "/sys/class/powercap/intel-rapl:0/name");
	tree_text(*state, "long_term", "/sys/class/powercap/intel-rapl:0/constraint_0_name");
	tree_text(*state, "coretemp", "/sys/class/hwmon/hwmon4/name");
	tree_text(*state, "Package id 1", "/sys/class/hwmon/hwmon4/temp1_label");
	tree_number(*state, 2500000,
		    SYSFS_CPUS "/intel_uncore_frequency/package_01_die_00/max_freq_khz");
	machine = tree_machine(*state, NULL);
	assert_contains(counter_at(machine, "os.power_limit", "socket1")->path,
			"intel-rapl:0/constraint_0_power_limit_uw");
	assert_contains(counter_at(machine, "os.temperature", "socket1")->path,
			"hwmon4/temp1_input");
	assert_true(counter_at(machine, "os.uncore_limit", "socket1")->is_gauge);
	machine_unref(machine);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(a_node_without_cpus_goes_under_its_nearest_socket),
		tree_test(a_node_whose_cpus_are_offline_is_not_other_memory),
		tree_test(dimms_are_named_by_their_labels),
		tree_test(limits_and_temperatures_belong_to_their_sockets),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
