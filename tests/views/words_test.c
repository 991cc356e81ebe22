/* These tests check that text which the user must read whole, or paste, is never cut. */
#include <stdio.h>
#include <stdlib.h>

#include "backend/explain/explain.h"
#include "tests/support/screen.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"

/* Checks that the screen has every word of the text's first `length` bytes, in order. */
static void assert_words(struct screen *screen, const char *text, int length)
{
	char *copy = xasprintf("%.*s", length, text), word[128];
	const char *shown = screen_text(screen);

	for (const char *rest = copy; next_word(&rest, word, sizeof(word));) {
		assert_contains(shown, word);
		shown = strstr(shown, word);
	}
	free(copy);
}

static void a_fact_is_whole_at_any_width(void **state)
{
	struct screen *screen = screen_new("icx:iotlb-misses", 80, 24);
	const struct finding *finding;

	(void)state;
	screen_keys(screen, "4");
	screen_wait(screen, 6);
	finding = findings_at(ui_context(screen->ui).findings, 0);
	assert_string_equal(finding->rule->id, "iotlb-misses");
	for (int width = 60; width <= 200; width += 5) {
		screen_resize(screen, width, 24);
		assert_words(screen, finding->text, finding->evidence_length);
		assert_shows(screen, "f Enter Go");
	}
	assert_shows(screen, "; try huge pages");
	screen_free(screen);
}

static void the_list_has_every_fact_with_its_advice(void **state)
{
	struct screen *screen = screen_new("icx", 80, 24);
	const struct findings *findings;

	(void)state;
	screen_wait(screen, 5);
	screen_keys(screen, "f");
	findings = ui_context(screen->ui).findings;
	assert_true(findings_count(findings) > 1);
	for (size_t i = 0; i < findings_count(findings); i++) {
		const struct finding *finding = findings_at(findings, i);

		assert_words(screen, finding->text, finding->evidence_length);
		assert_words(screen, finding->text + finding->evidence_length + 1, -1);
	}
	screen_free(screen);
}

static void the_list_names_the_busy_device_of_a_stack(void **state)
{
	struct screen *screen = screen_new("icx:iotlb-misses", 120, 40);

	(void)state;
	screen_wait(screen, 6);
	screen_keys(screen, "f");
	screen_wait(screen, 3);
	assert_shows(screen, "DMA by nvme0n1");
	screen_free(screen);
}

static void the_help_is_whole_and_has_a_glossary(void **state)
{
	struct screen *screen = screen_new("icx", 80, 200);

	(void)state;
	screen_keys(screen, "F1");
	for (int width = 60; width <= 200; width += 20) {
		const char *ellipsis;

		screen_resize(screen, width, 200);
		for (const struct binding *binding = bindings; binding->action; binding++)
			assert_words(screen, binding->help, -1);
		/* The only ellipsis is the one in the list of symbols. */
		ellipsis = strstr(strstr(screen_text(screen), "Help"), "…");
		assert_null(strstr(ellipsis + 1, "…"));
	}
	screen_resize(screen, 80, 24);
	screen_keys(screen, "End");
	assert_contains(screen_row(screen, "IOTLB"), "cache of translations");
	screen_free(screen);
}

/* Returns the arguments that a shell gives to perf and awk when it runs `command`. */
static char *arguments_of(const struct tree *tree, const char *command)
{
	char *script = xasprintf("perf() { printf '<%%s>' \"$@\"; }\n"
				 "awk() { cat; printf '<%%s>' \"$@\"; }\n%s\n",
				 command);
	char *output = shell_run(tree, script, 0);

	free(script);
	return output;
}

static void the_perf_command_can_be_pasted_from_the_screen(void **state)
{
	struct screen *screen = screen_new("icx:healthy", 80, 200);
	struct view_context context;
	struct perf_command command;
	struct focus focus;
	char *expected;

	screen_keys(screen, "5");
	screen_wait(screen, 3);
	context = ui_context(screen->ui);
	focus = ui_focus(screen->ui);
	command = perf_command_for(context.model,
				   catalog_metric(model_catalog(context.model), focus.metric),
				   focus.place, NULL);
	expected = arguments_of(*state, command.line);
	assert_contains(expected, "<stat>");
	screen_keys(screen, "x");
	for (int width = 41; width <= 200; width += 13) {
		char *rows, *pasted;

		screen_resize(screen, width, 200);
		rows = xstrdup(strstr(screen_text(screen), "With perf") + strlen("With perf"));
		*strstr(rows, "─") = '\0';
		pasted = arguments_of(*state, rows);
		assert_string_equal(pasted, expected);
		free(pasted);
		free(rows);
	}
	free(expected);
	free(command.line);
	screen_free(screen);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_fact_is_whole_at_any_width),
		cmocka_unit_test(the_list_has_every_fact_with_its_advice),
		cmocka_unit_test(the_list_names_the_busy_device_of_a_stack),
		cmocka_unit_test(the_help_is_whole_and_has_a_glossary),
		tree_test(the_perf_command_can_be_pasted_from_the_screen),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
