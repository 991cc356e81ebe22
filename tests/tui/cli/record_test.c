/* Tests `uncoretop record` and `uncoretop replay` as a user runs them. */
#include <fcntl.h>
#include <netinet/in.h>
#include <stdio.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "tests/support/pty.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"
#include "tui/cli/http.h"
#include "tui/cli/outputs.h"

#define BRIEFLY "--demo -d 0.02 -m mem.read,cpu.busy"

/* Waits until `run` holds an interval. */
#define UNTIL_RECORDED "until uncoretop replay run 2>/dev/null | grep -q .; do sleep 0.02; done; "

struct live_report {
	struct report report;
	struct text all;
};

static int add_report(void *context, enum monitor_event event, struct error *err)
{
	struct live_report *live = context;

	(void)err;
	if (event == MONITOR_INTERVAL) {
		report_write(&live->report);
		text_add_bytes(&live->all, live->report.out.bytes, live->report.out.length);
	}
	return LOOP_CONTINUE;
}

/* Feeds one monitor to a JSON report and a recording at the same time. */
static void report_and_record(const struct tree *tree, struct options *options)
{
	char *path = xasprintf("%s/run", tree->root);
	struct launch launch = { .options = options, .kinds = KINDS_ALL };
	struct recorder recorder = { .output.fd = -1 };
	struct live_report live = { 0 };
	struct loop_output outputs[] = { recorder_output(&recorder),
					 { .context = &live, .update = add_report } };
	struct error err;

	options->count = 4;
	assert_int_equal(launch_open(&launch, &err), 0);
	live.report = (struct report){ .format = report_format_named("json", &err),
				       .model = launch.monitor->model,
				       .findings = launch.monitor->findings,
				       .metrics = &launch.metrics,
				       .source = monitor_label(launch.monitor) };
	assert_int_equal(recorder_open(&recorder, &launch, path, &err), 0);
	monitor_set_metrics(launch.monitor, &launch.metrics,
			    (struct timing){ .interval_ns = options->interval_ns });
	assert_int_equal(loop_run(launch.monitor, outputs, ARRAY_SIZE(outputs), &err), 0);
	assert_int_equal(recorder_finish(&recorder, &err), 0);
	tree_bytes(tree, "/live", 0, live.all.bytes, live.all.length);
	output_close(&recorder.output);
	report_clear(&live.report);
	text_clear(&live.all);
	launch_close(&launch);
	free(path);
}

/* The scraper is a third output. It sends one request after an interval, and reads the reply. */
struct scraper {
	struct sockaddr_in address;
	int fd;
	struct text reply;
};

static int send_request(void *context, enum monitor_event event, struct error *err)
{
	static const char request[] = "GET /metrics HTTP/1.0\r\n\r\n";
	struct scraper *scraper = context;

	(void)err;
	if (event == MONITOR_INTERVAL && scraper->fd < 0) {
		scraper->fd = socket(AF_INET, SOCK_STREAM, 0);
		assert_int_equal(connect(scraper->fd, (struct sockaddr *)&scraper->address,
					 sizeof(scraper->address)),
				 0);
		assert_int_equal(file_write(scraper->fd, request, strlen(request)), 0);
	}
	return LOOP_CONTINUE;
}

static void wait_for_reply(void *scraper, struct loop_wait *wait)
{
	loop_wait_on(wait, ((struct scraper *)scraper)->fd, POLLIN);
}

static int read_reply(void *context, const struct loop_wait *wait, struct error *err)
{
	struct scraper *scraper = context;
	char chunk[4096];
	ssize_t size;

	(void)err;
	if (!wait->fds[0].revents)
		return LOOP_CONTINUE;
	size = read(scraper->fd, chunk, sizeof(chunk));
	if (size <= 0)
		return LOOP_STOP;
	text_add_bytes(&scraper->reply, chunk, (size_t)size);
	return LOOP_CONTINUE;
}

