/* Finds out what a core PMU can count, by opening events on the CPU of a planned group. */
#pragma once

#include "backend/sampler/counters.h"

/*
 * Returns how many general counters the group's PMU offers, up to `most`, or 0 if the kernel does
 * not tell. No event is enabled, so no CPU is interrupted.
 */
int core_probe_counters(struct kernel *kernel, const struct plan_group *group, int most);

enum core_probe_result { CORE_PROBE_UNKNOWN, CORE_PROBE_RUNS, CORE_PROBE_WAITS };

/*
 * Tests whether `event` gets a counter at once while our own groups on that CPU are paused. An
 * event that has to wait may still get a counter when the kernel next multiplexes.
 */
enum core_probe_result core_probe_event(const struct counters *counters,
					const struct plan_group *group,
					const struct encoding *event);
