#include "backend/record/reader.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/base/file.h"
#include "backend/record/records.h"
#include "backend/record/writer.h"
#include "tests/support/recording.h"
#include "tests/support/test.h"

enum { CPUS = 8, COUNT = 400, SHORT_COUNT = 24 };

/* This holds a recording of several segments, and the snapshots that went into it. */
struct fixture {
	struct text bytes;
	int64_t ends[COUNT];
	struct snapshot snapshots[COUNT];
};

static int set_up(void **state)
{
	struct fixture *fixture = *state = xcalloc(1, sizeof(*fixture));
	struct stream stream = stream_holding("", 0);
	struct sample_run run = { .cpus = CPUS };

	sample_record(&stream, CPUS, COUNT, fixture->ends);
	stream_load(&stream, &fixture->bytes);
	close(stream.fd);
	for (size_t i = 0; i < COUNT; i++)
		snapshot_copy(&fixture->snapshots[i], sample_next(&run));
	sample_clear(&run);
	return 0;
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;

	for (size_t i = 0; i < COUNT; i++)
		snapshot_clear(&fixture->snapshots[i]);
	text_clear(&fixture->bytes);
	free(fixture);
	return 0;
}

struct outcome {
	int count;
	int plans;
	int64_t last;
	bool damaged;
	char message[1000];
};

/* Every snapshot that is read must equal the one that was written with its number. */
static struct outcome read_stream(const struct fixture *fixture, const struct stream *stream)
{
	struct outcome outcome = { .last = -1 };
	struct snapshot snapshot = { 0 }, before = { 0 };
	struct warnings warnings = { 0 };
	struct error err = { 0 };
	struct reader *reader = reader_open_stream(stream, &err);

	while (reader && reader_next(reader, &snapshot, &err) > 0) {
		assert_in_range(reader_timestamp(reader).number, outcome.last + 1, COUNT - 1);
		outcome.last = reader_timestamp(reader).number;
		assert_same_snapshot(&snapshot, &fixture->snapshots[outcome.last]);
		outcome.count++;
		outcome.plans += snapshot.plan != before.plan;
		snapshot_copy(&before, &snapshot);
	}
	outcome.damaged = !reader || reader_faults(reader, &warnings);
	snprintf(outcome.message, sizeof(outcome.message), "%s%s", err.text,
		 warnings.count ? warnings.texts[0] : "");
	warnings_clear(&warnings);
	snapshot_clear(&snapshot);
	snapshot_clear(&before);
	reader_close(reader);
	return outcome;
}

static struct outcome read_bytes(const struct fixture *fixture, const void *bytes, size_t size)
{
	struct stream stream = stream_holding(bytes, size);
	struct outcome outcome = read_stream(fixture, &stream);

	close(stream.fd);
	return outcome;
}

static size_t second_segment(const struct fixture *fixture)
{
	const char *bytes = fixture->bytes.bytes;
	const char *mark = memmem(bytes + 1, fixture->bytes.length - 1, MARK, MARK_SIZE);

	assert_non_null(mark);
	return mark - bytes;
}

static void gives_back_every_snapshot_with_three_plans(void **state)
{
	struct fixture *fixture = *state;
	struct outcome outcome = read_bytes(fixture, fixture->bytes.bytes, fixture->bytes.length);

	assert_true(second_segment(fixture) < fixture->bytes.length / 2);
	assert_int_equal(outcome.count, COUNT);
	assert_int_equal(outcome.plans, 3);
	assert_string_equal(outcome.message, "");
}

static void version_1_is_still_read(void **state)
{
	struct text bytes = { 0 };
	struct outcome outcome;
	struct error err;

	assert_int_equal(file_load("tests/recordings/v1-sample.ucr", 1 << 20, &bytes, &err), 0);
	outcome = read_bytes(*state, bytes.bytes, bytes.length);
	assert_int_equal(outcome.count, 160);
	assert_int_equal(outcome.plans, 3);
	assert_string_equal(outcome.message, "");
	text_clear(&bytes);
}

static void check_cut(const struct fixture *fixture, int64_t size)
{
	struct outcome outcome = read_bytes(fixture, fixture->bytes.bytes, size);
	int whole = 0;

	while (whole < COUNT && fixture->ends[whole] <= size)
		whole++;
	assert_int_equal(outcome.count, whole);
	assert_contains(outcome.message, size == 0 ? "is empty" : "cut off");
	assert_true(whole == 0 || !outcome.damaged);
}

static void truncation_at_any_byte_leaves_every_whole_snapshot(void **state)
{
	struct fixture *fixture = *state;
	int64_t join = second_segment(fixture);

	for (int64_t size = 0; size < fixture->ends[SHORT_COUNT]; size++)
		check_cut(fixture, size);
	for (int64_t size = join - 5; size < join + 60; size++)
		check_cut(fixture, size);
	for (int64_t size = fixture->ends[COUNT - 1]; size < (int64_t)fixture->bytes.length; size++)
		check_cut(fixture, size);
}

