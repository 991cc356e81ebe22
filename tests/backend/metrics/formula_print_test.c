/* These tests put seeded random formulas through the compiler, the evaluator and the printer. */
#include "backend/base/text.h"
#include "tests/support/formulas.h"
#include "tests/support/test.h"

/* Writes a random formula, in full brackets, and works it out in C. */
static double grow(struct text *text, int depth, unsigned short *seed)
{
	static const char *const symbols[] = { "+", "-", "*", "<", ">=", "and", "or", "if" };
	long choice = nrand48(seed) % (long)ARRAY_SIZE(symbols);
	double a, b, c = 0;

	if (depth == 0 || nrand48(seed) % 5 == 0) {
		text_printf(text, "%c", "0123abcd"[choice]);
		return choice < 4 ? choice : choice - 2;
	}
	if (nrand48(seed) % 6 == 0) {
		text_add(text, choice % 2 ? "(-" : "(not ");
		a = grow(text, depth - 1, seed);
		text_add(text, ")");
		return choice % 2 ? -a : a == 0;
	}
	text_add(text, "(");
	a = grow(text, depth - 1, seed);
	text_printf(text, " %s ", symbols[choice]);
	b = grow(text, depth - 1, seed);
	if (strcmp(symbols[choice], "if") == 0) {
		text_add(text, " else ");
		c = grow(text, depth - 1, seed);
	}
	text_add(text, ")");
	return (const double[]){
		a + b,	       a - b, a * b, a < b, a >= b, a != 0 && b != 0, a != 0 || b != 0,
		b != 0 ? a : c
	}[choice];
}

static void random_formulas_agree_with_c_and_survive_printing(void **state)
{
	unsigned short seed[3] = { 7, 8, 9 };

	(void)state;
	for (int i = 0; i < 5000; i++) {
		struct text text = { 0 };
		double metrics = grow(&text, 4, seed);
		char *source = text_take(&text);

		for (int pass = 0; pass < 2; pass++) {
			struct error err;
			struct formula *formula = formula_compile(source, &sample_scope, &err);

			if (!formula || sample_run(formula).number != metrics)
				fail_msg("%s is not %g", source, metrics);
			free(source);
			source = sample_print(formula);
			formula_free(formula);
		}
		free(source);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_formulas_agree_with_c_and_survive_printing),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
