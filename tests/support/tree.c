#include "tests/support/tree.h"

#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/ini.h"
#include "backend/machine/host.h"
#include "tests/support/fake_kernel.h"
#include "tests/support/test.h"

#define FORMAT_PATH(path, format)                                 \
	do {                                                      \
		va_list arguments;                                \
		va_start(arguments, format);                      \
		vsnprintf(path, sizeof(path), format, arguments); \
		va_end(arguments);                                \
	} while (0)

int tree_setup(void **state)
{
	struct tree *tree = xcalloc(1, sizeof(*tree));
	const char *folder = getenv("TMPDIR");

	tree->root = xasprintf("%s/uncoretop-tree-XXXXXX", folder ? folder : "/tmp");
	*state = tree;
	return mkdtemp(tree->root) ? 0 : -1;
}

int tree_teardown(void **state)
{
	struct tree *tree = *state;

	tree_remove(tree, "");
	free(tree->root);
	free(tree);
	return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status;
	(void)type;
	(void)walk;
	return remove(path);
}

void tree_remove(const struct tree *tree, const char *path)
{
	char *full = xasprintf("%s%s", tree->root, path);

	assert_int_equal(nftw(full, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
	free(full);
}

static char *make_way(const struct tree *tree, const char *path)
{
	char *full = xasprintf("%s%s", tree->root, path);

	for (char *slash = full + strlen(tree->root); (slash = strchr(slash + 1, '/'));) {
		*slash = '\0';
		mkdir(full, 0700);
		*slash = '/';
	}
	return full;
}

static void put(const struct tree *tree, const char *path, int flags, long offset,
		const void *bytes, size_t size)
{
	char *full = make_way(tree, path);
	int fd = open(full, O_WRONLY | O_CREAT | flags, 0600);

	assert_true(fd >= 0);
	assert_int_equal(pwrite(fd, bytes, size, offset), size);
	close(fd);
	free(full);
}

void tree_bytes(const struct tree *tree, const char *path, long offset, const void *bytes,
		size_t size)
{
	put(tree, path, 0, offset, bytes, size);
}

void tree_text(const struct tree *tree, const char *text, const char *format, ...)
{
	char *line = xasprintf("%s\n", text);
	char path[PATH_MAX];

	FORMAT_PATH(path, format);
	put(tree, path, O_TRUNC, 0, line, strlen(line));
	free(line);
}

void tree_number(const struct tree *tree, int64_t number, const char *format, ...)
{
	char path[PATH_MAX];
	char text[32];

	FORMAT_PATH(path, format);
	snprintf(text, sizeof(text), "%" PRId64, number);
	tree_text(tree, text, "%s", path);
}

void tree_link(const struct tree *tree, const char *target, const char *format, ...)
{
	char *full_target = xasprintf("%s%s", tree->root, target);
	char path[PATH_MAX];
	char *full;

	FORMAT_PATH(path, format);
	full = make_way(tree, path);
	assert_int_equal(symlink(full_target, full), 0);
	free(full);
	free(full_target);
}

void tree_cpu(const struct tree *tree, int id, int socket, int die, int core)
{
	tree_number(tree, socket, SYSFS_CPUS "/cpu%d/topology/physical_package_id", id);
	tree_number(tree, die, SYSFS_CPUS "/cpu%d/topology/die_id", id);
	tree_number(tree, core, SYSFS_CPUS "/cpu%d/topology/core_id", id);
}

void tree_server(const struct tree *tree, int model)
{
	char *cpuinfo =
		xasprintf("processor\t: 0\nvendor_id\t: GenuineIntel\ncpu family\t: 6\n"
			  "model\t\t: %d\nmodel name\t: Intel(R) Xeon(R) Test\nstepping\t: 6\n"
			  "flags\t\t: fpu tsc\npower management:\n\nprocessor\t: 1\nmodel\t\t: 1",
			  model);

	tree_text(tree, cpuinfo, "/proc/cpuinfo");
	free(cpuinfo);
	tree_text(tree, "secret-host", "/proc/sys/kernel/hostname");
	tree_text(tree, "6.12.0-1", "/proc/sys/kernel/osrelease");
	tree_text(tree, "0-3", SYSFS_CPUS "/online");
	for (int cpu = 0; cpu < 4; cpu++)
		tree_cpu(tree, cpu, cpu / 2, 0, cpu % 2);
	tree_text(tree, "0-1", SYSFS_NODES "/online");
	tree_text(tree, "0-1", SYSFS_NODES "/node0/cpulist");
	tree_text(tree, "2-3", SYSFS_NODES "/node1/cpulist");
}

void tree_pmu(const struct tree *tree, const char *name, int type, const char *cpumask)
{
	tree_number(tree, type, SYSFS_PMUS "/%s/type", name);
	tree_text(tree, "config:0-7", SYSFS_PMUS "/%s/format/event", name);
	tree_text(tree, "config:8-15", SYSFS_PMUS "/%s/format/umask", name);
	if (cpumask)
		tree_text(tree, cpumask, SYSFS_PMUS "/%s/cpumask", name);
}

static void add_boxes(const struct tree *tree, const char *family, int first_type, int count)
{
	for (int box = 0; box < count; box++) {
		char *name = xasprintf("%s_%d", family, box);

		tree_pmu(tree, name, first_type + box, "0,2");
		free(name);
	}
}

void tree_clustered_server(const struct tree *tree, int model, int channels)
{
	tree_server(tree, model);
	tree_text(tree, "0-3", SYSFS_NODES "/online");
	for (int node = 0; node < 4; node++)
		tree_number(tree, node, SYSFS_NODES "/node%d/cpulist", node);
	add_boxes(tree, "uncore_cha", 20, 4);
	add_boxes(tree, "uncore_imc", 30, channels);
}

void tree_bus(const struct tree *tree, const char *bus, const char *cpus)
{
	tree_text(tree, cpus, "/sys/class/pci_bus/%s/cpulistaffinity", bus);
}

static void put_hex(const struct tree *tree, const char *path, const char *name, uint32_t value)
{
	char text[16];

	snprintf(text, sizeof(text), "0x%04x", value);
	tree_text(tree, text, "/sys/devices/%s/%s", path, name);
}

void tree_function(const struct tree *tree, const char *path, uint32_t id, uint32_t class_code)
{
	char *folder = xasprintf("/sys/devices/%s", path);

	put_hex(tree, path, "vendor", id >> 16);
	put_hex(tree, path, "device", id & 0xffff);
	put_hex(tree, path, "class", class_code);
	tree_link(tree, folder, SYSFS_PCI "/%s", basename(path));
	free(folder);
}

void tree_register(const struct tree *tree, const char *address, long offset, uint32_t value)
{
	const uint8_t bytes[] = { value & 0xff, value >> 8 & 0xff, value >> 16 & 0xff,
				  value >> 24 };
	char *path = xasprintf(SYSFS_PCI "/%s/config", address);

	tree_bytes(tree, path, offset, bytes, sizeof(bytes));
	free(path);
}

void tree_nic(const struct tree *tree, const char *bus, int slot, int below, const char *name)
{
	char *port = xasprintf("pci%s/%s:%02x.0", bus, bus, slot);
	char *nic = xasprintf("%s/%.4s:%02x:00.0", port, bus, below);
	char *interface = xasprintf("/sys/devices/%s/net/%s", nic, name);

	tree_function(tree, port, 0x8086347a, 0x060400);
	tree_function(tree, nic, 0x15b3101d, 0x020000);
	tree_number(tree, 0, "%s/statistics/rx_bytes", interface);
	tree_number(tree, 0, "%s/statistics/tx_bytes", interface);
	tree_link(tree, interface, "/sys/class/net/%s", name);
	free(interface);
	free(nic);
	free(port);
}

void tree_register_stack(const struct tree *tree, const char *bus, int number, int box)
{
	char *path = xasprintf("pci%s/%s:00.0", bus, bus);
	char *iio = xasprintf("uncore_iio_%d", box);
	char *free_running = xasprintf("uncore_iio_free_running_%d", box);

	tree_bus(tree, bus, "0-1");
	tree_function(tree, path, 0x808609a2, 0x088000);
	tree_register(tree, basename(path), 0x3f4, (uint32_t)number << 4);
	tree_pmu(tree, iio, 20 + box, "0,2");
	tree_pmu(tree, free_running, TREE_FREE_RUNNING_TYPE + box, "0,2");
	tree_text(tree, "event=0xff,umask=0x20", SYSFS_PMUS "/%s/events/bw_in_port0", free_running);
	free(free_running);
	free(iio);
	free(path);
}

void tree_small_xeon(const struct tree *tree)
{
	tree_server(tree, 0x6a);
	tree_pmu(tree, "uncore_iio_1", 20, "0,2");
	tree_text(tree, "config1:0-63", SYSFS_PMUS "/uncore_iio_1/format/all");
	tree_text(tree, "event=1", SYSFS_PMUS "/uncore_iio_1/events/ticks");
	tree_text(tree, "0000:30", SYSFS_PMUS "/uncore_iio_1/die0");
	tree_bus(tree, "0000:30", "0-1");
	tree_nic(tree, "0000:30", 2, 0x31, "caf\xe9");
}

struct machine *tree_machine(const struct tree *tree, const char *config)
{
	struct warnings warnings = { 0 };
	struct ini ini = { 0 };
	struct fake_kernel *fake;
	struct machine *machine;

	ini_add_text(&ini, "config", config ? config : "", &warnings);
	assert_int_equal(warnings.count, 0);
	fake = fake_kernel_new(tree, &ini);
	machine = fake_kernel_describe(fake);
	fake_kernel_free(fake);
	ini_clear(&ini);
	return machine;
}
