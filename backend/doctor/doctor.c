/* Runs the doctor's checks in order, and holds the ones that open no counter. */
#include "backend/doctor/doctor.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/doctor/checks.h"
#include "backend/importers/perf_tables.h"
#include "backend/importers/sources.h"
#include "backend/machine/host.h"

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { "ok", "limited", "missing" };

	return names[verdict];
}

void doctor_note(struct doctor_ctx *ctx, enum verdict verdict, const char *remedy,
		 const char *format, ...)
{
	char detail[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(detail, sizeof(detail), format, arguments);
	va_end(arguments);
	*APPEND(ctx->report->checks, ctx->report->count) = (struct check){
		.subject = ctx->subject,
		.verdict = verdict,
		.detail = xstrdup(detail),
		.remedy = remedy ? xstrdup(remedy) : NULL,
	};
}

const struct os_counter *doctor_os_counter(const struct doctor_ctx *ctx, const char *name)
{
	for (size_t i = 0; i < ctx->machine->os_counter_count; i++)
		if (strcmp(ctx->machine->os_counters[i].name, name) == 0)
			return &ctx->machine->os_counters[i];
	return NULL;
}

static void check_processor(struct doctor_ctx *ctx)
{
	if (strcmp(ctx->platform->id, "generic") != 0)
		doctor_note(ctx, VERDICT_OK, NULL, "%s", ctx->platform->name);
	else
		doctor_note(ctx, VERDICT_LIMITED, NULL,
			    "not a Xeon that uncoretop knows, so it counts the generic core events "
			    "and what sysfs names");
}

static void check_iommu(struct doctor_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	size_t counts[IOMMU_UNMANAGED + 1] = { 0 };

	if (!check_counts_stacks(ctx))
		return;
	for (size_t i = 0; i < machine->device_count; i++)
		counts[machine->devices[i].iommu_mode]++;
	if (counts[IOMMU_NONE] == machine->device_count)
		doctor_note(ctx, VERDICT_OK, NULL, "off, so there are no translations to count");
	else
		doctor_note(ctx, VERDICT_OK, NULL,
			    "%zu strict, %zu lazy, %zu pass-through and %zu VFIO devices; "
			    "counted per %s",
			    counts[IOMMU_STRICT], counts[IOMMU_LAZY], counts[IOMMU_PASS_THROUGH],
			    counts[IOMMU_UNMANAGED],
			    machine_family(machine, "dmar") ? "stack and device" : "stack");
}

/* The mount point exists only if both the kernel and the CPU support resctrl. */
static void check_resctrl(struct doctor_ctx *ctx)
{
	const char *boot_option = ini_get(&ctx->platform->ini, "kernel", "mbm_boot_option");

	if (doctor_os_counter(ctx, "os.mbm_total"))
		doctor_note(ctx, VERDICT_OK, NULL, "resctrl is mounted");
	else if (sysfs_exists(&ctx->fs, SYSFS_RESCTRL) &&
		 !sysfs_exists(&ctx->fs, SYSFS_RESCTRL "/info"))
		doctor_note(ctx, VERDICT_MISSING, "sudo mount -t resctrl resctrl " SYSFS_RESCTRL,
			    "resctrl is not mounted");
	else if (ctx->machine->guest)
		doctor_note(ctx, VERDICT_MISSING, NULL,
			    "this virtual machine has no resctrl monitoring");
	else if (boot_option && *boot_option)
		doctor_note(ctx, VERDICT_MISSING, NULL,
			    "the kernel turns it off on this CPU unless it is booted with %s",
			    boot_option);
	else
		doctor_note(ctx, VERDICT_MISSING, NULL,
			    "the CPU or the kernel has no resctrl monitoring");
}

static const struct doctor_step {
	const char *subject;
	void (*run)(struct doctor_ctx *ctx);
	bool in_summary;
} steps[] = {
	{ "Processor", check_processor, false },
	{ "Core counters", check_core, true },
	{ "Uncore counters", check_uncore, true },
	{ "Memory channels", check_channels, false },
	{ "Sub-NUMA nodes", check_nodes, false },
	{ "Socket links", check_links, false },
	{ "PCIe stacks", check_stacks, false },
	{ "IOMMU", check_iommu, false },
	{ "Power", check_power, false },
	{ "Group bandwidth", check_resctrl, false },
	{ "Open files", check_descriptors, false },
};

static void run_checks(const struct doctor_input *input, struct doctor_report *report,
		       bool summary_only)
{
	struct doctor_ctx ctx = {
		.kernel = input->kernel,
		.machine = input->machine,
		.platform = input->platform,
		.fs = { .root = input->root },
		.watch_ns = input->watch_ns,
		.report = report,
	};

	ctx.privileges = privileges_read(&ctx.fs);
	for (const struct doctor_step *step = steps; step < steps + ARRAY_SIZE(steps); step++) {
		ctx.subject = step->subject;
		if (step->in_summary || !summary_only)
			step->run(&ctx);
	}
	sysfs_clear(&ctx.fs);
}

void doctor_run(const struct doctor_input *input, struct doctor_report *report)
{
	run_checks(input, report, false);
}

/* An installed perf may still be too old for the CPU, or unable to run. */
static void check_perf_tables(struct doctor_ctx *ctx)
{
	struct perf_list list = { 0 };
	struct error err;

	if (perf_tables_read(&list, ctx->machine, &err) < 0)
		doctor_note(ctx, VERDICT_MISSING, NULL, "%s", err.text);
	else
		doctor_note(ctx, VERDICT_OK, NULL, "%zu events", list.count);
	perf_list_clear(&list);
}

void doctor_check_sources(struct doctor_report *report, const struct machine *machine,
			  const char *intel_dir)
{
	static const char *const sources[EVENT_SOURCES][2] = {
		[SOURCE_PERF] = { "perf's events", "thousands more events" },
		[SOURCE_INTEL] = { "Intel's files", "the newest events and the intel.* metrics" },
		[SOURCE_LIBPFM] = { "libpfm4", "its own names for events" },
	};
	struct doctor_ctx ctx = { .machine = machine, .report = report };

	/* With no hardware counters, more names would not help. */
	if (!machine_family(machine, "cpu"))
		return;
	for (enum event_source source = 0; source < EVENT_SOURCES; source++) {
		const struct source_advice *missing = source_missing(source, intel_dir);

		ctx.subject = sources[source][0];
		if (source == SOURCE_PERF && !missing) {
			check_perf_tables(&ctx);
			continue;
		}
		doctor_note(&ctx, missing ? VERDICT_MISSING : VERDICT_OK,
			    missing ? missing->command : NULL, "%s %s",
			    missing ? "not installed; would add" : "installed, for",
			    sources[source][1]);
	}
}

void doctor_report_clear(struct doctor_report *report)
{
	for (size_t i = 0; i < report->count; i++) {
		free(report->checks[i].detail);
		free(report->checks[i].remedy);
	}
	free(report->checks);
	*report = (struct doctor_report){ 0 };
}

char *doctor_summary_of(const struct doctor_input *input)
{
	struct doctor_report report = { 0 };
	const struct check *core, *uncore;
	char *line = NULL;

	run_checks(input, &report, true);
	core = &report.checks[0];
	uncore = &report.checks[1];
	if (core->verdict == VERDICT_MISSING && uncore->verdict == VERDICT_MISSING)
		line = xasprintf("No hardware counters: %s", core->detail);
	else if (core->verdict == VERDICT_MISSING)
		line = xasprintf("No core counters: %s", core->detail);
	else if (uncore->verdict == VERDICT_MISSING)
		line = xasprintf("No uncore counters: %s", uncore->detail);
	doctor_report_clear(&report);
	return line;
}

char *doctor_summary(const struct machine *machine)
{
	struct doctor_input input = { .machine = machine, .root = "" };
	char *line;

	if (machine->origin != ORIGIN_HOST)
		return NULL;
	input.kernel = host_kernel_new(NULL);
	input.platform = platform_for(machine);
	line = doctor_summary_of(&input);
	input.kernel->ops->free(input.kernel);
	return line;
}
