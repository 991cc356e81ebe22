#include "backend/doctor/doctor.h"

#include <errno.h>

#include "backend/machine/host.h"
#include "backend/machine/json.h"
#include "tests/support/fake_kernel.h"
#include "tests/support/test.h"

enum { ICE_LAKE = 0x6a, EMERALD_RAPIDS = 0xcf, UNKNOWN_MODEL = 0xfe };

#define PERFMON "4000000000"
#define SYS_ADMIN "200000"

static void set_process(const struct tree *tree, int uid, const char *capabilities, int seccomp)
{
	char *status = xasprintf("Name:\tx\nUid:\t%d\t%d\nCapEff:\t%s\nSeccomp:\t%d", uid, uid,
				 capabilities, seccomp);

	tree_text(tree, status, "/proc/self/status");
	free(status);
}

static void add_core(const struct tree *tree, int model)
{
	tree_server(tree, model);
	tree_pmu(tree, "cpu", 4, NULL);
	set_process(tree, 0, SYS_ADMIN, 0);
}

static void add_xeon(const struct tree *tree)
{
	add_core(tree, ICE_LAKE);
	tree_pmu(tree, "uncore_cha_0", 10, "0,2");
	tree_pmu(tree, "uncore_imc_0", 11, "0,2");
}

/* Returns one "verdict subject: detail $ remedy" line per check, then the summary and `uncore`. */
static char *run_checks(struct fake_kernel *fake, const struct tree *tree)
{
	struct machine *machine = fake_kernel_describe(fake);
	const struct platform *platform = platform_for(machine);
	struct doctor_input input = { fake->kernel, machine, platform, tree->root, 0 };
	char *summary = doctor_summary_of(&input);
	struct doctor_report report = { 0 };
	struct text text = { 0 };

	doctor_run(&input, &report);
	for (size_t i = 0; i < report.count; i++) {
		const struct check *check = &report.checks[i];

		text_printf(&text, "%s %s: %s $ %s\n", verdict_name(check->verdict), check->subject,
			    check->detail, check->remedy ? check->remedy : "-");
	}
	text_printf(&text, "[%s] uncore=%d", summary ? summary : "", report.uncore);
	free(summary);
	doctor_report_clear(&report);
	machine_unref(machine);
	fake_kernel_free(fake);
	return text_take(&text);
}

static void assert_says_when_refused(const struct tree *tree, int denial, const char *part)
{
	struct fake_kernel *fake = fake_kernel_new(tree, NULL);
	char *text;

	fake->open_error = denial;
	text = run_checks(fake, tree);
	assert_contains(text, part);
	free(text);
}

static void assert_reports(const struct tree *tree, const char *part)
{
	assert_says_when_refused(tree, 0, part);
}

static void a_working_xeon_has_no_summary(void **state)
{
	add_xeon(*state);
	tree_text(*state, "0", SYSFS_CPUS "/isolated");
	assert_reports(*state, "ok Processor: Ice Lake");
	assert_reports(*state, "ok Core counters: on 3 CPUs; 1 isolated");
	assert_reports(*state, "ok Uncore counters: 1 cha, 1 imc boxes per socket");
	assert_reports(*state, "[] uncore=1");
}

static void a_guest_is_told_from_bare_metal(void **state)
{
	add_core(*state, ICE_LAKE);
	assert_reports(
		*state,
		"not loaded, or the kernel is older than the CPU $ sudo modprobe intel_uncore");
	tree_text(*state, "", "/sys/module/intel_uncore/refcnt");
	assert_reports(*state,
		       "[No uncore counters: the kernel's driver found none, so it is probably "
		       "older than the CPU] uncore=0");
	tree_text(*state, "vendor_id\t: AuthenticAMD", "/proc/cpuinfo");
	assert_reports(*state, "only Intel's are built in");
	tree_remove(*state, SYSFS_PMUS "/cpu");
	assert_reports(*state, "[No hardware counters: /sys lists no PMU");
	tree_pmu(*state, "software", 1, NULL);
	assert_reports(*state, "the kernel found no core PMU");
	tree_text(*state, "vendor_id\t: GenuineIntel\nflags\t\t: fpu hypervisor", "/proc/cpuinfo");
	assert_reports(
		*state,
		"[No hardware counters: the hypervisor gives this virtual machine none] uncore=0");
}

