/* Tests plain `uncoretop` without the screen: its options, errors, and agreement with perf. */
#include <jansson.h>
#include <stdio.h>

#include "tests/support/shell.h"
#include "tests/support/test.h"

static void a_wrong_call_gets_one_line_and_status_2(void **state)
{
	static const char *const cases[][2] = {
		{ "--intervl=1", "unknown option '--intervl'; did you mean '--interval'?" },
		{ "-z", "unknown option '-z'" },
		{ "-d", "--interval needs TIME" },
		{ "--ascii=1", "--ascii takes no argument" },
		{ "-d 0.001", "from 0.01 to 3600, or a time such as 500ms, not '0.001'" },
		{ "-n 0", "a whole number above 0" },
		{ "--per rack", "system, socket, node, core, cpu" },
		{ "-C 3-1", "a list such as" },
		{ "--demo -C 4000", "CPU 4000 is not online" },
		{ "--demo -S 2", "there is no socket 2" },
		{ "-p x", "process ids" },
		{ "-p 2147483647", "no process 2147483647" },
		{ "-G /no/such/", "no cgroup" },
		{ "-m ,", "one or more names" },
		{ "-f jsno", "did you mean 'json'?" },
		{ "-m mem.raed", "did you mean 'mem.read'?" },
		{ "-e duration_time", "holds no event to count" },
		{ "-e cpu-clokc", "did you mean 'cpu-clock'?" },
		{ "--demo -e uncore_chaa/event=1/", "did you mean 'uncore_cha'?" },
		{ "--demo -m 'intel.*'", "need Intel's files for this CPU" },
		{ "--demo=icy", "did you mean 'icx'?" },
		{ "--demo icx", "did you mean '--demo=icx'?" },
		{ "-n 1 --theme drak", "did you mean 'dark'?" },
		{ "-n 1 -v memroy", "did you mean 'memory'?" },
		{ "docter", "did you mean 'doctor'?" },
		{ "doctor -d 1", "--interval is not an option of 'uncoretop doctor'" },
		{ "doctor now", "usage: uncoretop doctor" },
		{ "-m \"$(printf 'a\\033b')\"", "'a?b'" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *script = xasprintf("uncoretop %s", cases[i][0]);
		char *output = shell_run(*state, script, 2);

		assert_contains(output, cases[i][1]);
		assert_ptr_equal(strchr(output, '\n'), output + strlen(output) - 1);
		free(output);
		free(script);
	}
}

static void help_and_version(void **state)
{
	assert_shell(*state, "uncoretop --help", 0, "-d, --interval TIME");
	assert_shell(*state, "uncoretop doctor -h | grep -c -e --", 0, "2\n");
	assert_shell(*state, "uncoretop -V", 0, "uncoretop " VERSION "\n");
}

static void reports_stop_at_the_count_and_keep_to_the_scope(void **state)
{
	assert_shell(*state, "uncoretop --demo -d .01 -n 3 -f json | wc -l", 0, "3\n");
	assert_shell(*state, "uncoretop --demo -d .01 -n 1 -m mem.read", 0, "DEMO");
	assert_shell(
		*state,
		"uncoretop --demo -d .01 -n 1 -f csv -m cpu.ipc -C 2,3 | grep -o 'cpu[0-9][0-9]*' | xargs",
		0, "cpu2 cpu3\n");
	assert_shell(
		*state,
		"uncoretop --demo -d .01 -n 1 -f csv -m mem.read -S 1 --per socket | cut -d, -f3 | xargs",
		0, "system socket1\n");
}

static void output_is_never_lost_in_silence(void **state)
{
	assert_shell(*state, "echo mine >f; uncoretop --demo -n 1 -o f", 1, "--force");
	assert_shell(*state, "uncoretop --demo -d .01 -n 1 -f csv -o f --force 2>e; cat f", 0,
		     "time,metric");
	assert_shell(*state, "uncoretop --demo -d .01 -n 1 -m mem.read -o a.CSV; cat a.CSV", 0,
		     "time,metric");
	assert_shell(*state, "uncoretop --demo -d .01 -f json >/dev/full", 1, "No space left");
	assert_shell(*state,
		     "trap '' PIPE; (uncoretop --demo -d .01 -f json; echo $? >f) | true; cat f", 0,
		     "0\n");
}

static void nothing_to_count_is_status_1_with_the_reason(void **state)
{
	assert_shell(*state, "uncoretop --demo -d .01 -e uncore_cha/event=0xff/", 1,
		     "cannot count uncore_cha/event=0xff/: the kernel refused");
}

static void users_metrics_are_loaded_past_a_mistake(void **state)
{
	tree_text(*state,
		  "[metric bad]\r\nformula = (\r\n[metric mine]\r\nformula = 7 + 0 * mem.read\r\n",
		  "/uncoretop/metrics");
	assert_shell(*state, "XDG_CONFIG_HOME=$PWD uncoretop --demo -d .01 -n 1 -f csv -m mine", 0,
		     ",mine,system,7,");
	assert_shell(*state, "XDG_CONFIG_HOME=$PWD uncoretop --demo -d .01 -n 1 -m mine", 0,
		     "uncoretop/metrics:2: expected");
}

/* perf's line is COUNT,UNIT,EVENT,RUNNING_NS,...; a rate over running time needs no stopwatch. */
static void assert_as_perf(const struct tree *tree, const char *event, double per_count)
{
	char *script = xasprintf("LC_ALL=C perf stat -C 0 -x, -e %s sleep 0.3 || true", event);
	char *theirs = shell_run(tree, script, 0);
	double count, running_ns, rate;
	bool counted = sscanf(theirs, "%lf", &count) == 1 && strstr(theirs, event) &&
		       sscanf(strstr(theirs, event) + strlen(event), ",%lf", &running_ns) == 1;
	json_t *report;
	char *ours;

	free(script);
	free(theirs);
	if (!counted) {
		skip();
		return;
	}
	ours = shell_run(tree, "uncoretop -f json -d 0.3 -n 1 -e cpu-clock,msr/tsc/", 0);
	report = json_loads(ours, 0, NULL);
	assert_int_equal(json_unpack(report, "{s:{s:{s:F}}}", "metrics", event, "cpu0", &rate), 0);
	assert_near(rate, count * per_count / running_ns * 1e9, rate / 100);
	json_decref(report);
	free(ours);
}

static void cpu_clock_is_within_1_percent_of_perf(void **state)
{
	assert_as_perf(*state, "cpu-clock", 1e6);
}

static void tsc_is_within_1_percent_of_perf(void **state)
{
	assert_as_perf(*state, "msr/tsc/", 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(a_wrong_call_gets_one_line_and_status_2),
		tree_test(help_and_version),
		tree_test(reports_stop_at_the_count_and_keep_to_the_scope),
		tree_test(output_is_never_lost_in_silence),
		tree_test(nothing_to_count_is_status_1_with_the_reason),
		tree_test(users_metrics_are_loaded_past_a_mistake),
		tree_test(cpu_clock_is_within_1_percent_of_perf),
		tree_test(tsc_is_within_1_percent_of_perf),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
