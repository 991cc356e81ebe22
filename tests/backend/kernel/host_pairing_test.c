/* Tests IIO pairing and doctor's report of it, on a Sapphire Rapids tree with one GPU. */
#include <stdio.h>

#include "backend/doctor/doctor.h"
#include "backend/machine/host.h"
#include "tests/support/fake_kernel.h"
#include "tests/support/test.h"

/* The table gives stack 2 the free-running box 4. Its programmable box is 7, as on a real 8480+. */
enum { SAPPHIRE_RAPIDS = 0x8f, IIO_TYPE = 20, FREE_RUNNING_BOX = 4, PROGRAMMABLE_BOX = 7 };

static struct fake_kernel *start(const struct tree *tree)
{
	tree_server(tree, SAPPHIRE_RAPIDS);
	for (int box = 0; box <= PROGRAMMABLE_BOX; box++) {
		char name[64];

		snprintf(name, sizeof(name), "uncore_iio_free_running_%d", box);
		tree_pmu(tree, name, TREE_FREE_RUNNING_TYPE + box, "0,2");
		snprintf(name, sizeof(name), "uncore_iio_%d", box);
		tree_pmu(tree, name, IIO_TYPE + box, "0,2");
		tree_text(tree, "config:36-47", SYSFS_PMUS "/%s/format/ch_mask", name);
		tree_text(tree, "config:48-50", SYSFS_PMUS "/%s/format/fc_mask", name);
	}
	tree_bus(tree, "0000:26", "0-1");
	tree_function(tree, "pci0000:26/0000:26:01.0", 0x8086352a, 0x060400);
	tree_function(tree, "pci0000:26/0000:26:01.0/0000:27:00.0", 0x10de2330, 0x030200);
	tree_function(tree, "pci0000:7e/0000:7e:03.1", 0x808609a6, 0x088000);
	tree_register(tree, "0000:7e:03.1", 0x1a0, 1U << 2);
	tree_register(tree, "0000:7e:03.1", 0x190, 0x260000);
	tree_function(tree, "pci0000:7f/0000:7f:1e.3", 0x8086325b, 0x088000);
	tree_register(tree, "0000:7f:1e.3", 0x94, 3 << 6);
	return fake_kernel_new(tree, NULL);
}

/* The GPU writes 3,200 bytes to a peer between two reads, and nothing to memory. */
static void write_to_peer(struct fake_kernel *fake, struct fake_counter *counter)
{
	(void)fake;
	if (counter->type == TREE_FREE_RUNNING_TYPE + FREE_RUNNING_BOX && counter->config == 0x20ff)
		counter->count += 100;
	if (counter->type == IIO_TYPE + PROGRAMMABLE_BOX && (uint16_t)counter->config == 0x0283)
		counter->count += 800;
}

static void assert_known(const struct tree *tree, struct fake_kernel *fake, int box,
			 const char *detail)
{
	struct machine *machine = fake_kernel_describe(fake);
	const struct platform *platform = platform_for(machine);
	struct doctor_input input = { fake->kernel, machine, platform, tree->root, 0 };
	struct doctor_report diagnosis = { 0 };
	struct text said = { 0 };

	assert_int_equal(machine_stack(machine, "0000:26")->box, box);
	doctor_run(&input, &diagnosis);
	text_add(&said, "");
	for (size_t i = 0; i < diagnosis.count; i++)
		if (strcmp(diagnosis.checks[i].subject, "PCIe stacks") == 0)
			text_add(&said, diagnosis.checks[i].detail);
	assert_contains(said.bytes, detail);
	text_clear(&said);
	doctor_report_clear(&diagnosis);
	machine_unref(machine);
}

static void a_gpu_is_unmapped_until_it_sends(void **state)
{
	struct fake_kernel *fake = start(*state);

	assert_known(*state, fake, -1, "no IIO box is paired with 0000:26 yet");
	fake->advance = write_to_peer;
	assert_true(fake->ops.changed(fake->kernel));
	assert_known(*state, fake, PROGRAMMABLE_BOX,
		     "0000:26 is iio7; the devices' own byte counts confirm none of them");
	assert_int_equal(fake_kernel_open_count(fake), 0);
	fake_kernel_free(fake);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(a_gpu_is_unmapped_until_it_sends),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
