/*
 * This folder records snapshots of raw counts and reads them back. This header has the format's
 * constants, which must never change. docs/recording-format.md describes the format.
 *
 * A recording is a series of segments, each of which can be read without the others. From the
 * bottom up: stream.c stores bytes in a file, pipe or ring; frames.c compresses each record and
 * finds segments; wire.c, records.c, readings.c and the *_record.c files encode the fields;
 * writer.c (with syncer.c) and reader.c (with decoder.c) convert between records and snapshots.
 * replay.c uses a reader in place of the sampler. For rewinding, store.c records into memory,
 * player.c seeks a model to any interval, and timeline.c tracks which interval the screen shows.
 * range.c applies --from and --to, and copy.c saves a range or the store as a recording.
 *
 * For `record DIR/`, archive.c writes a series of files, in which marks.c flags the intervals worth
 * keeping. retention.c deletes old files or has thin.c rewrite them, and folder.c lets a reader
 * treat the series as one recording.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A mark starts each segment. It is a Zstandard skippable frame that ends with the version. */
#define MARK_MAGIC                         \
	"\x55\x2a\x4d\x18\x0c\x00\x00\x00" \
	"uncoretop\n"
#define MARK MARK_MAGIC "\x01\x00"

enum {
	FORMAT_VERSION = 1,
	MARK_MAGIC_SIZE = sizeof(MARK_MAGIC) - 1,
	MARK_SIZE = sizeof(MARK) - 1,
};

/* The first byte of a record gives its type. */
enum record_type {
	RECORD_KEY = 1,
	RECORD_METRICS = 2,
	RECORD_MACHINE = 3,
	RECORD_PLAN = 4,
	RECORD_SNAPSHOT = 5,
	RECORD_END = 6,
	RECORD_OPTIONAL = 128, /* A reader skips unknown types from this number up. */
};

enum {
	RECORD_SIZE_LIMIT = 16 << 20, /* bytes, uncompressed */
	KEY_SIZE_LIMIT = 256,
	MACHINE_SIZE_LIMIT = 4 << 20,
	MACHINE_BRACKET_LIMIT = 1 << 17, /* Each "{}" takes about 200 bytes once it is parsed. */
	RECORDED_EVENT_LIMIT = 1 << 14,	 /* events per plan */
	RECORDED_WORD_LIMIT = 1 << 20,	 /* words per snapshot */
};

/* A timestamp says when a snapshot was taken. */
struct timestamp {
	int64_t number; /* from 0, in the order recorded */
	int64_t monotonic_ns;
	int64_t realtime_ns;
};

/* This limit leaves room to add any two times or numbers without overflow. */
#define TIMESTAMP_LIMIT (INT64_MAX / 2)

/* Returns whether a time between two others is nearer to the later. A tie goes to the earlier. */
static inline bool is_nearer_to_later(int64_t ns, int64_t earlier_ns, int64_t later_ns)
{
	return later_ns - ns < ns - earlier_ns;
}

struct extent {
	struct timestamp first;
	struct timestamp last;
};

/* These optional fields follow a snapshot's readings. */
struct snapshot_notes {
	uint64_t marks; /* why thinning must keep the interval; see marks.h */
	const struct process_table *processes; /* a table of the busiest, or NULL */
	bool command_lines;		       /* true to store them; otherwise only names are */
};

/* The key is the first record of a segment. */
struct segment_key {
	uint64_t recording; /* an id that all segments of one recording share */
	struct timestamp first;
};
