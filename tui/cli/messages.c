#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/base/format.h"
#include "backend/monitor/monitor.h"
#include "tui/cli/commands.h"

enum { LABEL_WIDTH = 36 };

void print_notice(const char *format, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	fprintf(stderr, "uncoretop: %s\n", make_printable(text));
}

void print_warnings(struct warnings *warnings)
{
	for (size_t i = 0; i < warnings->count; i++)
		print_notice("%s", warnings->texts[i]);
	warnings_clear(warnings);
}

void print_ended_targets(struct monitor *monitor)
{
	struct warnings endings = { 0 };

	monitor_tell_endings(monitor, &endings);
	print_warnings(&endings);
}

bool print_skipped_cpus(const struct plan *plan)
{
	char *list;

	if (idset_is_empty(&plan->skipped_cpus))
		return false;
	list = idset_format(&plan->skipped_cpus);
	print_notice("core figures that hold the isolated CPUs %s are left out, unless -C names "
		     "the CPUs to count and add up",
		     list);
	free(list);
	return true;
}

void print_progress(double share, const char *label)
{
	char bar[] = "..............................";

	for (size_t i = 0; bar[i] && (double)i < share * (double)(sizeof(bar) - 1); i++)
		bar[i] = '#';
	if (isatty(STDERR_FILENO))
		fprintf(stderr, "\r[%s] %3d%%  %-*s", bar, (int)(100 * share), LABEL_WIDTH, label);
}

void print_progress_end(void)
{
	if (isatty(STDERR_FILENO))
		fprintf(stderr, "\r%79s\r", "");
}
