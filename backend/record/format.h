/*
 * The fixed numbers of the recording format, which docs/recording-format.md describes. Files that
 * hold them exist, so none may change.
 */
#pragma once

#include <stdint.h>

/* A frame that Zstandard skips. It opens each segment, and the version's two bytes end it. */
#define MARK_MAGIC                         \
	"\x55\x2a\x4d\x18\x0c\x00\x00\x00" \
	"uncoretop\n"
#define MARK MARK_MAGIC "\x01\x00"

enum {
	FORMAT_VERSION = 1,
	MARK_MAGIC_SIZE = sizeof(MARK_MAGIC) - 1,
	MARK_SIZE = sizeof(MARK) - 1,
};

/* The first byte of a record. */
enum record_type {
	RECORD_KEY = 1,
	RECORD_METRICS = 2,
	RECORD_MACHINE = 3,
	RECORD_PLAN = 4,
	RECORD_SNAPSHOT = 5,
	RECORD_END = 6,
	RECORD_OPTIONAL = 128, /* from here up, a reader skips the types that it does not know */
};

enum {
	RECORD_SIZE_LIMIT = 16 << 20, /* bytes, unpacked */
	KEY_SIZE_LIMIT = 256,
	MACHINE_SIZE_LIMIT = 4 << 20,
	MACHINE_BRACKET_LIMIT = 1 << 17, /* a JSON object takes a hundred times its "{}" */
	RECORDED_EVENT_LIMIT = 1 << 14,	 /* in a plan */
	RECORDED_WORD_LIMIT = 1 << 20,	 /* in a snapshot */
};

/* When a snapshot was taken. */
struct timestamp {
	int64_t number; /* from 0, in the order recorded */
	int64_t monotonic_ns;
	int64_t realtime_ns;
};

/* What opens a segment. */
struct segment_key {
	uint64_t recording; /* the same in all segments of one recording */
	struct timestamp first;
};