static void a_recording_and_an_exporter_share_one_monitor(void **state)
{
	const struct options options = { .demo = "icx", .listen = "127.0.0.1:0" };
	struct launch launch = { .options = &options,
				 .default_metrics = "cpu.ipc",
				 .kinds = KIND(PLACE_SYSTEM) };
	char *path = xasprintf("%s/run", ((struct tree *)*state)->root);
	struct recorder recorder = { .output.fd = -1 };
	struct scraper scraper = { .fd = -1 };
	struct exporter exporter;
	struct loop_output outputs[] = {
		recorder_output(&recorder),
		exporter_output(&exporter),
		{ .context = &scraper,
		  .prepare = wait_for_reply,
		  .update = send_request,
		  .wake = read_reply },
	};
	struct error err;
	char *sample, *script;

	assert_int_equal(launch_open(&launch, &err), 0);
	assert_int_equal(recorder_open(&recorder, &launch, path, &err), 0);
	assert_int_equal(exporter_open(&exporter, &launch, &err), 0);
	scraper.address = (struct sockaddr_in){
		.sin_family = AF_INET,
		.sin_port = htons(
			(uint16_t)strtol(strrchr(http_url(exporter.http), ':') + 1, NULL, 10)),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	monitor_set_metrics(launch.monitor, &launch.metrics,
			    (struct timing){ .interval_ns = 50 * NS_PER_MS });
	assert_int_equal(loop_run(launch.monitor, outputs, ARRAY_SIZE(outputs), &err), 0);
	assert_int_equal(recorder_finish(&recorder, &err), 0);

	/* The scraped value must be the value of one of the recorded intervals. */
	sample = strstr(scraper.reply.bytes, "\nuncoretop_cpu_ipc");
	assert_non_null(sample);
	*strchrnul(sample + 1, '\n') = '\0';
	script = xasprintf("uncoretop replay run -f csv | awk -F, '($4 - %s) ^ 2 < 1e-12'",
			   strrchr(sample, ' ') + 1);
	assert_shell(*state, script, 0, ",cpu.ipc,system,");
	close(scraper.fd);
	text_clear(&scraper.reply);
	exporter_close(&exporter);
	output_close(&recorder.output);
	launch_close(&launch);
	free(script);
	free(path);
}

static void the_replay_of_a_demo_equals_its_live_json(void **state)
{
	report_and_record(
		*state,
		&(struct options){
			.demo = "icx:pcie-link-downgraded",
			.interval_ns = 120 * NS_PER_MS,
			.metrics = (char[]){ "*" },
			.events = (char[]){ "{cycles,instructions}:u,"
					    "uncore_cha/event=0x35,umask=0xc001ff01,name=tor/" } });
	assert_shell(*state,
		     "uncoretop replay run -f json | cmp - live && grep -c socket1/cha39 live", 0,
		     "4");
	assert_shell(*state, "cat run | uncoretop replay - -f json | cmp - live", 0, "");
	/* reader_test.c cuts at every byte; this follows some through to JSON. */
	assert_shell(
		*state,
		"size=$(wc -c <run); printf kept:; for less in 1 20 $((size / 5)) $((size / 3)); do "
		"head -c $((size - less)) run | uncoretop replay - -f json >part 2>said && "
		"grep -q 'ends early' said && head -n $(wc -l <part) live | cmp - part || exit 1; "
		"printf %s, $(wc -l <part); done; [ $(wc -l <part) -lt 4 ]",
		0, "kept:4,");
}

static void the_replay_of_this_host_equals_its_live_json(void **state)
{
	report_and_record(*state, &(struct options){ .interval_ns = 30 * NS_PER_MS,
						     .metrics = (char[]){ "*" },
						     .events = (char[]){ "cpu-clock" } });
	assert_shell(
		*state,
		"uncoretop replay run -f json | sed 's/\"source\":\"replay\"/\"source\":\"live\"/' | cmp - live",
		0, "");
}

/* The expected values are what version 0.1.0 printed when it made the recording. */
static void a_version_1_recording_replays(void **state)
{
	char *folder = get_current_dir_name();
	char *script = xasprintf(
		"uncoretop replay '%s/tests/recordings/v1-demo.ucr' -n 1 --per system -f csv",
		folder);
	char *output = shell_run(*state, script, 0);

	assert_contains(output, "2027-01-02T09:20:17.447Z,mem.read,system,14607507494,B/s,1\n");
	assert_contains(output, ",my.read_share,system,0.7292934,share,1\n");
	assert_contains(output, ",reads,system,228242305,1/s,1\n");
	free(output);
	free(script);
	free(folder);
}

/* Version 0.1.0 counted no peer-to-peer DMA, and gave Skylake's IOMMU events no port masks. */
static void a_version_1_recording_keeps_its_io_values(void **state)
{
	char *folder = get_current_dir_name();
	char *script = xasprintf(
		"uncoretop replay '%s/tests/recordings/v1-io.ucr' --per all -f csv", folder);
	char *output = shell_run(*state, script, 0);

	assert_contains(output, ",pcie.util,socket0/pci0000:3a/0000:3a:00.0,0.0217");
	assert_contains(output, ",iommu.iotlb_misses,system,172893.3,");
	free(output);
	free(script);
	free(folder);
}

static void nothing_is_overwritten_without_force(void **state)
{
	assert_shell(*state, "echo dear >run; uncoretop record run -n 1 " BRIEFLY, 1,
		     "run exists; --force");
	assert_shell(*state, "uncoretop record run --force --demo -m mem.raed", 2, "mem.read");
	assert_shell(*state, "ln -s run link; uncoretop record link --force " BRIEFLY, 1,
		     "is a symlink");
	assert_shell(*state, "uncoretop replay run", 1, "run is not an uncoretop recording");
	assert_shell(*state, "cat run", 0, "dear");
	assert_shell(*state, "uncoretop record run --force -n 2 " BRIEFLY, 0,
		     "recorded 2 intervals");
	assert_shell(*state, "uncoretop replay run -o run --force", 2, "is the recording itself");
	assert_shell(*state, "uncoretop replay run -m mem.read -f csv | grep -c mem.read,system", 0,
		     "2");
	assert_shell(*state, "uncoretop record new --demo -e uncore_no/event=1/", 1,
		     "cannot count");
	assert_shell(*state, "uncoretop record new --demo -n 1 -d .01 -e uncore_no/event=1/,cycles",
		     0, "no uncore_no PMU");
}

static void a_signal_ends_it_whole_and_a_kill_leaves_the_rest(void **state)
{
	assert_shell(
		*state,
		"\"$UNCORETOP\" record run " BRIEFLY " & " UNTIL_RECORDED
		"kill $!; wait $! && uncoretop replay run -m mem.read 2>&1 >/dev/null | wc -l | grep -x 0",
		0, "recorded");
	assert_shell(*state,
		     "rm run; \"$UNCORETOP\" record run " BRIEFLY " & " UNTIL_RECORDED
		     "kill -9 $!; wait $!; uncoretop replay run",
		     0, "run ends early");
	/* A long interval is cut short rather than lost. */
	assert_shell(*state,
		     "rm run; \"$UNCORETOP\" record run --demo -d 3600 -m mem.read & "
		     "until [ -s run ]; do sleep 0.02; done; sleep 0.3; kill $!; wait $!",
		     0, "recorded 1 interval,");
}

static void a_full_disk_keeps_what_was_written(void **state)
{
	assert_shell(*state, "ulimit -f 24; uncoretop record run " BRIEFLY " 2>&1 | cat", 0,
		     "intervals before that are kept");
	assert_shell(*state, "uncoretop replay run --per system", 0, "mem.read");
}

static void damage_is_a_failure_after_all_that_can_be_read(void **state)
{
	assert_shell(*state,
		     "uncoretop record run -n 3 " BRIEFLY "; "
		     "printf damage | dd of=run bs=1 seek=$(($(wc -c <run) - 60)) conv=notrunc; "
		     "uncoretop replay run >out",
		     1, "run is damaged at byte");
	assert_shell(*state, "grep -c mem.read out", 0, "2");
}

static void a_pipe_ends_with_its_reader(void **state)
{
	assert_shell(*state,
		     "(uncoretop record - " BRIEFLY
		     "; echo ended $? >&2) | uncoretop replay - -n 2 >out",
		     0, "ended 0");
	assert_shell(*state, "grep -c mem.read out", 0, "2");
}

static void a_command_is_measured_and_keeps_out_of_the_recording(void **state)
{
	assert_shell(*state, "uncoretop record run " BRIEFLY " -- sh -c 'sleep 0.1; exit 7'", 7,
		     "mem.read");
	assert_shell(*state, "uncoretop replay run -m mem.read 2>&1 >/dev/null | wc -l", 0, "0");
	assert_shell(*state,
		     "uncoretop record - " BRIEFLY " -- sh -c 'echo noise; sleep 0.1' >piped", 0,
		     "noise");
	assert_shell(*state, "uncoretop replay piped", 0, "mem.read");
	/* At this interval, most counters would not have been multiplexed in yet. */
	assert_shell(
		*state,
		"uncoretop record brief --demo -d 3600 -m 'cha.*' -- "
		"sh -c 'for _ in $(seq 99); do sleep 0.02; "
		"\"$UNCORETOP\" replay brief 2>&- | grep -q cha.miss_latency && break; done' | "
		"grep -c 'multiplexed counters'",
		1, "recorded 2 intervals");
	assert_shell(*state, "uncoretop record none " BRIEFLY " -- ./missing", 127, "cannot run");
	assert_shell(*state, "test -e none", 1, "");
}

static void a_run_that_cannot_start_leaves_the_old_file_whole(void **state)
{
	static const char *const calls[] = {
		"record old --force " BRIEFLY " -- ./typo",
		"record old --force " BRIEFLY " -- ./old",
		"record old --force --demo -e uncore_cha/event=0xff/",
		"record old --force --demo -e uncore_cha/event=0xff/ -- true",
		"-o old --force " BRIEFLY " -- ./typo",
		"-o old --force -f json " BRIEFLY " -- ./typo",
		"-o old --force -f json --demo -d 0.02 -e uncore_cha/event=0xff/",
	};

	free(shell_run(*state, "seq 20000 | tee copy >old", 0));
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++) {
		char *script = xasprintf("! timeout 30 uncoretop %s && cmp old copy", calls[i]);

		assert_shell(*state, script, 0, "cannot ");
		free(script);
	}
	assert_shell(*state, "uncoretop -o old --force " BRIEFLY " -- true; grep -cx 20000 old", 1,
		     "0");
	assert_shell(*state,
		     "uncoretop record copy --force " BRIEFLY " -- true && uncoretop replay copy",
		     0, "mem.read");
}

