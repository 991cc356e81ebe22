/* These tests read the PCI tree, and the names of its devices. */
#include "backend/machine/pci.h"

#include "backend/machine/host.h"
#include "tests/support/test.h"
#include "tests/support/tree.h"

enum { ICE_LAKE = 0x6a, BRIDGE = 0x060400, NVME = 0x010802 };

static const struct device *device_at(const struct machine *machine, const char *address,
				      const char *parent)
{
	char *name = xasprintf("device/%s", address);
	const struct place *place = machine_place(machine, name);

	free(name);
	assert_non_null(place);
	assert_string_equal(place->parent->name, parent);
	return &machine->devices[place->item];
}

static size_t counters_named(const struct machine *machine, const char *name)
{
	size_t count = 0;

	for (size_t i = 0; i < machine->os_counter_count; i++)
		count += strcmp(machine->os_counters[i].name, name) == 0;
	return count;
}

static void add_disk(const struct tree *tree, const char *folder)
{
	tree_text(tree, "0", "%s/stat", folder);
	tree_link(tree, folder, "/sys/block/%s", basename(folder));
}

static void set_link(const struct tree *tree, const char *address, const char *which,
		     const char *speed, int lanes)
{
	tree_text(tree, speed, SYSFS_PCI "/%s/%s_link_speed", address, which);
	tree_number(tree, lanes, SYSFS_PCI "/%s/%s_link_width", address, which);
}

static void one_bus_number_in_two_segments(void **state)
{
	struct machine *machine;

	tree_server(*state, ICE_LAKE);
	tree_bus(*state, "0000:30", "0-1");
	tree_bus(*state, "0001:30", "2-3");
	tree_bus(*state, "0002:30", "0-3");
	tree_nic(*state, "0000:30", 2, 0x31, "ens1");
	tree_nic(*state, "0001:30", 2, 0x31, "ens2");
	tree_nic(*state, "0002:30", 2, 0x31, "ens3");
	machine = tree_machine(*state, NULL);
	assert_string_equal(
		device_at(machine, "0000:31:00.0", "socket0/pci0000:30/0000:30:02.0")->label,
		"ens1");
	assert_string_equal(
		device_at(machine, "0001:31:00.0", "socket1/pci0001:30/0001:30:02.0")->label,
		"ens2");
	device_at(machine, "0002:31:00.0", "system/pci0002:30/0002:30:02.0");
	machine_unref(machine);
}

static void a_drive_behind_vmd_is_charged_to_its_parents_stack(void **state)
{
#define VMD "pci0000:64/0000:64:00.5"
#define DRIVE VMD "/pci10001:00/10001:00:02.0/10001:02:00.0"
	const struct device *drive;
	struct machine *machine;

	tree_server(*state, ICE_LAKE);
	tree_pmu(*state, "uncore_iio_4", 20, "0,2");
	tree_text(*state, "0000:64", SYSFS_PMUS "/uncore_iio_4/die0");
	tree_bus(*state, "0000:64", "0-1");
	tree_function(*state, VMD, 0x808628c0, 0x010400);
	tree_function(*state, VMD "/pci10001:00/10001:00:02.0", 0x8086347a, BRIDGE);
	tree_function(*state, DRIVE, 0x144da80a, NVME);
	add_disk(*state, "/sys/devices/" DRIVE "/nvme/nvme3/nvme3n1");
	add_disk(*state, "/sys/devices/" DRIVE "/nvme/nvme3/nvme3c3n2");
	add_disk(*state, "/sys/devices/virtual/nvme-subsystem/nvme-subsys3/nvme3n2");
	machine = tree_machine(*state, NULL);
	drive = device_at(machine, "10001:02:00.0", "socket0/pci0000:64/10001:00:02.0");
	assert_string_equal(drive->label, "nvme3");
	assert_int_equal(machine->ports[drive->port].part, -1);
	assert_string_equal(device_at(machine, "0000:64:00.5", "socket0/pci0000:64")->label, "");
	assert_int_equal(counters_named(machine, "os.device_write"), 2);
	machine_unref(machine);
}

