/*
 * The formula language: arithmetic, comparisons, "a if test else b", min, max and abs, over
 * numbers and names. Intel's metric files are written in a subset of it. See docs/metrics.md.
 */
#pragma once

#include "backend/base/error.h"
#include "backend/metrics/value.h"

enum { FORMULA_STEP_LIMIT = 8192, FORMULA_INPUT_LIMIT = 256, FORMULA_DEPTH_LIMIT = 100 };

/* How a name is read: at the place being worked out, or through a function such as socket(). */
enum input_function {
	READ_HERE,
	READ_SOCKET,	  /* at the socket that holds the place */
	READ_SYSTEM,	  /* over the whole machine */
	READ_ONE,	  /* an event that is the same in every box: counted in one a socket */
	READ_MEMBERS,	  /* how many boxes or CPUs the sum holds */
	READ_HIGHEST,	  /* the highest value seen so far */
	READ_PEER_MEDIAN, /* among the places of the same kind and parent */
	READ_PEER_MIN,
	READ_PEER_MAX,
	INPUT_FUNCTIONS
};

struct formula_input {
	char *name;
	enum input_function function;
};

/* What the compiler asks about names. */
struct formula_scope {
	/* The text that a name is short for, or NULL. */
	const char *(*term)(void *context, const char *name);
	/* Whether a name is a constant, and its value. */
	bool (*constant)(void *context, const char *name, double *number);
	/* Whether has(name) is true. */
	bool (*has)(void *context, const char *name);
	void *context;
};

struct formula {
	struct formula_step *steps;
	size_t step_count;
	struct formula_input *inputs; /* none from a branch that constants rule out */
	size_t input_count;
};

/* NULL, with the cause and where it lies, for a mistake. */
struct formula *formula_compile(const char *text, const struct formula_scope *scope,
				struct error *err);

/* The formula that is one name, whatever characters it has. */
struct formula *formula_of_name(const char *name);

/* Multiplies the formula's result by a constant. */
void formula_scale(struct formula *formula, double factor);

/* Whether both do the same arithmetic on the same inputs. */
bool formula_equal(const struct formula *a, const struct formula *b);

void formula_free(struct formula *formula);

/* Works out places `first` to `first + count`, given a column of values for each input. */
void formula_run(const struct formula *formula, const struct value *const *inputs, size_t first,
		 size_t count, struct value *results);

/* The function that reads so, such as "socket"; "" for READ_HERE. */
const char *input_function_name(enum input_function reading);
