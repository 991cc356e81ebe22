/* Tests the search for each node's boxes, on a bench whose wiring the code under test cannot see.
 */
#include "backend/calibrate/nodes.h"

#include <errno.h>

#include "backend/platforms/platform.h"
#include "backend/report/calibration.h"
#include "tests/support/test.h"
#include "tests/support/tree.h"

enum { SAPPHIRE_RAPIDS = 0x8f, EMERALD_RAPIDS = 0xcf };

#define MOVED 60e9
#define BACKGROUND 2e9 /* on each box */

/*
 * A wiring has a letter for each box of a socket: the node, 'a' or 'b', that it serves. A box
 * marked
 * '-' is empty, '*' serves both nodes, '.' serves neither, and '?' cannot be counted.
 */
struct wired_bench {
	struct bench bench;
	const char *channels[2];
	const char *slices;
	double cached;	   /* the share of a load that reaches no box */
	const char *noisy; /* a box whose background rises by `noise` during every load */
	double noise;
	const char *refused; /* a node that cannot be loaded */

	const struct place *node; /* NULL while closed */
	struct thread_traffic thread;
};

static int open_node(struct bench *bench, const struct place *node, struct error *err)
{
	struct wired_bench *wired = (struct wired_bench *)bench;

	assert_null(wired->node);
	if (wired->refused && strcmp(node->name, wired->refused) == 0)
		return error_set(err, -ENODEV, "its CPUs are isolated");
	wired->node = node;
	wired->thread.touched = 0;
	return 0;
}

static void run(struct bench *bench, enum load load)
{
	assert_int_equal(load, LOAD_READ);
	((struct wired_bench *)bench)->thread.touched = MOVED;
}

static int measure(struct bench *bench, struct socket_traffic *traffic, struct error *err)
{
	(void)err;
	*traffic = (struct socket_traffic){ .threads = &((struct wired_bench *)bench)->thread,
					    .thread_count = 1 };
	return 0;
}

static struct value box_reads(struct bench *bench, const struct place *box)
{
	const struct wired_bench *wired = (struct wired_bench *)bench;
	const char *wiring =
		box->kind == PLACE_IMC ? wired->channels[box->socket->number] : wired->slices;
	const char serving[] = { "ab"[wired->node->number % 2], '*', '\0' };
	double reads = BACKGROUND;
	int sharers = 0;

	if (wiring[box->number] == '-')
		return value_none(VALUE_ABSENT, CAUSE_EMPTY);
	if (wiring[box->number] == '?')
		return value_none(VALUE_UNAVAILABLE, CAUSE_STOPPED);
	for (const char *letter = wiring; *letter; letter++)
		sharers += strchr(serving, *letter) != NULL;
	if (strchr(serving, wiring[box->number]) && box->socket == wired->node->socket)
		reads += wired->thread.touched * (1 - wired->cached) / sharers;
	if (wired->noisy && strcmp(box->name, wired->noisy) == 0 && wired->thread.touched > 0)
		reads += wired->noise;
	return value_of(reads);
}

static void close_node(struct bench *bench)
{
	((struct wired_bench *)bench)->node = NULL;
}

/* Returns what `calibrate` prints on a server with two nodes per socket. The caller frees it. */
static char *report(const struct tree *tree, const char *config, struct wired_bench wired)
{
	struct machine *machine = tree_machine(tree, config);
	const struct platform *platform = platform_for(machine);
	struct node_calibration result;
	struct text out = { 0 };
	struct error err;

	wired.bench = (struct bench){ open_node, run, measure, box_reads, close_node };
	wired.channels[1] = wired.channels[1] ? wired.channels[1] : wired.channels[0];
	wired.slices = wired.slices ? wired.slices : "aabb";
	if (calibrate_nodes(&wired.bench, machine, &platform->ini, &result, &err) == 0)
		calibration_add_nodes(&out, &result, "config");
	else
		text_add(&out, err.text);
	assert_null(wired.node);
	machine_unref(machine);
	return text_take(&out);
}

static void assert_reports(const struct tree *tree, const char *config, struct wired_bench wired,
			   const char *part)
{
	char *text = report(tree, config, wired);

	assert_contains(text, part);
	free(text);
}

static void the_printed_lines_map_the_machine(void **state)
{
	struct wired_bench wired = { .channels = { "baabbaab" }, .slices = "abab", .cached = 0.03 };
	struct machine *machine;
	char *text;

	tree_clustered_server(*state, SAPPHIRE_RAPIDS, 8);
	text = report(*state, NULL, wired);
	assert_string_equal(
		text,
		"\nNodes of the channels: measured; uncoretop has no table for this machine.\n"
		"Nodes of the slices: measured; uncoretop has no table for this machine.\n"
		"To use the result, put these lines in config:\n\n"
		"[clusters]\n"
		"uncore_imc/2 = 1-2,5-6 0,3-4,7\n"
		"uncore_cha/2 = 0,2 1,3\n");
	machine = tree_machine(*state, strchr(text, '['));
	assert_string_equal(machine_place(machine, "socket0/imc0")->node->name, "node1");
	assert_string_equal(machine_place(machine, "socket1/imc5")->node->name, "node2");
	assert_string_equal(machine_place(machine, "socket1/cha1")->node->name, "node3");
	assert_reports(*state, strchr(text, '['), wired, "the config needs no change");
	machine_unref(machine);
	free(text);
}

