#include "backend/metrics/formula_print.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "backend/base/text.h"

/* These go from the loosest binding to the tightest. */
enum precedence {
	PREC_CHOICE,
	PREC_OR,
	PREC_AND,
	PREC_NOT,
	PREC_TEST,
	PREC_SUM,
	PREC_PRODUCT,
	PREC_ATOM
};

/* In a pattern, A, B and C are the operands. One whose precedence is below `needs` is bracketed. */
static const struct operator_format {
	const char *own;
	const char *awk; /* NULL if it is the same as `own` */
	enum precedence precedence;
	enum precedence needs[3];
} formats[] = {
	[OP_CHOOSE] = { "A if B else C", "(B ? A : C)", PREC_CHOICE, { PREC_OR, PREC_OR } },
	[OP_NEGATE] = { "-A", NULL, PREC_PRODUCT, { PREC_ATOM } },
	[OP_NOT] = { "not A", "!(A)", PREC_NOT, { PREC_TEST } },
	[OP_ABS] = { "abs(A)", "sqrt((A) ^ 2)", PREC_ATOM, { 0 } },
	[OP_ADD] = { "A + B", NULL, PREC_SUM, { PREC_SUM, PREC_SUM } },
	[OP_SUBTRACT] = { "A - B", NULL, PREC_SUM, { PREC_SUM, PREC_PRODUCT } },
	[OP_MULTIPLY] = { "A * B", NULL, PREC_PRODUCT, { PREC_PRODUCT, PREC_PRODUCT } },
	[OP_DIVIDE] = { "A / B", NULL, PREC_PRODUCT, { PREC_PRODUCT, PREC_ATOM } },
	[OP_MIN] = { "min(A, B)", NULL, PREC_ATOM, { 0 } },
	[OP_MAX] = { "max(A, B)", NULL, PREC_ATOM, { 0 } },
	[OP_LESS] = { "A < B", NULL, PREC_TEST, { PREC_SUM, PREC_SUM } },
	[OP_LESS_OR_EQUAL] = { "A <= B", NULL, PREC_TEST, { PREC_SUM, PREC_SUM } },
	[OP_GREATER] = { "A > B", NULL, PREC_TEST, { PREC_SUM, PREC_SUM } },
	[OP_GREATER_OR_EQUAL] = { "A >= B", NULL, PREC_TEST, { PREC_SUM, PREC_SUM } },
	[OP_EQUAL] = { "A == B", NULL, PREC_TEST, { PREC_SUM, PREC_SUM } },
	[OP_UNEQUAL] = { "A != B", NULL, PREC_TEST, { PREC_SUM, PREC_SUM } },
	[OP_AND] = { "A and B", "A && B", PREC_AND, { PREC_AND, PREC_AND } },
	[OP_OR] = { "A or B", "A || B", PREC_OR, { PREC_OR, PREC_OR } },
};

struct printed_operand {
	char *text;
	enum precedence precedence;
};

/* Prints one operation, and frees the text of its operands. */
static struct printed_operand combine(enum operation operation, struct printed_operand *operands,
				      enum formula_dialect dialect)
{
	const struct operator_format *format = &formats[operation];
	struct text text = { 0 };

	for (const char *at = dialect == DIALECT_AWK && format->awk ? format->awk : format->own;
	     *at; at++) {
		size_t i = (size_t)(*at - 'A');
		/* In floating point, a + (b + c) is not a + b + c. */
		bool strict = dialect == DIALECT_EXACT && i == 1;

		if (i >= operation_arity(operation))
			text_add_bytes(&text, at, 1);
		else
			text_printf(&text,
				    operands[i].precedence < format->needs[i] + strict ? "(%s)"
										       : "%s",
				    operands[i].text);
	}
	for (size_t i = 0; i < operation_arity(operation); i++) {
		free(operands[i].text);
		operands[i].text = NULL;
	}
	return (struct printed_operand){ text_take(&text), format->precedence };
}

/* Whole millions are written as 1e6 or 4e9, so that nobody has to count zeros. */
static char *number_text(double number, int digits)
{
	bool whole = number >= 1e6 && number < 1e15 && fmod(number, 1e6) == 0;

	if (whole && fmod(number, 1e9) == 0)
		return xasprintf("%.0fe9", number / 1e9);
	return whole ? xasprintf("%.0fe6", number / 1e6) : xasprintf("%.*g", digits, number);
}

char *formula_print(const struct formula *formula, char *const *inputs,
		    enum formula_dialect dialect)
{
	struct printed_operand stack[FORMULA_STACK_SIZE] = { 0 };
	struct printed_operand *top = stack;
	int digits = dialect == DIALECT_EXACT ? DBL_DECIMAL_DIG : 10;

	for (size_t i = 0; i < formula->step_count; i++, top++) {
		const struct formula_step *step = &formula->steps[i];

		if (step->operation == OP_INPUT) {
			*top = (struct printed_operand){ xstrdup(inputs[step->input]), PREC_ATOM };
		} else if (step->operation == OP_NUMBER) {
			*top = (struct printed_operand){ number_text(step->number, digits),
							 step->number < 0 ? PREC_PRODUCT
									  : PREC_ATOM };
		} else {
			top -= operation_arity(step->operation);
			*top = combine(step->operation, top, dialect);
		}
	}
	return stack[0].text;
}
