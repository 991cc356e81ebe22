#include "backend/sampler/open_fallback.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backend/plan/constraints.h"
#include "backend/sampler/contention.h"
#include "backend/sampler/descriptor_limit.h"

static char *describe_open_error(int error, const struct plan_group *group)
{
	const char *family = group->family->name;

	if (error == -EACCES || error == -EPERM)
		return xasprintf("not permitted to count %s events (run 'uncoretop doctor')",
				 family);
	if (error == -EMFILE || error == -ENFILE)
		return xstrdup("out of file descriptors (raise 'ulimit -n')");
	if (error == -ENOENT || error == -EOPNOTSUPP)
		return xasprintf("this machine's %s PMU does not have the event", family);
	return xasprintf("the kernel refused the %s event: %s", family, strerror(-error));
}

/* Opens each event of the failed groups alone, at most twice, and leaves out those that fail. */
static bool drop_bad_events(const struct platform *platform, const struct counters *counters,
			    char **open_errors, size_t count)
{
	const struct plan *plan = counters->plan;
	struct open_attempt {
		const struct plan_group *group;
		int error;
		int tries;
		bool opens;
	} *attempts = xcalloc(plan->event_count, sizeof(*attempts));
	bool dropped = false;

	for (size_t i = 0; i < plan->group_count; i++)
		for (size_t j = 0; counters->groups[i].fds && j < plan->groups[i].count; j++)
			attempts[plan->counters[plan->groups[i].first + j].event].opens = true;
	for (size_t i = 0; i < plan->group_count; i++) {
		const struct plan_group *group = &plan->groups[i];

		for (size_t j = 0; counters->groups[i].error && j < group->count; j++) {
			size_t event = plan->counters[group->first + j].event;
			struct open_attempt *attempt = &attempts[event];
			const struct pmu_limits *limits =
				platform_pmu_limits(platform, group->family);
			struct encoding leader;

			if (attempt->opens || attempt->tries++ >= 2)
				continue;
			attempt->group = group;
			attempt->error = counters_try(
				counters, group, j,
				required_leader(limits, &plan->events[event].encoding, &leader));
			attempt->opens = attempt->error == 0 || attempt->error == -ESRCH;
		}
	}
	for (size_t i = 0; i < count; i++) {
		if (attempts[i].group && !attempts[i].opens && !open_errors[i]) {
			open_errors[i] = describe_open_error(attempts[i].error, attempts[i].group);
			dropped = true;
		}
	}
	free(attempts);
	return dropped;
}

/* The groups that still fail do so only in some boxes, or only with their events together. */
static void explain_failed_groups(const struct counters *counters)
{
	struct plan *plan = counters->plan;

	for (size_t i = 0; i < plan->group_count; i++) {
		const struct plan_group *group = &plan->groups[i];
		int error = counters->groups[i].error;

		for (size_t j = 0; error && error != -ESRCH && j < group->count; j++) {
			struct plan_event *event =
				&plan->events[plan->counters[group->first + j].event];

			if (!event->open_error)
				event->open_error = describe_open_error(error, group);
		}
	}
}

void open_with_fallback(struct planner *planner, const struct request *request,
			struct counters *counters)
{
	struct kernel *kernel = counters->kernel;
	size_t limit = kernel->ops->descriptor_limit(kernel);
	size_t count = request->event_count;
	char **open_errors = xcalloc(count, sizeof(*open_errors));

	limit -= limit > 0; /* One descriptor is for the anchor; see struct counters. */
	planner->open_errors = open_errors;
	for (bool again = true; again;) {
		struct plan *plan = plan_within_descriptor_limit(planner, request, limit);
		size_t failures = counters_open(counters, plan);

		again = contention_probe_cores(planner, counters) ||
			(failures > 0 &&
			 (drop_bad_events(planner->platform, counters, open_errors, count) ||
			  contention_shrink_groups(planner, counters)));
		plan_unref(plan);
	}
	planner->open_errors = NULL;
	explain_failed_groups(counters);
	for (size_t i = 0; i < count; i++)
		free(open_errors[i]);
	free(open_errors);
}
