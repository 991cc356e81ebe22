/* The program's entry point: it drops capabilities, parses the options and runs one command. */
#include <malloc.h>
#include <stdio.h>

#include "backend/base/caps.h"
#include "tui/cli/commands.h"
#include "views/draw/theme.h"
#include "views/view.h"

/* A misspelled --view or --theme is an error even if the output is a report, not the screen. */
static int check_screen_names(const struct options *options, struct error *err)
{
	struct warnings ignored = { 0 };
	struct themes themes = { 0 };
	int found = options->view ? view_find(options->view, err) : 0;

	if (found < 0 || !options->theme)
		return found;
	themes_load(&themes, &ignored);
	found = themes_find(&themes, options->theme, err);
	themes_clear(&themes);
	warnings_clear(&ignored);
	return found;
}

int main(int argc, char **argv)
{
	enum exit_status status = STATUS_OK;
	struct options options;
	struct error err;

	/* The other threads seldom allocate, so a heap for each would only waste memory. */
	mallopt(M_ARENA_MAX, 1);
	if (!caps_keep(CAPS_PERF_ONLY)) {
		print_notice("cannot drop the capabilities that counting does not need: %m");
		return STATUS_FAILED;
	}
	if (options_parse(&options, argc, argv, &err) < 0 ||
	    (!options.help && !options.version && check_screen_names(&options, &err) < 0))
		status = exit_status_of(error_code(&err), &err);
	else if (options.help)
		options_print_help(options.command);
	else if (options.version)
		puts("uncoretop " VERSION);
	else
		status = command_run(&options);
	if (fflush(stdout) != 0 || ferror(stdout)) {
		print_notice("cannot write the output: %m");
		status = STATUS_FAILED;
	}
	options_clear(&options);
	return (int)status;
}
