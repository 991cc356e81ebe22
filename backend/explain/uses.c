#include "backend/explain/uses.h"

#include <stdlib.h>

struct use *uses_find(const struct uses *uses, const struct event *event)
{
	for (size_t i = 0; i < uses->event_count; i++)
		if (encoding_equal(&uses->events[i].event->encoding, &event->encoding))
			return &uses->events[i];
	return NULL;
}

static void add_event(struct uses *uses, const struct metric *metric, size_t index)
{
	const struct operand *operand = &metric->operands[index];
	struct use *known = uses_find(uses, operand->event);
	struct use use = { operand->event, metric, index };

	/* Its own count says more than, say, the number of its members. */
	if (!known)
		*APPEND(uses->events, uses->event_count) = use;
	else if (known->metric->operands[known->index].function > operand->function)
		*known = use;
}

void uses_add(struct uses *uses, const struct metric *metric)
{
	if (metric->unavailable)
		return;
	for (size_t i = 0; i < uses->metric_count; i++)
		if (uses->metrics[i] == metric)
			return;
	*APPEND(uses->metrics, uses->metric_count) = metric;
	for (size_t i = 0; i < metric->formula->input_count; i++) {
		if (metric->operands[i].event)
			add_event(uses, metric, i);
		else if (metric->operands[i].metric)
			uses_add(uses, metric->operands[i].metric);
	}
}

void uses_clear(struct uses *uses)
{
	free(uses->metrics);
	free(uses->events);
	*uses = (struct uses){ 0 };
}
