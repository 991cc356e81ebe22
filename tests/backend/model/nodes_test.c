/* These tests check the sums per node when the config gives some channels no node. */
#include "tests/support/counts.h"
#include "tests/support/test.h"

#define CAS_READS "uncore_imc/event=0x05,umask=0xcf/"

/* Channel 0 is left out, so a socket's first node has channels 1, 4 and 5. */
static void a_channel_without_a_node_must_be_empty(void **state)
{
	static const struct given given[] = {
		{ CAS_READS, "socket0/imc0", 0 },
		{ CAS_READS, "*", 1e6 },
		{ 0 },
	};
	struct machine *machine = counts_machine("emr");
	struct counts counts;

	(void)state;
	machine_family(machine, "uncore_imc")->pmus[0].cluster = 0;
	counts = counts_open(machine);
	counts_update(&counts, "mem.read", 1, given);
	assert_near(counts_figure(&counts, "mem.read", "node0"), 3 * 64e6, 1);
	assert_near(counts_figure(&counts, "mem.read", "node1"), 4 * 64e6, 1);
	assert_near(counts_figure(&counts, "mem.read", "socket1"), 8 * 64e6, 1);
	assert_contains(counts_reason(&counts, "mem.read", "node2"), "uncoretop calibrate");
	assert_contains(counts_reason(&counts, "mem.read", "node3"), "uncoretop calibrate");
	counts_close(&counts);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(
		a_channel_without_a_node_must_be_empty) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
