#include "backend/explain/uses.h"

#include <stdlib.h>

struct use *uses_find(const struct uses *uses, const struct event *event)
{
	for (size_t i = 0; i < uses->event_count; i++)
		if (encoding_equal(&uses->events[i].event->encoding, &event->encoding))
			return &uses->events[i];
	return NULL;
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
		const struct operand *operand = &metric->operands[i];
		struct use *use = operand->event ? uses_find(uses, operand->event) : NULL;

		/* A direct read is preferred to one through a function such as members(). */
		if (use && use->metric->operands[use->index].function > operand->function)
			*use = (struct use){ operand->event, metric, i };
		else if (operand->event && !use)
			*APPEND(uses->events, uses->event_count) =
				(struct use){ operand->event, metric, i };
		else if (!operand->event && operand->metric)
			uses_add(uses, operand->metric);
	}
}

void uses_clear(struct uses *uses)
{
	free(uses->metrics);
	free(uses->events);
	*uses = (struct uses){ 0 };
}