static void housekeeping_is_left_out(void **state)
{
	struct machine *machine;

	tree_server(*state, ICE_LAKE);
	tree_bus(*state, "0000:6a", "0-1");
	tree_function(*state, "pci0000:7e/0000:7e:00.0", 0x80863450, 0x088000);
	tree_function(*state, "pci0000:7e/0000:7e:02.0", 0x80863441, 0x110100);
	tree_function(*state, "pci0000:16/0000:16:02.0", 0x8086347a, BRIDGE);
	tree_function(*state, "pci0000:6a/0000:6a:00.0", 0x808609a2, 0x088000);
	tree_function(*state, "pci0000:6a/0000:6a:01.0", 0x80860b25, 0x088000);
	tree_link(*state, "/sys/bus/pci/drivers/idxd", SYSFS_PCI "/0000:6a:01.0/driver");
	machine = tree_machine(*state, NULL);
	assert_int_equal(machine->stack_count, 1);
	assert_int_equal(machine->port_count, 0);
	assert_int_equal(machine->device_count, 1);
	assert_string_equal(device_at(machine, "0000:6a:01.0", "socket0/pci0000:6a")->driver,
			    "idxd");
	machine_unref(machine);
}

static void a_ports_best_link_is_that_to_its_switch(void **state)
{
#define SWITCH "pci0000:30/0000:30:02.0/0000:31:00.0"
	const struct device *device;
	struct machine *machine;

	tree_server(*state, ICE_LAKE);
	tree_bus(*state, "0000:30", "0-1");
	tree_function(*state, "pci0000:30/0000:30:02.0", 0x8086347a, BRIDGE);
	tree_function(*state, SWITCH, 0x10b58747, BRIDGE);
	tree_function(*state, SWITCH "/0000:32:08.0", 0x10b58747, BRIDGE);
	tree_function(*state, SWITCH "/0000:32:08.0/0000:33:00.0", 0x144da80a, NVME);
	tree_function(*state, SWITCH "/0000:32:08.0/0000:33:00.1", 0xfffefffe, 0x088000);
	set_link(*state, "0000:30:02.0", "max", "16.0 GT/s PCIe", 8);
	set_link(*state, "0000:30:02.0", "current", "2.5 GT/s", 8);
	set_link(*state, "0000:31:00.0", "max", "8.0 GT/s PCIe", 16);
	set_link(*state, "0000:33:00.0", "current", "8.0 GT/s PCIe", 4);
	set_link(*state, "0000:33:00.1", "current", "Unknown", 255);
	set_link(*state, "0000:32:08.0", "max", "8.0 GT/s PCIe", 16);
	set_link(*state, "0000:32:08.0", "current", "8.0 GT/s PCIe", 4);
	set_link(*state, "0000:33:00.0", "max", "8.0 GT/s PCIe", 8);
	machine = tree_machine(*state, NULL);
	assert_int_equal(machine->devices[0].switch_lanes, 4);
	assert_int_equal(machine->devices[0].switch_best_lanes, 8);
	assert_int_equal(machine->port_count, 1);
	assert_near(pci_link_capacity(machine->ports->link), 2e9, 1);
	assert_near(pci_link_capacity(machine->ports->best), 7.877e9, 1e6);
	assert_int_equal(machine->devices[0].link.lanes, 4);
	device = device_at(machine, "0000:33:00.1", "socket0/pci0000:30/0000:30:02.0");
	assert_int_equal(device->link.lanes, 0);
	assert_contains(device->model, "fffe");
	machine_unref(machine);
}

static void iommu_modes_follow_the_group_unless_vfio_has_it(void **state)
{
	static const struct {
		const char *type;
		const char *driver;
		enum iommu_mode mode;
	} cases[] = {
		{ "DMA", "/nvme", IOMMU_STRICT },
		{ "DMA-FQ", "/nvme", IOMMU_LAZY },
		{ "identity", "/nvme", IOMMU_PASS_THROUGH },
		{ "identity", "/vfio-pci", IOMMU_UNMANAGED },
		{ "blocked", "/nvme", IOMMU_UNMANAGED },
		{ NULL, "/vfio-pci", IOMMU_NONE },
	};
	struct machine *machine;

	tree_server(*state, ICE_LAKE);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *path = xasprintf("pci0000:00/0000:00:%02zx.0", i);

		tree_function(*state, path, 0x144da80a, NVME);
		tree_link(*state, cases[i].driver, "/sys/devices/%s/driver", path);
		if (cases[i].type) {
			tree_text(*state, cases[i].type, "/sys/devices/%s/iommu_group/type", path);
			tree_link(*state, "/dmar7", "/sys/devices/%s/iommu", path);
		}
		free(path);
	}
	machine = tree_machine(*state, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(machine->devices[i].iommu_mode, cases[i].mode);
		assert_int_equal(machine->devices[i].iommu, cases[i].type ? 7 : -1);
	}
	machine_unref(machine);
}

