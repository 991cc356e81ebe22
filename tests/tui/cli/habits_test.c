/* Tests the command lines that users of perf, top and PCM type, and -o in every command. */
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define ONCE "uncoretop --demo -d 10ms -n 1 "
#define PLACES " -f csv | tail -n +2 | cut -d, -f3 | sed 's,.*/,,; s/[0-9]*$//' | sort -u | xargs"

struct line {
	const char *script;
	int status;
	const char *part;
};

static void check(void **state, const struct line *lines, size_t count)
{
	for (size_t i = 0; i < count; i++)
		assert_shell(*state, lines[i].script, lines[i].status, lines[i].part);
}

static void other_tools_spellings_work(void **state)
{
	static const struct line lines[] = {
		{ ONCE "-m cpu.ipc --per cpu" PLACES, 0, "cpu system\n" },
		{ ONCE "-m cpu.ipc --per Cores,socket" PLACES, 0, "core socket system\n" },
		{ ONCE "-M cpu.ipc -a --per-socket" PLACES, 0, "socket system\n" },
		{ ONCE "-m mem.read --per channel" PLACES, 0, "imc system\n" },
		{ "uncoretop stat --demo -aj -I 10 --interval-count 2 | grep -c '^{'", 0, "2\n" },
		{ ONCE "-e mem.read,cs -m cpu/event=0x3c,umask=0/,cpu.ipc | grep -c '^[mc]'", 0,
		  "4\n" },
		{ "uncoretop --demo=Sapphire-Rapids -d 10ms -n 1 -m cpu.ipc -f csv", 0, "cpu223" },
		{ "uncoretop --demo=icelakex -d 10ms -n 1", 0, "DEMO" },
		{ "uncoretop --demo=saphirerapids", 2, "did you mean 'sapphirerapids'?" },
		{ "mkfifo log; uncoretop serve --demo --listen 0 2>log & head -n 1 log; kill $!; wait",
		  0, "http://127.0.0.1:" },
		{ "uncoretop stat --demo -m mem.read echo -n -a b", 0, "-a b\nSummary of echo" },
		{ "uncoretop stat --demo -m mem.read -I 10 sleep 0.1", 0, "Z  0." },
		{ ONCE "-v 2", 0, "DEMO" },
		{ "uncoretop -I 5", 2, "--interval-print takes" },
		{ "uncoretop help", 0, "htop for the inside" },
		{ "uncoretop help doctor | head -n 1", 0, "uncoretop doctor" },
		{ "uncoretop version", 0, "uncoretop " VERSION },
		{ "uncoretop record --demo -d 10ms -n 1 -o a.ucr && uncoretop report a.ucr", 0,
		  "mem.read" },
		{ "uncoretop record b.ucr -o c.ucr", 2, "not both" },
		{ "for top in /sys/fs/cgroup/unified /sys/fs/cgroup; do [ -d $top ] && break; done; "
		  "uncoretop -G $top/no/such 2>&1 | grep -c unified/unified",
		  1, "0\n" },
		{ "uncoretop -G /,no/such", 2, "/no/such" },
	};

	check(state, lines, ARRAY_SIZE(lines));
}

