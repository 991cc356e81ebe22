/* `uncoretop doctor` prints what this machine can count, what it cannot, and how to fix that. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/base/format.h"
#include "backend/base/output.h"
#include "backend/config/config.h"
#include "backend/doctor/doctor.h"
#include "backend/machine/clusters.h"
#include "backend/machine/stacks.h"
#include "tui/cli/commands.h"

enum { VERDICT_WIDTH = 9, SUBJECT_WIDTH = 17, INDENT = VERDICT_WIDTH + SUBJECT_WIDTH, WIDTH = 80 };

/* In this time, a 1 Gb/s NIC moves far more bytes than can be in flight at once. */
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

/* Prints one check, with its detail wrapped at spaces. */
static void print_check(const struct check *check)
{
	const char *detail = check->detail;
	const char *space;

	printf("%-*s%-*s", VERDICT_WIDTH, verdict_name(check->verdict), SUBJECT_WIDTH,
	       check->subject);
	while (strlen(detail) > WIDTH - INDENT &&
	       (space = memrchr(detail, ' ', WIDTH - INDENT + 1))) {
		printf("%.*s\n%*s", (int)(space - detail), detail, INDENT, "");
		detail = space + 1;
	}
	printf("%s\n", detail);
}

static bool same_remedy(const struct check *a, const struct check *b)
{
	return a->remedy && b->remedy && strcmp(a->remedy, b->remedy) == 0;
}

/* Prints each command once, under a list of all the subjects that it fixes. */
static void print_remedies(const struct doctor_report *report)
{
	const struct check *end = report->checks + report->count;

	for (const struct check *check = report->checks; check < end; check++) {
		const struct check *first = report->checks;

		while (first < check && !same_remedy(first, check))
			first++;
		if (!check->remedy || first < check)
			continue;
		printf("\nFor %s", check->subject);
		for (const struct check *other = check + 1; other < end; other++)
			if (same_remedy(other, check))
				printf(", %s", other->subject);
		printf(":\n  %s\n", check->remedy);
	}
}

static void print_report(const struct machine *machine, const struct doctor_report *report)
{
	print_machine(machine);
	for (size_t i = 0; i < report->count; i++)
		print_check(&report->checks[i]);
	print_remedies(report);
	if (!report->uncore)
		printf("\nuncoretop still shows CPU load, memory, devices and processes here.\n"
		       "uncoretop --demo shows the rest, on a simulated server.\n");
}

/* With `-o -`, standard output must hold nothing but the JSON. */
static bool only_bug_report(const struct options *options)
{
	return options->output && output_descriptor(options->output) == STDOUT_FILENO;
}

static int write_report(const struct options *options, const struct doctor_input *input,
			const struct doctor_report *report, struct error *err)
{
	json_t *bug_report = bug_report_new(input, report);
	char *text = json_dumps(bug_report, JSON_INDENT(1));
	int status = write_file(options, options->output, text, err);

	if (status == 0 && !only_bug_report(options))
		printf("\nWrote the bug report to %s. It names no host, process, group or interface.\n",
		       options->output);
	free(text);
	json_decref(bug_report);
	return status;
}

static enum exit_status diagnose(const struct options *options, const struct ini *config,
				 struct kernel *kernel, const struct machine *machine)
{
	const struct platform *platform = platform_for(machine);
	struct doctor_input input = { kernel, machine, platform, "", WATCH_NS };
	const struct ini_entry *events_dir = ini_find(config, "events", "dir");
	/* A kernel keeps to the affinity that it starts with, and the checks narrow this thread's.
	 */
	struct kernel *test_kernel = host_kernel_new(config);
	struct doctor_report report = { 0 };
	struct error err;
	bool has_uncore;
	int status;

	doctor_run(&input, &report);
	status = doctor_test_count(test_kernel, WATCH_NS, &report, &err);
	doctor_check_sources(&report, machine, events_dir ? ini_plain(events_dir) : NULL);
	has_uncore = report.uncore;
	if (!only_bug_report(options))
		print_report(machine, &report);
	if (status == 0 && options->output)
		status = write_report(options, &input, &report, &err);
	doctor_report_clear(&report);
	return status == 0 && !has_uncore ? STATUS_FAILED : exit_status_of(status, &err);
}

static enum exit_status run_doctor(const struct options *options)
{
	struct warnings warnings = { 0 };
	struct ini config = { 0 };
	enum exit_status status;
	struct machine *machine;
	struct kernel *kernel;
	struct error err;

	config_load(&config, &warnings);
	kernel = host_kernel_new(&config);
	machine = kernel->ops->describe(kernel, &err);
	if (machine) {
		machine_index_places(machine);
		stack_overrides_check(&config, machine, &warnings);
		clusters_check(&config, machine, &warnings);
	}
	print_warnings(&warnings);
	status = machine ? diagnose(options, &config, kernel, machine)
			 : exit_status_of(error_code(&err), &err);
	machine_unref(machine);
	kernel->ops->free(kernel);
	ini_clear(&config);
	return status;
}

const struct command doctor_command = {
	.name = "doctor",
	.usage = "[-o FILE]",
	.summary = "what this machine can count, what it cannot, and how to fix that",
	.options = "output force",
	.run = run_doctor,
};
