/* These helpers compile and run formulas without a machine. */
#pragma once

#include "backend/metrics/formula.h"

/* It has the terms `sum` and `loop`, the constant `width`, and every name that starts with a. */
extern const struct formula_scope sample_scope;

/* An input's value comes from its first letter: a is 2, b is 3, and so on. */
struct value sample_run(const struct formula *formula);

/* The caller frees the text. */
char *sample_print(const struct formula *formula);
