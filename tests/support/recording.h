/* This is a made-up run to record. It must never change, as stored recordings are made of it. */
#pragma once

#include "backend/record/reader.h"

/* The plan changes at the first of these snapshots, and the machine at the second. */
enum { SAMPLE_REPLAN_AT = 10, SAMPLE_HOTPLUG_AT = 20 };

/* Set `cpus`, zero the rest, and clear it at the end. */
struct sample_run {
	int cpus;
	int64_t count; /* of snapshots so far */
	uint64_t random;
	struct snapshot snapshot;
};

const struct snapshot *sample_next(struct sample_run *run);
void sample_clear(struct sample_run *run);

/* Records `count` snapshots, and gives the offset after each if `ends` is not NULL. */
void sample_record(struct stream *stream, int cpus, int count, int64_t *ends);

/* Returns an anonymous file that holds `size` bytes. The caller closes its descriptor. */
struct stream stream_holding(const void *bytes, size_t size);

/* Replaces `bytes` with all that a file holds. */
void stream_load(const struct stream *stream, struct text *bytes);

/* Compares the times, the readings and every recorded field of the plan. */
void assert_same_snapshot(const struct snapshot *got, const struct snapshot *metrics);