static void a_flipped_bit_gives_no_wrong_value_and_costs_one_segment(void **state)
{
	struct fixture *fixture = *state;
	size_t join = second_segment(fixture);
	char *bytes = fixture->bytes.bytes;

	for (size_t at = MARK_SIZE; at < join; at += at < 120 ? 1 : 97) {
		struct outcome outcome;

		bytes[at] ^= 1 << at % 8;
		outcome = read_bytes(fixture, bytes, fixture->bytes.length);
		bytes[at] ^= 1 << at % 8;
		assert_int_equal(outcome.last, COUNT - 1);
		assert_true(outcome.count > COUNT / 2);
		if (outcome.count < COUNT) {
			assert_true(outcome.damaged);
			assert_contains(outcome.message, "run.ucr is damaged at byte");
		}
	}
}

/* Builds the recording with `size` bytes at `at` replaced by `patch`. */
static struct outcome read_patched(const struct fixture *fixture, size_t at, size_t size,
				   const struct text *patch)
{
	struct text bytes = { 0 };
	struct outcome outcome;

	text_add_bytes(&bytes, fixture->bytes.bytes, at);
	if (patch)
		text_add_bytes(&bytes, patch->bytes, patch->length);
	text_add_bytes(&bytes, fixture->bytes.bytes + at + size, fixture->bytes.length - at - size);
	outcome = read_bytes(fixture, bytes.bytes, bytes.length);
	text_clear(&bytes);
	return outcome;
}

static void a_missing_record_is_noticed(void **state)
{
	struct fixture *fixture = *state;
	size_t join = second_segment(fixture);
	size_t last = 0;

	assert_true(
		read_patched(fixture, fixture->ends[3], fixture->ends[4] - fixture->ends[3], NULL)
			.damaged);
	while (fixture->ends[last + 1] < (int64_t)join)
		last++;
	assert_true(read_patched(fixture, fixture->ends[last], join - fixture->ends[last], NULL)
			    .damaged);
}

static struct outcome read_with_record(const struct fixture *fixture, struct text *record)
{
	ZSTD_CCtx *packer = frame_packer_new();
	struct text frame = { 0 };
	struct outcome outcome;

	frame_pack(packer, record, 0, &frame);
	outcome = read_patched(fixture, fixture->ends[2], 0, &frame);
	ZSTD_freeCCtx(packer);
	text_clear(&frame);
	text_clear(record);
	return outcome;
}

static void unknown_records_are_skipped_only_if_optional(void **state)
{
	struct text record = { 0 };
	struct outcome outcome;

	text_add(&record, "\xc8 from the future");
	outcome = read_with_record(*state, &record);
	assert_int_equal(outcome.count, COUNT);
	assert_string_equal(outcome.message, "");

	text_add(&record, "\x07 from the future");
	outcome = read_with_record(*state, &record);
	assert_int_equal(outcome.count, 3);
	assert_contains(outcome.message, "needs a newer uncoretop");
}

static void sizes_past_the_limits_are_damage(void **state)
{
	struct text record = { 0 };

	memset(text_reserve(&record, RECORD_SIZE_LIMIT + 1), 0xc8, RECORD_SIZE_LIMIT + 1);
	record.length = RECORD_SIZE_LIMIT + 1;
	assert_true(read_with_record(*state, &record).damaged);

	wire_put(&record, RECORD_PLAN);
	wire_put(&record, 0);
	wire_put(&record, UINT64_MAX);
	assert_true(read_with_record(*state, &record).damaged);

	wire_put(&record, RECORD_MACHINE);
	for (int i = 0; i <= MACHINE_BRACKET_LIMIT; i++)
		text_add(&record, i == 0 ? "[" : "{},");
	wire_put_string(&record, "0]");
	assert_true(read_with_record(*state, &record).damaged);
}

static void other_files_are_named_for_what_they_are(void **state)
{
	struct fixture *fixture = *state;
	struct text patch = { .bytes = (char[]){ "\r\x02" }, .length = 1 };
	struct error err;

	assert_contains(read_bytes(fixture, "PERFILE2", 8).message,
			"is not an uncoretop recording");
	assert_contains(read_patched(fixture, MARK_MAGIC_SIZE - 1, 0, &patch).message, "ssh -t");
	patch.bytes++;
	assert_contains(read_patched(fixture, MARK_MAGIC_SIZE, 1, &patch).message,
			"format version 2");
	assert_contains(read_patched(fixture, fixture->bytes.length, 0, &fixture->bytes).message,
			"what follows is left out");
	assert_null(reader_open("/nonexistent/run.ucr", &err));
	assert_contains(err.text, "cannot read /nonexistent/run.ucr: No such file");
	assert_null(reader_open("/", &err));
	assert_contains(err.text, "a folder with no history");
}

