#include "backend/doctor/doctor.h"

#include "backend/base/clock.h"
#include "backend/sim/sim.h"
#include "tests/support/test.h"

/* Returns what becomes of an "ok" check after counting with these boxes dead. */
static struct check after_counting(const char *spec, const char *subject, const char *const *dead)
{
	struct check check = { .subject = subject, .detail = xstrdup("fine") };
	struct doctor_report report = { .checks = xmemdup(&check, sizeof(check)), .count = 1 };
	struct error err;
	struct kernel *kernel = sim_kernel_new(spec, &err);

	assert_non_null(kernel);
	for (; dead && *dead; dead++)
		sim_spoil(kernel, *dead, SIM_FAULT_DEAD);
	assert_int_equal(doctor_test_count(kernel, 100 * NS_PER_MS, &report, &err), 0);
	check = report.checks[0];
	report.checks[0].detail = NULL;
	doctor_report_clear(&report);
	return check;
}

static void assert_check(struct check check, enum verdict verdict, const char *detail)
{
	assert_int_equal(check.verdict, verdict);
	assert_contains(check.detail, detail);
	free(check.detail);
}

static void a_check_stands_only_if_its_metric_is_counted(void **state)
{
	static const char *const one[] = { "socket1/upi0", NULL };
	static const char *const both[] = { "socket0/cha1", "socket1/cha1", NULL };

	(void)state;
	assert_check(after_counting("skx:healthy", "Socket links", NULL), VERDICT_OK, "fine");
	assert_check(after_counting("skx:healthy", "Socket links", one), VERDICT_LIMITED,
		     "no upi.tx on socket1: the box's clock does not tick");
	assert_check(after_counting("skx:healthy", "Uncore counters", both), VERDICT_MISSING,
		     "no cha.requests: ");
	assert_check(after_counting("snb:healthy", "IOMMU", NULL), VERDICT_MISSING,
		     "no iommu.iotlb_hit: ");
}

/* Each of the 112 CPUs takes a read, a disable and an enable. */
static void the_overhead_is_given_in_interrupts(void **state)
{
	struct doctor_report report = { 0 };
	struct error err;

	(void)state;
	assert_int_equal(doctor_test_count(sim_kernel_new("skx:healthy", &err), 100 * NS_PER_MS,
					   &report, &err),
			 0);
	assert_string_equal(report.checks[0].subject, "Overhead");
	assert_true(strtod(strstr(report.checks[0].detail, "about ") + strlen("about "), NULL) >=
		    3 * 112);
	doctor_report_clear(&report);
}

static struct machine *(*describe_all)(struct kernel *kernel, struct error *err);

static struct machine *describe_isolated(struct kernel *kernel, struct error *err)
{
	struct machine *machine = describe_all(kernel, err);

	machine->cpus[28].isolated = true; /* This is the first CPU of socket 1. */
	return machine;
}

static void an_isolated_owner_of_the_uncore_is_named(void **state)
{
	struct doctor_report report = { 0 };
	struct error err;
	struct kernel *kernel = sim_kernel_new("skx:healthy", &err);
	struct kernel_ops ops = *kernel->ops;

	(void)state;
	describe_all = ops.describe;
	ops.describe = describe_isolated;
	kernel->ops = &ops;
	assert_int_equal(doctor_test_count(kernel, 100 * NS_PER_MS, &report, &err), 0);
	assert_contains(report.checks[report.count - 1].detail, "isolated CPU 28 owns");
	doctor_report_clear(&report);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_check_stands_only_if_its_metric_is_counted),
		cmocka_unit_test(an_isolated_owner_of_the_uncore_is_named),
		cmocka_unit_test(the_overhead_is_given_in_interrupts),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
