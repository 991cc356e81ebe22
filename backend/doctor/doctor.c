#include "backend/doctor/doctor.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/doctor/checks.h"
#include "backend/machine/host.h"

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = { "ok", "limited", "missing" };

	return names[verdict];
}

void exam_note(struct exam *exam, enum verdict verdict, const char *remedy, const char *format, ...)
{
	char detail[512];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(detail, sizeof(detail), format, arguments);
	va_end(arguments);
	*APPEND(exam->diagnosis->checks, exam->diagnosis->count) = (struct check){
		.subject = exam->subject,
		.verdict = verdict,
		.detail = xstrdup(detail),
		.remedy = remedy ? xstrdup(remedy) : NULL,
	};
}

static void exam_processor(struct exam *exam)
{
	if (strcmp(exam->platform->id, "generic") != 0)
		exam_note(exam, VERDICT_OK, NULL, "%s", exam->platform->name);
	else
		exam_note(exam, VERDICT_LIMITED, NULL,
			  "not a Xeon that uncoretop knows, so it counts the generic core events "
			  "and what sysfs names");
}

static void exam_iommu(struct exam *exam)
{
	const struct machine *machine = exam->machine;
	size_t counts[IOMMU_UNMANAGED + 1] = { 0 };

	if (!exam_counts_stacks(exam))
		return;
	for (size_t i = 0; i < machine->device_count; i++)
		counts[machine->devices[i].iommu_mode]++;
	if (counts[IOMMU_NONE] == machine->device_count)
		exam_note(exam, VERDICT_OK, NULL, "off, so there are no translations to count");
	else
		exam_note(
			exam, VERDICT_OK, NULL,
			"%zu strict, %zu lazy, %zu pass-through and %zu VFIO devices; counted for each %s",
			counts[IOMMU_STRICT], counts[IOMMU_LAZY], counts[IOMMU_PASS_THROUGH],
			counts[IOMMU_UNMANAGED],
			machine_family(machine, "dmar") ? "stack and device" : "stack");
}

static bool has_os_counter(const struct machine *machine, const char *name)
{
	for (size_t i = 0; i < machine->os_counter_count; i++)
		if (strcmp(machine->os_counters[i].name, name) == 0)
			return true;
	return false;
}

/* The mount point exists only where both the kernel and the CPU have some feature of resctrl. */
static void exam_resctrl(struct exam *exam)
{
	const char *boot_option = ini_get(&exam->platform->ini, "kernel", "mbm_boot_option");

	if (has_os_counter(exam->machine, "os.mbm_total"))
		exam_note(exam, VERDICT_OK, NULL, "resctrl is mounted");
	else if (sysfs_exists(&exam->fs, SYSFS_RESCTRL) &&
		 !sysfs_exists(&exam->fs, SYSFS_RESCTRL "/info"))
		exam_note(exam, VERDICT_MISSING, "sudo mount -t resctrl resctrl " SYSFS_RESCTRL,
			  "resctrl is not mounted");
	else if (exam->machine->guest)
		exam_note(exam, VERDICT_MISSING, NULL,
			  "this virtual machine has no resctrl monitoring");
	else if (boot_option && *boot_option)
		exam_note(exam, VERDICT_MISSING, NULL,
			  "the kernel turns it off on this CPU unless it is booted with %s",
			  boot_option);
	else
		exam_note(exam, VERDICT_MISSING, NULL,
			  "the CPU or the kernel has no resctrl monitoring");
}

static const struct step {
	const char *subject;
	void (*run)(struct exam *exam);
	bool in_summary;
} steps[] = {
	{ "Processor", exam_processor, false },
	{ "Core counters", exam_core, true },
	{ "Uncore counters", exam_uncore, true },
	{ "Memory channels", exam_channels, false },
	{ "Socket links", exam_links, false },
	{ "PCIe stacks", exam_stacks, false },
	{ "IOMMU", exam_iommu, false },
	{ "Power", exam_power, false },
	{ "Group bandwidth", exam_resctrl, false },
	{ "Open files", exam_descriptors, false },
};

static void examine(const struct patient *patient, struct diagnosis *diagnosis, bool summary_only)
{
	struct exam exam = {
		.kernel = patient->kernel,
		.machine = patient->machine,
		.platform = patient->platform,
		.fs = { .root = patient->root },
		.watch_ns = patient->watch_ns,
		.diagnosis = diagnosis,
	};

	exam.privileges = privileges_read(&exam.fs);
	for (const struct step *step = steps; step < steps + ARRAY_SIZE(steps); step++) {
		exam.subject = step->subject;
		if (step->in_summary || !summary_only)
			step->run(&exam);
	}
	sysfs_clear(&exam.fs);
}

void diagnose(const struct patient *patient, struct diagnosis *diagnosis)
{
	examine(patient, diagnosis, false);
}

void diagnosis_clear(struct diagnosis *diagnosis)
{
	for (size_t i = 0; i < diagnosis->count; i++) {
		free(diagnosis->checks[i].detail);
		free(diagnosis->checks[i].remedy);
	}
	free(diagnosis->checks);
	*diagnosis = (struct diagnosis){ 0 };
}

char *diagnosis_summary_of(const struct patient *patient)
{
	struct diagnosis diagnosis = { 0 };
	const struct check *core;
	const struct check *uncore;
	char *line = NULL;

	examine(patient, &diagnosis, true);
	core = &diagnosis.checks[0];
	uncore = &diagnosis.checks[1];
	if (core->verdict == VERDICT_MISSING && uncore->verdict == VERDICT_MISSING)
		line = xasprintf("No hardware counters: %s", core->detail);
	else if (core->verdict == VERDICT_MISSING)
		line = xasprintf("No core counters: %s", core->detail);
	else if (uncore->verdict == VERDICT_MISSING)
		line = xasprintf("No uncore counters: %s", uncore->detail);
	diagnosis_clear(&diagnosis);
	return line;
}

char *diagnosis_summary(const struct machine *machine)
{
	struct platform *platform = platform_for(machine);
	struct patient patient = { host_kernel_new(NULL), machine, platform, "", 0 };
	char *line = diagnosis_summary_of(&patient);

	patient.kernel->ops->free(patient.kernel);
	platform_free(platform);
	return line;
}
