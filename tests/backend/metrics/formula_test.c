#include "backend/metrics/formula.h"

#include "backend/base/text.h"
#include "tests/support/test.h"

static const char *term(void *context, const char *name)
{
	(void)context;
	if (strcmp(name, "both") == 0)
		return "a + b";
	return strcmp(name, "loop") == 0 ? "1 + loop" : NULL;
}

static bool constant(void *context, const char *name, double *number)
{
	(void)context;
	*number = 1;
	return strcmp(name, "smt") == 0;
}

static bool has(void *context, const char *name)
{
	(void)context;
	return strcmp(name, "a") == 0;
}

static const struct formula_scope scope = { term, constant, has, NULL };

/* a is 6, b is 2 and was counted half of the time, zero is 0, and any other name is off. */
static struct value run(const char *text)
{
	struct error err = { 0 };
	struct formula *formula = formula_compile(text, &scope, &err);
	const struct value *columns[8];
	struct value values[8];
	struct value result;

	if (!formula)
		fail_msg("%s: %s", text, err.text);
	for (size_t i = 0; i < formula->input_count; i++) {
		const char *name = formula->inputs[i].name;

		values[i] = value_of(*name == 'a' ? 6 : *name == 'b' ? 2 : 0);
		values[i].coverage = *name == 'b' ? 0.5F : 1;
		if (!has_word("a b zero", name))
			values[i] = value_none(VALUE_OFF, CAUSE_NONE);
		columns[i] = &values[i];
	}
	formula_run(formula, columns, 0, 1, &result);
	formula_free(formula);
	return result;
}

static void arithmetic_follows_python(void **state)
{
	static const struct {
		const char *text;
		double result;
	} cases[] = {
		{ "1 + 2 * 3 - 4 / 8", 6.5 },
		{ "a - b - 1", 3 },
		{ "a / b / 2", 1.5 },
		{ "-a * -b + --1", 13 },
		{ "2 * both", 16 },
		{ "min(a, b, 5) + MAX(a, 1e1) + abs(b - a) + .5", 16.5 },
		{ "a if b > 2 else 1 if b >= 2 else 0", 1 },
		{ "a + 1 if b <= 2 else 0", 7 },
		{ "a > 1 and b > 5 or not a < b", 1 },
		{ "(a == 6) & (b != 2) | 0", 0 },
		{ "\"a\" * 2", 12 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_true(value_ok(run(cases[i].text)));
		assert_near(run(cases[i].text).number, cases[i].result, 1e-12);
	}
}

static void a_result_is_no_better_than_its_operands(void **state)
{
	(void)state;
	assert_near(run("a / b").coverage, 0.5, 0);
	assert_near(run("a if b else 0").coverage, 0.5, 0);
	assert_int_equal(run("a / zero").state, VALUE_IDLE);
	assert_int_equal(run("1 - 1 / 0").state, VALUE_IDLE);
	assert_int_equal(run("0 * missing").state, VALUE_OFF);
	assert_int_equal(run("max(missing, 0)").state, VALUE_OFF);
	assert_int_equal(run("a if missing else b").state, VALUE_OFF);
	assert_int_equal(run("a if b else missing").state, VALUE_OK);
	assert_int_equal(run("missing and a").state, VALUE_OFF);
	assert_int_equal(run("missing and zero").state, VALUE_OK);
	assert_int_equal(run("a * 1e308").state, VALUE_UNAVAILABLE);
}

static void a_branch_ruled_out_needs_no_counter(void **state)
{
	struct error err;
	struct formula *formula = formula_compile(
		"(x / 2 if smt else y) + (z if has(z) else socket(x))", &scope, &err);

	(void)state;
	assert_non_null(formula);
	assert_int_equal(formula->input_count, 2);
	assert_string_equal(formula->inputs[0].name, "x");
	assert_string_equal(formula->inputs[1].name, "x");
	assert_int_equal(formula->inputs[1].function, READ_SOCKET);
	formula_free(formula);
}

static void assert_refused(const char *text, const char *cause)
{
	struct error err;

	assert_null(formula_compile(text, &scope, &err));
	assert_contains(err.text, cause);
}

static void mistakes_say_where_they_are(void **state)
{
	(void)state;
	assert_refused("", "expected a number, a name or '(' at the end");
	assert_refused("a b", "expected an operator before 'b'");
	assert_refused("(a + 1", "expected ')' at the end");
	assert_refused("a if b", "expected 'else'");
	assert_refused("min(a)", "expected ','");
	assert_refused("sqrt(a)", "unknown function 'sqrt'");
	assert_refused("\"cpu/event=1/", "expected '\"'");
	assert_refused("socket(system(a))", "system() cannot be used inside socket()");
	assert_refused("1e999", "a smaller number");
	assert_refused("loop", "a term uses itself");
}

static void size_and_nesting_are_limited(void **state)
{
	static const struct {
		const char *piece;
		int times;
		const char *cause;
	} cases[] = {
		{ "(", FORMULA_DEPTH_LIMIT, "nests past the limit" },
		{ "a + ", FORMULA_STEP_LIMIT, "limit of 8192 steps" },
		{ "x", 300, "limit of 255 characters" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct text text = { 0 };

		for (int n = 0; n < cases[i].times; n++)
			text_add(&text, cases[i].piece);
		text_add(&text, "a");
		assert_refused(text.bytes, cases[i].cause);
		text_clear(&text);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arithmetic_follows_python),
		cmocka_unit_test(a_result_is_no_better_than_its_operands),
		cmocka_unit_test(a_branch_ruled_out_needs_no_counter),
		cmocka_unit_test(mistakes_say_where_they_are),
		cmocka_unit_test(size_and_nesting_are_limited),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
