/* This program records a simulated server at full speed, and prints the size and CPU time. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/base/file.h"
#include "backend/record/replay.h"
#include "backend/record/timeline.h"
#include "backend/record/writer.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

enum { SEEKS = 50 };

static double cpu_ms(void)
{
	return (double)clock_ns(CLOCK_THREAD_CPUTIME_ID) / NS_PER_MS;
}

/* Returns the bytes that `perf stat -x, -A -I 1000` would print if every event were "cycles". */
static size_t perf_stat_size(const struct snapshot *before, const struct snapshot *after)
{
	size_t size = 0;

	if (!before->plan || before->plan != after->plan)
		return 0;
	for (size_t i = 0; i < after->plan->group_count; i++) {
		const struct plan_group *group = &after->plan->groups[i];
		const uint64_t *was = before->words + group->offset;
		const uint64_t *is = after->words + group->offset;

		for (size_t at = READING_VALUES; at < READING_VALUES + group->count; at++)
			size += snprintf(NULL, 0,
					 "%16.9f,CPU%d,%" PRIu64 ",,cycles,%" PRIu64 ",100.00,,\n",
					 1.0, group->cpu, is[at] - was[at],
					 is[READING_RUNNING_NS] - was[READING_RUNNING_NS]);
	}
	return size;
}

static void record(struct simulated *simulated, uint64_t intervals, struct stream *stream)
{
	struct writer *writer = writer_new(stream, NULL);
	struct snapshot before = { 0 };
	double perf_size = 0, spent_ms = 0, size;
	struct error err;

	for (uint64_t i = 0; i <= intervals; i++) {
		simulated_step(simulated);
		spent_ms -= cpu_ms();
		assert_int_equal(writer_add(writer, &simulated->snapshot, &err), 0);
		spent_ms += cpu_ms();
		perf_size += (double)perf_stat_size(&before, &simulated->snapshot);
		snapshot_copy(&before, &simulated->snapshot);
	}
	assert_int_equal(writer_finish(writer, &err), 0);
	size = (double)stream_end(stream);
	printf("%zu counters: %.1f MB, %.2f bytes per count, 1/%.1f of perf stat -x,; %.3f ms per interval\n",
	       before.plan->counter_count, size / 1e6,
	       size / (double)(intervals * before.plan->counter_count), perf_size / size,
	       spent_ms / (double)intervals);
	snapshot_clear(&before);
	writer_free(writer);
}

static void settle(struct timeline *timeline)
{
	struct warnings warnings = { 0 };

	timeline_tick(timeline, NS_PER_S, &warnings);
	assert_int_equal(warnings.count, 0);
}

/* Times seeks as the screen makes them, which includes rebuilding the graphs and findings. */
static void seek(const char *path)
{
	double start_ms = cpu_ms(), open_ms, worst_ms = 0;
	struct warnings warnings = { 0 };
	struct error err;
	struct reader *reader = reader_open(path, &err);
	struct monitor *monitor =
		monitor_open_source(replay_source(reader, &err), reader_machine(reader));
	struct timeline *timeline = timeline_new(monitor, &warnings);
	int64_t first_ns = timeline->extent.first.monotonic_ns;
	int64_t step_ns = (timeline->extent.last.monotonic_ns - first_ns) / SEEKS;

	open_ms = cpu_ms() - start_ms;
	for (int i = 1; i <= SEEKS; i++) {
		start_ms = cpu_ms();
		assert_int_equal(timeline_hold(timeline, &err), 0);
		timeline_go(timeline, first_ns + i * 7 % SEEKS * step_ns);
		settle(timeline);
		worst_ms = fmax(worst_ms, cpu_ms() - start_ms);
	}
	printf("opens in %.1f ms; the slowest of %d seeks takes %.1f ms\n", open_ms, SEEKS,
	       worst_ms);
	timeline_free(timeline);
	monitor_close(monitor);
}

int main(int argc, char **argv)
{
	struct simulated *simulated;
	uint64_t intervals;
	struct error err;
	struct stream stream;
	bool overview;

	if (argc != 5 || !parse_u64(argv[3], &intervals)) {
		fprintf(stderr, "usage: %s DEMO overview|GLOBS INTERVALS FILE\n", argv[0]);
		return EXIT_FAILURE;
	}
	overview = strcmp(argv[2], "overview") == 0;
	simulated = simulated_new(argv[1]);
	simulated_set_metrics(simulated, overview ? DEFAULT_METRICS : argv[2],
			      overview ? KINDS_COARSE : KINDS_ALL, 1);
	stream = stream_of_descriptor(file_open_output(argv[4], O_WRONLY | O_TRUNC, &err), argv[4]);
	record(simulated, intervals, &stream);
	close(stream.fd);
	seek(argv[4]);
	simulated_free(simulated);
	return EXIT_SUCCESS;
}
