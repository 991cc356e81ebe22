/* The fields of keys, moments, machines and plans. What fails to be read leaves `wire` bad. */
#pragma once

#include "backend/plan/plan.h"
#include "backend/record/format.h"
#include "backend/record/wire.h"

/* An enum record_type. */
int record_get_type(struct wire *wire);

void record_put_key(struct text *out, const struct segment_key *key);
struct segment_key record_get_key(struct wire *wire);

/* A moment is stored by how far it lies from `base`, which is no later. */
void record_put_timestamp(struct text *out, struct timestamp timestamp, struct timestamp base);
struct timestamp record_get_timestamp(struct wire *wire, struct timestamp base);

void record_put_encoding(struct text *out, const struct encoding *encoding);
struct encoding record_get_encoding(struct wire *wire);

/* These two are false for what is past the format's limits. */
bool record_put_machine(struct text *out, const struct machine *machine);

/* `serial` tells plans apart that count the same, but from different starts. */
bool record_put_plan(struct text *out, const struct plan *plan, uint64_t serial);

/* With its places indexed, or NULL. */
struct machine *record_get_machine(struct wire *wire);

/* NULL unless it is whole, within the limits, and names only places that `machine` has. */
struct plan *record_get_plan(struct wire *wire, struct machine *machine);
