/* This is a recursive-descent compiler, which expands terms and folds constants as it goes. */
#include "backend/metrics/formula.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/text.h"

enum { NAME_LIMIT = 255, VALUE_LIMIT = 8 * FORMULA_STEP_LIMIT };

struct parser {
	const struct formula_scope *scope;
	struct formula *formula;
	struct error *err;
	const char *at;
	enum input_function reading; /* the enclosing function, such as socket(), or READ_HERE */
	int depth;
	size_t values; /* how many have been parsed; this limits the work of expanding terms */
};

struct symbol {
	const char *text;
	enum operation operation;
};

/* The rows go from low to high precedence. Within a row, "<=" must come before its prefix "<". */
static const struct symbol binary_levels[][7] = {
	{ { "or", OP_OR }, { "||", OP_OR }, { "|", OP_OR } },
	{ { "and", OP_AND }, { "&&", OP_AND }, { "&", OP_AND } },
	{ { "<=", OP_LESS_OR_EQUAL },
	  { ">=", OP_GREATER_OR_EQUAL },
	  { "==", OP_EQUAL },
	  { "!=", OP_UNEQUAL },
	  { "<", OP_LESS },
	  { ">", OP_GREATER } },
	{ { "+", OP_ADD }, { "-", OP_SUBTRACT } },
	{ { "*", OP_MULTIPLY }, { "/", OP_DIVIDE } },
};

enum { COMPARISON_LEVEL = 2 };

static const struct symbol functions[] = { { "min", OP_MIN },
					   { "max", OP_MAX },
					   { "abs", OP_ABS } };

static const char *const reading_names[INPUT_FUNCTIONS] = {
	[READ_HERE] = "",
	[READ_SOCKET] = "socket",
	[READ_SYSTEM] = "system",
	[READ_ONE] = "one",
	[READ_MEMBERS] = "members",
	[READ_HIGHEST] = "highest",
	[READ_PEER_MEDIAN] = "peer_median",
	[READ_PEER_MIN] = "peer_min",
	[READ_PEER_MAX] = "peer_max",
};

const char *input_function_name(enum input_function reading)
{
	return reading_names[reading];
}

static bool is_name_byte(char byte)
{
	return isalnum((unsigned char)byte) || (byte && strchr("_.:", byte));
}

static void skip_blanks(struct parser *parser)
{
	while (isspace((unsigned char)*parser->at))
		parser->at++;
}

static bool accept(struct parser *parser, const char *token)
{
	const char *after;

	skip_blanks(parser);
	after = after_prefix(parser->at, token);
	if (!after || (is_name_byte(*token) && is_name_byte(*after)))
		return false;
	parser->at = after;
	return true;
}

static int expected(struct parser *parser, const char *what)
{
	skip_blanks(parser);
	if (!*parser->at)
		return error_set(parser->err, ERROR_USAGE, "expected %s at the end", what);
	return error_set(parser->err, ERROR_USAGE, "expected %s before '%.24s'", what, parser->at);
}

static int close_bracket(struct parser *parser)
{
	return accept(parser, ")") ? 0 : expected(parser, "')'");
}

static int too_large(struct parser *parser)
{
	return error_set(parser->err, ERROR_USAGE, "the formula exceeds the limit of %d steps",
			 FORMULA_STEP_LIMIT);
}

static int too_deep(struct parser *parser)
{
	return error_set(parser->err, ERROR_USAGE,
			 "the formula nests past the limit of %d levels, or a term uses itself",
			 FORMULA_DEPTH_LIMIT);
}

static int emit(struct parser *parser, struct formula_step step)
{
	struct formula *formula = parser->formula;

	if (formula->step_count == FORMULA_STEP_LIMIT)
		return too_large(parser);
	*APPEND(formula->steps, formula->step_count) = step;
	return 0;
}

static int emit_number(struct parser *parser, double number)
{
	return emit(parser, (struct formula_step){ .operation = OP_NUMBER, .number = number });
}

static int emit_operation(struct parser *parser, enum operation operation)
{
	struct formula *formula = parser->formula;
	size_t arity = operation_arity(operation);
	struct value operands[3] = { 0 };
	struct value folded;

	for (size_t i = 0; i < arity; i++) {
		const struct formula_step *step = &formula->steps[formula->step_count - arity + i];

		if (step->operation == OP_NUMBER)
			operands[i] = value_of(step->number);
		else
			return emit(parser, (struct formula_step){ .operation = operation });
	}
	folded = operation_apply(operation, operands);
	if (!value_ok(folded))
		return emit(parser, (struct formula_step){ .operation = operation });
	formula->step_count -= arity;
	return emit_number(parser, folded.number);
}

static size_t input_index(struct formula *formula, const char *name, enum input_function reading)
{
	for (size_t i = 0; i < formula->input_count; i++)
		if (formula->inputs[i].function == reading &&
		    strcasecmp(formula->inputs[i].name, name) == 0)
			return i;
	*APPEND(formula->inputs, formula->input_count) =
		(struct formula_input){ xstrdup(name), reading };
	return formula->input_count - 1;
}

