/* This is a reader's private state, and the part of it that decodes records. Use reader.h. */
#pragma once

#include <inttypes.h>

#include "backend/record/folder.h"
#include "backend/record/reader.h"
#include "backend/record/readings.h"

#define DAMAGE_MESSAGE "%s is damaged at byte %" PRId64 "; what cannot be read is left out"

/* This says how much of a segment has been read. Each record depends on those before it. */
enum reader_stage { STAGE_LOST, STAGE_MARK, STAGE_KEY, STAGE_MACHINE, STAGE_PLAN, STAGE_ENDED };

struct reader {
	const struct stream *stream;
	struct stream own; /* set if reader_open() opened the stream */
	struct cursor cursor;
	enum reader_stage stage;
	struct segment_key key;
	struct readings readings;
	struct timestamp timestamp; /* the time of the snapshot in `readings` */
	bool fresh;		    /* That snapshot has not been returned yet. */
	int64_t next_number;	    /* the number that the next snapshot must have, or -1 for any */
	enum axis axis;		    /* Snapshots before `goal` on this axis are skipped. */
	int64_t goal;

	struct snapshot_notes notes;
	struct process_table processes;
	struct process_table spare; /* The next table is decoded here, as it refers to the last. */

	struct machine *first_machine;
	struct text metrics_record;

	/* If a segment repeats these records, the reader keeps the same machine and plan. */
	struct machine *machine;
	struct text machine_record;
	struct plan *plan;
	struct text plan_record;

	/* In a folder, the cursor reads `file`. Otherwise these stay 0. */
	struct stream file;
	struct text file_name;
	size_t file_index;
	struct folder_file listed; /* the listing's entry for that file */
	bool joining;		   /* Its first snapshot repeats the last one that was read. */
	struct error left_out;	   /* why some file could not be read; its code is 0 otherwise */

	int64_t damage_at; /* These are the offsets of the first fault of each kind, or -1. */
	int64_t truncated_at;
	int64_t trailing_at;
};

/*
 * Decodes the record that the cursor has just read. Returns FRAME_RECORD, FRAME_BAD, or -EPROTO for
 * a required record of an unknown type.
 */
int decoder_take_record(struct reader *reader);

/* Notes that the current file is damaged at `offset`, for reader_faults(). */
void decoder_note_damage(struct reader *reader, int64_t offset);