static void nameless_boxes_mean_an_old_kernel(void **state)
{
	add_core(*state, UNKNOWN_MODEL);
	tree_pmu(*state, "uncore_type_0_0", 10, "0,2");
	assert_reports(*state, "limited Processor");
	assert_reports(*state, "limited Uncore counters: the kernel is older than the CPU");
	assert_reports(*state, "uncore=1");
}

static void a_generic_core_pmu_means_an_old_kernel(void **state)
{
	add_xeon(*state);
	tree_text(*state, "icelake", SYSFS_PMUS "/cpu/caps/pmu_name");
	assert_reports(*state, "ok Core counters");
	tree_text(*state, "generic_arch_v5+", SYSFS_PMUS "/cpu/caps/pmu_name");
	assert_reports(*state, "limited Core counters: the kernel is older than the CPU");
}

static void each_denial_has_its_own_cause(void **state)
{
	static const struct {
		int code;
		int paranoid;
		int uid;
		int seccomp;
		const char *capabilities;
		const char *metrics;
	} cases[] = {
		{ EACCES, 2, 1000, 0, "0", "is 2, which requires CAP_PERFMON $ sudo uncoretop" },
		{ EACCES, 2, 0, 2, "0", "requires CAP_PERFMON $ docker run --cap-add PERFMON" },
		{ EACCES, 3, 1000, 0, PERFMON,
		  "CAP_SYS_ADMIN; CAP_PERFMON is not enough $ sudo unc" },
		{ EACCES, 4, 0, 0, "0",
		  "is 4, which requires CAP_SYS_ADMIN $ docker run --cap-add SYS_ADMIN" },
		{ EACCES, 2, 1000, 0, PERFMON, "a security module" },
		{ EACCES, -1, 1000, 0, "0", "a security module" },
		{ EPERM, 2, 0, 2, "0", "a seccomp filter blocks" },
		{ ENOSYS, 2, 0, 0, "0", "this kernel has no perf_event_open" },
		{ EMFILE, 4, 1000, 0, "0", "the limit on open files is used up $ sudo prlimit" },
		{ EINVAL, 2, 0, 0, SYS_ADMIN, "the kernel refuses them" },
	};

	add_xeon(*state);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		set_process(*state, cases[i].uid, cases[i].capabilities, cases[i].seccomp);
		tree_number(*state, cases[i].paranoid, "/proc/sys/kernel/perf_event_paranoid");
		assert_says_when_refused(*state, -cases[i].code, cases[i].metrics);
	}
	tree_text(*state, "         0       1000          1", "/proc/self/uid_map");
	assert_says_when_refused(*state, -EACCES, "user namespace do not count] uncore=0");
}

static void boxes_that_a_xeon_lacks_are_named(void **state)
{
	add_xeon(*state);
	assert_reports(*state, "missing Socket links: the kernel lists none");
	assert_reports(*state, "speed is unknown, as SMBIOS does not give it $ -");
	set_process(*state, 1000, PERFMON, 0);
	assert_reports(*state, "only root may read SMBIOS $ sudo uncoretop");
	tree_remove(*state, SYSFS_PMUS "/uncore_imc_0");
	assert_reports(*state, "missing Memory channels: the firmware hides");
}

static void power_and_resctrl_have_their_commands(void **state)
{
	add_xeon(*state);
	assert_reports(*state, "neither a power PMU nor powercap $ sudo modprobe");
	assert_reports(*state, "has no resctrl monitoring $ -");
	tree_text(*state, "package-0", "/sys/class/powercap/intel-rapl:0/name");
	tree_number(*state, 1, "/sys/class/powercap/intel-rapl:0/energy_uj");
	tree_text(*state, "", SYSFS_RESCTRL "/placeholder");
	assert_reports(*state, "ok Power: RAPL, through powercap");
	assert_reports(*state,
		       "resctrl is not mounted $ sudo mount -t resctrl resctrl /sys/fs/resctrl");
	tree_number(*state, 1, SYSFS_RESCTRL "/mon_data/mon_L3_00/mbm_total_bytes");
	assert_reports(*state, "ok Group bandwidth");
}

