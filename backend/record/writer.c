#include "backend/record/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/record/frames.h"
#include "backend/record/metrics_record.h"
#include "backend/record/processes_record.h"
#include "backend/record/readings.h"
#include "backend/record/records.h"
#include "backend/record/syncer.h"

/* A segment is this many times as large as its header. More slows seeking; less wastes space. */
enum { SEGMENT_GROWTH = 16 };

/* More frequent syncs would add disk traffic to the workload that is being measured. */
#define SYNC_PERIOD_NS (5 * NS_PER_S)

struct writer {
	struct stream *stream;
	struct syncer *syncer; /* NULL unless the stream is a file */
	ZSTD_CCtx *packer;
	struct readings readings;
	struct process_table processes; /* the last table written since the last plan record */
	struct segment_key key;
	uint64_t sequence; /* the file's number in a recorder's folder, or 0 */
	struct timestamp last;
	struct timestamp first;
	int64_t step_ns; /* the interval to which the snapshots were thinned, or 0 */
	int64_t room;	 /* bytes left in the segment */
	bool too_large;

	/* Each segment repeats these frames, so that it can be read on its own. */
	struct text metrics;
	struct text machine;
	struct text plan;

	struct text record; /* the record being built */
	struct text out;    /* the frames for the next write */
};

static struct text *begin_record(struct writer *writer, enum record_type type)
{
	writer->record.length = 0;
	text_add_bytes(&writer->record, &(uint8_t){ type }, 1);
	return &writer->record;
}

static void end_record(struct writer *writer, size_t head, struct text *out)
{
	writer->too_large |= writer->record.length > RECORD_SIZE_LIMIT;
	frame_pack(writer->packer, &writer->record, head, out);
}

/* These records are large and rare, so their memory is not kept. */
static void end_description(struct writer *writer, struct text *frame)
{
	frame->length = 0;
	end_record(writer, 0, frame);
	text_clear(&writer->record);
}

static void add_frame(struct writer *writer, const struct text *frame)
{
	text_add_bytes(&writer->out, frame->bytes, frame->length);
}

struct writer *writer_new(struct stream *stream, const struct metric_set *metrics)
{
	struct writer *writer = xcalloc(1, sizeof(*writer));

	writer->stream = stream;
	if (stream->kind == STREAM_FILE)
		writer->syncer = syncer_start(stream->fd, SYNC_PERIOD_NS);
	writer->packer = frame_packer_new();
	writer->last.number = -1;
	writer->too_large = !metrics_record_put(begin_record(writer, RECORD_METRICS),
						metrics ? metrics : &(struct metric_set){ 0 });
	end_description(writer, &writer->metrics);
	return writer;
}

struct writer *writer_new_copy(struct stream *stream, const struct text *metrics_record,
			       int64_t step_ns)
{
	struct writer *writer = writer_new(stream, NULL);

	writer->step_ns = step_ns;
	if (metrics_record->length > 0) {
		text_add_bytes(begin_record(writer, RECORD_METRICS), metrics_record->bytes,
			       metrics_record->length);
		end_description(writer, &writer->metrics);
	}
	return writer;
}

void writer_set_sequence(struct writer *writer, uint64_t sequence)
{
	writer->sequence = sequence;
}

void writer_free(struct writer *writer)
{
	if (!writer)
		return;
	if (writer->syncer)
		syncer_stop(writer->syncer);
	ZSTD_freeCCtx(writer->packer);
	readings_clear(&writer->readings);
	process_table_clear(&writer->processes);
	text_clear(&writer->metrics);
	text_clear(&writer->machine);
	text_clear(&writer->plan);
	text_clear(&writer->record);
	text_clear(&writer->out);
	free(writer);
}

static int cannot_write(const struct writer *writer, int code, struct error *err)
{
	return error_set(err, code, "cannot write to %s: %s", writer->stream->name,
			 strerror(-code));
}

