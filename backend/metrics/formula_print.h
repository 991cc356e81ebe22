/* This prints a compiled formula, with terms expanded, constants folded and minimal brackets. */
#pragma once

#include "backend/metrics/formula.h"

/* DIALECT_EXACT is DIALECT_OWN with every digit and bracket needed to compile to the same steps. */
enum formula_dialect { DIALECT_OWN, DIALECT_EXACT, DIALECT_AWK };

/* `inputs` holds the text for each input, bracketed if it is a sum. The caller frees the result. */
char *formula_print(const struct formula *formula, char *const *inputs,
		    enum formula_dialect dialect);