static void too_few_descriptors_are_not_blamed_on_permissions(void **state)
{
	struct fake_kernel *fake = fake_kernel_new(*state, NULL);
	char *text;

	add_xeon(*state);
	fake->descriptor_limit = 20;
	text = run_checks(fake, *state);
	assert_contains(text, "limited Open files: the hard limit leaves room for 20 counters");
	assert_contains(text, "$ sudo prlimit --nofile=");
	free(text);
}

static void nodes_with_unknown_channels_need_calibration(void **state)
{
	set_process(*state, 0, SYS_ADMIN, 0);
	tree_clustered_server(*state, ICE_LAKE, 8);
	assert_reports(*state, "limited Sub-NUMA nodes: 2 per socket, but it is unknown");
	assert_reports(*state, "$ sudo uncoretop calibrate");
	tree_clustered_server(*state, EMERALD_RAPIDS, 8);
	assert_reports(*state, "ok Sub-NUMA nodes: 2 per socket, with known channels $ -");
}

static void stacks_say_where_their_mapping_came_from(void **state)
{
	add_xeon(*state);
	tree_register_stack(*state, "0000:30", 2, 1);
	tree_nic(*state, "0000:30", 2, 0x31, "eth0");
	assert_reports(*state, "ok PCIe stacks: 1 mapped by the processor's registers $ -");
	assert_reports(*state, "ok IOMMU: off");
	tree_text(*state, "DMA", SYSFS_PCI "/0000:31:00.0/iommu_group/type");
	assert_reports(*state, "ok IOMMU: 1 strict, 0 lazy");
	tree_remove(*state, SYSFS_PCI "/0000:30:00.0/config");
	assert_reports(*state, "no IIO box is known to count 0000:30: name the box in the config");
	set_process(*state, 1000, PERFMON, 0);
	assert_reports(*state, "registers require CAP_SYS_ADMIN $ sudo uncoretop");
}

static void a_bug_report_rebuilds_the_machine_without_its_names(void **state)
{
	struct check check = { .subject = "Power",
			       .verdict = VERDICT_OK,
			       .detail = (char[]){ "RAPL" } };
	struct doctor_input input = { 0 };
	struct machine *machine;
	struct machine *rebuilt;
	struct error err;
	json_t *report;
	char *text;

	add_xeon(*state);
	tree_bus(*state, "0000:30", "0-1");
	tree_nic(*state, "0000:30", 2, 0x31, "secret-lan");
	tree_number(*state, 1, SYSFS_RESCTRL "/mon_data/mon_L3_00/mbm_total_bytes");
	tree_number(*state, 1, SYSFS_RESCTRL "/secret-job/mon_data/mon_L3_00/mbm_total_bytes");
	input.machine = machine = tree_machine(*state, NULL);
	input.platform = platform_for(machine);
	*APPEND(machine->targets, machine->target_count) = xstrdup("cgroup/secret.service");
	report = bug_report_new(&input, &(struct doctor_report){ &check, 1, true });
	text = json_dumps(report, 0);
	assert_null(strstr(text, "secret"));
	assert_contains(text,
			"{\"subject\": \"Power\", \"verdict\": \"ok\", \"detail\": \"RAPL\"}");
	rebuilt = machine_from_json(json_object_get(report, "machine"), &err);
	assert_non_null(rebuilt);
	machine_index_places(rebuilt);
	assert_int_equal(rebuilt->place_count, machine->place_count);
	for (size_t i = 0; i < rebuilt->os_counter_count; i++)
		assert_non_null(machine_place(rebuilt, rebuilt->os_counters[i].place));
	machine_unref(rebuilt);
	free(text);
	json_decref(report);
	machine_unref(machine);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(a_working_xeon_has_no_summary),
		tree_test(a_guest_is_told_from_bare_metal),
		tree_test(nameless_boxes_mean_an_old_kernel),
		tree_test(a_generic_core_pmu_means_an_old_kernel),
		tree_test(each_denial_has_its_own_cause),
		tree_test(boxes_that_a_xeon_lacks_are_named),
		tree_test(power_and_resctrl_have_their_commands),
		tree_test(too_few_descriptors_are_not_blamed_on_permissions),
		tree_test(nodes_with_unknown_channels_need_calibration),
		tree_test(stacks_say_where_their_mapping_came_from),
		tree_test(a_bug_report_rebuilds_the_machine_without_its_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
