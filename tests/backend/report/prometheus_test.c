#include "backend/report/prometheus.h"

#include "backend/report/labels.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

#define MISSED "uncoretop_missed_seconds_total{metric=\"mem.read\",demo=\"true\"}"
#define SOCKET0_READS "uncoretop_mem_read_bytes_total{socket=\"0\",demo=\"true\"}"

struct exporter {
	struct simulated *simulated;
	struct findings *findings;
	struct metric_set metrics;
	struct exposition *exposition;
};

static void start(struct exporter *exporter, const char *spec, const char *globs)
{
	struct simulated *simulated = simulated_new(spec);
	struct error err;

	*exporter = (struct exporter){ .simulated = simulated,
				       .findings = findings_new(simulated->catalog) };
	assert_int_equal(metric_set_add_globs(&exporter->metrics, simulated->catalog, globs,
					      KINDS_ALL, &err),
			 0);
	simulated_set_metrics(simulated, globs, KINDS_ALL, 1);
	exporter->exposition = exposition_new(simulated->model, exporter->findings,
					      &exporter->metrics, "demo", &err);
	assert_non_null(exporter->exposition);
}

static const char *advance(struct exporter *exporter, int intervals)
{
	while (intervals-- > 0) {
		simulated_run(exporter->simulated, 1);
		findings_update(exporter->findings, exporter->simulated->model);
		exposition_add(exporter->exposition);
	}
	return exposition_page(exporter->exposition)->bytes;
}

static void finish(struct exporter *exporter)
{
	exposition_free(exporter->exposition);
	metric_set_clear(&exporter->metrics);
	findings_free(exporter->findings);
	simulated_free(exporter->simulated);
}

/* Returns NAN if the page has no such series. */
static double sample(const char *page, const char *series)
{
	const char *line = strstr(page, series);

	return line ? strtod(line + strlen(series), NULL) : NAN;
}

static void test_values_are_in_base_units_and_labelled(void **state)
{
	struct exporter exporter;
	struct kernel *kernel;
	const char *page;

	(void)state;
	start(&exporter, "icx:pcie-link-downgraded",
	      "mem.read,cha.miss_latency,pcie.in.write,power.package");
	kernel = exporter.simulated->kernel;
	assert_null(strstr(advance(&exporter, 0), "mem_read"));
	page = advance(&exporter, 1);
	assert_near(sample(page, SOCKET0_READS) / sim_truth(kernel, "mem.read", "socket0"), 1,
		    0.01);
	assert_near(sample(page, "uncoretop_cha_miss_latency_system_seconds{demo=\"true\"}") /
			    sim_truth(kernel, "cha.miss_latency", "system"),
		    1e-9, 3e-11);
	assert_near(sample(page, "uncoretop_pcie_in_write_by_stack_bytes_total{socket=\"0\","
				 "stack=\"0000:30\",device=\"eth0\",demo=\"true\"}") /
			    sim_truth(kernel, "pcie.in.write", "socket0/pci0000:30"),
		    1, 0.02);
	assert_contains(page, "# TYPE uncoretop_power_package_joules_total counter\n");
	page = advance(&exporter, 5);
	assert_contains(page, "uncoretop_finding{id=\"pcie-link-downgraded\",place=\"socket1/");
	assert_near(sample(page, "_watched{id=\"ddio-misses\",demo=\"true\"}"), 0, 0);
	for (const char *line = page; *line; line = strchr(line, '\n') + 1)
		assert_true(*line == '#' ||
			    memmem(line, strcspn(line, "\n"), "demo=\"true\"} ", 13));
	finish(&exporter);
}

static void test_totals_hold_through_bad_counts_and_hotplug(void **state)
{
	struct exporter exporter;
	double truth = 0, last = 0;
	int absent = 0;

	(void)state;
	start(&exporter, "icx:healthy", "mem.read");
	for (int i = 0; i < 16; i++) {
		struct kernel *kernel = exporter.simulated->kernel;
		double total;

		if (i == 3)
			sim_spoil(kernel, "socket0/imc1", SIM_FAULT_BACKWARDS);
		if (i == 6 || i == 10)
			sim_set_online(kernel, "socket1", i == 10);
		total = sample(advance(&exporter, 1), SOCKET0_READS);
		truth += sim_truth(kernel, "mem.read", "socket0");
		absent += isnan(total) != 0;
		assert_true(isnan(total) || total > last);
		last = fmax(last, total);
		if (i == 8)
			assert_null(strstr(advance(&exporter, 0), "bytes_total{socket=\"1\""));
	}
	assert_int_equal(absent, 1);
	assert_near(last / truth, 1, 0.02);
	assert_near(sample(advance(&exporter, 0), MISSED), 0, 0);
	assert_contains(advance(&exporter, 0), "bytes_total{socket=\"1\"");
	finish(&exporter);
}

static void test_a_long_gap_is_reported_and_not_estimated(void **state)
{
	struct exporter exporter;
	double before, second;
	const char *page;

	(void)state;
	start(&exporter, "icx:healthy", "mem.read");
	before = sample(advance(&exporter, 2), SOCKET0_READS);
	simulated_set_metrics(exporter.simulated, "cpu.busy", KINDS_ALL, 1);
	assert_true(isnan(sample(advance(&exporter, 10), SOCKET0_READS)));
	simulated_set_metrics(exporter.simulated, "mem.read", KINDS_ALL, 1);
	page = advance(&exporter, 1);
	second = sim_truth(exporter.simulated->kernel, "mem.read", "socket0");
	assert_near((sample(page, SOCKET0_READS) - before) / second, 1, 0.02);
	assert_near(sample(page, MISSED), 10, 0.01);
	finish(&exporter);
}

static void test_outside_text_stays_in_its_label(void **state)
{
	struct text out = { 0 };

	(void)state;
	label_add(&out, "device", "a\"} 1\nb\\\xff\xc3\xa9");
	assert_string_equal(out.bytes, "device=\"a\\\"} 1?b\\\\?\xc3\xa9\"");
	text_clear(&out);
}

static void a_value_that_is_carried_over_is_not_reported_missing(void **state)
{
	struct exporter exporter;
	int carried_over = 0;

	(void)state;
	start(&exporter, "icx:healthy", "cha.*");
	sim_set_switch_cost(exporter.simulated->kernel, 100000);
	for (int i = 0; i < 10; i++) {
		const char *page = advance(&exporter, 1);

		assert_null(
			strstr(page, "coverage_ratio{metric=\"cha.lookups\",demo=\"true\"} 0\n"));
		carried_over += value_carried_over(
			simulated_value(exporter.simulated, "cha.lookups", "system"));
	}
	assert_true(carried_over > 0);
	finish(&exporter);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_value_that_is_carried_over_is_not_reported_missing),
		cmocka_unit_test(test_values_are_in_base_units_and_labelled),
		cmocka_unit_test(test_totals_hold_through_bad_counts_and_hotplug),
		cmocka_unit_test(test_a_long_gap_is_reported_and_not_estimated),
		cmocka_unit_test(test_outside_text_stays_in_its_label),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
