/*
 * A view treats an unknown metric as one that the machine lacks, so a mistyped name would only
 * hide a column. These tests read the views' source and look up every string that names a metric.
 */
#include <glob.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/base/text.h"
#include "backend/metrics/metric_set.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

/* A word that ends with a dot is a prefix, and matches if any metric starts with it. */
static bool matches_a_metric(const struct catalog *catalog, const char *word)
{
	char *pattern = xasprintf("%s%s", word, word[strlen(word) - 1] == '.' ? "*" : "");
	struct metric_set matches = { 0 };
	struct error ignored;
	bool found = catalog_metric(catalog, word) ||
		     metric_set_add_globs(&matches, catalog, pattern, KINDS_ALL, &ignored) == 0;

	metric_set_clear(&matches);
	free(pattern);
	return found;
}

/*
 * Appends to `unknown` each name in the line's strings that matches no metric, and returns how many
 * names it checked. A string counts as names if it is only dotted words, between commas or spaces.
 */
static int check_line(const struct catalog *catalog, const regex_t *names, const char *line,
		      struct text *unknown)
{
	regmatch_t match;
	int checked = 0;

	for (; regexec(names, line, 1, &match, 0) == 0; line += match.rm_eo) {
		char *list =
			xasprintf("%.*s", match.rm_eo - match.rm_so - 2, line + match.rm_so + 1);
		char word[128];

		for (const char *rest = list; next_word(&rest, word, sizeof(word)); checked++)
			if (!matches_a_metric(catalog, word))
				text_printf(unknown, "%s ", word);
		free(list);
	}
	return checked;
}

/* Checks each line of `source`, which it closes. */
static int check_source(const struct catalog *catalog, FILE *source, struct text *unknown)
{
	char line[512];
	int checked = 0;
	regex_t names;

	assert_non_null(source);
	assert_int_equal(
		regcomp(&names, "\"([a-z_][a-z0-9_*]*\\.[a-z0-9_.*]*[, ]?)+\"", REG_EXTENDED), 0);
	while (fgets(line, sizeof(line), source))
		checked += check_line(catalog, &names, line, unknown);
	regfree(&names);
	fclose(source);
	return checked;
}

static void every_name_in_a_view_matches_a_built_in_metric(void **state)
{
	struct simulated *simulated = simulated_new("spr:healthy");
	struct text unknown = { 0 };
	int checked = 0;
	glob_t files;

	(void)state;
	text_add(&unknown, "unknown: ");
	assert_int_equal(glob("views/*.[ch]", 0, NULL, &files), 0);
	assert_int_equal(glob("views/*/*.[ch]", GLOB_APPEND, NULL, &files), 0);
	for (size_t i = 0; i < files.gl_pathc; i++)
		checked +=
			check_source(simulated->catalog, fopen(files.gl_pathv[i], "r"), &unknown);
	assert_string_equal(unknown.bytes, "unknown: ");
	assert_true(checked > 100);
	globfree(&files);
	text_clear(&unknown);
	simulated_free(simulated);
}

static void mistyped_names_and_globs_are_caught(void **state)
{
	char source[] =
		"{ \"read\", .metric = \"mem.raed\" }, { \"mem.write\" },\n"
		"add(\"pcie.in.*,pice.*\", \"cha.misses cha.mises\", \"iommu.\", \"immu.\");\n";
	struct simulated *simulated = simulated_new("spr:healthy");
	struct text unknown = { 0 };

	(void)state;
	check_source(simulated->catalog, fmemopen(source, strlen(source), "r"), &unknown);
	assert_string_equal(unknown.bytes, "mem.raed pice.* cha.mises immu. ");
	text_clear(&unknown);
	simulated_free(simulated);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_name_in_a_view_matches_a_built_in_metric),
		cmocka_unit_test(mistyped_names_and_globs_are_caught),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
