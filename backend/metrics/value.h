/* A value carries its own status, so that "not measured" cannot turn into 0. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The states go from worst to best. A result has the state of its worst operand. */
enum value_state {
	VALUE_ABSENT,	   /* The metric does not apply at this place, so sums skip it. */
	VALUE_UNAVAILABLE, /* It cannot be measured. */
	VALUE_OFF,	   /* It is not being counted. */
	VALUE_PENDING,	   /* Its first sample has not arrived. */
	VALUE_IDLE,	   /* It is a ratio whose denominator is 0. */
	VALUE_OK,
};

/* The cause says why a value is absent or unavailable. model_reason() puts it in words. */
enum value_cause {
	CAUSE_NONE,
	CAUSE_UNDEFINED,  /* This machine lacks something that the metric needs. */
	CAUSE_REFUSED,	  /* The kernel would not open a counter. */
	CAUSE_UNREAD,	  /* A counter or file could not be read. */
	CAUSE_NEVER_RAN,  /* Other programs hold the counters. */
	CAUSE_BACKWARDS,  /* The count went down. */
	CAUSE_IMPOSSIBLE, /* The count is above what the hardware can do. */
	CAUSE_NO_CLOCK,	  /* The box's clock has never ticked. */
	CAUSE_STOPPED,	  /* The box counted earlier, and has stopped. */
	CAUSE_EXCESS,	  /* A share is over 100%, or a sum includes such a share. */
	CAUSE_EMPTY,	  /* The box has never seen traffic. */
	CAUSE_INVALID,	  /* The metric's own validity check failed. */
	CAUSE_ISOLATED,	  /* The sum includes an isolated CPU, which is not counted. */
	CAUSE_NO_NODE,	  /* A node's sum may lack a box whose node is unknown. */
};

struct value {
	double number;	/* meaningful only when VALUE_OK */
	float coverage; /* the lowest share of the interval that any of its counters ran, 0 to 1 */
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

/* Returns true if the value was scaled up because its counters were multiplexed. */
static inline bool value_estimated(struct value value)
{
	return value_ok(value) && value.coverage < 0.9995F;
}

/* Returns true if a counter had no mux slot in this interval, and its earlier rate was used. */
static inline bool value_carried_over(struct value value)
{
	return value_ok(value) && value.coverage == 0;
}

/* Returns `number` with the worse state and the lower coverage of its two operands. */
static inline struct value value_from(double number, struct value a, struct value b)
{
	struct value weaker = b.state < a.state ? b : a;

	weaker.number = number;
	weaker.coverage = b.coverage < a.coverage ? b.coverage : a.coverage;
	return weaker;
}

/* Adds a member to a sum, which must be zeroed at first. A missing member makes the sum missing. */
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
