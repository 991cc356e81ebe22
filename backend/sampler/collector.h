/*
 * Opens a plan's counters, gives them their turns and reads them. It never waits: the sampler
 * thread sleeps until each deadline, and a test moves the simulator's clock there instead.
 */
#pragma once

#include "backend/kernel/kernel.h"
#include "backend/plan/plan.h"
#include "backend/plan/request.h"
#include "backend/platforms/platform.h"

struct timing {
	int64_t interval_ns;
	int64_t first_ns; /* the first interval of each plan, so that numbers come soon; or 0 */
};

struct collector;

/* `kernel` and `platform` must outlast it. */
struct collector *collector_new(struct kernel *kernel, const struct platform *platform,
				struct machine *machine, const struct scope *scope);
void collector_free(struct collector *collector);

/*
 * Takes over `request`. If it or the pace is new, the next step ends the interval in progress, and
 * the step after that begins a new plan.
 */
void collector_set_request(struct collector *collector, struct request *request,
			   struct timing timing);

/* Ends the interval at the next step, however short it has been. */
void collector_cut(struct collector *collector);

/* When the next step is due, on the kernel's monotonic clock; INT64_MAX before any request. */
int64_t collector_deadline_ns(const struct collector *collector);

/* Does what is due. True if that filled `snapshot`, to begin a plan or to end an interval. */
bool collector_step(struct collector *collector, struct snapshot *snapshot);