/* Reads a name. It needs double quotes if it has other characters, as perf's event syntax does. */
static int read_name(struct parser *parser, char *name)
{
	bool quoted = accept(parser, "\"");
	size_t length = quoted ? strcspn(parser->at, "\"") : 0;

	while (!quoted && is_name_byte(parser->at[length]))
		length++;
	if (length == 0)
		return expected(parser, "a number, a name or '('");
	if (length > NAME_LIMIT)
		return error_set(parser->err, ERROR_USAGE,
				 "a name exceeds the limit of %d characters", NAME_LIMIT);
	memcpy(name, parser->at, length);
	name[length] = '\0';
	parser->at += length;
	return !quoted || accept(parser, "\"") ? 0 : expected(parser, "'\"'");
}

static int parse_expression(struct parser *parser);
static int parse_binary(struct parser *parser, size_t level);

static int parse_whole(struct parser *parser, const char *text)
{
	const char *outer = parser->at;
	int status;

	parser->at = text;
	status = parse_expression(parser);
	skip_blanks(parser);
	if (status == 0 && *parser->at)
		status = expected(parser, "an operator");
	parser->at = outer;
	return status;
}

static int parse_arguments(struct parser *parser, enum operation operation)
{
	bool binary = operation_arity(operation) == 2;

	if (parse_expression(parser) < 0)
		return ERROR_USAGE;
	if (binary && !accept(parser, ","))
		return expected(parser, "','");
	do {
		if ((binary && parse_expression(parser) < 0) ||
		    emit_operation(parser, operation) < 0)
			return ERROR_USAGE;
	} while (binary && accept(parser, ","));
	return close_bracket(parser);
}

static int parse_call(struct parser *parser, const char *function)
{
	const struct formula_scope *scope = parser->scope;
	char name[NAME_LIMIT + 1];

	for (size_t i = 0; i < ARRAY_SIZE(functions); i++)
		if (strcasecmp(function, functions[i].text) == 0)
			return parse_arguments(parser, functions[i].operation);
	for (enum input_function reading = READ_HERE + 1; reading < INPUT_FUNCTIONS; reading++) {
		if (strcasecmp(function, reading_names[reading]) != 0)
			continue;
		if (parser->reading != READ_HERE)
			return error_set(parser->err, ERROR_USAGE,
					 "%s() cannot be used inside %s()", reading_names[reading],
					 reading_names[parser->reading]);
		parser->reading = reading;
		if (parse_expression(parser) < 0)
			return ERROR_USAGE;
		parser->reading = READ_HERE;
		return close_bracket(parser);
	}
	if (strcasecmp(function, "has") != 0)
		return error_set(parser->err, ERROR_USAGE, "unknown function '%s'", function);
	if (read_name(parser, name) < 0 || close_bracket(parser) < 0)
		return ERROR_USAGE;
	return emit_number(parser, scope->has(scope->context, name));
}

static int parse_name(struct parser *parser)
{
	const struct formula_scope *scope = parser->scope;
	bool quoted = *parser->at == '"';
	struct formula_step step = { .operation = OP_INPUT };
	char name[NAME_LIMIT + 1];
	const char *term;

	if (read_name(parser, name) < 0)
		return ERROR_USAGE;
	if (!quoted && accept(parser, "("))
		return parse_call(parser, name);
	if (!quoted && (term = scope->term(scope->context, name)))
		return parse_whole(parser, term);
	if (scope->constant(scope->context, name, &step.number))
		return emit_number(parser, step.number);
	step.input = input_index(parser->formula, name, parser->reading);
	if (step.input == FORMULA_INPUT_LIMIT)
		return error_set(parser->err, ERROR_USAGE,
				 "the formula exceeds the limit of %d names", FORMULA_INPUT_LIMIT);
	return emit(parser, step);
}

static int parse_value(struct parser *parser)
{
	bool negated = false;
	int status;

	if (++parser->values > VALUE_LIMIT)
		return too_large(parser);
	while (accept(parser, "-"))
		negated = !negated;
	if (accept(parser, "(")) {
		status = parse_expression(parser) < 0 ? ERROR_USAGE : close_bracket(parser);
	} else if (isdigit((unsigned char)parser->at[*parser->at == '.'])) {
		char *end;
		double number = strtod(parser->at, &end);

		status = isfinite(number) ? emit_number(parser, number)
					  : expected(parser, "a smaller number");
		parser->at = end;
	} else {
		status = parse_name(parser);
	}
	return status == 0 && negated ? emit_operation(parser, OP_NEGATE) : status;
}

static int parse_operand(struct parser *parser, size_t level)
{
	if (level + 1 == ARRAY_SIZE(binary_levels))
		return parse_value(parser);
	if (level + 1 != COMPARISON_LEVEL || !accept(parser, "not"))
		return parse_binary(parser, level + 1);
	return parse_binary(parser, level + 1) < 0 ? ERROR_USAGE : emit_operation(parser, OP_NOT);
}

