/* A figure that carries its own status, so that "not measured" cannot turn into 0. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* From worst to best: a result is no better than its worst operand. */
enum value_state {
	VALUE_ABSENT,	   /* means nothing at this place, which is no member of a sum */
	VALUE_UNAVAILABLE, /* cannot be measured */
	VALUE_OFF,	   /* is not being counted */
	VALUE_PENDING,	   /* awaits a sample */
	VALUE_IDLE,	   /* a ratio with no traffic */
	VALUE_OK,
};

/* Why a value is absent or unavailable; model_reason() puts it in words. */
enum value_cause {
	CAUSE_NONE,
	CAUSE_UNDEFINED,  /* this machine lacks what the metric needs */
	CAUSE_REFUSED,	  /* the kernel would not open a counter */
	CAUSE_UNREAD,	  /* a counter or file could not be read */
	CAUSE_NEVER_RAN,  /* others hold the counters */
	CAUSE_BACKWARDS,  /* the count fell */
	CAUSE_IMPOSSIBLE, /* above the hardware's ceiling */
	CAUSE_NO_CLOCK,	  /* the box's clock has never ticked */
	CAUSE_STOPPED,	  /* the box counted earlier, and has stopped */
	CAUSE_EXCESS,	  /* a share of more than the whole, or a sum that holds one */
	CAUSE_EMPTY,	  /* the box has never seen traffic */
	CAUSE_INVALID,	  /* the metric's own check failed */
	CAUSE_ISOLATED,	  /* a member is a CPU that is left alone */
};

struct value {
	double number;	/* meaningful only when VALUE_OK */
	float coverage; /* the least share of the interval that its counters ran, 0 to 1 */
	uint8_t state;	/* enum value_state */
	uint8_t cause;	/* enum value_cause */
};

static inline struct value value_of(double number)
{
	return (struct value){ .number = number, .coverage = 1, .state = VALUE_OK };
}

static inline struct value value_none(enum value_state state, enum value_cause cause)
{
	return (struct value){ .state = state, .cause = cause };
}

static inline bool value_ok(struct value value)
{
	return value.state == VALUE_OK;
}

/* Whether it was scaled up from part of the interval. */
static inline bool value_estimated(struct value value)
{
	return value_ok(value) && value.coverage < 0.9995F;
}

/* `number` with the standing of the weaker of the two values that it was worked out from. */
static inline struct value value_from(double number, struct value a, struct value b)
{
	struct value weaker = b.state < a.state ? b : a;

	weaker.number = number;
	weaker.coverage = b.coverage < a.coverage ? b.coverage : a.coverage;
	return weaker;
}

/* Adds a member to a sum that starts zeroed. A member that is missing spoils the sum. */
static inline void value_add(struct value *sum, struct value member)
{
	if (member.state == VALUE_ABSENT) {
		if (sum->state == VALUE_ABSENT && sum->cause == CAUSE_NONE)
			sum->cause = member.cause;
	} else if (sum->state == VALUE_ABSENT) {
		*sum = member;
	} else {
		*sum = value_from(sum->number + member.number, *sum, member);
	}
}
