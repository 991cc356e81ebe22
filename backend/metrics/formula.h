/*
 * The formula language has arithmetic, comparisons, "a if test else b", min, max and abs, over
 * numbers and names. Intel's metric files are written in a subset of it.
 */
#pragma once

#include "backend/base/error.h"
#include "backend/metrics/value.h"

enum { FORMULA_STEP_LIMIT = 8192, FORMULA_INPUT_LIMIT = 256, FORMULA_DEPTH_LIMIT = 100 };
enum { FORMULA_STACK_SIZE = 128 };

/* A name is read at the place being evaluated, or through a function such as socket(). */
enum input_function {
	READ_HERE,
	READ_SOCKET,	  /* at the socket that holds the place */
	READ_SYSTEM,	  /* over the whole machine */
	READ_ONE,	  /* in one box per socket, for an event that is the same in every box */
	READ_MEMBERS,	  /* the number of boxes or CPUs in the sum */
	READ_HIGHEST,	  /* the highest value seen so far */
	READ_PEER_MEDIAN, /* the median of the places with the same kind and parent */
	READ_PEER_MIN,
	READ_PEER_MAX,
	INPUT_FUNCTIONS
};

struct formula_input {
	char *name;
	enum input_function function;
};

/* The compiler looks names up through these callbacks. */
struct formula_scope {
	/* Returns the text that a term expands to, or NULL if the name is not a term. */
	const char *(*term)(void *context, const char *name);
	/* Returns true, and sets `number`, if the name is a constant. */
	bool (*constant)(void *context, const char *name, double *number);
	/* Returns the result of has(name). */
	bool (*has)(void *context, const char *name);
	void *context;
};

/* operation_arity() depends on this order: those with no operands, three, one, and then two. */
enum operation {
	OP_NUMBER,
	OP_INPUT,
	OP_CHOOSE, /* "a if test else b", with its operands in that order */
	OP_NEGATE,
	OP_NOT,
	OP_ABS,
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_MIN,
	OP_MAX,
	OP_LESS,
	OP_LESS_OR_EQUAL,
	OP_GREATER,
	OP_GREATER_OR_EQUAL,
	OP_EQUAL,
	OP_UNEQUAL,
	OP_AND,
	OP_OR,
};

struct formula_step {
	enum operation operation;
	size_t input;
	double number;
};

/* A compiled formula is a program for a stack machine. */
struct formula {
	struct formula_step *steps;
	size_t step_count;
	struct formula_input *inputs; /* This omits names in branches that constants rule out. */
	size_t input_count;
};

/* Returns NULL for a syntax error, and `err` then says what was expected and where. */
struct formula *formula_compile(const char *text, const struct formula_scope *scope,
				struct error *err);

/* Returns a formula that just reads `name`, which may contain any characters. */
struct formula *formula_of_name(const char *name);

/* Multiplies the formula's result by a constant. */
void formula_scale(struct formula *formula, double factor);

/* Returns true if both formulas do the same arithmetic on the same inputs. */
bool formula_equal(const struct formula *a, const struct formula *b);

void formula_free(struct formula *formula);

/* Evaluates `count` places from `first` on. `inputs` has a column of values for each input. */
void formula_run(const struct formula *formula, const struct value *const *inputs, size_t first,
		 size_t count, struct value *results);

/* Returns the function's name, such as "socket", or "" for READ_HERE. */
const char *input_function_name(enum input_function reading);

/* Returns how many values an operation pops from the stack. Every operation pushes one. */
static inline size_t operation_arity(enum operation operation)
{
	if (operation >= OP_ADD)
		return 2;
	return operation >= OP_NEGATE ? 1 : operation == OP_CHOOSE ? 3 : 0;
}

struct value operation_apply(enum operation operation, const struct value *operands);