static int parse_binary(struct parser *parser, size_t level)
{
	int status = parse_operand(parser, level);

	for (const struct symbol *symbol = binary_levels[level]; status == 0 && symbol->text;) {
		if (!accept(parser, symbol->text)) {
			symbol++;
			continue;
		}
		status = parse_operand(parser, level);
		if (status == 0)
			status = emit_operation(parser, symbol->operation);
		symbol = binary_levels[level];
	}
	return status;
}

/*
 * Parses the rest of "a if test else b", where the steps of `a` begin at `start`. If the test is a
 * constant, only the chosen branch is kept.
 */
static int parse_choice(struct parser *parser, size_t start)
{
	struct formula *formula = parser->formula;
	size_t test = formula->step_count;
	size_t otherwise, rest;

	if (parse_binary(parser, 0) < 0)
		return ERROR_USAGE;
	if (!accept(parser, "else"))
		return expected(parser, "'else'");
	otherwise = formula->step_count;
	if (parse_expression(parser) < 0)
		return ERROR_USAGE;
	if (otherwise != test + 1 || formula->steps[test].operation != OP_NUMBER)
		return emit_operation(parser, OP_CHOOSE);
	if (formula->steps[test].number != 0) {
		formula->step_count = test;
		return 0;
	}
	rest = formula->step_count - otherwise;
	memmove(formula->steps + start, formula->steps + otherwise, rest * sizeof(*formula->steps));
	formula->step_count = start + rest;
	return 0;
}

static int parse_expression(struct parser *parser)
{
	size_t start = parser->formula->step_count;
	int status;

	if (++parser->depth > FORMULA_DEPTH_LIMIT)
		return too_deep(parser);
	status = parse_binary(parser, 0);
	if (status == 0 && accept(parser, "if"))
		status = parse_choice(parser, start);
	parser->depth--;
	return status;
}

static void free_inputs(struct formula_input *inputs, size_t count)
{
	for (size_t i = 0; inputs && i < count; i++)
		free(inputs[i].name);
	free(inputs);
}

/* Drops the inputs of branches that were folded away, and checks the height of the stack. */
static int finish(struct parser *parser)
{
	struct formula *formula = parser->formula;
	struct formula_input *named = formula->inputs;
	size_t named_count = formula->input_count;
	size_t height = 0;

	formula->inputs = NULL;
	formula->input_count = 0;
	for (size_t i = 0; i < formula->step_count && height <= FORMULA_STACK_SIZE; i++) {
		struct formula_step *step = &formula->steps[i];

		height += 1 - operation_arity(step->operation);
		if (step->operation == OP_INPUT && named)
			step->input = input_index(formula, named[step->input].name,
						  named[step->input].function);
	}
	free_inputs(named, named_count);
	return height > FORMULA_STACK_SIZE ? too_deep(parser) : 0;
}

struct formula *formula_compile(const char *text, const struct formula_scope *scope,
				struct error *err)
{
	struct formula *formula = xcalloc(1, sizeof(*formula));
	struct parser parser = { .scope = scope, .formula = formula, .err = err };

	if (parse_whole(&parser, text) < 0 || finish(&parser) < 0) {
		formula_free(formula);
		return NULL;
	}
	return formula;
}

struct formula *formula_of_name(const char *name)
{
	struct formula *formula = xcalloc(1, sizeof(*formula));

	*APPEND(formula->steps, formula->step_count) = (struct formula_step){
		.operation = OP_INPUT,
		.input = input_index(formula, name, READ_HERE),
	};
	return formula;
}

void formula_scale(struct formula *formula, double factor)
{
	if (factor == 1)
		return;
	*APPEND(formula->steps, formula->step_count) =
		(struct formula_step){ .operation = OP_NUMBER, .number = factor };
	*APPEND(formula->steps, formula->step_count) =
		(struct formula_step){ .operation = OP_MULTIPLY };
}

bool formula_equal(const struct formula *a, const struct formula *b)
{
	if (a->step_count != b->step_count || a->input_count != b->input_count)
		return false;
	for (size_t i = 0; i < a->input_count; i++)
		if (a->inputs[i].function != b->inputs[i].function ||
		    strcmp(a->inputs[i].name, b->inputs[i].name) != 0)
			return false;
	for (size_t i = 0; i < a->step_count; i++) {
		const struct formula_step *x = &a->steps[i], *y = &b->steps[i];

		if (x->operation != y->operation ||
		    (x->operation == OP_NUMBER && x->number != y->number) ||
		    (x->operation == OP_INPUT && x->input != y->input))
			return false;
	}
	return true;
}

void formula_free(struct formula *formula)
{
	if (!formula)
		return;
	free_inputs(formula->inputs, formula->input_count);
	free(formula->steps);
	free(formula);
}