static void seeks_to_any_number_or_time(void **state)
{
	struct fixture *fixture = *state;
	struct stream stream = stream_holding(fixture->bytes.bytes, fixture->bytes.length);
	struct snapshot snapshot = { 0 };
	struct error err;
	struct reader *reader = reader_open_stream(&stream, &err);

	for (int i = 0; i < COUNT; i++) {
		int number = i * 173 % COUNT;
		const struct snapshot *metrics = &fixture->snapshots[number];

		if (i % 2)
			reader_seek(reader, BY_NUMBER, number);
		else
			reader_seek(reader, BY_MONOTONIC_NS, metrics->monotonic_ns - NS_PER_S / 2);
		assert_int_equal(reader_next(reader, &snapshot, &err), 1);
		assert_same_snapshot(&snapshot, metrics);
	}
	reader_seek(reader, BY_NUMBER, COUNT);
	assert_int_equal(reader_next(reader, &snapshot, &err), SOURCE_END);
	snapshot_clear(&snapshot);
	reader_close(reader);
	close(stream.fd);
}

static void the_extent_ends_at_the_last_whole_snapshot(void **state)
{
	struct fixture *fixture = *state;
	size_t sizes[] = { fixture->bytes.length, second_segment(fixture) + 200, fixture->ends[0] };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct stream stream = stream_holding(fixture->bytes.bytes, sizes[i]);
		struct error err;
		struct reader *reader = reader_open_stream(&stream, &err);
		struct extent extent = reader_extent(reader);

		assert_int_equal(extent.first.monotonic_ns, fixture->snapshots[0].monotonic_ns);
		assert_int_equal(extent.last.number, read_stream(fixture, &stream).last);
		assert_int_equal(extent.last.realtime_ns,
				 fixture->snapshots[extent.last.number].realtime_ns);
		reader_close(reader);
		close(stream.fd);
	}
}

static void a_pipe_gives_each_snapshot_with_its_last_byte(void **state)
{
	struct fixture *fixture = *state;
	struct snapshot snapshot = { 0 };
	struct warnings warnings = { 0 };
	struct reader *reader;
	struct error err;
	struct stream stream;
	int ends[2];

	assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
	stream = stream_of_descriptor(ends[0], "the pipe");
	assert_int_equal(file_write(ends[1], fixture->bytes.bytes, fixture->ends[0]), 0);
	reader = reader_open_stream(&stream, &err);
	assert_int_equal(reader_next(reader, &snapshot, &err), 1);
	for (int64_t at = fixture->ends[0], next = 1; next < COUNT; at++) {
		bool whole = at + 1 == fixture->ends[next];

		assert_int_equal(file_write(ends[1], fixture->bytes.bytes + at, 1), 0);
		assert_int_equal(reader_next(reader, &snapshot, &err), whole);
		if (whole)
			assert_same_snapshot(&snapshot, &fixture->snapshots[next++]);
	}
	close(ends[1]);
	assert_int_equal(reader_next(reader, &snapshot, &err), SOURCE_END);
	assert_false(reader_faults(reader, &warnings));
	assert_contains(warnings.texts[0], "the pipe ends early");
	warnings_clear(&warnings);
	snapshot_clear(&snapshot);
	reader_close(reader);
	close(ends[0]);
}

static void a_full_disk_is_reported(void **state)
{
	struct fixture *fixture = *state;
	struct stream stream =
		stream_of_descriptor(open("/dev/full", O_WRONLY | O_CLOEXEC), "run.ucr");
	struct writer *writer;
	struct error err;

	if (stream.fd < 0)
		skip();
	writer = writer_new(&stream, NULL);
	assert_int_equal(writer_add(writer, fixture->snapshots, &err), -ENOSPC);
	assert_string_equal(err.text, "cannot write to run.ucr: No space left on device");
	writer_free(writer);
	close(stream.fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(gives_back_every_snapshot_with_three_plans),
		cmocka_unit_test(version_1_is_still_read),
		cmocka_unit_test(truncation_at_any_byte_leaves_every_whole_snapshot),
		cmocka_unit_test(a_flipped_bit_gives_no_wrong_value_and_costs_one_segment),
		cmocka_unit_test(a_missing_record_is_noticed),
		cmocka_unit_test(unknown_records_are_skipped_only_if_optional),
		cmocka_unit_test(sizes_past_the_limits_are_damage),
		cmocka_unit_test(other_files_are_named_for_what_they_are),
		cmocka_unit_test(seeks_to_any_number_or_time),
		cmocka_unit_test(the_extent_ends_at_the_last_whole_snapshot),
		cmocka_unit_test(a_pipe_gives_each_snapshot_with_its_last_byte),
		cmocka_unit_test(a_full_disk_is_reported),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
