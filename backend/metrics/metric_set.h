/* The metrics that a screen or a command wants, and how finely. */
#pragma once

#include "backend/metrics/catalog.h"
#include "backend/plan/request.h"

/* The Overview's set, which is also the default without -m. */
#define WANT_OVERVIEW                                                                          \
	"cpu.busy,cpu.freq,cpu.ipc,tma.frontend,tma.bad_speculation,tma.backend,tma.retiring," \
	"cha.requests,cha.misses,cha.miss_latency,numa.remote,mem.read,mem.write,mem.util,"    \
	"pcie.in.*,iommu.iotlb_hit,upi.tx,upi.util,power.package"

struct wanted {
	const struct metric *metric;
	unsigned int kinds; /* of place; only ports, devices and groups take more counters */
	int group;	    /* above 0: counted together with the others of this number */
	bool first;	    /* an event that gets its descriptors before the rest */
};

/* Starts zeroed. */
struct want {
	struct wanted *items;
	size_t count;
};

/* Adds a metric, or more kinds of place to one that is there. */
struct wanted *want_add(struct want *want, const struct metric *metric, unsigned int kinds);

/*
 * Adds the metrics that match any of a list of globs, in any letter case. One that matches
 * nothing is an error naming the nearest metric. Intel's metrics match only a glob that has more
 * than wildcards in it.
 */
int want_add_globs(struct want *want, const struct catalog *catalog, const char *globs,
		   unsigned int kinds, struct error *err);

/* False for NULL. */
bool want_has(const struct want *want, const struct metric *metric);
void want_remove(struct want *want, const struct metric *metric);

/* In place of what `to` held. */
void want_copy(struct want *to, const struct want *from);
void want_clear(struct want *want);

/* What must be counted for these metrics. The caller frees it with request_free(). */
struct request *want_request(const struct want *want, const struct catalog *catalog,
			     const struct platform *platform, const struct machine *machine);