static void bytes_are_counted_once_and_in_the_right_direction(void **state)
{
#define VIRTIO "/sys/devices/pci0000:00/0000:00:02.0/virtio1"
#define NIC "/sys/devices/pci0000:00/0000:00:03.0/0000:01:00.0"
	const struct os_counter *counter;
	struct machine *machine;

	tree_server(*state, ICE_LAKE);
	tree_function(*state, "pci0000:00/0000:00:02.0", 0x1af41048, 0x010000);
	add_disk(*state, VIRTIO "/host0/block/sda");
	add_disk(*state, VIRTIO "/host0/block/sdb");
	add_disk(*state, VIRTIO "/host0/block/sdc");
	add_disk(*state, "/sys/devices/virtual/block/md0");
	tree_nic(*state, "0000:00", 3, 1, "eth0");
	tree_text(*state, "pf0vf1", NIC "/net/eth0_1/phys_port_name");
	tree_link(*state, NIC "/net/eth0_1", "/sys/class/net/eth0_1");
	tree_link(*state, "/sys/devices/virtual/net/bond0", "/sys/class/net/bond0");
	machine = tree_machine(*state, NULL);
	assert_string_equal(machine->devices[0].label, "sda+2");
	assert_string_equal(machine->devices[1].label, "eth0");
	assert_int_equal(counters_named(machine, "os.device_read"), 4);

	/* Writing to a disk, in the seventh field, has the device read memory. */
	counter = &machine->os_counters[machine->os_counter_count - 1];
	assert_string_equal(counter->name, "os.device_read");
	assert_int_equal(counter->fields, 1 << 6);
	assert_int_equal(counter->scale, 512);
	counter -= 11; /* past three disks, and the NIC's packets and drops */
	assert_string_equal(counter->name, "os.device_write");
	assert_contains(counter->path, "/eth0/statistics/rx_bytes");
	machine_unref(machine);
}

static void assert_shortens(char *(*shorten)(const char *), const char *name, const char *metrics)
{
	char *got = shorten(name);

	assert_string_equal(got, metrics);
	free(got);
}

static void names_are_cut_to_what_people_say(void **state)
{
	(void)state;
	assert_shortens(pci_short_vendor, "Mellanox Technologies", "Mellanox");
	assert_shortens(pci_short_vendor, "Red Hat, Inc.", "Red Hat");
	assert_shortens(pci_short_vendor, "Broadcom / LSI", "Broadcom");
	assert_shortens(pci_short_vendor, "Advanced Micro Devices, Inc. [AMD/ATI]", "AMD");
	assert_shortens(pci_short_model, "MT2892 Family [ConnectX-6 Dx]", "ConnectX-6 Dx");
	assert_shortens(pci_short_model, "Ethernet Controller E810-C for QSFP",
			"Ethernet E810-C for QSFP");
	assert_shortens(pci_short_model, "C620 Series Chipset Family SATA Controller [AHCI mode]",
			"C620 SATA");
	assert_shortens(pci_short_model, "Controller", "Controller");
}

static void addresses_are_whole_or_nothing(void **state)
{
	struct pci_address address;

	(void)state;
	assert_true(pci_parse_address("10001:a2:1f.7", &address));
	assert_int_equal(address.segment, 0x10001);
	assert_int_equal(address.bus << 8 | address.slot << 3 | address.function, 0xa2ff);
	assert_false(pci_parse_address("0000:00:02.0:pcie001", &address));
	assert_false(pci_parse_address("0:0:0:0", &address));
	assert_false(pci_parse_bus("0000:", &address));
	assert_false(pci_parse_bus("pci_bus", &address));
	assert_false(pci_parse_bus("100", &address));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(one_bus_number_in_two_segments),
		tree_test(a_drive_behind_vmd_is_charged_to_its_parents_stack),
		tree_test(housekeeping_is_left_out),
		tree_test(a_ports_best_link_is_that_to_its_switch),
		tree_test(iommu_modes_follow_the_group_unless_vfio_has_it),
		tree_test(bytes_are_counted_once_and_in_the_right_direction),
		cmocka_unit_test(names_are_cut_to_what_people_say),
		cmocka_unit_test(addresses_are_whole_or_nothing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
