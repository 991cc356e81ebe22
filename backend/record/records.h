/* Encodes and decodes keys, timestamps, machines and plans. A failed read sets `wire->bad`. */
#pragma once

#include "backend/plan/plan.h"
#include "backend/record/format.h"
#include "backend/record/wire.h"

/* Reads a record's first byte, which is an enum record_type. */
int record_get_type(struct wire *wire);

void record_put_key(struct text *out, const struct segment_key *key);
struct segment_key record_get_key(struct wire *wire);

/* A timestamp is stored as its distance from `base`, which must not be later. */
void record_put_timestamp(struct text *out, struct timestamp timestamp, struct timestamp base);
struct timestamp record_get_timestamp(struct wire *wire, struct timestamp base);

void record_put_encoding(struct text *out, const struct encoding *encoding);
struct encoding record_get_encoding(struct wire *wire);

/* Returns false if the machine exceeds the format's limits. */
bool record_put_machine(struct text *out, const struct machine *machine);

/* Returns false if the plan is too large. `serial` tells apart equal plans whose counts restart. */
bool record_put_plan(struct text *out, const struct plan *plan, uint64_t serial);

/* Returns the machine with its places indexed, or NULL if the record is invalid. */
struct machine *record_get_machine(struct wire *wire);

/* Returns NULL if the record is invalid, too large, or names a place that `machine` lacks. */
struct plan *record_get_plan(struct wire *wire, struct machine *machine);