static void a_channel_needs_memory_in_only_one_socket(void **state)
{
	tree_clustered_server(*state, SAPPHIRE_RAPIDS, 8);
	assert_reports(*state, NULL, (struct wired_bench){ .channels = { "-a-ab-b-", "-aa-bb--" } },
		       "uncore_imc/2 = 1-3 4-6\n");
}

/* Linux's perf gives Emerald Rapids' channels 0, 1, 4 and 5 to a socket's first node. */
static void a_result_is_compared_with_the_table(void **state)
{
	struct wired_bench as_in_perf = { .channels = { "aabba-b-" } };
	struct wired_bench otherwise = { .channels = { "aaaabbbb" } };
	char *text;

	tree_clustered_server(*state, EMERALD_RAPIDS, 8);
	text = report(*state, NULL, as_in_perf);
	assert_contains(text, "channels: measured, and uncoretop's table agrees");
	assert_null(strstr(text, "uncore_imc"));
	free(text);
	assert_reports(*state, NULL, otherwise,
		       "channels: measured, and uncoretop's table is wrong");
	assert_reports(*state, NULL, otherwise, "uncore_imc/2 = 0-3 4-7\n");
	assert_reports(*state, "[clusters]\nuncore_imc/2 = 0-3 4-7", as_in_perf,
		       "uncore_imc/2 = 0-1,4 2-3,6\n");
}

static void an_unclear_measurement_gives_no_line(void **state)
{
	static const struct {
		struct wired_bench wired;
		const char *reason;
	} cases[] = {
		{ { .channels = { "********" } }, "socket0/imc0 changed with the loads of both" },
		{ { .channels = { "aaaabbbb", "aaa*bbbb" } },
		  "socket1/imc3 changed with the loads" },
		{ { .channels = { "aaaabbb." } }, "socket0/imc7 carried too little" },
		{ { .channels = { "aaaabbbb" }, .cached = 0.8 },
		  "socket0/imc0 carried too little" },
		{ { .channels = { "aa?abbbb" } }, "socket0/imc2 could not be counted" },
		{ { .channels = { "aaaabbbb", "aaabbbba" } }, "the sockets differ at imc3" },
		{ { .channels = { "aaaabbbb", "aaaa----" } },
		  "none of them carried the load of node3" },
		{ { .channels = { "aaaabbbb" }, .noisy = "socket1/imc6", .noise = 1.8e9 },
		  "socket1/imc6 changed with the loads of both node3 and node2" },
		{ { .channels = { "aaaabbbb" }, .noisy = "socket1/imc6", .noise = -1.8e9 },
		  "socket1/imc6 changed with the loads of both node3 and node2" },
	};

	tree_clustered_server(*state, SAPPHIRE_RAPIDS, 8);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *text = report(*state, NULL, cases[i].wired);

		assert_contains(text, "channels: no result, because ");
		assert_contains(text, cases[i].reason);
		assert_null(strstr(text, "uncore_imc"));
		free(text);
	}
}

static void a_little_noise_or_unclear_slices_do_not_spoil_the_channels(void **state)
{
	struct wired_bench wired = {
		.channels = { "aaaabbbb" }, .slices = "****", .noisy = "socket1/imc6", .noise = 1e9
	};

	tree_clustered_server(*state, SAPPHIRE_RAPIDS, 8);
	assert_reports(*state, NULL, wired, "slices: no result");
	assert_reports(*state, NULL, wired, "[clusters]\nuncore_imc/2 = 0-3 4-7\n");
}

static void a_node_that_cannot_be_loaded_is_named(void **state)
{
	struct wired_bench wired = { .channels = { "aaaabbbb" }, .refused = "node2" };

	tree_clustered_server(*state, SAPPHIRE_RAPIDS, 8);
	assert_reports(*state, NULL, wired, "cannot load node2: its CPUs are isolated");
	tree_text(*state, "0,2-3", "/sys/devices/system/node/has_memory");
	assert_reports(*state, NULL, wired, "cannot load node1: it has no memory");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(the_printed_lines_map_the_machine),
		tree_test(a_channel_needs_memory_in_only_one_socket),
		tree_test(a_result_is_compared_with_the_table),
		tree_test(an_unclear_measurement_gives_no_line),
		tree_test(a_little_noise_or_unclear_slices_do_not_spoil_the_channels),
		tree_test(a_node_that_cannot_be_loaded_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
