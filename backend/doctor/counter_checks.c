/* The checks on what is counted through perf_event. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backend/doctor/checks.h"
#include "backend/kernel/raw_counter.h"

/* Counters that the screens take at most, over all their turns. */
enum { COUNTERS_A_CPU = 16, COUNTERS_A_BOX = 12 };

static int first_busy_cpu(const struct machine *machine, const struct pmu *pmu)
{
	for (size_t i = 0; i < pmu->cpu_count; i++)
		if (!machine_cpu(machine, pmu->cpus[i])->quiet)
			return pmu->cpus[i];
	if (pmu->cpu_count > 0)
		return pmu->cpus[0];
	for (size_t i = 0; i < machine->cpu_count; i++)
		if (!machine->cpus[i].quiet)
			return machine->cpus[i].id;
	return machine->cpus->id;
}

/* An event that the family surely has: one that sysfs names, or code 0, a clock on most boxes. */
static const char *sure_event(const struct pmu_family *family)
{
	static const char *const favourites[] = { "instructions", "inst_retired", "energy-pkg" };

	for (size_t i = 0; i < ARRAY_SIZE(favourites); i++)
		if (family_alias(family, favourites[i]))
			return favourites[i];
	return family->alias_count > 0 ? family->aliases->name : "config=0";
}

/* Tries the family's first PMU, and notes why if the kernel refuses. */
static bool opens(struct exam *exam, const struct pmu_family *family)
{
	struct probe_site site = { family, family->pmus,
				   first_busy_cpu(exam->machine, family->pmus) };
	int fd = probe_open(exam->kernel, site, sure_event(family));
	struct refusal refusal;

	if (fd >= 0) {
		exam->kernel->ops->close(exam->kernel, fd);
		return true;
	}
	refusal = privileges_explain(&exam->privileges, fd);
	exam_note(exam, VERDICT_MISSING, refusal.remedy, "%s", refusal.reason);
	free(refusal.reason);
	return false;
}

/* True, with a note, if there is no PMU at all, not even the one for software events. */
static bool lacks_perf(struct exam *exam)
{
	if (exam->machine->family_count > 0)
		return false;
	exam_note(exam, VERDICT_MISSING, NULL,
		  "/sys lists no PMU: the kernel is built without perf, or a sandbox hides it");
	return true;
}

static bool lacks_in_guest(struct exam *exam)
{
	if (exam->machine->guest)
		exam_note(exam, VERDICT_MISSING, NULL, "this virtual machine is given none");
	return exam->machine->guest;
}

void exam_core(struct exam *exam)
{
	const struct machine *machine = exam->machine;
	const struct pmu_family *family = machine_family(machine, "cpu");
	size_t quiet = 0;
	char *left_alone;

	if (!family) {
		if (!lacks_in_guest(exam) && !lacks_perf(exam))
			exam_note(exam, VERDICT_MISSING,
				  "sudo dmesg | grep -i 'performance events'",
				  "the kernel found no core PMU");
		return;
	}
	if (!opens(exam, family))
		return;
	if (after_prefix(sysfs_text(&exam->fs, "/sys/bus/event_source/devices/cpu/caps/pmu_name"),
			 "generic_arch")) {
		exam_note(
			exam, VERDICT_LIMITED, NULL,
			"the kernel is older than the CPU, so it may put cache and stall events on "
			"counters that cannot count them; upgrade the kernel");
		return;
	}
	for (size_t i = 0; i < machine->cpu_count; i++)
		quiet += machine->cpus[i].quiet;
	left_alone =
		xasprintf("; %zu isolated or nohz_full are left alone unless -C names them", quiet);
	exam_note(exam, VERDICT_OK, NULL, "on %zu CPUs%s%s", machine->cpu_count - quiet,
		  quiet ? left_alone : "",
		  machine->nmi_watchdog ? "; the NMI watchdog holds one counter" : "");
	free(left_alone);
}

static void explain_no_uncore(struct exam *exam)
{
	const struct machine *machine = exam->machine;

	if (lacks_in_guest(exam) || lacks_perf(exam))
		return;
	if (strcmp(machine->vendor, "GenuineIntel") != 0)
		exam_note(exam, VERDICT_MISSING, NULL,
			  "only Intel's are built in; -e counts any PMU that sysfs lists");
	else if (!sysfs_exists(&exam->fs, "/sys/module/intel_uncore"))
		exam_note(
			exam, VERDICT_MISSING,
			"sudo modprobe intel_uncore   # \"No such device\" means: too old a kernel",
			"intel_uncore is not loaded, or the kernel is older than the CPU");
	else
		exam_note(exam, VERDICT_MISSING, "sudo dmesg | grep -i uncore",
			  "the kernel's driver found none, so it is probably older than the CPU");
}

/* The memory controllers if they are there, as sysfs names their events. */
static const struct pmu_family *first_uncore_family(const struct machine *machine)
{
	const struct pmu_family *family = machine_family_of_kind(machine, PLACE_IMC);

	for (size_t i = 0; !family && i < machine->family_count; i++)
		if (after_prefix(machine->families[i].name, "uncore_"))
			family = &machine->families[i];
	return family;
}

