#include "backend/explain/explain.h"

#include <stdio.h>

#include "backend/base/text.h"
#include "tests/support/shell.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

/* Returns all the passages, each after its heading. The caller frees the text. */
static char *explained(struct simulated *simulated, const struct metric *metric, const char *place)
{
	struct explanation explanation;
	struct text text = { 0 };

	assert_non_null(metric);
	explanation = explain(simulated->model, metric,
			      machine_place(model_machine(simulated->model), place));
	for (size_t i = 0; i < explanation.count; i++)
		text_printf(&text, "[%s]\n%s\n", explanation.passages[i].heading,
			    explanation.passages[i].text);
	explanation_clear(&explanation);
	return text_take(&text);
}

static char *counted_and_explained(const char *name, const char *place)
{
	struct simulated *simulated = simulated_new("icx");
	char *text;

	simulated_set_metrics(simulated, name, KINDS_ALL, 1);
	simulated_run(simulated, 2);
	text = explained(simulated, catalog_metric(simulated->catalog, name), place);
	simulated_free(simulated);
	return text;
}

static void a_metric_shows_its_calculation(void **state)
{
	char *text = counted_and_explained("mem.read", "socket1");

	(void)state;
	assert_contains(text, "[Meaning]\nBytes read at the memory controllers.\n");
	assert_contains(text, "B/s at socket1, over 1 s, counted throughout (simulated)");
	assert_contains(text, "mem.read = 64 * UNC_M_CAS_COUNT.RD\n  = 64 * ");
	assert_contains(text, "\n  uncore_imc/event=0x4,umask=0xf/\n");
	assert_contains(text, "perf stat -a --per-socket");
	assert_contains(text, "$2 == \"S1\"");
	free(text);
}

static void the_command_is_narrowed_to_the_place(void **state)
{
	char *text = counted_and_explained("cha.requests", "socket0/cha17");

	(void)state;
	assert_contains(text, "-e uncore_cha_17/event=0x35,umask=0xc001ff01,name=");
	free(text);
	text = counted_and_explained("tma.retiring", "cpu3");
	assert_contains(text, "perf stat -C 3 ");
	assert_contains(text, "-e '{cpu/event=0,umask=0x4/,cpu/event=0,umask=0x80,name=");
	assert_contains(text, "needs attention = tma.retiring > 0.7");
	free(text);
	text = counted_and_explained("pcie.in.read", "socket1/pci0000:96/0000:96:02.0");
	assert_contains(text, "umask=0x4,ch_mask=0x1,fc_mask=0x7,name=");
	free(text);
}

static void cautions_are_included(void **state)
{
	char *text = counted_and_explained("uncore.freq", "system");

	(void)state;
	assert_contains(text, "[Take care]\n");
	assert_contains(text, "probably includes the time");
	free(text);
	text = counted_and_explained("mem.latency", "system");
	assert_contains(text, "for each imc, added up");
	assert_contains(text, "# This is approximate");
	free(text);
}

static void a_value_from_a_file_has_no_command(void **state)
{
	char *text = counted_and_explained("cpu.busy", "system");

	(void)state;
	assert_contains(text, "read from /proc/stat");
	assert_null(strstr(text, "perf stat"));
	free(text);
}

static void a_strange_pmu_name_never_reaches_a_shell(void **state)
{
	struct simulated *simulated = simulated_new("icx");
	char *text;

	(void)state;
	machine_family(simulated->machine, "cpu")->pmus[0].name[1] = ';';
	text = explained(simulated, catalog_metric(simulated->catalog, "cpu.ipc"), "system");
	assert_null(strstr(text, "perf stat"));
	free(text);
	simulated_free(simulated);
}

static void what_is_not_counted_is_not_filled_in(void **state)
{
	struct simulated *simulated = simulated_new("icx");
	struct catalog *catalog = simulated->catalog;
	struct error err;
	char *text = explained(simulated, catalog_metric(catalog, "cpu.ipc"), "system");

	(void)state;
	assert_contains(text, "[Value]\nNo value at system: ");
	assert_contains(text, "CPU_CLK_UNHALTED.THREAD\n[Events]");
	free(text);
	text = explained(simulated, catalog_event_metric(catalog, "x", "none/event=1/", &err),
			 "system");
	assert_string_equal(text, "[Value]\nUnavailable: no none PMU on this machine\n");
	free(text);
	text = explained(simulated, catalog_event_metric(catalog, "y", "faults:u", &err), "system");
	assert_contains(text, "\n  page-faults:u\n");
	assert_contains(text, "-e page-faults/name=e1_faults_u/u ");
	free(text);
	simulated_free(simulated);
}

/* With perf replaced by made-up counts, awk must come to the right value. */
static void the_arithmetic_runs_in_awk(void **state)
{
	char *text = counted_and_explained("iommu.iotlb_hit", "system");
	char *script =
		xasprintf("printf '%%s\\n'  "
			  "2.0,10,,e1_UNC_IIO_IOMMU0_MISSES 2.0,20,,e1_UNC_IIO_IOMMU0_MISSES "
			  "2.0,200,,e2_UNC_IIO_IOMMU0_FIRST_LOOKUPS %s",
			  strstr(text, "| awk"));
	char *output = shell_run(*state, script, 0);

	assert_string_equal(output, "0.85\n");
	free(output);
	free(script);
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_metric_shows_its_calculation),
		cmocka_unit_test(the_command_is_narrowed_to_the_place),
		cmocka_unit_test(cautions_are_included),
		cmocka_unit_test(a_value_from_a_file_has_no_command),
		cmocka_unit_test(a_strange_pmu_name_never_reaches_a_shell),
		cmocka_unit_test(what_is_not_counted_is_not_filled_in),
		tree_test(the_arithmetic_runs_in_awk),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
