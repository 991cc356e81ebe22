#include "backend/sampler/descriptor_limit.h"

#include <stdlib.h>
#include <string.h>

#include "backend/sampler/os_files.h"

struct selection {
	struct planner *planner;
	const struct request *request;
	size_t limit;
	char *reason;	   /* the open error of an event that does not fit */
	char **errors;	   /* per requested event, why it is left out; or NULL */
	struct plan *plan; /* the plan for `errors`, which fits */
};

static size_t descriptors_of(const struct plan *plan)
{
	size_t *files = xcalloc(plan->event_count + 1, sizeof(*files));
	size_t total = 0;

	os_files_count(plan, files);
	for (size_t i = 0; i < plan->event_count; i++)
		total += files[i];
	for (size_t i = 0; i < plan->counter_count; i++)
		total += !encoding_is_os(&plan->events[plan->counters[i].event].encoding);
	free(files);
	return total;
}

/*
 * Admits the events of `count` groups if they all fit, and otherwise tries each half. A group is
 * admitted whole, because a part would give no value. Each attempt makes a plan, since the cost of
 * an event depends on the others: every core group repeats cycles.
 */
static void admit(struct selection *selection, const struct event_group *groups, size_t count)
{
	size_t size = selection->request->event_count * sizeof(char *);
	char **errors = memcpy(xcalloc(1, size), selection->errors, size);
	struct plan *plan = NULL;
	bool fits;

	for (const struct event_group *group = groups; group < groups + count; group++)
		for (size_t i = 0; i < group->count; i++)
			if (errors[group->events[i]] == selection->reason)
				errors[group->events[i]] = NULL;
	selection->planner->open_errors = errors;
	if (memcmp(errors, selection->errors, size) != 0)
		plan = planner_plan(selection->planner, selection->request);
	fits = plan && descriptors_of(plan) <= selection->limit;
	if (fits) {
		memcpy(selection->errors, errors, size);
		plan_unref(selection->plan);
		selection->plan = plan;
	} else if (plan) {
		plan_unref(plan);
	}
	free(errors);
	if (plan && !fits && count > 1) {
		admit(selection, groups, count / 2);
		admit(selection, groups + count / 2, count - count / 2);
	}
}

struct plan *plan_within_descriptor_limit(struct planner *planner, const struct request *request,
					  size_t limit)
{
	char *const *known = planner->open_errors;
	struct plan *whole = planner_plan(planner, request);
	struct selection selection = { .planner = planner, .request = request, .limit = limit };
	size_t needed = descriptors_of(whole);

	if (needed <= limit)
		return whole;
	plan_unref(whole);
	selection.reason = xasprintf(
		"these counters need %zu file descriptors, and the limit leaves %zu (raise 'ulimit -Hn')",
		needed, limit);
	selection.errors = xcalloc(request->event_count, sizeof(*selection.errors));
	for (size_t i = 0; i < request->event_count; i++)
		selection.errors[i] = known && known[i] ? known[i] : selection.reason;
	planner->open_errors = selection.errors;
	selection.plan = planner_plan(planner, request);
	/* Whole metrics come first. What they leave goes to the groups that only check them. */
	if (request->need_count > 0)
		admit(&selection, request->needs, request->need_count);
	admit(&selection, request->groups, request->group_count);
	planner->open_errors = known;
	free(selection.errors);
	free(selection.reason);
	return selection.plan;
}
