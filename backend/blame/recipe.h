/* A recipe says which events to sample for a request, and which of their samples to keep. */
#pragma once

#include "backend/blame/blame.h"

struct recipe_event {
	struct encoding encoding;
	bool leads; /* It is not sampled, but the next event works only in a group behind it. */
};

struct recipe {
	char *what; /* the request's word, in its usual spelling */
	struct recipe_event events[3];
	size_t event_count;
	struct text name; /* the sampled events: "cycles", or "mem-loads,mem-stores" */
	struct text spec; /* the events for `perf record -e` */
	struct text note;

	uint64_t sample_type;
	uint64_t period;   /* the events per sample, or 0 to sample at `hz` */
	int hz;		   /* samples per second on each CPU */
	int precise;	   /* attr.precise_ip; it is lowered if the kernel refuses it */
	bool user_only;	   /* It is set if the kernel refuses to sample kernel mode. */
	unsigned int keep; /* the ACCESS_ flags that a load needs, or 0 to keep every sample */
};

/* Returns 0 or a negative error code. Call recipe_clear() in either case. */
int recipe_init(struct recipe *recipe, const struct monitor *monitor,
		const struct blame_request *request, int max_hz, struct error *err);
void recipe_clear(struct recipe *recipe);

/* If the recipe samples cycles, this makes it sample cpu-clock instead, and returns true. */
bool recipe_use_clock(struct recipe *recipe, const struct monitor *monitor);

/* Returns the equivalent perf command. The caller frees it. */
char *recipe_perf_command(const struct recipe *recipe, const struct machine *machine,
			  const struct blame_request *request);