static int flush(struct writer *writer, struct error *err)
{
	size_t size = writer->out.length;
	int status;

	writer->out.length = 0;
	if (writer->too_large)
		return error_set(err, -E2BIG, "too many counters to record: choose fewer with -m");
	status = stream_write(writer->stream, writer->out.bytes, size);
	if (status == 0 && writer->syncer)
		status = syncer_request(writer->syncer);
	return status < 0 ? cannot_write(writer, status, err) : 0;
}

static void put_notes(struct writer *writer, struct snapshot_notes notes)
{
	if (!notes.marks && !notes.processes)
		return;
	wire_put(&writer->record, notes.marks);
	wire_put(&writer->record, notes.processes != NULL);
	if (!notes.processes)
		return;
	processes_record_put(&writer->record, notes.processes, &writer->processes,
			     notes.command_lines);
	busiest_select(&writer->processes, notes.processes, NULL);
}

int writer_add(struct writer *writer, const struct snapshot *snapshot, struct error *err)
{
	return writer_add_noted(writer, snapshot, (struct snapshot_notes){ 0 }, err);
}

int writer_add_noted(struct writer *writer, const struct snapshot *snapshot,
		     struct snapshot_notes notes, struct error *err)
{
	const struct plan *before = writer->readings.plan;
	struct plan *plan = snapshot->plan;
	bool new_machine = !before || before->machine != plan->machine;
	bool new_segment = writer->room <= 0;
	size_t head;

	writer->last = (struct timestamp){
		.number = writer->last.number + 1,
		.monotonic_ns = snapshot->monotonic_ns,
		.realtime_ns = snapshot->realtime_ns,
	};
	if (new_machine) {
		writer->too_large |=
			!record_put_machine(begin_record(writer, RECORD_MACHINE), plan->machine);
		end_description(writer, &writer->machine);
	}
	if (plan != before) {
		writer->too_large |= !record_put_plan(begin_record(writer, RECORD_PLAN), plan,
						      writer->last.number);
		end_description(writer, &writer->plan);
	}
	if (writer->last.number == 0) {
		writer->first = writer->last;
		writer->key.recording = writer->last.realtime_ns;
	}
	if (new_segment) {
		writer->key.first = writer->last;
		text_add_bytes(&writer->out, MARK, MARK_SIZE);
		record_put_key(begin_record(writer, RECORD_KEY), &writer->key);
		if (writer->sequence)
			wire_put(&writer->record, writer->sequence);
		end_record(writer, 0, &writer->out);
		add_frame(writer, &writer->metrics);
	}
	if (new_segment || new_machine)
		add_frame(writer, &writer->machine);
	if (new_segment || plan != before) {
		add_frame(writer, &writer->plan);
		readings_restart(&writer->readings, plan);
		writer->processes.count = 0;
	}
	record_put_timestamp(begin_record(writer, RECORD_SNAPSHOT), writer->last,
			     writer->key.first);
	head = writer->record.length + plan->word_count;
	readings_put(&writer->readings, snapshot->words, &writer->record);
	put_notes(writer, notes);
	end_record(writer, head, &writer->out);
	if (new_segment)
		writer->room = SEGMENT_GROWTH * (int64_t)writer->out.length;
	writer->room -= (int64_t)writer->out.length;
	return flush(writer, err);
}

int writer_finish(struct writer *writer, struct error *err)
{
	int status = writer->syncer ? syncer_stop(writer->syncer) : 0;

	writer->syncer = NULL;
	if (status < 0)
		return cannot_write(writer, status, err);
	if (writer->last.number < 0)
		return 0;
	record_put_timestamp(begin_record(writer, RECORD_END), writer->last, writer->first);
	wire_put(&writer->record, writer->step_ns);
	end_record(writer, 0, &writer->out);
	status = flush(writer, err);
	if (status == 0 && writer->stream->kind == STREAM_FILE && fdatasync(writer->stream->fd) < 0)
		return cannot_write(writer, -errno, err);
	return status;
}

struct extent writer_extent(const struct writer *writer)
{
	return (struct extent){ writer->first, writer->last };
}
