/* A metric set lists the metrics that a screen or command requests, with their kinds of place. */
#pragma once

#include <fnmatch.h>

#include "backend/base/text.h"
#include "backend/metrics/catalog.h"
#include "backend/plan/request.h"

/* The Overview shows these metrics, and they are also the default without -m. */
#define DEFAULT_METRICS                                                                        \
	"cpu.busy,cpu.freq,cpu.ipc,tma.frontend,tma.bad_speculation,tma.backend,tma.retiring," \
	"cha.requests,cha.misses,cha.miss_latency,numa.remote,mem.read,mem.write,mem.util,"    \
	"pcie.in.*,iommu.iotlb_hit,upi.tx,upi.util,power.package,"                             \
	"+hbm.*,+pmem.*,+cxl.*,+throttle.*,+errors.mem"

struct metric_ref {
	const struct metric *metric;
	unsigned int kinds; /* kinds of place; only ports, devices and groups cost extra counters */
	int group;	    /* Events with the same number above 0 are counted as one group. */
	bool first;	    /* This event gets its file descriptors before the others do. */
};

/* A zeroed set is empty. */
struct metric_set {
	struct metric_ref *items;
	size_t count;
};

/* Adds a metric. If it is already in the set, this adds to its kinds of place. */
struct metric_ref *metric_set_add(struct metric_set *metrics, const struct metric *metric,
				  unsigned int kinds);

/*
 * Adds the metrics that match any of a list of globs, in any letter case. A glob that matches
 * nothing is an error, which suggests the nearest name. A bare "*" leaves out Intel's metrics. A
 * glob that starts with '+' adds only the metrics that this machine has.
 */
int metric_set_add_globs(struct metric_set *metrics, const struct catalog *catalog,
			 const char *globs, unsigned int kinds, struct error *err);

/* Returns whether DEFAULT_METRICS includes the metric. */
static inline bool metric_is_default(const struct metric *metric)
{
	char glob[64];

	for (const char *globs = DEFAULT_METRICS; next_word(&globs, glob, sizeof(glob));)
		if (fnmatch(glob, metric->name, 0) == 0)
			return true;
	return false;
}

/* Returns false if `metric` is NULL. */
bool metric_set_has(const struct metric_set *metrics, const struct metric *metric);
void metric_set_remove(struct metric_set *metrics, const struct metric *metric);

/* Replaces the contents of `to`. */
void metric_set_copy(struct metric_set *to, const struct metric_set *from);
void metric_set_clear(struct metric_set *metrics);

/* Returns the events to count for these metrics. The caller frees it with request_free(). */
struct request *metric_set_request(const struct metric_set *metrics, const struct catalog *catalog,
				   const struct platform *platform, const struct machine *machine);
