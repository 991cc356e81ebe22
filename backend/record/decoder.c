#include "backend/record/decoder.h"

#include <errno.h>
#include <string.h>

#include "backend/record/metrics_record.h"
#include "backend/record/processes_record.h"
#include "backend/record/records.h"

static void keep_record(struct reader *reader, struct text *copy)
{
	copy->length = 0;
	text_add_bytes(copy, reader->cursor.record.bytes, reader->cursor.record.length);
}

static bool repeats(const struct reader *reader, const struct text *copy)
{
	const struct text *record = &reader->cursor.record;

	return copy->length == record->length &&
	       memcmp(copy->bytes, record->bytes, copy->length) == 0;
}

void decoder_note_damage(struct reader *reader, int64_t offset)
{
	if (reader->stream->folder)
		error_fill(&reader->left_out, -EBADMSG, DAMAGE_MESSAGE, reader->file.name, offset);
	else if (reader->damage_at < 0 || offset < reader->damage_at)
		reader->damage_at = offset;
}

/* Each take_*() function decodes one type of record, and returns false if it is damaged. */
static bool take_key(struct reader *reader, struct wire *wire)
{
	struct segment_key key = record_get_key(wire);

	key.first.number += reader->listed.number_shift;
	key.first.monotonic_ns += reader->listed.ns_shift;
	wire->bad |= (uint64_t)key.first.number > TIMESTAMP_LIMIT ||
		     (uint64_t)key.first.monotonic_ns > TIMESTAMP_LIMIT;
	if (wire->bad || reader->stage != STAGE_MARK || key.first.number < reader->next_number)
		return false;
	if (reader->first_machine && key.recording != reader->key.recording)
		return false;
	if (reader->next_number >= 0 && key.first.number > reader->next_number)
		decoder_note_damage(reader, reader->cursor.offset);
	/* Plan serials restart with each run, so equal records may be different plans. */
	if (reader->stream->folder && reader->next_number < 0) {
		reader->joining = key.first.monotonic_ns == reader->timestamp.monotonic_ns;
		if (!reader->joining)
			reader->plan_record.length = 0;
	}
	reader->key = key;
	reader->next_number = key.first.number;
	reader->stage = STAGE_KEY;
	return true;
}

static bool take_metrics(struct reader *reader, struct wire *wire)
{
	if (reader->first_machine)
		return true;
	reader->metrics_record.length = 0;
	if (!metrics_record_is_valid(*wire))
		return false;
	text_add_bytes(&reader->metrics_record, wire->at, wire->left);
	return true;
}

static bool take_machine(struct reader *reader, struct wire *wire)
{
	if (!repeats(reader, &reader->machine_record)) {
		struct machine *machine = record_get_machine(wire);

		if (!machine)
			return false;
		machine_unref(reader->machine);
		reader->machine = machine;
		keep_record(reader, &reader->machine_record);
		reader->plan_record.length = 0;
	}
	reader->stage = STAGE_MACHINE;
	if (reader->stream->folder && reader->first_machine &&
	    !reader_accepts(reader, reader->machine)) {
		error_fill(&reader->left_out, -EBADMSG,
			   "%s is from another kind of machine, and is left out",
			   reader->file.name);
		reader->stage = STAGE_ENDED;
	}
	return true;
}

/* Returns whether a plan record's fields are those of the last one, apart from the serial. */
static bool is_same_plan(const struct reader *reader, struct wire wire)
{
	struct wire last = wire_over(&reader->plan_record);

	record_get_type(&last);
	wire_get(&last, UINT64_MAX);
	wire_get(&wire, UINT64_MAX);
	return !last.bad && last.left == wire.left && memcmp(last.at, wire.at, wire.left) == 0;
}

static bool take_plan(struct reader *reader, struct wire *wire)
{
	reader->joining = reader->joining && is_same_plan(reader, *wire);
	if (reader->joining)
		keep_record(reader, &reader->plan_record);
	if (!repeats(reader, &reader->plan_record)) {
		struct plan *plan = record_get_plan(wire, reader->machine);

		if (!plan)
			return false;
		plan_unref(reader->plan);
		reader->plan = plan;
		busiest_begin(&reader->processes, &(struct process_table){ 0 });
		keep_record(reader, &reader->plan_record);
	}
	readings_restart(&reader->readings, reader->plan);
	reader->stage = STAGE_PLAN;
	return true;
}

static void take_notes(struct reader *reader, struct wire *wire, struct timestamp timestamp)
{
	struct process_table table = reader->spare;

	reader->notes = (struct snapshot_notes){ .command_lines = true };
	if (wire->left == 0)
		return;
	reader->notes.marks = wire_get(wire, UINT64_MAX);
	if (!wire_get(wire, 1))
		return;
	processes_record_get(wire, &table, &reader->processes);
	table.number = (uint64_t)timestamp.monotonic_ns;
	table.realtime_ns = timestamp.realtime_ns;
	reader->spare = wire->bad ? table : reader->processes;
	if (wire->bad)
		return;
	reader->processes = table;
	reader->notes.processes = &reader->processes;
}

static bool take_snapshot(struct reader *reader, struct wire *wire)
{
	struct timestamp timestamp = record_get_timestamp(wire, reader->key.first);

	if (timestamp.number != reader->next_number ||
	    timestamp.monotonic_ns < reader->timestamp.monotonic_ns)
		return false;
	readings_get(&reader->readings, wire);
	take_notes(reader, wire, timestamp);
	if (wire->bad)
		return false;
	reader->timestamp = timestamp;
	reader->next_number++;
	reader->fresh =
		!reader->joining && timestamp_on_axis(timestamp, reader->axis) >= reader->goal;
	reader->joining = false;
	return true;
}

int decoder_take_record(struct reader *reader)
{
	struct wire wire = wire_over(&reader->cursor.record);
	int type = record_get_type(&wire);
	const char *bytes;
	bool ok;

	switch (type) {
	case RECORD_KEY:
		ok = take_key(reader, &wire);
		break;
	case RECORD_METRICS:
		ok = reader->stage >= STAGE_KEY && take_metrics(reader, &wire);
		break;
	case RECORD_MACHINE:
		ok = reader->stage >= STAGE_KEY && take_machine(reader, &wire);
		break;
	case RECORD_PLAN:
		ok = reader->stage >= STAGE_MACHINE && take_plan(reader, &wire);
		break;
	case RECORD_SNAPSHOT:
		ok = reader->stage >= STAGE_PLAN && take_snapshot(reader, &wire);
		break;
	case RECORD_END:
		if (reader->stage < STAGE_PLAN)
			return FRAME_BAD;
		if (cursor_peek(&reader->cursor, 1, &bytes) > 0)
			reader->trailing_at = reader->cursor.offset;
		reader->truncated_at = -1;
		reader->stage = STAGE_ENDED;
		return FRAME_RECORD;
	default:
		return type >= RECORD_OPTIONAL ? FRAME_RECORD : -EPROTO;
	}
	return ok ? FRAME_RECORD : FRAME_BAD;
}
