/* The first byte picks a file of a small server's /sys or /proc, and the rest is its content. */
#include "backend/doctor/checks.h"
#include "backend/machine/host.h"
#include "backend/machine/stacks.h"
#include "backend/platforms/platform.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/server.h"
#include "tests/support/tree.h"

#define IIO SYSFS_PMUS "/uncore_iio_1"
#define PORT SYSFS_PCI "/0000:30:02.0"

/* Each file is listed with its usual content, which is also a seed. */
static const char *const files[][2] = {
	{ "/proc/cpuinfo", "vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: 106\n"
			   "model name\t: Xeon\nstepping\t: 6\nflags\t\t: fpu hypervisor\n" },
	{ "/proc/stat", "cpu  9 8 7 6 5 4 3 2\ncpu0 1 2 3 4 5 6 7 8\ncpu1 1 2 3 4 5 6 7 8\n" },
	{ "/proc/self/status", "Name:\tu\nUid:\t0\t0\nCapEff:\t0000004000200000\nSeccomp:\t2\n" },
	{ "/sys/firmware/dmi/tables/DMI", "\x11\x22\1\1\1\1\1\1\x48\1\x40\1\1\x40\1\1\1\1\x1a\1\1"
					  "\x80\x0c\1\1\1\1\1\1\1\1\1\x80\x0c" },
	{ SYSFS_CPUS "/online", "0-1,2,3\n" },
	{ SYSFS_CPUS "/cpu1/topology/physical_package_id", "0\n" },
	{ SYSFS_CPUS "/cpu1/topology/die_id", "0\n" },
	{ SYSFS_CPUS "/cpu1/topology/core_id", "1\n" },
	{ SYSFS_NODES "/node1/cpulist", "2-3\n" },
	{ IIO "/cpumask", "0,2\n" },
	{ IIO "/format/umask", "config1:8-15,32-43\n" },
	{ IIO "/events/ticks", "event=0x01,umask=2\n" },
	{ IIO "/events/ticks.scale", "6.103515625e-5\n" },
	{ IIO "/die0", "0000:30\n" },
	{ PORT "/current_link_speed", "16.0 GT/s PCIe\n" },
	{ PORT "/current_link_width", "16\n" },
};

static void *tree;

static void remove_tree(void)
{
	tree_teardown(&tree);
}

static void make_tree(void)
{
	fuzz_expect(tree_setup(&tree) == 0 && atexit(remove_tree) == 0);
	tree_small_xeon(tree);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		tree_text(tree, files[i][1], "%s", files[i][0]);
}

static void describe(const char *root, const char *content)
{
	struct sysfs fs = { .root = root };
	struct error err;
	struct machine *machine = host_describe(root, &err);
	uint64_t number;

	privileges_read(&fs);
	sysfs_clear(&fs);
	if (!machine)
		return;
	machine_classify_pmus(machine, &fuzz_server()->platform->ini);
	stacks_map(machine, root, &fuzz_server()->platform->ini, &(struct stack_table){ 0 }, NULL);
	machine_index_places(machine);
	for (size_t i = 0; i < machine->os_counter_count; i++)
		os_counter_parse(&machine->os_counters[i], content, &number);
	machine_unref(machine);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const char *const *file = files[size ? *bytes % ARRAY_SIZE(files) : 0];
	char *content;

	if (size == 0)
		return 0;
	if (!tree)
		make_tree();
	content = fuzz_string(bytes + 1, size - 1);
	tree_remove(tree, file[0]);
	tree_bytes(tree, file[0], 0, bytes + 1, size - 1);
	describe(((struct tree *)tree)->root, content);
	tree_text(tree, file[1], "%s", file[0]);
	free(content);
	return 0;
}

const int fuzz_short_runs = 8;

bool fuzz_seed(size_t index, struct text *seed)
{
	if (index >= ARRAY_SIZE(files))
		return false;
	text_add_bytes(seed, &(uint8_t){ (uint8_t)index }, 1);
	text_add(seed, files[index][1]);
	return true;
}
