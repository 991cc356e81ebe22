#include "backend/machine/stacks.h"

#include <stdio.h>

#include "backend/base/embedded.h"
#include "backend/machine/host.h"
#include "tests/support/test.h"
#include "tests/support/tree.h"

enum { ICE_LAKE = 0x6a, SAPPHIRE_RAPIDS = 0x8f, GRANITE_RAPIDS = 0xad, PERIPHERAL = 0x088000 };

static void add_boxes(const struct tree *tree, int first, int last)
{
	for (int box = first; box <= last; box++) {
		char *name = xasprintf("uncore_iio_%d", box);

		tree_pmu(tree, name, 20 + box, "0,2");
		free(name);
	}
}

static void assert_stack(const struct machine *machine, const char *name, int box,
			 enum stack_mapping mapping)
{
	const struct place *place = machine_place(machine, name);

	if (!place)
		fail_msg("there is no %s", name);
	assert_int_equal(place->number, box);
	assert_int_equal(machine->stacks[place->item].mapping, mapping);
}

static int part_of(const struct machine *machine, const char *name)
{
	const struct place *place = machine_place(machine, name);

	assert_non_null(place);
	return machine->ports[place->item].part;
}

/* Bus 00 has a chipset port, and buses 30 and b0 each have a root port. */
static void add_ice_lake(const struct tree *tree)
{
	tree_server(tree, ICE_LAKE);
	add_boxes(tree, 0, 5);
	tree_bus(tree, "0000:00", "0-1");
	tree_bus(tree, "0000:16", "0-1");
	tree_bus(tree, "0000:30", "0-1");
	tree_bus(tree, "0000:b0", "2-3");
	tree_nic(tree, "0000:00", 3, 0x01, "eno1");
	tree_nic(tree, "0000:30", 4, 0x31, "ens1");
	tree_nic(tree, "0000:b0", 2, 0xb1, "ens2");
}

static void add_die_files(const struct tree *tree)
{
	static const char *const buses[][2] = {
		[0] = { "0000:16", "0000:00" },
		[1] = { "0000:30", "0000:b0" },
		[2] = { "0000:00", "0000:00" },
		[5] = { "0000:00", "0000:00" },
	};

	for (size_t box = 0; box < ARRAY_SIZE(buses); box++)
		for (int die = 0; die < 2 && buses[box][0]; die++)
			tree_text(tree, buses[box][die], SYSFS_PMUS "/uncore_iio_%zu/die%d", box,
				  die);
}

static void the_kernels_bus_00_belongs_to_the_dmi_stack_alone(void **state)
{
	struct machine *machine;

	add_ice_lake(*state);
	add_die_files(*state);
	machine = tree_machine(*state, NULL);
	assert_int_equal(machine->stack_count, 12);
	assert_stack(machine, "socket0/pci0000:00", 5, MAPPING_KERNEL);
	assert_stack(machine, "socket0/pci0000:16", 0, MAPPING_KERNEL);
	assert_stack(machine, "socket1/pci0000:b0", 1, MAPPING_KERNEL);
	assert_stack(machine, "socket0/iio2", 2, MAPPING_NONE);
	assert_stack(machine, "socket1/iio5", 5, MAPPING_NONE);
	assert_int_equal(machine->port_count, 3);
	assert_int_equal(part_of(machine, "socket0/pci0000:30/0000:30:04.0"), 2);
	assert_int_equal(part_of(machine, "socket0/pci0000:00/0000:00:03.0"), -1);
	machine_unref(machine);
}

