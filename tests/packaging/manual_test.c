/* Keeps the man page and the completions in step with the program's tables. */
#include <stdio.h>

#include "backend/base/embedded.h"
#include "backend/base/text.h"
#include "tests/support/shell.h"
#include "tests/support/test.h"
#include "tui/cli/commands.h"
#include "views/view.h"

/* Each leaves what it offers for a command line, one a line. */
#define BASH                                                                                     \
	"offer() { bash -c '. \"$0\"; COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1));"              \
	" _uncoretop \"$1\" \"${@: -1}\" \"${@: -2:1}\"; printf \"%%s\\n\" \"${COMPREPLY[@]}\"'" \
	" \"$P/completion/uncoretop.bash\" uncoretop \"$@\"; }; "

/* With the packaging folder in $P. The script says what is wrong, and so should say nothing. */
PRINTF_LIKE(2, 3) static void assert_silent(const struct tree *tree, const char *format, ...)
{
	char *folder = realpath("packaging", NULL);
	char *script, *line, *output;
	va_list arguments;

	va_start(arguments, format);
	assert_true(vasprintf(&script, format, arguments) > 0);
	va_end(arguments);
	line = xasprintf("P='%s'; %s", folder, script);
	output = shell_run(tree, line, 0);
	assert_string_equal(output, "");
	free(output);
	free(line);
	free(script);
	free(folder);
}

static void test_options_are_the_tables(void **state)
{
	assert_silent(
		*state, "%s",
		"uncoretop --help | grep -oE '^  (-., |    )--[a-z-]*' | sed 's/^ *//' | sort >table\n"
		"sed -n '/^.SH OPTIONS/,/^.SH EXIT/{/^.TP/{n;s/\\\\f.//g;s/\\\\//g;s/\\(--[a-z-]*\\).*/\\1/;p;}}' "
		"\"$P/uncoretop.1\" | sort | diff table -\n"
		"sed -nE 's/^(__uncoretop_option|complete -c uncoretop -l) ([a-z-]+)( -s (.))?.*/-\\4, --\\2/p' "
		"\"$P/completion/uncoretop.fish\" | sed 's/^-, //' | sort | diff table -\n"
		"for name in $(uncoretop --help | sed -n 's/^  ....\\(--[a-z-]*\\) [A-Z].*/\\1/p'); do\n"
		"  grep -L -e \"$name[ )]\" \"$P\"/completion/*.bash \"$P\"/completion/*.zsh; done; test -s table");
}

static void test_commands_are_the_tables(void **state)
{
	for (const struct command *const *command = commands + 1; *command; command++)
		assert_silent(
			*state,
			BASH
			"tr -d '\\\\' <\"$P/uncoretop.1\" | grep -q '^fB%sfR' && offer '' | grep -qx %s",
			(*command)->name, (*command)->name);
}

static void assert_listed(const struct tree *tree, const char *beside, const char *name, int length)
{
	assert_silent(tree,
		      "for file in \"$P\"/completion/* \"$P/uncoretop.1\"; do\n"
		      "  grep -w %s \"$file\" | grep -qw %.*s || echo \"$file lacks %.*s\"; done",
		      beside, length, name, length, name);
}

static void test_views_themes_and_platforms_are_listed(void **state)
{
	for (const struct view_ops *const *view = views; *view; view++)
		assert_listed(*state, "overview", (*view)->name, (int)strlen((*view)->name));
	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		const char *theme = after_prefix(file->path, "themes/");
		const char *platform = after_prefix(file->path, "backend/sim/machines/");

		if (theme)
			assert_listed(*state, "dark", theme, (int)strcspn(theme, "."));
		if (platform)
			assert_listed(*state, "icx", platform, (int)strcspn(platform, "-."));
	}
}

static void test_bash_offers_names_and_options(void **state)
{
	assert_silent(*state, BASH "offer -m cpu.ipc,MEM.re | grep -qx cpu.ipc,mem.read");
	assert_silent(*state, BASH "offer -e page-f | grep -qx page-faults");
	assert_silent(*state, BASH "offer serve --l | grep -qx -e --listen");
	assert_silent(*state, BASH "! offer diff -- | grep -qx -e --listen");
}

static void test_the_changelog_has_this_version(void **state)
{
	assert_silent(*state, "grep -qF '## %s (' \"$P/../CHANGELOG.md\"", VERSION);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(test_options_are_the_tables),
		tree_test(test_commands_are_the_tables),
		tree_test(test_views_themes_and_platforms_are_listed),
		tree_test(test_bash_offers_names_and_options),
		tree_test(test_the_changelog_has_this_version),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
