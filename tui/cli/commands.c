/* The table of commands, and the helpers that they share. */
#include "tui/cli/commands.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/format.h"
#include "backend/base/output.h"
#include "backend/base/text.h"
#include "backend/record/folder.h"

enum { LABEL_WIDTH = 36 };

extern const struct command watch_command, record_command, replay_command, diff_command,
	serve_command, doctor_command, calibrate_command, list_command, explain_command,
	cha_map_command, blame_command;

const struct command *const commands[] = { &watch_command,     &record_command, &replay_command,
					   &diff_command,      &serve_command,	&doctor_command,
					   &calibrate_command, &list_command,	&explain_command,
					   &cha_map_command,   &blame_command,	NULL };

enum exit_status exit_status_of(int result, const struct error *err)
{
	if (result >= 0)
		return STATUS_OK;
	print_notice("%s", err->text);
	if (result == ERROR_FAIL_ON)
		return STATUS_FAIL_ON;
	return result == ERROR_USAGE ? STATUS_USAGE : STATUS_FAILED;
}

/* An argument may name the file, a folder with the file in its history, or standard input. */
static bool is_an_input(const struct options *options, const char *path)
{
	struct stat output, input;

	if (stat(path, &output) < 0 || !S_ISREG(output.st_mode))
		return false;
	for (size_t i = 0; i < options->argument_count; i++) {
		const char *name = options->arguments[i];

		name = strcmp(name, "-") == 0 ? "/dev/stdin" : name;
		if (stat(name, &input) < 0)
			continue;
		if (S_ISDIR(input.st_mode)
			    ? folder_holds(name, &output)
			    : input.st_dev == output.st_dev && input.st_ino == output.st_ino)
			return true;
	}
	return false;
}

/* Standard output is kept in memory, so a command that prints nothing leaves the file alone. */
static enum exit_status run_into_output(const struct options *options, struct output *output)
{
	int memory = memfd_create("output", MFD_CLOEXEC);
	enum exit_status finished;
	char bytes[BUFSIZ];
	struct error err;
	int status = 0;
	ssize_t got;

	if (memory < 0 || dup2(memory, STDOUT_FILENO) < 0)
		return exit_status_of(error_set(&err, -EIO, "cannot keep the output: %m"), &err);
	close(memory);
	finished = options->command->run(options);
	fflush(stdout);
	for (off_t at = 0;
	     status == 0 && (got = pread(STDOUT_FILENO, bytes, sizeof(bytes), at)) > 0; at += got)
		status = output_write(output, bytes, (size_t)got, &err);
	return status < 0 ? exit_status_of(status, &err) : finished;
}

enum exit_status command_run(const struct options *options)
{
	enum exit_status status;
	struct output output;
	struct error err;

	if (options->output && is_an_input(options, options->output))
		return exit_status_of(error_set(&err, ERROR_USAGE,
						"%s is the recording itself; give -o another file",
						options->output),
				      &err);
	if (!options->output || output_descriptor(options->output) == STDOUT_FILENO ||
	    has_word(options->command->options, "output"))
		return options->command->run(options);
	if (output_open(&output, options->output, options->force, &err) < 0)
		return exit_status_of(error_code(&err), &err);
	status = run_into_output(options, &output);
	output_close(&output);
	return status;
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
