#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/caps.h"
#include "backend/calibrate/core_groups.h"
#include "backend/kernel/kernel.h"
#include "tui/cli/commands.h"
#include "views/draw/theme.h"
#include "views/view.h"

static int make_core_groups(const struct options *options, struct core_groups *groups,
			    struct error *err)
{
	struct kernel *kernel = host_kernel_new(NULL);
	struct machine *machine = kernel->ops->describe(kernel, err);
	struct warnings warnings = { 0 };
	int status;

	kernel->ops->free(kernel);
	if (!machine)
		return error_code(err);
	status = core_groups_create(groups, "", machine, &options->scope, &warnings, err);
	print_warnings(&warnings);
	machine_unref(machine);
	return status;
}

static int run_with_core_groups(const struct options *options, struct error *err)
{
	struct core_groups groups;
	int status;

	if (options->demo)
		return error_set(err, ERROR_USAGE, "--mbm-groups is for the host, not for --demo");
	if (make_core_groups(options, &groups, err) < 0)
		return error_code(err);
	status = options->command->run(options, err);
	core_groups_remove(&groups);
	return status;
}

/* They are wrong even where the output turns out to be no screen. */
static int check_screen_names(const struct options *options, struct error *err)
{
	struct warnings told_by_the_screen = { 0 };
	struct themes themes = { 0 };
	int found = options->view ? view_find(options->view, err) : 0;

	if (found < 0 || !options->theme)
		return found;
	themes_load(&themes, &told_by_the_screen);
	found = themes_find(&themes, options->theme, err);
	themes_clear(&themes);
	warnings_clear(&told_by_the_screen);
	return found;
}

static int run(const struct options *options, struct error *err)
{
	int status = 0;

	if (options->help)
		options_print_help(options->command);
	else if (options->version)
		puts("uncoretop " VERSION);
	else if (check_screen_names(options, err) < 0)
		status = error_code(err);
	else if (options->mbm_groups)
		status = run_with_core_groups(options, err);
	else
		status = options->command->run(options, err);
	if (status >= 0 && (fflush(stdout) != 0 || ferror(stdout)))
		return error_set(err, -EIO, "cannot write the output: %s", strerror(errno));
	return status;
}

int main(int argc, char **argv)
{
	struct options options;
	struct error err;
	int status;

	if (!caps_keep(CAPS_PERF_ONLY)) {
		print_notice("cannot give up the rights that counting does not need: %s",
			     strerror(errno));
		return EXIT_FAILURE;
	}
	status = options_parse(&options, argc, argv, &err);
	if (status == 0)
		status = run(&options, &err);
	options_clear(&options);
	if (status >= 0)
		return status;
	print_notice("%s", err.text);
	return status == ERROR_USAGE ? EXIT_WRONG_CALL : EXIT_FAILURE;
}
