/* Tests --fail-on, --summary, -d on a replay, -v procs and HTML pages, as a user calls them. */
#include <jansson.h>

#include "tests/support/shell.h"
#include "tests/support/test.h"

#define SATURATED "uncoretop --demo=icx:mem-saturated -d 0.05 -n 3 "
#define HEALTHY "uncoretop --demo=icx:healthy -d 0.05 -n 3 "

static void test_a_formula_is_applied_to_the_run_whatever_is_reported(void **state)
{
	assert_shell(*state, SATURATED "-m cpu.ipc --fail-on 'mem.util > 0.3'", 3,
		     "'mem.util > 0.3' held for the run: mem.util was 4");
	assert_shell(*state, HEALTHY "-m cpu.ipc --fail-on 'mem.util > 0.7' | grep -c mem", 1, "0");
	assert_shell(*state, HEALTHY "--fail-on 'max(mem.util, 0) > 0.7, mem-saturated'", 0, "");
	assert_shell(*state, HEALTHY "--fail-on 'mem.util > 0.7' --fail-on 'cpu.ipc > 0'", 3, "");
	assert_shell(*state, SATURATED "--fail-on 'mem.util > 0' -- sleep 0.3", 3, "Summary of");
	assert_shell(*state, SATURATED "--fail-on 'mem.util > 0' -- sh -c 'exit 7'", 7, "");
}

static void test_a_finding_fails_the_run(void **state)
{
	assert_shell(*state,
		     "uncoretop --demo=icx:pcie-link-downgraded -d 0.05 -n 2 -m cpu.ipc "
		     "--fail-on PCIe-link-downgraded",
		     3, "PCIe-link-downgraded was raised: ");
}

static void test_what_was_not_measured_never_passes(void **state)
{
	assert_shell(*state, "uncoretop --demo=snb -d 0.05 -n 2 --fail-on iotlb-misses", 1,
		     "cannot check 'iotlb-misses': ");
	assert_shell(*state, "uncoretop --demo=snb -d 0.05 -n 2 --fail-on 'iommu.lookups > 1'", 1,
		     "cannot check 'iommu.lookups > 1': ");
	assert_shell(*state,
		     "uncoretop record a --demo -m cpu.ipc -d 0.05 -n 2; "
		     "uncoretop replay a --fail-on mem-saturated",
		     1, "cannot check 'mem-saturated': mem.util: ");
	/* The finding needs 3 s. On a loaded machine, one interval may last that long. */
	assert_shell(
		*state,
		"uncoretop --demo=icx:mem-saturated -d 0.05 -n 1 --fail-on mem-saturated 2>&1 | "
		"grep -cE 'too short to raise it|was raised'",
		0, "1");
}

static void test_a_wrong_condition_runs_nothing(void **state)
{
	assert_shell(*state, HEALTHY "--fail-on mem-saturatd -- touch ran", 2,
		     "did you mean 'mem-saturated'?");
	assert_shell(*state, HEALTHY "--fail-on 'mem.utl > 1' -- touch ran", 2,
		     "--fail-on 'mem.utl > 1': unknown name 'mem.utl'");
	assert_shell(*state, HEALTHY "--fail-on mem.util -- touch ran", 2, "needs a comparison");
	assert_shell(*state, "test -e ran", 1, "");
}

/* Returns the bytes read from memory in a series of JSON reports, and counts the reports. */
static double bytes_read(void **state, const char *script, int *count)
{
	char *output = shell_run(*state, script, 0);
	double bytes = 0, seconds, rate;

	*count = 0;
	for (char *rest = output, *line; *(line = strsep(&rest, "\n")); ++*count) {
		json_t *report = json_loads(line, 0, NULL);

		assert_int_equal(json_unpack(report, "{s:F, s:{s:{s:F}}}", "interval", &seconds,
					     "metrics", "mem.read", "system", &rate),
				 0);
		bytes += rate * seconds;
		json_decref(report);
	}
	free(output);
	return bytes;
}