static void a_second_writer_is_refused(void **state)
{
	assert_shell(*state,
		     "\"$UNCORETOP\" record run " BRIEFLY " & " UNTIL_RECORDED
		     "uncoretop record run --force -n 1 " BRIEFLY "; echo status $?; "
		     "uncoretop -o run --force -n 1 " BRIEFLY "; echo status $?; "
		     "kill $!; wait $! && uncoretop replay run >out",
		     0,
		     "status 1\nuncoretop: another process is writing run; choose another file\n"
		     "status 1\n");
}

static void a_replay_with_no_value_fails(void **state)
{
	assert_shell(*state,
		     "uncoretop record run -n 2 " BRIEFLY "; uncoretop replay run -m upi.tx", 1,
		     "nothing was measured; upi.tx: it is not being counted");
	assert_shell(*state,
		     "\"$UNCORETOP\" record none --demo -d 3600 -m mem.read & "
		     "until [ -s none ]; do sleep 0.02; done; kill -9 $!; wait $!; "
		     "uncoretop replay none",
		     1, "none holds no whole interval");
}

static void a_pipe_is_a_live_screen_with_keys_from_the_terminal(void **state)
{
	struct pty *pty =
		pty_start("\"$UNCORETOP\" record - " BRIEFLY " | \"$UNCORETOP\" replay -");

	(void)state;
	pty_expect_shown(pty, "over 0.");
	pty_send(pty, "T");
	pty_expect_shown(pty, "PAUSED");
	pty_send(pty, "q");
	assert_int_equal(pty_finish(pty), 0);
	pty_free(pty);

	pty = pty_start("\"$UNCORETOP\" record - --demo; exec \"$UNCORETOP\" replay -");
	pty_expect(pty, "standard output is a terminal");
	pty_expect(pty, "standard input is a terminal");
	assert_int_equal(pty_finish(pty), 2);
	pty_free(pty);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(the_replay_of_a_demo_equals_its_live_json),
		tree_test(the_replay_of_this_host_equals_its_live_json),
		tree_test(a_recording_and_an_exporter_share_one_monitor),
		tree_test(a_version_1_recording_replays),
		tree_test(a_version_1_recording_keeps_its_io_values),
		tree_test(nothing_is_overwritten_without_force),
		tree_test(a_run_that_cannot_start_leaves_the_old_file_whole),
		tree_test(a_second_writer_is_refused),
		tree_test(a_replay_with_no_value_fails),
		tree_test(a_signal_ends_it_whole_and_a_kill_leaves_the_rest),
		tree_test(a_full_disk_keeps_what_was_written),
		tree_test(damage_is_a_failure_after_all_that_can_be_read),
		tree_test(a_pipe_ends_with_its_reader),
		tree_test(a_command_is_measured_and_keeps_out_of_the_recording),
		cmocka_unit_test(a_pipe_is_a_live_screen_with_keys_from_the_terminal),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