static void a_refusal_says_what_was_probably_meant(void **state)
{
	static const char *const cases[][2] = {
		{ "./bench", "did you mean '-- ./bench'?" },
		{ "sleep 1", "did you mean '-- sleep'?" },
		{ "a.ucr", "did you mean 'replay a.ucr'?" },
		{ "2", "did you mean '-d 2'?" },
		{ "memory", "did you mean '-v memory'?" },
		{ "mem.read", "did you mean '-m mem.read'?" },
		{ "recrod", "did you mean 'record'?" },
		{ "frobnicate", "'frobnicate'; see 'uncoretop --help'" },
		{ "--frobnicate", "'--frobnicate'; see 'uncoretop --help'" },
		{ "-m frobnicate", "unknown metric 'frobnicate'\n" },
		{ "-e mem.raed", "did you mean 'mem.read'?" },
		{ "-m cpu-clokc", "did you mean 'cpu-clock'?" },
		{ "-o a.ucr", "use 'uncoretop record FILE'" },
		{ "-f csv -o a.UCR", "give the report another name" },
		{ "blame -o a.ucr", "give the report another name" },
		{ "diff a b -o c.ucr", "give the report another name" },
		{ "doctor -o a.ucr", "give the report another name" },
		{ "replay a --summary -o b.ucr", "but not --summary" },
		{ "--demo=slow-link", "put a scenario after it" },
		{ "-x,", "'-x'; use -f csv" },
		{ "-csv", "did you mean '--csv'?" },
		{ "record a.ucr sleep 1", "put '--' before a command" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *script = xasprintf("uncoretop %s", cases[i][0]);

		assert_shell(*state, script, 2, cases[i][1]);
		free(script);
	}
}

static void only_a_file_with_contents_is_protected(void **state)
{
	static const struct line lines[] = {
		{ ONCE "-o /dev/null", 0, "" },
		{ ": >empty; " ONCE "-o empty; cat empty", 0, "mem.read" },
		{ "echo old >log; " ONCE "-o /dev/stdout >>log; grep -c 'old\\|DEMO' log", 0,
		  "2\n" },
		{ ONCE "-o /dev/fd/7 7>seven; cat seven", 0, "mem.read" },
		{ ONCE "-o /dev/fd/77", 1, "not open for writing" },
		{ "mkfifo pipe; cat pipe & " ONCE "-o pipe; wait", 0, "mem.read" },
		{ ONCE "-o log", 1, "--force" },
	};

	check(state, lines, ARRAY_SIZE(lines));
}

static void every_command_takes_an_output(void **state)
{
	static const struct line lines[] = {
		{ "uncoretop list metrics --demo -o f >/dev/null; cat f", 0, "mem.read" },
		{ "uncoretop explain mem.read --demo -o f", 1, "--force" },
		{ "uncoretop explain nothing -o f --force; cat f", 0, "cpu.ipc" },
		{ "uncoretop explain nothing -o new; test ! -e new", 0, "" },
		{ "uncoretop list metrics --demo -o - && test ! -e ./-", 0, "mem.read" },
		{ "uncoretop doctor -o - | head -c 2; test ! -e ./-", 0, "{\n" },
		{ "echo old >m; uncoretop cha-map --hash no,ne -o m --force; cat m", 0, "old" },
		{ "uncoretop cha-map --demo --size 1k -o /dev/stdout", 0, "address,cha" },
		{ "uncoretop record --demo -d 10ms -n 1 a; uncoretop diff a a -o a --force", 2,
		  "the recording itself" },
	};

	check(state, lines, ARRAY_SIZE(lines));
}

static void a_target_has_default_metrics_of_its_own(void **state)
{
	char *output = shell_run(*state, "uncoretop -p $$ -d 10ms -n 1 -f csv || :", 0);
	bool permitted = !strstr(output, "not permitted");

	if (permitted) {
		assert_contains(output, ",os.task_cpus,pid");
		assert_contains(output, ",os.page_faults,pid");
	}
	free(output);
	assert_shell(*state, "uncoretop -G / -d 10ms -n 1 -f csv | grep -c ,os.task_cpus,", 1,
		     "0\n");
	assert_shell(*state, ONCE "-m os.task_cpus", 1, "name one with -p or -G");
}

static void a_recording_names_the_metrics_that_it_cannot_count(void **state)
{
	assert_shell(
		*state,
		"uncoretop record a.ucr --demo -d 10ms -n 1 -e mem.read,uncore_cha/event=0xff,name=odd/",
		0, "uncoretop: odd: the kernel refused");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(other_tools_spellings_work),
		tree_test(a_refusal_says_what_was_probably_meant),
		tree_test(only_a_file_with_contents_is_protected),
		tree_test(every_command_takes_an_output),
		tree_test(a_recording_names_the_metrics_that_it_cannot_count),
		tree_test(a_target_has_default_metrics_of_its_own),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
