/* These tests check what the IO screen says about a device. */
#include "tests/support/screen.h"
#include "tests/support/test.h"

static struct screen *visit(const char *spec, int width, int height)
{
	struct screen *screen = screen_new(spec, width, height);

	screen_keys(screen, "4");
	screen_wait(screen, 6);
	return screen;
}

static void it_leads_with_the_device_and_the_fact(void **state)
{
	struct screen *screen = visit("icx:iotlb-misses", 80, 24);

	(void)state;
	assert_contains(screen_row(screen, "eth0: "), "Gb/s in of 200 Gb/s, strict IOMMU");
	assert_contains(screen_row(screen, "eth0: "), "misses per page");
	assert_contains(screen_row(screen, "interrupts"), "at start on socket0, CPUs 0-7");
	/* The NIC is alone on its stack, and the two disks share theirs. */
	assert_hides(screen, "pci0000:30 stack");
	assert_shows(screen, "pci0000:4a stack");
	assert_hides(screen, "DSA");
	screen_free(screen);
}

static void the_selection_follows_a_finding_until_the_user_moves(void **state)
{
	struct screen *screen = visit("icx:pcie-link-downgraded", 80, 24);

	(void)state;
	assert_shows(screen, "A100 80GB: ");
	screen_keys(screen, "Home");
	screen_wait(screen, 1);
	assert_shows(screen, "eth0: ");
	screen_free(screen);
}

static void virtual_functions_start_folded(void **state)
{
	struct screen *screen = visit("gpu:healthy", 120, 40);

	(void)state;
	assert_contains(screen_row(screen, "eth1"), "+128 VFs");
	assert_hides(screen, "Virtual Function");
	assert_shows(screen, "DSA reads");
	screen_click(screen, "eth1");
	screen_keys(screen, "Space");
	assert_shows(screen, "Virtual Function");
	screen_free(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_leads_with_the_device_and_the_fact),
		cmocka_unit_test(the_selection_follows_a_finding_until_the_user_moves),
		cmocka_unit_test(virtual_functions_start_folded),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