static char *list_boxes(const struct machine *machine)
{
	static const enum place_kind kinds[] = { PLACE_CHA, PLACE_IMC, PLACE_UPI, PLACE_STACK };
	struct text list = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		const struct pmu_family *family = machine_family_of_kind(machine, kinds[i]);

		if (family)
			text_printf(&list, "%s%zu %s", list.length ? ", " : "", family->pmu_count,
				    after_prefix(family->name, "uncore_"));
	}
	text_add(&list, list.length ? " boxes a socket" : "those that sysfs names");
	return text_take(&list);
}

void exam_uncore(struct exam *exam)
{
	const struct pmu_family *family = first_uncore_family(exam->machine);
	char *boxes;

	if (!family) {
		explain_no_uncore(exam);
		return;
	}
	if (!opens(exam, family))
		return;
	exam->diagnosis->uncore = true;
	if (machine_family(exam->machine, "uncore_type_0")) {
		exam_note(exam, VERDICT_LIMITED, NULL,
			  "the kernel is older than the CPU, so its boxes have no names and "
			  "take only the simplest events");
		return;
	}
	boxes = list_boxes(exam->machine);
	exam_note(exam, VERDICT_OK, NULL, "%s", boxes);
	free(boxes);
}

/* Whether the platform file knows a server's uncore, and some of it can be counted. */
static bool is_xeon(const struct exam *exam)
{
	return ini_get(&exam->platform->ini, "platform", "server") && exam->diagnosis->uncore;
}

void exam_channels(struct exam *exam)
{
	const struct machine *machine = exam->machine;

	if (!is_xeon(exam))
		return;
	if (!machine_family_of_kind(machine, PLACE_IMC))
		exam_note(exam, VERDICT_MISSING, NULL,
			  "the firmware hides the memory controllers' counters; look for a "
			  "setting that shows the uncore's or performance monitoring devices");
	else if (machine->dimm_mts > 0)
		exam_note(exam, VERDICT_OK, NULL, "%s-%d", machine->dimm_type, machine->dimm_mts);
	else
		exam_note(exam, VERDICT_LIMITED, privileges_root_remedy(&exam->privileges),
			  "the DIMMs' speed is unknown, as %s",
			  privileges_root_remedy(&exam->privileges) ? "only root may read SMBIOS"
								    : "SMBIOS does not give it");
}

void exam_links(struct exam *exam)
{
	const struct pmu_family *family = machine_family_of_kind(exam->machine, PLACE_UPI);

	if (!is_xeon(exam) || exam->machine->kinds[PLACE_SOCKET].count < 2)
		return;
	if (!family)
		exam_note(
			exam, VERDICT_MISSING, NULL,
			"the kernel lists none: it is too old for them, or the firmware hides them");
	else if (family_defect(family))
		exam_note(exam, VERDICT_MISSING, NULL, "%s", family_defect(family));
	else
		exam_note(exam, VERDICT_OK, NULL, "up to %zu a socket", family->pmu_count);
}

/* 0 if powercap gives the package's energy, and else -errno. */
static int try_powercap(const struct exam *exam)
{
	for (size_t i = 0; i < exam->machine->os_counter_count; i++) {
		const struct os_counter *counter = &exam->machine->os_counters[i];
		int fd;

		if (strcmp(counter->name, "os.energy_package") != 0)
			continue;
		fd = exam->kernel->ops->open_file(exam->kernel, counter->path);
		if (fd < 0)
			return fd;
		exam->kernel->ops->close(exam->kernel, fd);
		return 0;
	}
	return -ENOENT;
}

void exam_power(struct exam *exam)
{
	const struct pmu_family *family = machine_family(exam->machine, "power");
	int status = try_powercap(exam);

	if (status == 0)
		exam_note(exam, VERDICT_OK, NULL, "RAPL%s", family ? "" : ", through powercap");
	else if (family && family_alias(family, "energy-pkg")) {
		if (opens(exam, family))
			exam_note(exam, VERDICT_OK, NULL, "RAPL");
	} else if (status != -ENOENT)
		exam_note(exam, VERDICT_MISSING, privileges_root_remedy(&exam->privileges),
			  "there is no power PMU, and only root may read powercap");
	else if (exam->machine->guest)
		exam_note(exam, VERDICT_MISSING, NULL, "a virtual machine has no energy counters");
	else
		exam_note(exam, VERDICT_MISSING,
			  *exam->machine->vendor ? "sudo modprobe -a rapl intel_rapl_msr" : NULL,
			  "the kernel offers neither a power PMU nor powercap");
}

void exam_descriptors(struct exam *exam)
{
	const struct machine *machine = exam->machine;
	const struct place_range *kinds = machine->kinds;
	size_t limit = exam->kernel->ops->descriptor_limit(exam->kernel);
	size_t boxes = kinds[PLACE_CHA].count + kinds[PLACE_IMC].count + kinds[PLACE_UPI].count +
		       kinds[PLACE_STACK].count;
	size_t need = machine->cpu_count * COUNTERS_A_CPU + boxes * COUNTERS_A_BOX;
	char *remedy = xasprintf("sudo prlimit --nofile=%zu uncoretop", 4 * need);

	if (need <= limit)
		exam_note(exam, VERDICT_OK, NULL, "room for %zu counters; a screen takes about %zu",
			  limit, need);
	else
		exam_note(
			exam, VERDICT_LIMITED, remedy,
			"the hard limit leaves room for %zu counters, and a screen takes about %zu",
			limit, need);
	free(remedy);
}
