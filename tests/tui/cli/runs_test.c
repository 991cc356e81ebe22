/* Tests `-- COMMAND`, diff and serve, as a user calls them. */
#include <jansson.h>
#include <signal.h>

#include "tests/support/shell.h"
#include "tests/support/test.h"

#define DEMO "uncoretop --demo=icx:pcie-link-downgraded -m mem.read,mem.util "

static void test_the_exit_status_is_the_commands(void **state)
{
	assert_shell(*state, DEMO "-- sh -c 'exit 7'", 7, "exit status 7  DEMO");
	assert_shell(*state, DEMO "-- sh -c 'kill -9 $$'", 137, "exit status 137");
	assert_shell(*state, DEMO "-- ./missing", 127, "cannot run ./missing: No such file");
	assert_shell(*state, ": >plain; " DEMO "-- ./plain", 126, "Permission denied");
	assert_shell(*state, DEMO "--", 2, "usage:");
	assert_shell(*state, DEMO "-o /dev/full --force -- true", 1, "No space left");
	assert_shell(*state, DEMO "-n 1 -d 0.01 -- sh -c 'sleep 0.2; exit 5'", 5, "mem.read");
}

static void test_a_wrong_call_runs_nothing(void **state)
{
	assert_shell(*state, "uncoretop -m nonsense -- touch ran; echo $?; test ! -e ran", 0,
		     "\n2\n");
	assert_shell(*state, "echo kept >f; " DEMO "-o f -- touch ran; test ! -e ran && cat f", 0,
		     "kept");
}

static void test_a_run_that_can_count_nothing_is_not_started(void **state)
{
	assert_shell(*state, "uncoretop --demo -e uncore_cha/event=0xff/ -- touch ran", 1,
		     "cannot count uncore_cha/event=0xff/: the kernel refused");
	assert_shell(*state, "uncoretop --demo=snb -m 'iommu.pwc.*' -f json -- touch ran", 1,
		     " or the rest: ");
	assert_shell(*state, "test -e ran", 1, "");
	assert_shell(*state, DEMO "-e uncore_cha/event=0xff/ -- touch ran && test -e ran", 0,
		     "- no uncore_cha/event=0xff/");
}

static void test_the_summary_says_whose_it_is_and_if_it_was_cut_short(void **state)
{
	assert_shell(*state, DEMO "-- true", 0, "\nThe figures are of the whole machine.\n  ");
	assert_shell(*state, DEMO "-S 1 -- true", 0, "are of socket 1.\n");
	assert_shell(*state, DEMO "-m cpu.ipc -C 2,3 -- true", 0,
		     "are of CPUs 2-3 for core counters, and otherwise the whole machine.\n");
	assert_shell(*state, DEMO "-n 1 -d 0.01 -- sleep 1", 0, "\nCut short: ");
	assert_shell(*state, DEMO "-n 1 -d 0.01 -f json -- sleep 1", 0,
		     "\"scope\":\"the whole machine\",\"cut_short\":true");
	assert_shell(*state, DEMO "-n 1 -d 3600 -f json -- true", 0, "\"cut_short\":false");
}

static void test_signals_are_passed_on(void **state)
{
	assert_shell(*state,
		     "mkfifo up; " DEMO
		     "-- sh -c 'echo >up; exec sleep 60' & read x <up; kill $!; wait $!",
		     143, "exit status 143");
}

/* The first report fills the pipe, and nothing reads it. */
#define BLOCKED                                                                           \
	"mkfifo up out; exec 3<>out 4<out\n"                                              \
	"\"$UNCORETOP\" --demo -m 'cpu.*,tma.*' -d 0.01 -f csv -o - 3>&- 4<&- >out -- "   \
	"sh -c 'sleep 0.3; echo $$ >up; exec sleep 60' &\n"                               \
	"exec 3>&-; read child <up; kill $!\n"                                            \
	"for _ in $(seq 400); do kill -0 $child 2>/dev/null || break; sleep 0.05; done\n" \
	"kill -9 $child 2>/dev/null && echo outlived; "

