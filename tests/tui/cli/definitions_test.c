/* Tests how the program computes the metrics that config files and -e define. */
#include <jansson.h>

#include "tests/support/shell.h"
#include "tests/support/test.h"

#define DEMO "XDG_CONFIG_HOME=$PWD uncoretop --demo=icx:healthy -d 0.05 -n 1 --per system "

static double system_value(const char *report, const char *metric)
{
	json_t *root = json_loads(report, 0, NULL);
	double value = NAN;

	assert_int_equal(json_unpack(root, "{s{s{sF}}}", "metrics", metric, "system", &value), 0);
	json_decref(root);
	return value;
}

static void a_formula_that_lost_a_line_is_not_computed(void **state)
{
	static const char *const files[] = {
		"[metric my]\nformula = mem.read\n+ mem.write\n",
		"[metric my]\n  formula = mem.read\n\n  + mem.write\nunit = B/s\n",
		"[metric my]\nformula = mem.read\n- \"uncore_imc/event=0x04,umask=0x0f/\"\n",
		"[metric my]\nformula = mem.read\nif smt == 1 else 0\n",
		"[metric my]\nformula = mem.read\nvalid = mem.read > 0\nand mem.write <= 0\n",
		"[terms]\nboth = mem.read\n+ mem.write\n[metric my]\nformula = both\n",
		"[metric _a]\nformula = mem.read\n* 2\n[metric my]\nformula = _a\n",
		"[events imc]\nRD = event=0x04,\numask=0x0f\n[metric my]\nformula = RD\n",
		"[events imc]\nRD = event=0x04,umask=0x0f\n,edge\n[metric my]\nformula = RD\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		tree_text(*state, files[i], "/uncoretop/metrics");
		assert_shell(*state, DEMO "-m my,mem.read -f json 2>said", 0,
			     "\"unavailable\":{\"my\":");
		assert_shell(*state, "grep -i indent said", 0, "uncoretop/metrics:");
	}
}

static void a_finding_that_lost_a_line_is_not_raised(void **state)
{
	tree_text(*state,
		  "[finding whole]\nseconds = \"0\"\nplaces = \"socket\"\nwhen = mem.read > 0\n"
		  "[finding cut]\nseconds = 0\nwhen = mem.read > 0\nand mem.read < 0\n",
		  "/uncoretop/metrics");
	assert_shell(*state,
		     DEMO
		     "-n 3 -m mem.read -f json 2>said | grep -o '\"id\":\"[a-z]*\"' | sort -u | "
		     "xargs echo found",
		     0, "found id:whole\n");
}

/* These are the kernel's scales: a CAS moves 64 bytes, and RAPL counts 2^-32 joules. */
static void an_alias_has_its_scale_and_unit(void **state)
{
	char *report = shell_run(*state,
				 DEMO "-f json -e cas_count_read,UNC_M_CAS_COUNT.RD,"
				      "power/energy-pkg/,power/event=2/,power/energy-pkg,name=pkg/",
				 0);
	double bytes = 64 * system_value(report, "UNC_M_CAS_COUNT.RD");
	double watts = system_value(report, "power/event=2/") / 0x1p32;

	assert_true(bytes > 1e9 && watts > 10);
	assert_near(system_value(report, "cas_count_read"), bytes, bytes / 1e5);
	assert_near(system_value(report, "power/energy-pkg/"), watts, watts / 1e5);
	assert_near(system_value(report, "pkg"), watts, watts / 1e5);
	free(report);
	assert_shell(*state,
		     DEMO
		     "-f csv -e imc/cas_count_read/,energy-pkg,imc/cas_count_read,umask=0x30/ | "
		     "grep -o '[^,]*,1$' | xargs",
		     0, "B/s,1 W,1 1/s,1\n");
	assert_shell(*state,
		     "uncoretop record run --demo -d 0.05 -n 1 -e power/energy-pkg/; "
		     "uncoretop replay run -f csv",
		     0, ",W,1\n");
}

static void a_free_running_counter_has_one_unit_however_it_is_spelled(void **state)
{
	assert_shell(*state,
		     DEMO "--demo=spr -f csv -e uncore_iio_free_running/bw_in_port0/ "
			  "-e uncore_iio_free_running/event=0xff,umask=0x20/ | grep -c ',B/s,'",
		     0, "2\n");
}

static void a_word_is_not_a_raw_code(void **state)
{
	assert_shell(*state, DEMO "-e ref", 2, "unknown event 'ref'");
	assert_shell(*state, DEMO "-e cpu/read/", 2, "unknown cpu term 'read'");
	assert_shell(*state, DEMO "-e rc0,r0xc0,cpu/r3c/ -f csv | grep -c ',1/s,'", 0, "3\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(a_formula_that_lost_a_line_is_not_computed),
		tree_test(a_finding_that_lost_a_line_is_not_raised),
		tree_test(an_alias_has_its_scale_and_unit),
		tree_test(a_free_running_counter_has_one_unit_however_it_is_spelled),
		tree_test(a_word_is_not_a_raw_code),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
