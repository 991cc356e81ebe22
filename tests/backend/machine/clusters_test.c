/* These tests check which node each channel gets, from the platform's table or from the config. */
#include "backend/machine/clusters.h"

#include "backend/machine/host.h"
#include "tests/support/test.h"
#include "tests/support/tree.h"

enum { SAPPHIRE_RAPIDS = 0x8f, EMERALD_RAPIDS = 0xcf };

/* Checks the node of each of socket 1's channels, as a digit or '-', and the only warning. */
static void assert_nodes(const struct tree *tree, const char *lines, const char *nodes,
			 const char *warning)
{
	char *config = xasprintf("[clusters]\n%s\n", lines);
	struct machine *machine = tree_machine(tree, config);
	struct warnings warnings = { 0 };
	struct text found = { 0 };
	struct ini ini = { 0 };

	FOR_EACH_PLACE(channel, places_in(machine, machine_place(machine, "socket1"), PLACE_IMC))
		text_printf(&found, "%c", channel->node ? '0' + channel->node->number : '-');
	assert_string_equal(found.bytes, nodes);
	assert_int_equal(places_have_nodes(machine, PLACE_IMC), strpbrk(nodes, "23") != NULL);
	ini_add_text(&ini, "config", config, &warnings);
	clusters_check(&ini, machine, &warnings);
	assert_int_equal(warnings.count, warning != NULL);
	if (warning)
		assert_contains(warnings.texts[0], warning);
	warnings_clear(&warnings);
	ini_clear(&ini);
	text_clear(&found);
	machine_unref(machine);
	free(config);
}

/* perf gives Emerald Rapids' channels 0, 1, 4 and 5 to a socket's first node. */
static void a_table_applies_only_if_it_lists_exactly_the_boxes(void **state)
{
	tree_clustered_server(*state, EMERALD_RAPIDS, 6);
	assert_nodes(*state, "", "------", NULL);
	tree_clustered_server(*state, EMERALD_RAPIDS, 8);
	assert_nodes(*state, "", "22332233", NULL);
	tree_clustered_server(*state, SAPPHIRE_RAPIDS, 8);
	assert_nodes(*state, "", "--------", NULL);
	tree_clustered_server(*state, EMERALD_RAPIDS, 9);
	assert_nodes(*state, "", "---------", NULL);
}

static void the_config_replaces_the_table(void **state)
{
	tree_clustered_server(*state, EMERALD_RAPIDS, 8);
	assert_nodes(*state, "uncore_imc/2 = 4-7 0-3", "33332222", NULL);
	assert_nodes(*state, "UNCORE_IMC/2: \"1, 2 ,3\t5 - 6\"", "-222-33-", NULL);
	assert_nodes(*state, "uncore_imc/2 = Runs", "22223333", NULL);
	assert_nodes(*state, "uncore_imc/2 = none", "--------", NULL);
	assert_nodes(*state, "uncore_imc/2 = 0 1\nuncore_imc/4 = 0 1 2 3", "23------", NULL);
	assert_nodes(*state, "uncore_imc/2 = 0 1\nuncore_imc/2 = 1 0", "32------",
		     "config:2: uncore_imc/2 is ignored: a later line replaces it");
}

static void a_wrong_line_is_explained_and_leaves_the_table_in_force(void **state)
{
	static const char *const cases[][2] = {
		{ "uncore_imc = 0-3 4-7", "a key is a PMU and the nodes per socket" },
		{ "imc/2 = 0-3 4-7", "this machine has no imc" },
		{ "uncore_imc/4 = 0 1 2 3", "has 2 nodes per socket; run 'uncoretop calibrate'" },
		{ "uncore_imc/2 =", "it needs 2 lists" },
		{ "uncore_imc/2 = 0-3, 4-7", "it needs 2 lists" },
		{ "uncore_imc/2 = 0-3 4-5 6-7", "it needs 2 lists" },
		{ "uncore_imc/2 = 0-3 imc4", "'imc4' is not a list of boxes" },
		{ "uncore_imc/2 = 0-3 4-8", "this machine has no uncore_imc_8" },
		{ "uncore_imc/2 = 0-4 4-7", "box 4 is in two nodes" },
		{ "uncore_upi/2 = 0 1", "only memory channels and LLC slices have nodes" },
	};

	tree_clustered_server(*state, EMERALD_RAPIDS, 8);
	tree_pmu(*state, "uncore_upi_0", 60, "0,2");
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_nodes(*state, cases[i][0], "22332233", cases[i][1]);
}

static void a_line_needs_sockets_that_are_split_alike(void **state)
{
	static const char line[] = "uncore_imc/2 = 0 1";

	tree_clustered_server(*state, SAPPHIRE_RAPIDS, 2);
	tree_cpu(*state, 1, 0, 1, 1);
	assert_nodes(*state, line, "--", "several dies");
	tree_cpu(*state, 1, 0, 0, 1);
	tree_text(*state, "0,2-3", SYSFS_NODES "/online");
	tree_text(*state, "0-1", SYSFS_NODES "/node0/cpulist");
	assert_nodes(*state, line, "--", "the sockets differ");
	tree_text(*state, "0,2", SYSFS_NODES "/online");
	tree_text(*state, "2-3", SYSFS_NODES "/node2/cpulist");
	assert_nodes(*state, line, "--", "sub-NUMA clustering is off");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(a_table_applies_only_if_it_lists_exactly_the_boxes),
		tree_test(the_config_replaces_the_table),
		tree_test(a_wrong_line_is_explained_and_leaves_the_table_in_force),
		tree_test(a_line_needs_sockets_that_are_split_alike),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