static void without_die_files_each_stack_gives_its_number(void **state)
{
	struct machine *machine;

	add_ice_lake(*state);
	tree_function(*state, "pci0000:30/0000:30:00.0", 0x808609a2, PERIPHERAL);
	tree_register(*state, "0000:30:00.0", 0x3f4, 0x20);
	/* With NUMA off, the socket comes from the register too. */
	tree_bus(*state, "0000:b0", "0-3");
	tree_function(*state, "pci0000:b0/0000:b0:00.0", 0x808609a2, PERIPHERAL);
	tree_register(*state, "0000:b0:00.0", 0x3f4, 0x41);
	/* An ordinary user reads only the first 64 bytes. */
	tree_function(*state, "pci0000:00/0000:00:00.0", 0x808609a2, PERIPHERAL);
	tree_register(*state, "0000:00:00.0", 60, 0);
	machine = tree_machine(*state, NULL);
	assert_stack(machine, "socket0/pci0000:30", 1, MAPPING_REGISTERS);
	assert_stack(machine, "socket1/pci0000:b0", 3, MAPPING_REGISTERS);
	assert_stack(machine, "socket0/pci0000:00", -1, MAPPING_NONE);
	assert_stack(machine, "socket0/iio5", 5, MAPPING_NONE);
	machine_unref(machine);
}

static void an_unmapped_bus_keeps_its_devices_and_lends_its_parts(void **state)
{
	struct machine *machine;

	add_ice_lake(*state);
	machine = tree_machine(*state, NULL);
	assert_stack(machine, "socket0/pci0000:30", -1, MAPPING_NONE);
	assert_int_equal(
		places_in(machine, machine_place(machine, "socket0/iio1"), PLACE_DEVICE).count, 0);
	assert_int_equal(part_of(machine, "socket0/iio1/part2"), 2);
	assert_int_equal(part_of(machine, "socket1/iio1/part0"), 0);
	assert_null(machine_place(machine, "socket0/iio1/part0"));
	machine_unref(machine);
}

/* Maps the tree by one of the tables, as if each box had been paired with its own number. */
static struct machine *map_by(const struct tree *tree, const char *table)
{
	struct stack_table none = { 0 };
	struct warnings warnings = { 0 };
	struct ini ini = { 0 };
	struct stack_table pairs;
	struct error err;
	struct machine *machine = host_describe(tree->root, &err);

	for (const struct embedded_file *file = embedded_files; file->path; file++)
		if (strstr(file->path, table) || strstr(file->path, "shared/base.ini"))
			ini_add_text(&ini, file->path, file->text, &warnings);
	assert_true(ini.count > 0 && warnings.count == 0);
	machine_classify_pmus(machine, &ini);
	pairs = stacks_read_table(machine, tree->root, &ini);
	stacks_map(machine, tree->root, &ini, &none, &pairs);
	free(pairs.items);
	machine_index_places(machine);
	ini_clear(&ini);
	return machine;
}

/* Stacks 2, 3, 26 and 29 are valid; the firmware hides stack 3's bus. */
static void add_bus_list(const struct tree *tree)
{
	tree_bus(tree, "0001:15", "2-3");
	tree_bus(tree, "0001:26", "2-3");
	tree_bus(tree, "0001:59", "2-3");
	tree_bus(tree, "0001:6a", "2-3");
	tree_nic(tree, "0001:26", 5, 0x27, "ens1");
	tree_function(tree, "pci0001:6a/0001:6a:03.1", 0x808609a6, PERIPHERAL);
	tree_register(tree, "0001:6a:03.1", 0x1a0, 1U << 2 | 1U << 3 | 1U << 26 | 1U << 29);
	tree_register(tree, "0001:6a:03.1", 0x190, 0x37261500);
	tree_register(tree, "0001:6a:03.1", 0x1c8, 0x006a0000);
	tree_register(tree, "0001:6a:03.1", 0x1cc, 0x00005900);
}

