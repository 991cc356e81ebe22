/* This file applies corrections.ini, which fixes known mistakes in perf's and libpfm4's tables. */
#pragma once

#include "backend/events/events.h"

struct corrections {
	const struct machine *machine;
	struct ini ini;
	struct hashmap terms; /* by the name of the event */
};

void corrections_load(struct corrections *corrections, const struct platform *platform,
		      const struct machine *machine);
void corrections_clear(struct corrections *corrections);

/* Corrects the event's encoding. It becomes unavailable if this kernel cannot take the right one.
 */
void corrections_apply(const struct corrections *corrections, struct event *event);
