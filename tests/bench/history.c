/*
 * This program records thirty days of a simulated server into a folder, and prints the folder's
 * size and the CPU time to open it and to seek. To save time, each day is sampled at no more than
 * twice the rate to which it will be thinned. The snapshots that thinning adds around findings and
 * peaks are counted in snapshots, so they take the same room as at one per second.
 */
#include <stdio.h>
#include <unistd.h>

#include "backend/record/archive.h"
#include "backend/record/folder.h"
#include "backend/record/range.h"
#include "backend/record/replay.h"
#include "backend/record/timeline.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

enum { SEEKS = 50 };

static double cpu_ms(void)
{
	return (double)clock_ns(CLOCK_THREAD_CPUTIME_ID) / NS_PER_MS;
}

/* The rows' values change at every interval, and one process in eight is new. */
static void make_processes(struct process_table *table, unsigned int *seed)
{
	busiest_begin(table, &(struct process_table){ .process_count = 1000 });
	for (int i = 0; i < 2 * BUSIEST_ROWS; i++) {
		int pid = i >= BUSIEST_ROWS ? 0 : i % 8 ? 1000 + i : 2000 + rand_r(seed) % 1000000;
		struct process_row *row = process_table_add(table, pid ? pid : i, 0);
		char path[64];

		snprintf(path, sizeof(path), "/system.slice/service-%d.service", i % BUSIEST_ROWS);
		row->pid = pid;
		for (int field = 0; field < FIRST_COUNTED_FIELD; field++)
			row->values[field] =
				value_of(rand_r(seed) / (field == FIELD_RESIDENT ? 1 : 1e8));
		process_table_name(table, row, strrchr(path, '/') + 1, path, "service", path, "");
	}
}

static void record(const char *spec, const char *path)
{
	static const struct {
		int hours;
		double interval_seconds;
	} periods[] = { { 28 * 24 - 1, 30 }, { 42, 5 }, { 7, 1 } };
	const unsigned int kinds = KINDS_ALL & ~KINDS_COSTLY;
	struct simulated *simulated = simulated_new(spec);
	struct findings *findings = findings_new(simulated->catalog);
	struct process_table table = { 0 };
	struct warnings warnings = { 0 };
	struct metric_set metrics = { 0 };
	struct archive *archive;
	unsigned int seed = 1;
	struct error err;

	metric_set_add_globs(&metrics, simulated->catalog, DEFAULT_METRICS, kinds, &err);
	archive = archive_open(path, DEFAULT_RETENTION, simulated->machine, &metrics, &err);
	assert_non_null(archive);
	for (size_t i = 0; i < ARRAY_SIZE(periods); i++) {
		simulated_set_metrics(simulated, DEFAULT_METRICS, kinds,
				      periods[i].interval_seconds);
		for (int left = (int)(periods[i].hours * 3600 / periods[i].interval_seconds);
		     left > 0; left--) {
			bool ended = simulated_step(simulated);

			if (ended)
				findings_update(findings, simulated->model);
			make_processes(&table, &seed);
			assert_int_equal(archive_add(archive, &simulated->snapshot,
						     ended ? simulated->model : NULL, findings,
						     (struct snapshot_notes){ .processes = &table },
						     &warnings, &err),
					 0);
		}
	}
	archive_settle(archive);
	assert_int_equal(archive_close(archive, &err), 0);
	assert_int_equal(warnings.count, 0);
	process_table_clear(&table);
	metric_set_clear(&metrics);
	findings_free(findings);
	simulated_free(simulated);
}

static void go(struct timeline *timeline, int64_t monotonic_ns)
{
	struct warnings warnings = { 0 };
	struct error err;

	assert_int_equal(timeline_hold(timeline, &err), 0);
	if (monotonic_ns)
		timeline_go(timeline, monotonic_ns);
	timeline_tick(timeline, NS_PER_S, &warnings);
	assert_int_equal(warnings.count, 0);
}

/* Opens and seeks as the screen does, which includes rebuilding the graphs and findings. */
static void seek(const char *path)
{
	double start_ms = cpu_ms(), open_ms, worst_ms = 0, bytes = 0;
	struct warnings warnings = { 0 };
	struct error err;
	struct reader *reader = reader_open(path, &err);
	const struct folder *folder = reader_stream(reader)->folder;
	struct timeline *timeline;
	struct monitor *monitor;
	int64_t first_ns, length_ns;

	assert_int_equal(range_apply(reader, "-6h", NULL, &err), 0);
	monitor = monitor_open_source(replay_source(reader, &err), reader_machine(reader));
	timeline = timeline_new(monitor, &warnings);
	go(timeline, 0);
	open_ms = cpu_ms() - start_ms;
	first_ns = timeline->extent.first.monotonic_ns;
	length_ns = timeline->extent.last.monotonic_ns - first_ns;
	for (int i = 1; i <= SEEKS; i++) {
		start_ms = cpu_ms();
		go(timeline, first_ns + (i * 7 % SEEKS + 1) * (length_ns / SEEKS));
		worst_ms = fmax(worst_ms, cpu_ms() - start_ms);
	}
	for (size_t i = 0; i < folder->count; i++)
		bytes += (double)folder->files[i].size;
	printf("%.1f days in %zu files: %.0f MB; opens at -6h in %.1f ms; the slowest of %d seeks takes %.1f ms\n",
	       (double)length_ns / (24 * HOUR_NS), folder->count, bytes / 1e6, open_ms, SEEKS,
	       worst_ms);
	timeline_free(timeline);
	monitor_close(monitor);
}

int main(int argc, char **argv)
{
	if (argc != 3) {
		fprintf(stderr, "usage: %s DEMO FOLDER\n", argv[0]);
		return EXIT_FAILURE;
	}
	if (access(argv[2], F_OK) < 0)
		record(argv[1], argv[2]);
	seek(argv[2]);
	return EXIT_SUCCESS;
}
