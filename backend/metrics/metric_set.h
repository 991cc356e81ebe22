/* The metrics that a screen or a command wants, and how finely. */
#pragma once

#include "backend/metrics/catalog.h"
#include "backend/plan/request.h"

/* The Overview's set, which is also the default without -m. */
#define DEFAULT_METRICS                                                                        \
	"cpu.busy,cpu.freq,cpu.ipc,tma.frontend,tma.bad_speculation,tma.backend,tma.retiring," \
	"cha.requests,cha.misses,cha.miss_latency,numa.remote,mem.read,mem.write,mem.util,"    \
	"pcie.in.*,iommu.iotlb_hit,upi.tx,upi.util,power.package"

struct metric_ref {
	const struct metric *metric;
	unsigned int kinds; /* of place; only ports, devices and groups take more counters */
	int group;	    /* above 0: counted together with the others of this number */
	bool first;	    /* an event that gets its descriptors before the rest */
};

/* Starts zeroed. */
struct metric_set {
	struct metric_ref *items;
	size_t count;
};

/* Adds a metric, or more kinds of place to one that is there. */
struct metric_ref *metric_set_add(struct metric_set *metrics, const struct metric *metric,
				  unsigned int kinds);

/*
 * Adds the metrics that match any of a list of globs, in any letter case. One that matches
 * nothing is an error naming the nearest metric. Intel's metrics match only a glob that has more
 * than wildcards in it.
 */
int metric_set_add_globs(struct metric_set *metrics, const struct catalog *catalog,
			 const char *globs, unsigned int kinds, struct error *err);

/* False for NULL. */
bool metric_set_has(const struct metric_set *metrics, const struct metric *metric);
void metric_set_remove(struct metric_set *metrics, const struct metric *metric);

/* In place of what `to` held. */
void metric_set_copy(struct metric_set *to, const struct metric_set *from);
void metric_set_clear(struct metric_set *metrics);

/* What must be counted for these metrics. The caller frees it with request_free(). */
struct request *metric_set_request(const struct metric_set *metrics, const struct catalog *catalog,
				   const struct platform *platform, const struct machine *machine);
