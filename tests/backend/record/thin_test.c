#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/model/summary.h"
#include "backend/monitor/monitor.h"
#include "backend/record/marks.h"
#include "backend/record/range.h"
#include "backend/record/reader.h"
#include "backend/record/thin.h"
#include "backend/record/writer.h"
#include "tests/support/recording.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

enum { INTERVALS = 900, DIES_AT = 333, REVIVES_AT = 345 };

/* What a replay of one stream shows. */
struct replayed {
	int intervals;
	double process_seconds;
	struct statistics statistics[32];
	size_t count;
};

static struct stream record(const char *spec, const char *globs, bool with_fault)
{
	struct stream stream = stream_holding(NULL, 0);
	struct simulated *simulated = simulated_new(spec);
	struct findings *findings = findings_new(simulated->catalog);
	struct process_table table = { 0 };
	struct metric_set metrics = { 0 };
	struct marker marker = { 0 };
	struct writer *writer;
	struct error err;

	assert_int_equal(
		metric_set_add_globs(&metrics, simulated->catalog, globs, KINDS_COARSE, &err), 0);
	simulated_set_metrics(simulated, globs, KINDS_COARSE, 1);
	writer = writer_new(&stream, &metrics);
	for (int i = 0; i <= INTERVALS; i++) {
		struct snapshot_notes notes = { .processes = &table };
		struct process_row *row;

		if (with_fault && i == DIES_AT)
			sim_spoil(simulated->kernel, "socket0/imc1", SIM_FAULT_DEAD);
		if (with_fault && i == REVIVES_AT)
			sim_spoil(simulated->kernel, "socket0/imc1", SIM_FAULT_NONE);
		if (simulated_step(simulated)) {
			findings_update(findings, simulated->model);
			notes.marks = marker_update(&marker, simulated->model, findings, &metrics);
		}
		busiest_begin(&table, &(struct process_table){ 0 });
		row = process_table_add(&table, 1, 0);
		row->pid = 42;
		row->values[FIELD_CPU] = value_of(i % 10);
		process_table_name(&table, row, "db", "db", "postgres", "/", "");
		assert_int_equal(writer_add_noted(writer, &simulated->snapshot, notes, &err), 0);
	}
	writer_free(writer);
	process_table_clear(&table);
	metric_set_clear(&metrics);
	findings_free(findings);
	simulated_free(simulated);
	return stream;
}

static struct replayed replay(const struct stream *stream)
{
	struct error err;
	struct reader *reader = reader_open_stream(stream, &err);
	struct monitor *monitor = monitor_open_source(NULL, reader_machine(reader));
	const struct interval *interval = model_interval(monitor->model);
	struct warnings warnings = { 0 };
	struct metric_set metrics = { 0 };
	struct snapshot snapshot = { 0 };
	struct replayed replayed = { 0 };
	struct summary *summary;

	reader_recorded_metrics(reader, monitor->catalog, &metrics, &warnings);
	summary = summary_new(&metrics);
	while (reader_next(reader, &snapshot, &err) > 0) {
		if (!model_update(monitor->model, &snapshot))
			continue;
		findings_update(monitor->findings, monitor->model);
		summary_add(summary, monitor->model, NULL);
		replayed.intervals++;
		replayed.process_seconds +=
			reader_processes(reader)->rows->values[FIELD_CPU].number *
			interval->seconds;
	}
	for (size_t i = 0; i < metrics.count; i++)
		for (struct statistics each = { 0 };
		     summary_next(summary, &metrics.items[i], &each);) {
			assert_true(replayed.count < ARRAY_SIZE(replayed.statistics));
			replayed.statistics[replayed.count] = each;
			/* Only the system's peaks are kept. */
			if (each.place_id->kind != PLACE_SYSTEM)
				replayed.statistics[replayed.count].peak = 0;
			replayed.count++;
		}
	summary_free(summary);
	snapshot_clear(&snapshot);
	metric_set_clear(&metrics);
	monitor_close(monitor);
	reader_close(reader);
	return replayed;
}

/* Closes `stream`, and returns its thinned copy. */
static struct stream thinned(struct stream stream, int seconds)
{
	struct stream copy = stream_holding(NULL, 0);
	struct error err;

	assert_int_equal(thin(&stream, &copy, 0, seconds * NS_PER_S, &err), 0);
	close(stream.fd);
	return copy;
}

static void check_thinning(const char *globs, bool with_fault, double tolerance)
{
	struct stream stream = record("icx:healthy", globs, with_fault);
	struct replayed whole = replay(&stream);

	assert_true(whole.count >= 3);
	for (int seconds = 10; seconds <= 60; seconds += 50) {
		struct replayed thin;

		stream = thinned(stream, seconds);
		thin = replay(&stream);
		assert_in_range(thin.intervals, INTERVALS / seconds, INTERVALS / seconds + 90);
		assert_near(thin.process_seconds, 4.5 * INTERVALS, 0.1);
		assert_int_equal(thin.count, whole.count);
		for (size_t i = 0; i < whole.count; i++) {
			const struct statistics *want = &whole.statistics[i],
						*got = &thin.statistics[i];

			assert_near(got->mean.number, want->mean.number,
				    tolerance * want->mean.number);
			assert_near(got->peak, want->peak, 0);
			if (!isnan(want->total))
				assert_near(got->total, want->total, tolerance * want->total);
		}
	}
	close(stream.fd);
}

