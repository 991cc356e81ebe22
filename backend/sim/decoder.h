/* The decoder finds an encoding's name in the platform files, and its quantities in events.ini. */
#pragma once

#include "backend/events/events.h"
#include "backend/sim/workload.h"

struct decoder {
	struct ini ini;
	struct events *events;
	const struct platform *platform;
	struct decoded_event *known; /* a cache, so that each encoding is looked up once */
	size_t known_count;
};

/* `platform` must outlive the decoder. */
void decoder_init(struct decoder *decoder, const struct platform *platform,
		  struct machine *machine);
void decoder_clear(struct decoder *decoder);

/* Looks up an event or os_counter by name. Returns false, with no terms, if it is not listed. */
bool decoder_find(const struct decoder *decoder, const char *name, struct quantity_sum *sum);

/* Adds the flows that a counter at `place` sees. An unknown event counts at a low, steady rate. */
void decoder_add_flows(struct decoder *decoder, const struct workload *workload,
		       const struct pmu_family *family, const struct encoding *encoding,
		       const struct place *place, struct flow_sum *flows);