static void test_a_blocked_report_delays_no_signal_and_no_cut(void **state)
{
	assert_shell(*state,
		     BLOCKED "now=$(date -u +%FT%T.%3NZ); sleep 1.1; last=$(tail -n 1 <&4)\n"
			     "late=$(($(date -d ${last%%,*} +%s%3N) - $(date -d $now +%s%3N)))\n"
			     "wait $!; echo status $? $((late < 1000))",
		     0, "status 143 1");
}

static void test_a_signal_ends_a_blocked_summary(void **state)
{
	char *output = shell_run(*state, BLOCKED "kill -USR1 $!; wait $!", 128 + SIGUSR1);

	assert_null(strstr(output, "outlived"));
	free(output);
}

static void test_the_command_inherits_nothing_of_ours(void **state)
{
	assert_shell(
		*state,
		"ulimit -Sn 200; trap '' USR1\n"
		"show='grep -hE ^(Sig[BI]|Cpus_allowed:|Max.open) /proc/self/status /proc/self/limits'\n"
		"{ $show; ls /proc/self/fd; } >plain\n"
		"for words in \"$show\" 'ls /proc/self/fd'; do uncoretop -- $words; done >measured\n"
		/* Signals from 29 up include glibc's own, which ThreadSanitizer disturbs. */
		"sed -i '/^SigIgn/s/.*\\(.\\{7\\}\\)$/\\1/' plain measured\n"
		"cmp plain measured && cat measured",
		0, " 200 ");
}

static void test_the_summary_follows_the_format(void **state)
{
	char *output =
		shell_run(*state, DEMO "-d 0.05 -f json -o out -- sleep 0.2; tail -n 1 out", 0);
	json_t *root = json_loads(output, 0, NULL);
	double seconds, mean, peak, total;

	assert_int_equal(json_unpack(root, "{s{sF s{s{s{sF sF sF}}}}}", "summary", "seconds",
				     &seconds, "metrics", "mem.read", "socket0", "mean", &mean,
				     "peak", &peak, "total", &total),
			 0);
	assert_true(seconds >= 0.2 && peak >= mean);
	assert_near(total / mean, seconds, 1e-4);
	json_decref(root);
	free(output);
	assert_shell(*state, DEMO "-f csv -- true 2>&1 | grep -c -e ^time, -e :total,system,.*,B,",
		     0, "2\n");
	assert_shell(*state, DEMO "-- sleep 1.1", 0, "! pcie-link-downgraded, for ");
	assert_shell(*state, "uncoretop --demo=snb -m 'mem.read,iommu.pwc.*' -- true", 0,
		     "- no iommu.pwc.");
}

static void test_diff_puts_the_largest_change_first(void **state)
{
	char *output;
	json_t *root;

	free(shell_run(
		*state,
		"r() { uncoretop record $1 --demo=icx:$2 -m $3 -d 0.05 -n 4; }\n"
		"r a healthy mem.read,mem.peak,upi.tx & r b mem-saturated mem.read,mem.peak &\n"
		"r c pcie-link-downgraded cpu.ipc; wait",
		0));
	assert_shell(*state, "uncoretop diff a b | grep -A2 ^Largest | sed -n 3p", 0,
		     "B/s  mem.read socket0\n");
	assert_shell(*state, "uncoretop diff a b", 0, "Measured only in A: upi.tx\n");
	assert_shell(*state, "uncoretop diff a - <a", 0,
		     "figures\n\nFigures that changed by less than 1%: 9\n");
	assert_shell(*state, "uncoretop diff a b -f csv | sed -n 2p", 0, "mem.read,socket0,B/s,2.");
	output = shell_run(*state, "uncoretop diff b a -f json -m mem.read --per system", 0);
	root = json_loads(output, 0, NULL);
	assert_int_equal(json_array_size(json_object_get(root, "changes")), 1);
	assert_contains(output, "\"place\":\"system\",\"change\":-0.");
	json_decref(root);
	free(output);
	assert_shell(*state, "uncoretop diff a c", 1, "no metric has a value in both a and c");
	assert_shell(*state, "uncoretop diff a missing", 1, "missing");
	assert_shell(*state, "echo words >text; uncoretop diff text a", 1, "text");
	assert_shell(*state, "uncoretop diff a", 2, "usage:");
}

