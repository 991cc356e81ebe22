/* These tests run `record DIR/` and `replay DIR` as a user does. */
#include "tests/support/pty.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

#define RECORD "uncoretop record h/ --demo=icx:healthy -d 0.01 -m mem.read "

/* Waits until the background recorder has written an interval. */
#define STARTED "until uncoretop replay h -n 1 >/dev/null 2>&1; do sleep 0.05; done; "

static void runs_join_into_one_private_history(void **state)
{
	assert_shell(*state,
		     "umask 0; " RECORD "-n 5 && " RECORD "-n 7 && stat -c %a h h/* | xargs && "
		     "uncoretop replay h -f json | wc -l",
		     0, "700 600 600\n12\n");
	assert_shell(*state,
		     "uncoretop replay h -f json >all && "
		     "at=$(sed -n '7s/.*\"time\":\"\\([^\"]*\\)Z.*/\\1999999Z/p' all) && "
		     "uncoretop replay h -f json --to $at >early && "
		     "uncoretop replay h -f json --from $at >late && wc -l <early && wc -l <late",
		     0, "7\n5\n");
}

static void a_history_keeps_the_faults_of_devices(void **state)
{
	assert_shell(*state,
		     "uncoretop record h/ --demo -d 0.01 -n 2 && uncoretop replay h --summary | "
		     "grep -o '^device.drops\\|^errors.pcie' | xargs",
		     0, "device.drops errors.pcie\n");
}

/* The range has parts of two runs. Only the name of the recording may differ in the reports. */
static void a_range_is_copied_to_a_private_recording(void **state)
{
	assert_shell(*state,
		     "umask 0; " RECORD "-n 20 && " RECORD "-n 20 && "
		     "uncoretop replay h -f json | cut -d '\"' -f 6 >times && "
		     "range=\"--from $(sed -n 10p times) --to $(sed -n 35p times)\" && "
		     "uncoretop replay h $range -o part.ucr 2>said && "
		     "for how in '' --summary; do "
		     "uncoretop replay h $range $how -v procs -f csv >want 2>said && "
		     "uncoretop replay part.ucr $how -v procs -f csv >got 2>said && "
		     "cmp want got && grep -q process.cpu got || exit; done; "
		     "stat -c %a part.ucr; uncoretop replay part.ucr -f json | wc -l",
		     0, "600\n25\n");
	assert_shell(*state, "uncoretop replay h -o part.ucr", 1, "--force replaces it");
	assert_shell(*state,
		     "echo old >b.ucr; chmod 644 b.ucr; "
		     "cat part.ucr | uncoretop replay - -o b.ucr --force && "
		     "uncoretop replay b.ucr --from $(sed -n 30p times) -o c.ucr && "
		     "stat -c %a b.ucr && uncoretop replay c.ucr -f json | wc -l",
		     0, "600\n5\n");
	assert_shell(*state, "(ulimit -f 999; uncoretop replay h -o h/history-00000009.ucr)", 2,
		     "keeps for its own files");
	assert_shell(*state,
		     "cp part.ucr keep.ucr; (ulimit -f 1; uncoretop replay h -o keep.ucr --force); "
		     "echo $? keep*; cmp part.ucr keep.ucr",
		     0, "1 keep.ucr\n");
	assert_shell(*state, "(ulimit -f 1; uncoretop replay h -o d.ucr); echo $? d*", 0, "1 d*\n");
}

static void only_a_terminal_is_told_of_the_start_and_the_end(void **state)
{
	const struct tree *tree = *state;
	char *command =
		xasprintf("cd %s && exec \"$UNCORETOP\" record h/ --demo -d 0.5", tree->root);
	struct pty *pty = pty_start(command);

	pty_expect(pty, "recording to h/ every 0.5 s; Ctrl-C stops");
	free(shell_run(tree, STARTED, 0));
	pty_send(pty, "\3");
	pty_expect(pty, "recorded ");
	pty_expect(pty, "uncoretop replay h/");
	assert_int_equal(pty_finish(pty), 0);
	assert_shell(tree, "echo \"[$(" RECORD "-n 1 2>&1)]\"", 0, "[]");
	pty_free(pty);
	free(command);
}

static void one_recorder_holds_a_folder(void **state)
{
	assert_shell(*state,
		     "(exec " RECORD ") & " STARTED RECORD
		     "-n 1; echo status $?; kill -9 $!; wait; " RECORD
		     "-n 1 && uncoretop replay h >/dev/null && echo replayed",
		     0, "another recorder is writing to h/\nstatus 1\n");
}

static void the_demo_is_not_mixed_with_a_real_machine(void **state)
{
	assert_shell(*state, RECORD "-n 1 && uncoretop record h -m cpu.busy -n 1", 1,
		     "h holds the history of the demo");
	assert_shell(*state,
		     "uncoretop record h/history-00000009.ucr -m cpu.busy -n 1 -d 0.01 && "
		     "uncoretop replay h",
		     1, "history-00000001.ucr is from another kind of machine, and is left out");
}