static void test_longer_intervals_and_the_summary_keep_every_byte(void **state)
{
	double fine, total;
	json_t *report;
	char *output;
	int count;

	free(shell_run(*state, "uncoretop record a --demo=icx:tour -m mem.read -d 0.02 -n 23", 0));
	fine = bytes_read(state, "uncoretop replay a -f json", &count);
	assert_int_equal(count, 23);
	assert_near(bytes_read(state, "uncoretop replay a -f json -d 0.1", &count), fine,
		    fine * 1e-5);
	assert_near(bytes_read(state, "uncoretop replay a -f json -d 1h", &count), fine,
		    fine * 1e-5);
	assert_int_equal(count, 1);
	output = shell_run(*state, "uncoretop replay a --summary -f json", 0);
	report = json_loads(output, 0, NULL);
	assert_int_equal(json_unpack(report, "{s:{s:{s:{s:{s:F}}}}}", "summary", "metrics",
				     "mem.read", "system", "total", &total),
			 0);
	assert_near(total, fine, fine * 1e-5);
	json_decref(report);
	free(output);
	assert_shell(*state,
		     "uncoretop replay a --summary -f csv 2>/dev/null | head -2 | cut -d, -f2", 0,
		     "metric\ndemo\n");
	assert_shell(*state, "uncoretop replay a --summary", 0,
		     "mean       peak      total    socket0    socket1\nmem.read ");
}

static void test_a_signal_ends_a_run_with_its_summary(void **state)
{
	assert_shell(*state,
		     "mkfifo said; uncoretop --demo -d 0.01 -m mem.read -f csv "
		     "--fail-on 'mem.read > 0' >said &\n"
		     "exec 3<said; read x <&3; kill $!; cat <&3 >/dev/null; wait $!",
		     3, "held for the run");
}

static void test_any_report_can_list_the_processes(void **state)
{
#define PROCS "uncoretop --demo=icx:healthy -d 0.15 -n 3 -m mem.read -v procs "
	assert_shell(*state, PROCS "-f json", 0, "\"name\":\"mysqld\",\"cpu\":");
	assert_shell(*state, PROCS "-f csv | grep mysqld", 0, "Z,process.cpu,pid");
	assert_shell(*state, PROCS "--summary", 0, " mysqld ");
	assert_shell(*state, HEALTHY "-f json | grep -c processes", 1, "0");
}

static void test_a_diff_leads_with_findings_and_has_a_row_per_family(void **state)
{
	free(shell_run(
		*state,
		"r() { uncoretop record $1 --demo=spr:$2 -m 'iommu.*,pcie.in.*' -d 0.5 -n 8; }\n"
		"r a healthy & r b iotlb-misses; wait",
		0));
	assert_shell(*state, "uncoretop diff a b | sed -n 4p", 0, "! only in B, iotlb-misses: ");
	assert_shell(*state, "uncoretop diff b a | sed -n 4p", 0, "! only in A, iotlb-misses: ");
	assert_shell(*state, "uncoretop diff a b | grep -c '  iommu[.]'", 0, "1\n");
	assert_shell(*state, "uncoretop diff a b | grep '  pcie[.]'", 0, " eth0 on socket0/pci");
	assert_shell(*state, "uncoretop diff a b -m 'iommu.*'", 0, "  iommu.mem_reads");
	assert_shell(*state, "uncoretop diff a b --fail-on iotlb-misses", 3, "was raised");
	assert_shell(*state, "uncoretop diff b a --fail-on iotlb-misses", 0, "");
	assert_shell(*state, "uncoretop diff a b -o d.html && cat d.html", 0, "<b>Only in B: </b>");
}