static void totals_and_peaks_survive(void **state)
{
	(void)state;
	check_thinning("mem.read,mem.write,cpu.ipc,pcie.in.write,power.package", false, 1e-9);
}

static void a_dead_box_is_not_averaged_into_good_intervals(void **state)
{
	(void)state;
	check_thinning("mem.read", true, 1e-9);
}

static void a_findings_surroundings_stay_at_full_rate(void **state)
{
	struct stream stream = stream_holding(NULL, 0);
	struct writer *writer = writer_new(&stream, NULL);
	struct sample_run run = { .cpus = 2 };
	struct snapshot snapshot = { 0 };
	struct reader *reader;
	struct error err;

	(void)state;
	for (int i = 0; i < 2000; i++)
		writer_add_noted(writer, sample_next(&run),
				 (struct snapshot_notes){ .marks = i == 1000 ? MARK_CHANGE : 0 },
				 &err);
	writer_free(writer);
	stream = thinned(thinned(stream, 10), 60);
	reader = reader_open_stream(&stream, &err);
	assert_true(reader_extent(reader).last.number < 300);
	reader_seek(reader, BY_MONOTONIC_NS, 5970 * NS_PER_S);
	for (int i = 970; i <= 1030; i++) {
		assert_int_equal(reader_next(reader, &snapshot, &err), 1);
		assert_int_equal(snapshot.monotonic_ns / NS_PER_S, 5000 + i);
	}
	snapshot_clear(&snapshot);
	reader_close(reader);
	sample_clear(&run);
	close(stream.fd);
}

/* The snapshots lie 0.3 s after each whole second, and then 0.3 s before it. */
static void a_whole_step_keeps_the_snapshot_that_a_range_would_start_at(void **state)
{
	const int64_t start_ns = INT64_C(1800000000) * NS_PER_S; /* 2027-01-15T08:00Z */

	(void)state;
	for (int64_t phase_ns = 300 * NS_PER_MS; phase_ns > -NS_PER_S / 2;
	     phase_ns -= 600 * NS_PER_MS) {
		struct stream stream = stream_holding(NULL, 0);
		struct writer *writer = writer_new(&stream, NULL);
		struct sample_run run = { .cpus = 2 };
		struct snapshot snapshot = { 0 };
		struct reader *reader;
		struct error err;

		for (int i = 0; i < 600; i++) {
			snapshot_copy(&snapshot, sample_next(&run));
			snapshot.monotonic_ns = (1 + i) * NS_PER_S;
			snapshot.realtime_ns = start_ns + i * NS_PER_S + phase_ns;
			assert_int_equal(writer_add(writer, &snapshot, &err), 0);
		}
		writer_free(writer);
		stream = thinned(thinned(stream, 10), 60);
		reader = reader_open_stream(&stream, &err);
		assert_int_equal(range_apply(reader, "2027-01-15T08:05Z", NULL, &err), 0);
		assert_int_equal(reader_next(reader, &snapshot, &err), 1);
		assert_int_equal(snapshot.realtime_ns, start_ns + 300 * NS_PER_S + phase_ns);
		snapshot_clear(&snapshot);
		reader_close(reader);
		sample_clear(&run);
		close(stream.fd);
	}
}

/* The tour raises and clears its findings every 80 seconds. */
static void flapping_findings_do_not_stop_thinning(void **state)
{
	struct stream stream = thinned(record("icx:tour", "mem.util,numa.remote", false), 60);

	(void)state;
	assert_in_range(replay(&stream).intervals, 100, 150);
	close(stream.fd);
}

static void a_finding_is_marked_when_it_is_raised(void **state)
{
	struct stream stream = record("icx:mem-saturated", "mem.util", false);
	struct snapshot snapshot = { 0 };
	struct error err;
	struct reader *reader = reader_open_stream(&stream, &err);
	int64_t last = -1;

	(void)state;
	while (reader_next(reader, &snapshot, &err) > 0)
		if (reader_notes(reader).marks & MARK_CHANGE)
			last = reader_timestamp(reader).number;
	assert_in_range(last, 2, 10);
	snapshot_clear(&snapshot);
	reader_close(reader);
	close(stream.fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(totals_and_peaks_survive),
		cmocka_unit_test(a_dead_box_is_not_averaged_into_good_intervals),
		cmocka_unit_test(a_findings_surroundings_stay_at_full_rate),
		cmocka_unit_test(a_whole_step_keeps_the_snapshot_that_a_range_would_start_at),
		cmocka_unit_test(flapping_findings_do_not_stop_thinning),
		cmocka_unit_test(a_finding_is_marked_when_it_is_raised),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
