/* uncoretop doctor: what this machine can count, what it cannot, and what mends that. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/base/file.h"
#include "backend/base/format.h"
#include "backend/config/config.h"
#include "backend/doctor/bug_report.h"
#include "backend/doctor/trial_run.h"
#include "backend/machine/stacks.h"
#include "tui/cli/commands.h"

enum { VERDICT_WIDTH = 9, SUBJECT_WIDTH = 17, INDENT = VERDICT_WIDTH + SUBJECT_WIDTH, WIDTH = 80 };

/* Long enough for a NIC at 1 Gb/s to move more than what can be in flight. */
#define WATCH_NS (300 * NS_PER_MS)

static void print_machine(const struct machine *machine)
{
	size_t sockets = machine->kinds[PLACE_SOCKET].count;
	size_t cores = machine->kinds[PLACE_CORE].count;

	printf("%s\n%zu socket%s, %zu core%s, %zu CPU%s, %zu NUMA node%s; Linux %s%s\n\n",
	       machine->model_name, sockets, plural(sockets), cores, plural(cores),
	       machine->cpu_count, plural(machine->cpu_count), machine->node_count,
	       plural(machine->node_count), machine->kernel_release,
	       machine->guest ? " in a VM" : "");
}

static void print_detail(const char *detail)
{
	while (strlen(detail) > WIDTH - INDENT) {
		const char *space = memrchr(detail, ' ', WIDTH - INDENT + 1);

		if (!space)
			break;
		printf("%.*s\n%*s", (int)(space - detail), detail, INDENT, "");
		detail = space + 1;
	}
	printf("%s\n", detail);
}

static void print_checks(const struct doctor_report *report)
{
	for (size_t i = 0; i < report->count; i++) {
		const struct check *check = &report->checks[i];

		printf("%-*s%-*s", VERDICT_WIDTH, verdict_name(check->verdict), SUBJECT_WIDTH,
		       check->subject);
		print_detail(check->detail);
	}
}

static bool remedy_came_before(const struct doctor_report *report, const struct check *check)
{
	for (const struct check *other = report->checks; other < check; other++)
		if (other->remedy && strcmp(other->remedy, check->remedy) == 0)
			return true;
	return false;
}

/* Each command once, under all that it mends. */
static void print_remedies(const struct doctor_report *report)
{
	const struct check *end = report->checks + report->count;

	for (const struct check *check = report->checks; check < end; check++) {
		if (!check->remedy || remedy_came_before(report, check))
			continue;
		printf("\nFor %s", check->subject);
		for (const struct check *other = check + 1; other < end; other++)
			if (other->remedy && strcmp(other->remedy, check->remedy) == 0)
				printf(", %s", other->subject);
		printf(":\n  %s\n", check->remedy);
	}
}

static int write_report(const struct options *options, const struct doctor_input *input,
			const struct doctor_report *report, struct error *err)
{
	int flags = O_WRONLY | (options->force ? O_TRUNC : O_EXCL);
	int fd = file_open_output(options->output, flags, err);
	json_t *bug_report;
	char *text;
	int status;

	if (fd < 0)
		return fd;
	bug_report = bug_report_new(input, report);
	text = json_dumps(bug_report, JSON_INDENT(1));
	status = file_write(fd, text, strlen(text));
	free(text);
	json_decref(bug_report);
	close(fd);
	if (status < 0)
		return error_set(err, status, "cannot write %s: %s", options->output,
				 strerror(-status));
	printf("\nWrote the bug report to %s. It names no host, process, group or interface.\n",
	       options->output);
	return 0;
}

static int examine(const struct options *options, const struct ini *config, struct kernel *kernel,
		   const struct machine *machine, struct error *err)
{
	struct platform *platform = platform_for(machine);
	struct doctor_input input = { kernel, machine, platform, "", WATCH_NS };
	struct doctor_report report = { 0 };
	int status;

	doctor_run(&input, &report);
	status = trial_run(host_kernel_new(config), WATCH_NS, &report, err);
	print_machine(machine);
	print_checks(&report);
	print_remedies(&report);
	if (!report.uncore)
		printf("\nuncoretop still shows CPU load, memory, devices and processes here.\n"
		       "uncoretop --demo shows the rest, on a simulated server.\n");
	if (status == 0 && options->output)
		status = write_report(options, &input, &report, err);
	if (status == 0 && !report.uncore)
		status = EXIT_FAILURE;
	doctor_report_clear(&report);
	platform_free(platform);
	return status;
}

static int run(const struct options *options, struct error *err)
{
	struct warnings warnings = { 0 };
	struct ini config = { 0 };
	struct machine *machine;
	struct kernel *kernel;
	int status;

	config_load(&config, &warnings);
	kernel = host_kernel_new(&config);
	machine = kernel->ops->describe(kernel, err);
	if (machine) {
		machine_index_places(machine);
		stack_overrides_check(&config, machine, &warnings);
	}
	print_warnings(&warnings);
	status = machine ? examine(options, &config, kernel, machine, err) : error_code(err);
	machine_unref(machine);
	kernel->ops->free(kernel);
	ini_clear(&config);
	return status;
}

const struct command doctor_command = {
	.name = "doctor",
	.usage = "[-o FILE]",
	.summary = "what this machine can count, what it cannot, and what mends that",
	.options = "output force",
	.run = run,
};
