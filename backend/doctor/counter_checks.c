/* The doctor's checks of the core, uncore and power counters, and of the open file limit. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backend/doctor/checks.h"
#include "backend/kernel/raw_counter.h"
#include "backend/machine/clusters.h"

/* A screen opens at most about this many counters, including those that are multiplexed. */
enum { COUNTERS_PER_CPU = 16, COUNTERS_PER_BOX = 12 };

#define HOLDS_SLOTS                                                                            \
	"; the Overview, serve and record hold the slots counter, so `perf stat CMD` gets no " \
	"top-down beside them unless -m leaves out tma.*"

static int first_housekeeping_cpu(const struct machine *machine, const struct pmu *pmu)
{
	for (size_t i = 0; i < pmu->cpu_count; i++)
		if (!machine_cpu(machine, pmu->cpus[i])->isolated)
			return pmu->cpus[i];
	if (pmu->cpu_count > 0)
		return pmu->cpus[0];
	for (size_t i = 0; i < machine->cpu_count; i++)
		if (!machine->cpus[i].isolated)
			return machine->cpus[i].id;
	return machine->cpus->id;
}

/* Returns an event that must exist: a sysfs alias, or code 0, which is the clock on most boxes. */
static const char *known_event(const struct pmu_family *family)
{
	static const char *const preferred[] = { "instructions", "inst_retired", "energy-pkg" };

	for (size_t i = 0; i < ARRAY_SIZE(preferred); i++)
		if (family_alias(family, preferred[i]))
			return preferred[i];
	return family->alias_count > 0 ? family->aliases->name : "config=0";
}

/* Opens one counter on the family's first PMU. On failure, it adds a check with the reason. */
static bool opens(struct doctor_ctx *ctx, const struct pmu_family *family)
{
	struct counter_site site = { family, family->pmus,
				     first_housekeeping_cpu(ctx->machine, family->pmus) };
	int fd = raw_counter_open(ctx->kernel, site, known_event(family));
	struct denial denial;

	if (fd >= 0) {
		ctx->kernel->ops->close(ctx->kernel, fd);
		return true;
	}
	denial = privileges_explain(&ctx->privileges, fd);
	doctor_note(ctx, VERDICT_MISSING, denial.remedy, "%s", denial.reason);
	free(denial.reason);
	return false;
}

/* Adds a check and returns true if a PMU is absent for a reason that applies to every PMU. */
static bool explain_no_pmu(struct doctor_ctx *ctx)
{
	if (ctx->machine->guest)
		doctor_note(ctx, VERDICT_MISSING, NULL,
			    "the hypervisor gives this virtual machine none");
	else if (ctx->machine->family_count == 0)
		doctor_note(ctx, VERDICT_MISSING, NULL,
			    "/sys lists no PMU: the kernel is built without perf, "
			    "or a sandbox hides it");
	return ctx->machine->guest || ctx->machine->family_count == 0;
}

void check_core(struct doctor_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	const struct pmu_family *family = machine_family(machine, "cpu");
	size_t isolated = 0;
	char *skipped_cpus;

	if (!family && !explain_no_pmu(ctx))
		doctor_note(ctx, VERDICT_MISSING, "sudo dmesg | grep -i 'performance events'",
			    "the kernel found no core PMU");
	if (!family || !opens(ctx, family))
		return;
	if (after_prefix(sysfs_text(&ctx->fs, "/sys/bus/event_source/devices/cpu/caps/pmu_name"),
			 "generic_arch")) {
		doctor_note(ctx, VERDICT_LIMITED, NULL,
			    "the kernel is older than the CPU, so it may put cache and stall "
			    "events on counters that cannot count them; upgrade the kernel");
		return;
	}
	for (size_t i = 0; i < machine->cpu_count; i++)
		isolated += machine->cpus[i].isolated;
	skipped_cpus = xasprintf(
		"; %zu isolated or nohz_full CPUs are skipped unless -C names them", isolated);
	doctor_note(ctx, VERDICT_OK, NULL, "on %zu CPUs%s%s%s", machine->cpu_count - isolated,
		    isolated ? skipped_cpus : "",
		    machine->nmi_watchdog ? "; the NMI watchdog holds one counter" : "",
		    family_alias(family, "topdown-retiring") ? HOLDS_SLOTS : "");
	free(skipped_cpus);
}

