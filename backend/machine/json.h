/* This file converts a machine description to and from JSON, for recordings and bug reports. */
#pragma once

#include <jansson.h>

#include "backend/base/error.h"
#include "backend/machine/machine.h"

/* machine_from_json() rejects any list that is longer than this. */
enum { MACHINE_LIST_LIMIT = 1 << 16 };

/* Returns a new reference. In a string that is not UTF-8, bytes outside ASCII become '?'. */
json_t *machine_to_json(const struct machine *machine);

/*
 * Returns the machine, whose places are not yet indexed. They will have the same names and order as
 * the original's. `json` is not trusted: a wrong type, range or index gives NULL, with -EBADMSG and
 * the field's name in `err`. Unknown fields are ignored.
 */
struct machine *machine_from_json(const json_t *json, struct error *err);
