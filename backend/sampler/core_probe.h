/* Asks the kernel what a core PMU can count, by opening events where a planned group counts. */
#pragma once

#include "backend/sampler/counters.h"

/*
 * How many general counters the group's PMU has for us, up to `most`; 0 if the kernel does not
 * say. Nothing is enabled, so no CPU is interrupted.
 */
int core_probe_counters(struct kernel *kernel, const struct plan_group *group, int most);

enum core_probe_result { CORE_PROBE_UNKNOWN, CORE_PROBE_RUNS, CORE_PROBE_WAITS };

/*
 * Whether `event` gets a counter at once, with our own groups on that CPU paused. An event that
 * waits may still get one when the kernel next multiplexes.
 */
enum core_probe_result core_probe_event(const struct counters *counters,
					const struct plan_group *group,
					const struct encoding *event);