static void explain_no_uncore(struct doctor_ctx *ctx)
{
	if (strcmp(ctx->machine->vendor, "GenuineIntel") != 0)
		doctor_note(ctx, VERDICT_MISSING, NULL,
			    "only Intel's are built in; -e counts any PMU that sysfs lists");
	else if (!sysfs_exists(&ctx->fs, "/sys/module/intel_uncore"))
		doctor_note(
			ctx, VERDICT_MISSING,
			"sudo modprobe intel_uncore   # \"No such device\" means: too old a kernel",
			"intel_uncore is not loaded, or the kernel is older than the CPU");
	else
		doctor_note(ctx, VERDICT_MISSING, "sudo dmesg | grep -i uncore",
			    "the kernel's driver found none, so it is probably older than the CPU");
}

void check_uncore(struct doctor_ctx *ctx)
{
	static const enum place_kind kinds[] = { PLACE_CHA, PLACE_IMC, PLACE_UPI, PLACE_STACK };
	const struct machine *machine = ctx->machine;
	/* The memory controllers are tried first, because sysfs names their events. */
	const struct pmu_family *family = machine_family_of_kind(machine, PLACE_IMC);
	struct text boxes = { 0 };

	for (size_t i = 0; !family && i < machine->family_count; i++)
		if (after_prefix(machine->families[i].name, "uncore_"))
			family = &machine->families[i];
	if (!family && !explain_no_pmu(ctx))
		explain_no_uncore(ctx);
	if (!family || !opens(ctx, family))
		return;
	ctx->report->uncore = true;
	if (machine_family(ctx->machine, "uncore_type_0")) {
		doctor_note(ctx, VERDICT_LIMITED, NULL,
			    "the kernel is older than the CPU, so its boxes have no names and "
			    "take only the simplest events");
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		family = machine_family_of_kind(machine, kinds[i]);
		if (family)
			text_printf(&boxes, "%s%zu %s", boxes.length ? ", " : "", family->pmu_count,
				    after_prefix(family->name, "uncore_"));
	}
	text_add(&boxes, boxes.length ? " boxes per socket" : "those that sysfs names");
	doctor_note(ctx, VERDICT_OK, NULL, "%s", boxes.bytes);
	text_clear(&boxes);
}

/* Returns true if the platform is a known server, and its uncore counters can be opened. */
static bool is_xeon(const struct doctor_ctx *ctx)
{
	return ini_get(&ctx->platform->ini, "platform", "server") && ctx->report->uncore;
}

void check_channels(struct doctor_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	const char *as_root = privileges_root_remedy(&ctx->privileges);

	if (!is_xeon(ctx))
		return;
	if (!machine_family_of_kind(machine, PLACE_IMC))
		doctor_note(ctx, VERDICT_MISSING, NULL,
			    "the firmware hides the memory controllers' counters; look for a "
			    "setting that shows the uncore's or performance monitoring devices");
	else if (machine->dimm_mts > 0)
		doctor_note(ctx, VERDICT_OK, NULL, "%s-%d", machine->dimm_type, machine->dimm_mts);
	else
		doctor_note(ctx, VERDICT_LIMITED, as_root, "the DIMMs' speed is unknown, as %s",
			    as_root ? "only root may read SMBIOS" : "SMBIOS does not give it");
}

static int boxes_without_node(const struct machine *machine, enum place_kind kind)
{
	int count = 0;

	FOR_EACH_PLACE(box, machine->kinds[kind])
		count += places_have_nodes(machine, kind) && !box->node;
	return count;
}