static void test_diff_says_how_the_runs_were_unlike(void **state)
{
	free(shell_run(*state,
		       "r() { uncoretop record \"$@\" -m mem.read,cpu.ipc -d 0.05; }\n"
		       "r a --demo=icx:healthy -n 2 & r b --demo=icx:mem-saturated -n 40 &\n"
		       "r c --demo=icx:healthy -n 2 -C 0-3; wait",
		       0));
	/* Reads are over three times as fast, for longer. */
	assert_shell(*state, "uncoretop diff a b", 0, "  change   total ");
	assert_shell(*state, "uncoretop diff a b | grep -E '^ *[+]2[0-9.]+% +[0-9.]+x '", 0,
		     "mem.read socket0");
	assert_shell(*state, "uncoretop diff a b 2>&1 | grep -c alike", 1, "0");
	assert_shell(*state, "uncoretop diff a c -f csv", 0,
		     "A is of the whole machine; B is of CPUs 0-3 ");
	assert_shell(*state, "uncoretop diff a c -f csv | grep -c cpu.ipc", 1, "0\n");
	assert_shell(*state, "uncoretop diff a c -f csv --per all", 0, "\ncpu.ipc,cpu3,");
	assert_shell(*state, "uncoretop diff a c -f csv", 0, "\nmem.read,system,");
	assert_shell(*state,
		     "uncoretop record d --demo=icx:healthy -m mem.read -d 0.05 -n 2 -S 1; "
		     "uncoretop diff a d -f csv 2>said | cut -d, -f2 | xargs",
		     0, "place socket1\n");
}

static void test_diff_does_not_hold_a_process_against_the_machine(void **state)
{
	char *output = shell_run(*state,
				 "r() { uncoretop record \"$@\" -e cpu-clock -d 0.05 -n 2; }\n"
				 "r all && r one -p $$ && r other -p $PPID || echo no rights",
				 0);
	bool counted = !strstr(output, "no rights");

	free(output);
	if (!counted)
		skip();
	assert_shell(*state, "uncoretop diff all one", 1,
		     "no value can be compared: A is of the whole machine; B is of pid");
	assert_shell(*state, "uncoretop diff one other", 0, "the runs are not alike: A is of pid");
}

static void test_serve_starts_and_stops(void **state)
{
	assert_shell(*state,
		     "mkfifo log; uncoretop serve --demo -d 0.01 --listen 127.0.0.1:0 2>log &\n"
		     "exec 3<log; read line <&3; echo $line; sleep 0.1; kill $!; wait $!",
		     0, "serving simulated values at http://127.0.0.1:");
	assert_shell(
		*state,
		"timeout 30 uncoretop serve --demo=snb -m iommu.lookups -d 0.01 --listen 127.0.0.1:0",
		1, "cannot count iommu.lookups");
	tree_text(*state, "[metric mem_read]\nunit = B/s\nformula = 2 * mem.read\n",
		  "/uncoretop/metrics");
	assert_shell(
		*state,
		"XDG_CONFIG_HOME=$PWD timeout 30 uncoretop serve --demo -m 'mem?read' --listen 127.0.0.1:0",
		2, "mem.read and mem_read would both be called");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(test_the_exit_status_is_the_commands),
		tree_test(test_a_wrong_call_runs_nothing),
		tree_test(test_a_run_that_can_count_nothing_is_not_started),
		tree_test(test_the_summary_says_whose_it_is_and_if_it_was_cut_short),
		tree_test(test_signals_are_passed_on),
		tree_test(test_a_blocked_report_delays_no_signal_and_no_cut),
		tree_test(test_a_signal_ends_a_blocked_summary),
		tree_test(test_the_command_inherits_nothing_of_ours),
		tree_test(test_the_summary_follows_the_format),
		tree_test(test_diff_puts_the_largest_change_first),
		tree_test(test_diff_says_how_the_runs_were_unlike),
		tree_test(test_diff_does_not_hold_a_process_against_the_machine),
		tree_test(test_serve_starts_and_stops),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
