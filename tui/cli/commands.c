/* The table of commands, and the helpers that they share. */
#include "tui/cli/commands.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "backend/base/format.h"
#include "backend/base/output.h"

enum { LABEL_WIDTH = 36 };

extern const struct command watch_command, record_command, replay_command, diff_command,
	serve_command, doctor_command, calibrate_command, list_command, explain_command,
	cha_map_command;

const struct command *const commands[] = { &watch_command,
					   &record_command,
					   &replay_command,
					   &diff_command,
					   &serve_command,
					   &doctor_command,
					   &calibrate_command,
					   &list_command,
					   &explain_command,
					   &cha_map_command,
					   NULL };

enum exit_status exit_status_of(int result, const struct error *err)
{
	if (result >= 0)
		return STATUS_OK;
	print_notice("%s", err->text);
	return result == ERROR_USAGE ? STATUS_USAGE : STATUS_FAILED;
}

int write_file(const struct options *options, const char *path, const char *text, struct error *err)
{
	struct output output;
	int status = output_open(&output, path, options->force, err);
	bool regular = status == 0 && output.state != OUTPUT_READY;

	if (status == 0)
		status = output_write(&output, text, strlen(text), err);
	/* output_close() removes a file in this state, so a failure leaves no partial file. */
	if (status < 0 && regular)
		output.state = OUTPUT_CREATED;
	output_close(&output);
	return status;
}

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
