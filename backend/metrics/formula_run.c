/* This file evaluates compiled formulas. */
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "backend/metrics/formula.h"

static double calculate(enum operation operation, double a, double b)
{
	switch (operation) {
	case OP_NEGATE:
		return -a;
	case OP_NOT:
		return a == 0;
	case OP_ABS:
		return fabs(a);
	case OP_ADD:
		return a + b;
	case OP_SUBTRACT:
		return a - b;
	case OP_MULTIPLY:
		return a * b;
	case OP_DIVIDE:
		return a / b;
	case OP_MIN:
		return b < a ? b : a;
	case OP_MAX:
		return b > a ? b : a;
	case OP_LESS:
		return a < b;
	case OP_LESS_OR_EQUAL:
		return a <= b;
	case OP_GREATER:
		return a > b;
	case OP_GREATER_OR_EQUAL:
		return a >= b;
	case OP_EQUAL:
		return a == b;
	case OP_UNEQUAL:
		return a != b;
	case OP_AND:
		return a != 0 && b != 0;
	default:
		return a != 0 || b != 0;
	}
}

/* A false operand decides an "and", and a true one an "or", even if the other is missing. */
static bool decides(enum operation operation, struct value value)
{
	return value_ok(value) && (value.number != 0) == (operation == OP_OR);
}

struct value operation_apply(enum operation operation, const struct value *operands)
{
	struct value a = operands[0];
	struct value b = operands[operation_arity(operation) - 1];
	struct value result;

	if (operation == OP_CHOOSE) {
		struct value test = operands[1];
		struct value chosen = test.number != 0 ? a : b;

		return value_ok(test) ? value_from(chosen.number, chosen, test) : test;
	}
	if (operation >= OP_AND && (decides(operation, a) || decides(operation, b))) {
		result = decides(operation, a) ? a : b;
		result.number = operation == OP_OR;
		return result;
	}
	result = value_from(0, a, b);
	if (!value_ok(result))
		return result;
	if (operation == OP_DIVIDE && b.number == 0) {
		result.state = VALUE_IDLE;
		return result;
	}
	result.number = calculate(operation, a.number, b.number);
	return isfinite(result.number) ? result : value_none(VALUE_UNAVAILABLE, CAUSE_IMPOSSIBLE);
}

void formula_run(const struct formula *formula, const struct value *const *inputs, size_t first,
		 size_t count, struct value *results)
{
	const struct formula_step *end = formula->steps + formula->step_count;
	struct value stack[FORMULA_STACK_SIZE];

	memset(stack, 0, MIN(formula->step_count, ARRAY_SIZE(stack)) * sizeof(*stack));
	for (size_t place = first; place < first + count; place++) {
		struct value *top = stack;

		for (const struct formula_step *step = formula->steps; step < end; step++, top++) {
			if (step->operation == OP_INPUT) {
				*top = inputs[step->input][place];
			} else if (step->operation == OP_NUMBER) {
				*top = value_of(step->number);
			} else {
				top -= operation_arity(step->operation);
				*top = operation_apply(step->operation, top);
			}
		}
		results[place] = stack[0];
	}
}
