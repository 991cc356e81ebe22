/*
 * The first byte says how the rest is meant. Checksums would keep mutations from all but the
 * framing, so it may be bare records, each after two bytes of size, which are framed here.
 */
#include <sys/param.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/model/history.h"
#include "backend/monitor/monitor.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/recording.h"
#include "tests/support/test.h"

enum { AS_RECORDS = 1, WITH_MODEL = 2, SIZE_BYTES = 2 };

/* A size of 0 stands for a mark. */
static void frame_records(struct wire input, struct text *file)
{
	ZSTD_CCtx *packer = frame_packer_new();

	for (const uint8_t *size; (size = wire_get_bytes(&input, SIZE_BYTES));) {
		struct text record = { .length =
					       MIN((size_t)(size[0] | size[1] << 8), input.left) };

		record.bytes = (char *)wire_get_bytes(&input, record.length);
		if (record.length == 0)
			text_add_bytes(file, MARK, MARK_SIZE);
		else
			frame_pack(packer, &record, 0, file);
	}
	ZSTD_freeCCtx(packer);
}

static void work_out(struct model *model, const struct metric_set *metrics)
{
	const struct machine *machine = model_machine(model);

	for (size_t i = 0; i < metrics->count; i++)
		for (size_t j = 0; j < machine->place_count; j++)
			if (!value_ok(model_value(model, metrics->items[i].metric,
						  &machine->places[j])))
				model_reason(model, metrics->items[i].metric, &machine->places[j]);
}

/* What the reader lets through must be safe for all that comes after it. */
static void replay(struct reader *reader, struct snapshot *snapshot, struct warnings *warnings)
{
	struct monitor *monitor = monitor_open_source(NULL, reader_machine(reader));
	struct history *history = history_new();
	struct metric_set metrics = { 0 };
	struct error err;

	reader_recorded_metrics(reader, monitor->catalog, &metrics, warnings);
	while (reader_next(reader, snapshot, &err) > 0) {
		if (!model_update(monitor->model, snapshot))
			continue;
		work_out(monitor->model, &metrics);
		findings_update(monitor->findings, monitor->model);
		history_add(history, monitor->model, &(struct metric_set){ 0 });
	}
	metric_set_clear(&metrics);
	history_free(history);
	monitor_close(monitor);
}

static void read_and_seek(struct reader *reader, struct snapshot *snapshot)
{
	struct extent extent = reader_extent(reader);
	struct error err;

	while (reader_next(reader, snapshot, &err) > 0)
		continue;
	reader_seek(reader, BY_NUMBER, extent.last.number);
	if (reader_next(reader, snapshot, &err) > 0 &&
	    reader_timestamp(reader).number < extent.last.number)
		abort();
	reader_seek(reader, BY_MONOTONIC_NS,
		    extent.first.monotonic_ns / 2 + extent.last.monotonic_ns / 2);
	reader_next(reader, snapshot, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct wire input = { .at = bytes, .left = size };
	int mode = wire_get_bytes(&input, 1) ? *bytes : 0;
	struct snapshot snapshot = { 0 };
	struct warnings warnings = { 0 };
	struct text file = { 0 };
	struct reader *reader;
	struct error err;
	struct stream stream;

	if (mode & AS_RECORDS)
		frame_records(input, &file);
	else if (input.left > 0)
		text_add_bytes(&file, input.at, input.left);
	stream = stream_holding(file.bytes, file.length);
	if ((reader = reader_open_stream(&stream, &err))) {
		if (mode & WITH_MODEL)
			replay(reader, &snapshot, &warnings);
		read_and_seek(reader, &snapshot);
		reader_faults(reader, &warnings);
	}
	reader_close(reader);
	warnings_clear(&warnings);
	snapshot_clear(&snapshot);
	text_clear(&file);
	close(stream.fd);
	return 0;
}

static void add_records(const struct stream *stream, struct text *seed)
{
	struct cursor cursor = { .stream = stream };

	for (int frame;
	     (frame = cursor_next(&cursor, UINT16_MAX)) == FRAME_RECORD || frame == FRAME_MARK;) {
		size_t size = frame == FRAME_MARK ? 0 : cursor.record.length;

		text_add_bytes(seed, (uint8_t[]){ size & 0xff, size >> 8 }, SIZE_BYTES);
		if (size > 0)
			text_add_bytes(seed, cursor.record.bytes, size);
	}
	cursor_clear(&cursor);
}

const int fuzz_short_runs = 300;

bool fuzz_seed(size_t index, struct text *seed)
{
	static const struct {
		const char *path;
		char mode;
	} seeds[] = {
		{ "tests/recordings/v1-sample.ucr", 0 },
		{ "tests/recordings/v1-sample.ucr", AS_RECORDS },
		{ "tests/recordings/v1-demo.ucr", AS_RECORDS | WITH_MODEL },
	};
	struct text file = { 0 };
	struct error err;
	struct stream stream;

	if (index >= ARRAY_SIZE(seeds))
		return false;
	assert_int_equal(file_load(seeds[index].path, 1 << 20, &file, &err), 0);
	stream = stream_holding(file.bytes, file.length);
	text_add_bytes(seed, &seeds[index].mode, 1);
	if (seeds[index].mode & AS_RECORDS)
		add_records(&stream, seed);
	else
		text_add_bytes(seed, file.bytes, file.length);
	close(stream.fd);
	text_clear(&file);
	return true;
}