static void sapphire_rapids_has_a_table_for_each_die_type(void **state)
{
	static const int boxes[] = { -1, 2, -1, 4 };

	tree_server(*state, SAPPHIRE_RAPIDS);
	add_boxes(*state, 0, 11);
	add_bus_list(*state);
	tree_function(*state, "pci0000:7f/0000:7f:1e.3", 0x8086325b, PERIPHERAL);
	for (uint32_t type = 0; type < ARRAY_SIZE(boxes); type++) {
		struct machine *machine;

		tree_register(*state, "0000:7f:1e.3", 0x94, type << 6);
		machine = map_by(*state, "stacks/spr");
		assert_stack(machine, "socket1/pci0001:26", boxes[type],
			     boxes[type] < 0 ? MAPPING_NONE : MAPPING_PAIRED);
		assert_int_equal(part_of(machine, "socket1/pci0001:26/0001:26:05.0"), 4);
		assert_null(machine_place(machine, "socket1/pci0001:15"));
		assert_null(machine_place(machine, "socket1/pci0001:37"));
		machine_unref(machine);
	}
}

static void of_two_boxes_only_the_one_that_exists_is_meant(void **state)
{
	struct machine *machine;

	tree_server(*state, GRANITE_RAPIDS);
	add_boxes(*state, 10, 12);
	add_bus_list(*state);
	machine = map_by(*state, "stacks/gnr");
	assert_stack(machine, "socket1/pci0001:59", 11, MAPPING_PAIRED);
	assert_stack(machine, "socket1/iio10", 10, MAPPING_NONE);
	assert_stack(machine, "socket1/iio12", 12, MAPPING_NONE);
	machine_unref(machine);
}

static void the_config_overrides_the_kernel(void **state)
{
	struct machine *machine;

	add_ice_lake(*state);
	add_die_files(*state);
	machine = tree_machine(*state, "[Stacks]\r\nsocket0/iio4 = \"0000:16\"\r\n\r\n"
				       "Socket0/IIO4 = pci0000:30\r\nsocket1/iio3: B0\r\n"
				       "socket0/iio5 = None\r\n");
	assert_stack(machine, "socket0/pci0000:30", 4, MAPPING_CONFIG);
	assert_stack(machine, "socket0/pci0000:16", 0, MAPPING_KERNEL);
	assert_stack(machine, "socket0/iio1", 1, MAPPING_NONE);
	assert_stack(machine, "socket1/pci0000:b0", 3, MAPPING_CONFIG);
	assert_stack(machine, "socket0/pci0000:00", -1, MAPPING_NONE);
	machine_unref(machine);
}

static void each_line_without_effect_is_explained(void **state)
{
	static const char config[] = "[stacks]\niio4 = 0000:30\nsocket0/iio4 = thirty\n"
				     "socket0/iio9 = 0000:30\nsocket0/iio4 = 0000:b0\n"
				     "socket0/iio2 = 0000:30\nsocket0/iio3 = 0000:30\n";
	static const char *const causes[] = {
		"config:2: 'iio4' is not an IIO box",
		"config:3: 'thirty' is neither a root bus",
		"config:4: this machine has no IIO box socket0/iio9",
		"config:5: socket0 has no root bus 0000:b0",
		"config:6: ignored: a later line maps",
	};
	struct warnings warnings = { 0 };
	struct ini ini = { 0 };
	struct machine *machine;

	add_ice_lake(*state);
	machine = tree_machine(*state, config);
	ini_add_text(&ini, "config", config, &warnings);
	stack_overrides_check(&ini, machine, &warnings);
	assert_int_equal(warnings.count, ARRAY_SIZE(causes));
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		assert_contains(warnings.texts[i], causes[i]);
	warnings_clear(&warnings);
	ini_clear(&ini);
	machine_unref(machine);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(the_kernels_bus_00_belongs_to_the_dmi_stack_alone),
		tree_test(without_die_files_each_stack_gives_its_number),
		tree_test(an_unmapped_bus_keeps_its_devices_and_lends_its_parts),
		tree_test(sapphire_rapids_has_a_table_for_each_die_type),
		tree_test(of_two_boxes_only_the_one_that_exists_is_meant),
		tree_test(the_config_overrides_the_kernel),
		tree_test(each_line_without_effect_is_explained),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
