/*
 * Up to Cascade Lake, some CHA events count nothing unless a filter register is set, and the kernel
 * supplies no default. A platform's [filters FAMILY] sections supply them, with one rule per line:
 *
 *   0x35&0x01 0x36&0x01 = filter_opc=0x182 | what the user should know
 *
 * The key lists event codes, each with any umask bits that must be set. A rule applies only if all
 * the fields that it names exist and are 0. A value of * sets every bit.
 */
#pragma once

#include "backend/base/ini.h"
#include "backend/base/text.h"
#include "backend/events/encoding.h"

struct filters {
	struct filter_rule *rules;
	size_t count;
};

/* Adds the rules to zeroed `filters`. `ini` and `machine` must outlive them. */
void filters_load(struct filters *filters, const struct ini *ini, const struct machine *machine);
void filters_clear(struct filters *filters);

/* Sets each filter that the event needs and has left at 0. */
void filters_apply(const struct filters *filters, struct encoding *encoding);

/* Undoes filters_apply(), so that the user's own terms can set the filters. */
void filters_undo(const struct filters *filters, struct encoding *encoding);

/* Appends a sentence for each default filter that the event has. */
void filters_describe(const struct filters *filters, const struct encoding *encoding,
		      struct text *text);