static void command_lines_are_stored_only_if_asked(void **state)
{
	assert_shell(*state,
		     "for option in '' --command-lines; do "
		     "uncoretop record - --demo -d 0.2 -n 3 $option | zstd -dc >raw; "
		     "grep -aq python3 raw && grep -ac train.py raw; done | sed 's/[1-9].*/some/'",
		     0, "0\nsome\n");
}

static void one_sampler_records_and_serves(void **state)
{
	assert_shell(
		*state,
		"(exec " RECORD "--listen 127.0.0.1:0 2>log) & " STARTED
		"bash -c 'exec 3<>/dev/tcp/127.0.0.1/$0; printf \"GET /metrics HTTP/1.0\\r\\n\\r\\n\" >&3; "
		"cat <&3' $(sed -n 's|.*:\\([0-9]*\\)/metrics|\\1|p' log) >page; "
		"kill $!; wait $! && grep -c '^uncoretop_mem_read.*_total' page",
		0, "3\n");
}

static void a_report_never_replaces_a_file_of_its_history(void **state)
{
	assert_shell(
		*state,
		RECORD
		"-n 2; cp -r h copy; first=h/history-00000001.ucr; ln -s $first link; "
		"for command in 'replay h' 'diff copy h/' 'replay -'; do for to in $first link; do "
		"uncoretop $command -o $to --force <$first; done; done 2>&1 | "
		"grep -c 'is the recording itself\\|names a recording\\|its own files'; diff -r h copy",
		0, "6\n");
	assert_shell(*state,
		     "uncoretop replay h -o h/a.csv && uncoretop replay h -o h/a.csv --force", 0,
		     "");
}

static void the_size_limit_holds_or_is_refused(void **state)
{
#define SMALL "uncoretop record m/ --demo -d 10ms --max-size "
#define FITS "test $(cat m/* | wc -c) -le $((size * 1024))"
	assert_shell(*state, SMALL "128K -n 300 2>said; echo $?; ls", 0, "2\nsaid\n");
	/* The size that the message advises holds after one long run, and after many short ones. */
	assert_shell(
		*state,
		"size=$(sed -n 's/.*give at least \\([0-9]*\\)K/\\1/p' said); "
		"for count in 150 9 9 9 9 9 9 9 9; do " SMALL "${size}K -n $count && " FITS
		" || exit; done; test ! -e m/history-00000001.ucr && uncoretop replay m >/dev/null",
		0, "");
}

static void recordings_that_were_copied_in_are_left_alone(void **state)
{
	assert_shell(*state,
		     RECORD
		     "-n 20; uncoretop record plain --demo=icx:healthy -d 0.01 -m mem.read -n 20; "
		     "cp h/history-00000001.ucr renamed; cp plain h/history-00000002.ucr; "
		     "cp renamed h/history-00000003.ucr; " RECORD "--keep 1s -n 150; "
		     "cmp plain h/history-00000002.ucr && cmp renamed h/history-00000003.ucr && "
		     "test ! -e h/history-00000001.ucr",
		     0, "");
}

static void a_run_that_cannot_start_leaves_no_new_folder(void **state)
{
	assert_shell(
		*state,
		"mkdir old; for to in new/ '-o named/' old/; do "
		"uncoretop record $to --demo -- ./nosuch 2>/dev/null; echo $?; done | xargs; echo *",
		0, "127 127 127\nold\n");
}

static void wrong_options_are_refused(void **state)
{
	assert_shell(*state, "uncoretop record a.ucr --keep 1d", 2, "--keep is for a folder");
	assert_shell(*state, RECORD "--keep 30", 2, "a time with a unit");
	assert_shell(*state, RECORD "--max-size 100", 2, "must be at least 128K");
	assert_shell(*state, "uncoretop record no/h/ --demo", 1, "cannot write to no/h/: No such");
	assert_shell(*state,
		     "uncoretop record - --demo -n 1 -d 0.01 | uncoretop replay - --from -1h", 2,
		     "need a file or a folder");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(runs_join_into_one_private_history),
		tree_test(a_history_keeps_the_faults_of_devices),
		tree_test(a_range_is_copied_to_a_private_recording),
		tree_test(only_a_terminal_is_told_of_the_start_and_the_end),
		tree_test(one_recorder_holds_a_folder),
		tree_test(the_demo_is_not_mixed_with_a_real_machine),
		tree_test(command_lines_are_stored_only_if_asked),
		tree_test(one_sampler_records_and_serves),
		tree_test(a_report_never_replaces_a_file_of_its_history),
		tree_test(the_size_limit_holds_or_is_refused),
		tree_test(recordings_that_were_copied_in_are_left_alone),
		tree_test(a_run_that_cannot_start_leaves_no_new_folder),
		tree_test(wrong_options_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