void check_nodes(struct doctor_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	int unplaced =
		boxes_without_node(machine, PLACE_IMC) + boxes_without_node(machine, PLACE_CHA);

	if (!is_xeon(ctx))
		return;
	if (clusters_need_calibration(machine))
		doctor_note(
			ctx, VERDICT_LIMITED,
			"sudo uncoretop calibrate   # saturates memory; prints lines for the config",
			"%d per socket, but it is unknown which channels serve each, so nodes "
			"have no mem.* values",
			clusters_per_socket(machine));
	else if (unplaced > 0)
		doctor_note(
			ctx, VERDICT_OK, NULL,
			"%d per socket; [clusters] gives %d boxes no node, so nodes have values "
			"only while those boxes are empty",
			clusters_per_socket(machine), unplaced);
	else if (places_have_nodes(machine, PLACE_IMC))
		doctor_note(ctx, VERDICT_OK, NULL, "%d per socket, with known channels%s",
			    clusters_per_socket(machine),
			    places_have_nodes(machine, PLACE_CHA) ? " and slices" : "");
}

void check_links(struct doctor_ctx *ctx)
{
	const struct pmu_family *family = machine_family_of_kind(ctx->machine, PLACE_UPI);

	if (!is_xeon(ctx) || ctx->machine->kinds[PLACE_SOCKET].count < 2)
		return;
	if (!family)
		doctor_note(ctx, VERDICT_MISSING, NULL,
			    "the kernel lists none: it is too old, or the firmware hides them");
	else if (family_defect(family))
		doctor_note(ctx, VERDICT_MISSING, NULL, "%s", family_defect(family));
	else
		doctor_note(ctx, VERDICT_OK, NULL, "up to %zu per socket", family->pmu_count);
}

void check_power(struct doctor_ctx *ctx)
{
	const struct pmu_family *family = machine_family(ctx->machine, "power");
	const struct os_counter *powercap = doctor_os_counter(ctx, "os.energy_package");
	int fd = powercap ? ctx->kernel->ops->open_file(ctx->kernel, powercap->path) : -ENOENT;

	if (fd >= 0)
		ctx->kernel->ops->close(ctx->kernel, fd);
	if (fd >= 0)
		doctor_note(ctx, VERDICT_OK, NULL, "RAPL%s", family ? "" : ", through powercap");
	else if (family && family_alias(family, "energy-pkg")) {
		if (opens(ctx, family))
			doctor_note(ctx, VERDICT_OK, NULL, "RAPL");
	} else if (fd != -ENOENT)
		doctor_note(ctx, VERDICT_MISSING, privileges_root_remedy(&ctx->privileges),
			    "there is no power PMU, and only root may read powercap");
	else if (ctx->machine->guest)
		doctor_note(ctx, VERDICT_MISSING, NULL, "a virtual machine has no energy counters");
	else
		doctor_note(ctx, VERDICT_MISSING,
			    *ctx->machine->vendor ? "sudo modprobe -a rapl intel_rapl_msr" : NULL,
			    "the kernel has neither a power PMU nor powercap");
}

void check_descriptors(struct doctor_ctx *ctx)
{
	const struct machine *machine = ctx->machine;
	const struct place_range *kinds = machine->kinds;
	size_t limit = ctx->kernel->ops->descriptor_limit(ctx->kernel);
	size_t boxes = kinds[PLACE_CHA].count + kinds[PLACE_IMC].count + kinds[PLACE_UPI].count +
		       kinds[PLACE_STACK].count;
	size_t needed = machine->cpu_count * COUNTERS_PER_CPU + boxes * COUNTERS_PER_BOX;
	char *remedy = xasprintf("sudo prlimit --nofile=%zu uncoretop", 4 * needed);

	if (needed <= limit)
		doctor_note(ctx, VERDICT_OK, NULL,
			    "room for %zu counters; a screen takes about %zu", limit, needed);
	else
		doctor_note(ctx, VERDICT_LIMITED, remedy,
			    "the hard limit leaves room for %zu counters, and a screen takes "
			    "about %zu",
			    limit, needed);
	free(remedy);
}
