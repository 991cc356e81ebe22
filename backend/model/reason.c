/* Explains in words why a metric has no value. */
#include "backend/model/model.h"

static const char *const causes[] = {
	[CAUSE_NONE] = "nothing is counted at this place",
	[CAUSE_REFUSED] = "the kernel refused a counter",
	[CAUSE_UNREAD] = "a counter could not be read, or has stopped",
	[CAUSE_NEVER_RAN] = "another program holds the counters",
	[CAUSE_BACKWARDS] = "a count went backwards",
	[CAUSE_IMPOSSIBLE] =
		"a count rose faster than the hardware can; is a tool programming it directly?",
	[CAUSE_NO_CLOCK] = "the box's clock does not tick",
	[CAUSE_STOPPED] = "the box has stopped counting; has a tool such as PCM frozen it?",
	[CAUSE_EXCESS] = "the counts give a share of more than 100%, so one of them is wrong",
	[CAUSE_EMPTY] = "it has never had traffic, so it is assumed to be empty",
	[CAUSE_INVALID] = "the counts contradict each other",
	[CAUSE_ISOLATED] =
		"isolated CPUs are not counted; use -C to choose the CPUs to count and add up",
	[CAUSE_NO_NODE] = "a box in use has no node; run 'uncoretop calibrate'",
};

static const char *open_error_of(const struct model *model, const struct operand *operand)
{
	struct encoding encoding = operand_encoding(operand);
	const struct plan *plan = model_plan(model);
	int event = plan ? plan_find_event(plan, &encoding) : -1;

	return event < 0 ? NULL : plan->events[event].open_error;
}

/* Descends through the inputs that failed with the same cause, to find the most exact reason. */
static const char *trace(struct model *model, const struct metric *metric,
			 const struct place *place, enum value_cause cause)
{
	for (size_t i = 0; i < metric->formula->input_count; i++) {
		const struct operand *operand = &metric->operands[i];
		const char *reason = NULL;

		if (model_operand(model, metric, i, place).cause != cause)
			continue;
		if (operand->metric)
			return trace(model, operand->metric, place, cause);
		if (operand->event && (reason = open_error_of(model, operand)))
			return reason;
	}
	if (metric->check && model_value(model, metric->check, place).cause == cause)
		return trace(model, metric->check, place, cause);
	return cause == CAUSE_INVALID && metric->check ? metric->invalid : causes[cause];
}

const char *model_reason(struct model *model, const struct metric *metric,
			 const struct place *place)
{
	struct value value = model_value(model, metric, place);

	metric = model_metric(model, metric);
	switch (value.state) {
	case VALUE_OK:
		return "";
	case VALUE_IDLE:
		return "there is no traffic, so the ratio is undefined";
	case VALUE_PENDING:
		return "its multiplexed counters have not run yet";
	case VALUE_OFF:
		return "it is not being counted";
	default:
		break;
	}
	if (value.cause == CAUSE_NONE && model_machine(model)->target_count > 0 &&
	    metric->kinds & KIND(PLACE_CORE))
		return "it is counted per CPU or core, which is not possible with -p or -G";
	if (value.cause == CAUSE_UNREAD && model_machine(model)->target_count > 0 &&
	    metric->kinds & KIND(PLACE_TARGET))
		return "a target cgroup was removed or recreated, or a target process gained privileges";
	if (value.cause == CAUSE_UNDEFINED)
		return metric->unavailable;
	if (value.cause == CAUSE_REFUSED || value.cause == CAUSE_INVALID)
		return trace(model, metric, place, value.cause);
	return causes[value.cause];
}