/* The finding needs 3 s, and the range holds only the last interval. */
static void test_a_range_keeps_the_findings_that_were_already_raised(void **state)
{
#define RANGE "uncoretop replay s --from -0.01s "
	free(shell_run(*state,
		       "uncoretop record s/ --demo=icx:mem-saturated -m 'mem.*' -d 0.2 -n 22", 0));
	assert_shell(*state, RANGE "--fail-on mem-saturated", 3, "mem-saturated was raised");
	assert_shell(*state, RANGE "--summary", 0, "mem-saturated");
	assert_shell(*state, RANGE "-f html", 0, "<code>mem-saturated</code>");
	assert_shell(*state, RANGE "-f json | grep -n -o '\"id\":\"mem-saturated'", 0, "1:");
	assert_shell(*state, RANGE "-f json -d 1s", 0, "\"id\":\"mem-saturated");
	assert_shell(*state, RANGE "-f json | wc -l", 0, "1\n");
}

static void test_a_finding_that_a_run_could_not_check_has_not_gone(void **state)
{
	free(shell_run(*state,
		       "r() { uncoretop record --demo=icx:numa-remote -d 0.2 -m 'mem.*' \"$@\"; }\n"
		       "r a -n 20 -m 'numa.*' & r uncounted -n 2 & r short -n 2 -m 'numa.*'; wait",
		       0));
	assert_shell(*state, "uncoretop diff a uncounted", 0,
		     "! in A, not checked in B, numa-remote");
	assert_shell(*state, "uncoretop diff uncounted a", 0,
		     "! in B, not checked in A, numa-remote");
	/* On a loaded machine, the short run may last long enough to raise the finding. */
	assert_shell(*state, "uncoretop diff a short | grep -E 'not checked in B|in both'", 0,
		     "numa-remote");
	assert_shell(*state, "uncoretop diff a uncounted -f html", 0,
		     "0 went and 0 stayed; 1 could not be checked");
	assert_shell(*state, "uncoretop diff a uncounted -f csv | grep ^finding:numa-remote", 0,
		     ",not checked in B,,1,,,,demo,,,,,demo,\n");
	assert_shell(*state, "uncoretop diff a uncounted -f json", 0,
		     "\"findings\":[],\"not_checked\":[{\"id\":\"numa-remote\",");
}

static void test_a_page_is_self_contained_and_keeps_names_as_text(void **state)
{
	char *page = shell_run(
		*state,
		"printf '#!/bin/sh\\nsleep 0.4' >'<img src=x>'; chmod +x '<img src=x>'\n"
		"uncoretop --demo=icx:pcie-link-downgraded -d 0.15 -m 'cha.*,tma.*' "
		"-e 'uncore_imc/event=4,umask=15,name=a<b>&c/' -o p.html -- './<img src=x>'"
		" && cat p.html",
		0);

	assert_contains(page, "<h1>./&#60;img src=x&#62; on ");
	assert_contains(page, "a&#60;b&#62;&#38;c");
	assert_contains(page, "<div class=demo>");
	assert_true(strstr(page, "PCIe link below its best") < strstr(page, "<h2>Machine"));
	assert_contains(page, "<h2>Busiest processes");
	assert_null(strstr(page, "used the most CPU time")); /* No process narrows a link. */
	assert_contains(page, "each LLC slice");
	assert_contains(page, "Back-end bound");
	assert_null(strstr(page, "<img"));
	assert_null(strstr(page, "<script"));
	assert_null(strstr(page, "://"));
	assert_null(strstr(page, "nan"));
	free(page);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(test_a_formula_is_applied_to_the_run_whatever_is_reported),
		tree_test(test_a_finding_fails_the_run),
		tree_test(test_what_was_not_measured_never_passes),
		tree_test(test_a_wrong_condition_runs_nothing),
		tree_test(test_longer_intervals_and_the_summary_keep_every_byte),
		tree_test(test_a_signal_ends_a_run_with_its_summary),
		tree_test(test_any_report_can_list_the_processes),
		tree_test(test_a_diff_leads_with_findings_and_has_a_row_per_family),
		tree_test(test_a_range_keeps_the_findings_that_were_already_raised),
		tree_test(test_a_finding_that_a_run_could_not_check_has_not_gone),
		tree_test(test_a_page_is_self_contained_and_keeps_names_as_text),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
