/*
 * This program fills a folder with thirty days of a simulated server, and prints the folder's size
 * and the CPU time to open it and to seek. It simulates one hour at 1 s and thins that through
 * every tier. Each hour of the month is then a link to the version that retention would have left.
 */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "backend/record/archive.h"
#include "backend/record/folder.h"
#include "backend/record/range.h"
#include "backend/record/replay.h"
#include "backend/record/thin.h"
#include "backend/record/timeline.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

enum { SEEKS = 50, HOURS = 30 * 24 };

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
	simulated_set_metrics(simulated, DEFAULT_METRICS, kinds, 1);
	for (int i = 0; i < 3600; i++) {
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
	archive_settle(archive);
	assert_int_equal(archive_close(archive, &err), 0);
	assert_int_equal(warnings.count, 0);
	process_table_clear(&table);
	metric_set_clear(&metrics);
	findings_free(findings);
	simulated_free(simulated);
}

/* The recorded hour is file 1. Older hours are added while they fit, as retention would keep them.
 */
static void fill_month(const char *path)
{
	struct retention retention = DEFAULT_RETENTION;
	int64_t budget = retention.max_bytes - 3 * (retention.max_bytes / LEAST_FILES);
	int folder = open(path, O_RDONLY | O_CLOEXEC);
	struct stream hour = stream_of_descriptor(folder_open_file(folder, 1), path);
	char name[FILE_NAME_SIZE], source[FILE_NAME_SIZE];
	int64_t step_ns = 0, bytes = 0;
	struct error err;

	folder_file_name(source, 1);
	for (int age = 0; age < HOURS && bytes + stream_end(&hour) <= budget; age++) {
		folder_file_name(name, HOURS + 1 - age);
		if (retention_step_ns(&retention, age * HOUR_NS, bytes) > step_ns) {
			struct stream copy =
				stream_of_descriptor(folder_create_file(folder, name), name);

			step_ns = retention_step_ns(&retention, age * HOUR_NS, bytes);
			assert_int_equal(thin(&hour, &copy, 0, step_ns, &err), 0);
			close(copy.fd);
			close(hour.fd);
			hour.fd = folder_open_file(folder, HOURS + 1 - age);
			memcpy(source, name, sizeof(source));
			printf("from %d h: one interval per %d s, %.2f MB per hour\n", age,
			       (int)(step_ns / NS_PER_S), (double)stream_end(&hour) / 1e6);
		} else {
			assert_int_equal(linkat(folder, source, folder, name, 0), 0);
		}
		bytes += stream_end(&hour);
	}
	unlinkat(folder, folder_file_name(name, 1), 0);
	close(hour.fd);
	close(folder);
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

	assert_int_equal(range_apply(reader, "-30m", NULL, &err), 0);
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
	printf("%.1f days in %zu files: %.0f MB; opens with --from in %.1f ms; the slowest of %d seeks takes %.1f ms\n",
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
	record(argv[1], argv[2]);
	fill_month(argv[2]);
	seek(argv[2]);
	return EXIT_SUCCESS;
}
