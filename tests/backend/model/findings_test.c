#include <stdio.h>

#include "backend/base/text.h"
#include "backend/model/findings.h"
#include "backend/model/summary.h"
#include "tests/support/generation.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

#define EVERY_RULE      \
	DEFAULT_METRICS \
	",cha.sf_evictions,ddio.*,pcie.remote,device.drops,errors.pcie,core.active,throttle.*,errors.mem"
#define GPU_PORT "socket1/pci0000:96/0000:96:02.0"

struct fixture {
	struct simulated *simulated;
	struct findings *findings;
	struct warnings warnings;
};

static const struct scenario {
	const char *id;
	const char *place;   /* on Ice Lake */
	const char *related; /* what the same load may also raise */
	const char *blind;   /* platforms with no event for it */
} scenarios[] = {
	{ "cha-hot-slice", "socket0/cha17", "", "" },
	{ "sf-conflicts", "socket0", "", "snb ivb hsx bdx spr emr" },
	{ "mem-saturated", "socket0", "tma-bottleneck", "" },
	{ "mem-imbalance", "socket0/imc1", "", "" },
	{ "power-throttled", "socket0", "", "" },
	{ "thermal-throttled", "socket0", "", "" },
	{ "mem-errors", "socket0/CPU0_DIMM_E1", "", "" },
	{ "numa-remote", "socket1", "", "snb" },
	{ "upi-saturated", "socket0/upi0", "numa-remote", "" },
	{ "pcie-saturated", GPU_PORT, "", "snb ivb hsx bdx" },
	{ "pcie-link-downgraded", GPU_PORT, "", "" },
	{ "ddio-misses", "socket0", "", "snb ivb" },
	{ "dma-remote", "socket0", "", "snb ivb hsx bdx skx clx" },
	{ "nic-drops", "device/0000:31:00.0", "", "" },
	{ "pcie-errors", "socket0/pci0000:30/0000:30:02.0", "", "" },
	{ "iotlb-misses", "socket0/pci0000:30", "", "snb ivb hsx bdx" },
	{ "smt-headroom", "socket0", "", "srf" },
	{ "tma-bottleneck", "socket0", "", "" },
};

static struct fixture start(const char *platform, const char *scenario, const char *globs,
			    double interval_seconds)
{
	char *spec = xasprintf("%s:%s", platform, scenario);
	struct fixture f = { .simulated = simulated_new(spec) };

	f.findings = findings_new(f.simulated->catalog);
	simulated_set_metrics(f.simulated, globs,
			      KINDS_COARSE | KIND(PLACE_STACK) | KIND(PLACE_CHA), interval_seconds);
	free(spec);
	return f;
}

static void finish(struct fixture *f)
{
	warnings_clear(&f->warnings);
	findings_free(f->findings);
	simulated_free(f->simulated);
}

static void run(struct fixture *f, int intervals)
{
	while (intervals-- > 0) {
		simulated_run(f->simulated, 1);
		findings_update(f->findings, f->simulated->model);
	}
}

static void load(struct fixture *f, const char *text)
{
	struct ini ini = { 0 };

	ini_add_text(&ini, "mine.ini", text, &f->warnings);
	catalog_load(f->simulated->catalog, &ini, METRIC_USER, &f->warnings);
	findings_load(f->findings, &ini, &f->warnings);
	ini_clear(&ini);
}

static const struct finding *raised(const struct fixture *f, const char *id)
{
	for (size_t i = 0; i < findings_count(f->findings); i++)
		if (strcmp(findings_at(f->findings, i)->rule->id, id) == 0)
			return findings_at(f->findings, i);
	return NULL;
}

static enum watch watch_of(const struct fixture *f, const char *id, const struct metric **lacking)
{
	size_t at = 0;

	while (strcmp(findings_rule_at(f->findings, at)->id, id) != 0)
		at++;
	return findings_watch(findings_rule_at(f->findings, at), f->simulated->model, lacking);
}

static void allow_only(const struct fixture *f, const char *id, const char *related)
{
	for (size_t i = 0; i < findings_count(f->findings); i++) {
		const struct finding *finding = findings_at(f->findings, i);

		if (strcmp(finding->rule->id, id) != 0 && !has_word(related, finding->rule->id))
			fail_msg("%s:%s raised: %s", f->simulated->platform->id, id, finding->text);
		assert_null(strstr(finding->text, "n/a"));
	}
}

static void check_scenario(const char *platform, const struct scenario *scenario)
{
	struct fixture f = start(platform, scenario->id, EVERY_RULE, 1);
	const struct finding *finding;
	const struct metric *lacking;

	run(&f, 5);
	/* Where remote DMA has no event, it shows as DDIO misses. */
	allow_only(&f, scenario->id,
		   strcmp(scenario->id, "dma-remote") == 0 && has_word(scenario->blind, platform)
			   ? "ddio-misses"
			   : scenario->related);
	finding = raised(&f, scenario->id);
	if (!finding != has_word(scenario->blind, platform))
		fail_msg("%s:%s was %sraised", platform, scenario->id, finding ? "" : "not ");
	if (!finding && strcmp(scenario->id, "smt-headroom") != 0)
		assert_int_equal(watch_of(&f, scenario->id, &lacking), WATCH_IMPOSSIBLE);
	if (finding && strcmp(platform, "icx") == 0) {
		assert_string_equal(finding->place->name, scenario->place);
		assert_contains(finding->text, scenario->place);
	}
	finish(&f);
}

static void each_scenario_raises_its_finding(void **state)
{
	char *ids = generation_ids();
	char id[32];

	(void)state;
	for (const char *rest = ids; next_word(&rest, id, sizeof(id));)
		for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++)
			check_scenario(id, &scenarios[i]);
	free(ids);
}

static void check_quiet(const char *platform, const char *scenario, int seconds, int intervals)
{
	struct fixture f = start(platform, scenario, EVERY_RULE, seconds);

	while (intervals-- > 0) {
		run(&f, 1);
		allow_only(&f, scenario, "");
	}
	finish(&f);
}

/* Runs each phase once, then an interval that drifts across them for a simulated hour. */
static void health_and_idleness_raise_nothing(void **state)
{
	char *ids = generation_ids();
	char id[32];

	(void)state;
	for (const char *rest = ids; next_word(&rest, id, sizeof(id));) {
		bool is_default = strcmp(id, "icx") == 0;

		check_quiet(id, "healthy", is_default ? 1 : 5, is_default ? 45 : 9);
		check_quiet(id, "healthy", 113, is_default ? 32 : 4);
		check_quiet(id, "idle", 113, 4);
	}
	free(ids);
}

static void a_finding_takes_time_and_does_not_flicker(void **state)
{
	struct fixture f = start("icx", "tour", DEFAULT_METRICS, 0.5);
	int raisings = 0;

	(void)state;
	run(&f, 5);
	assert_null(raised(&f, "mem-saturated"));
	for (int i = 0; i < 140; i++) {
		run(&f, 1);
		for (size_t j = 0; j < findings_count(f.findings); j++)
			raisings += findings_at(f.findings, j)->fresh;
		if (i == 20)
			assert_near(raised(&f, "mem-saturated")->seconds, 13, 0.01);
	}
	/* Expect memory, the back end, the slice, two stacks' IOTLBs and remote memory. */
	assert_int_equal(raisings, 6);
	assert_null(raised(&f, "mem-saturated"));
	finish(&f);
}

static void a_rule_with_a_lower_limit_is_worst_at_its_lowest(void **state)
{
	struct fixture f = start("icx", "healthy", DEFAULT_METRICS, 1);

	(void)state;
	load(&f, "[finding slow]\nwhen = mem.read < 1e12\ntext = only {mem.read}\n"
		 "[finding fast]\nwhen = mem.read > 1\ntext = all of {mem.read}\n");
	run(&f, 5);
	assert_true(raised(&f, "fast")->severity > 1e9);
	assert_near(raised(&f, "slow")->severity, -raised(&f, "fast")->severity, 0);
	finish(&f);
}

/* The tour starts with memory at over 80% of its peak, which fades from 17 s to 20 s. */
static void a_finding_that_has_stopped_is_not_reported_as_present(void **state)
{
	struct fixture f = start("icx", "tour", DEFAULT_METRICS, 1);
	struct metric_set none = { 0 };
	struct summary *whole = summary_new(&none);
	struct summary *afterwards = summary_new(&none);
	const struct finding_record *record;

	(void)state;
	for (int second = 1; second <= 30; second++) {
		run(&f, 1);
		summary_add(whole, f.simulated->model, f.findings);
		if (second >= 21)
			summary_add(afterwards, f.simulated->model, f.findings);
		if (second == 21)
			assert_contains(raised(&f, "mem-saturated")->text,
					"3 s ago: socket0 is at");
	}
	record = hashmap_get(&whole->finding_record_keys, "mem-saturated socket0");
	assert_near(record->seconds, 18, 0.01);
	assert_true(record->severity > 0.8);
	assert_non_null(after_prefix(record->text.bytes, "socket0 is at"));
	assert_null(hashmap_get(&afterwards->finding_record_keys, "mem-saturated socket0"));
	summary_free(whole);
	summary_free(afterwards);
	finish(&f);
}

static void a_nic_is_named_by_its_interface(void **state)
{
	struct fixture f = start("icx", "iotlb-misses", DEFAULT_METRICS, 1);

	(void)state;
	run(&f, 5);
	assert_contains(raised(&f, "iotlb-misses")->text, "DMA by eth0 ConnectX-6 Dx");
	finish(&f);
}

/* This stack has two disks, and the first does 94% of their DMA. */
static void the_device_that_carries_the_traffic_is_named(void **state)
{
	struct fixture f = start("icx", "iotlb-misses", DEFAULT_METRICS ",device.*", 1);
	const struct place *stack;

	(void)state;
	run(&f, 5);
	stack = machine_place(model_machine(f.simulated->model), "socket0/pci0000:4a");
	assert_contains(findings_about(f.findings, NULL, stack)->text, "DMA by nvme0n1 PM9A3 has");
	finish(&f);
}

static void a_narrow_link_behind_a_switch_is_found(void **state)
{
	struct fixture f = start("icx", "healthy", DEFAULT_METRICS, 1);
	struct machine *machine = f.simulated->machine;
	struct device *gpu = &machine->devices[machine_place(machine, "device/0000:97:00.0")->item];

	(void)state;
	gpu->switch_lanes = 4;
	gpu->switch_best_lanes = 16;
	run(&f, 1);
	assert_string_equal(raised(&f, "pcie-link-downgraded")->place->name, GPU_PORT);
	assert_contains(raised(&f, "pcie-link-downgraded")->text,
			"A100 80GB is behind a switch link that trained at x4 and can do x16");
	finish(&f);
}

static void findings_outlast_hotplug(void **state)
{
	struct fixture f = start("icx", "tour", DEFAULT_METRICS, 1);
	const struct place *socket;

	(void)state;
	run(&f, 4);
	assert_contains(raised(&f, "pcie-link-downgraded")->text, "A100 80GB");
	assert_contains(raised(&f, "pcie-link-downgraded")->text, "at x8 and can do x16");
	sim_set_online(f.simulated->kernel, "device/0000:97:00.0", false);
	run(&f, 3);
	socket = machine_place(model_machine(f.simulated->model), "socket0");
	assert_null(raised(&f, "pcie-link-downgraded"));
	assert_ptr_equal(findings_about(f.findings, "mem.util", socket),
			 raised(&f, "mem-saturated"));
	assert_true(raised(&f, "mem-saturated")->seconds > 6);
	assert_null(findings_about(f.findings, "cpu.ipc", socket));
	finish(&f);
}

static void only_what_is_counted_is_judged(void **state)
{
	struct fixture f = start("icx", "mem-saturated", "cha.requests", 1);
	const struct metric *lacking;
	struct metric_set metrics = { 0 };

	(void)state;
	run(&f, 5);
	assert_int_equal(findings_count(f.findings), 0);
	assert_int_equal(watch_of(&f, "cha-hot-slice", &lacking), WATCHED);
	assert_int_equal(watch_of(&f, "sf-conflicts", &lacking), WATCH_UNCOUNTED);
	assert_string_equal(lacking->name, "cha.sf_evictions");
	findings_add_metrics(f.findings, "SF-conflicts", &metrics, KINDS_COARSE);
	assert_int_equal(metrics.count, 2);
	assert_ptr_equal(metrics.items[0].metric, lacking);
	metric_set_clear(&metrics);
	finish(&f);
}

static void a_rule_whose_counters_never_run_is_not_called_clear(void **state)
{
	struct fixture f = start("icx", "mem-saturated", "mem.util", 1);
	const struct metric *lacking;

	(void)state;
	sim_set_rival(f.simulated->kernel, "uncore_imc", 4, SIM_RIVAL_PINNED);
	run(&f, 5);
	assert_int_equal(findings_count(f.findings), 0);
	assert_int_not_equal(watch_of(&f, "mem-saturated", &lacking), WATCHED);
	assert_string_equal(lacking->name, "mem.util");
	finish(&f);
}

/* The idle scenario has a slow link too, and raises nothing. */
static void a_slow_link_counts_only_under_load(void **state)
{
	struct fixture f = start("icx", "slow-link", DEFAULT_METRICS, 1);

	(void)state;
	run(&f, 11);
	assert_int_equal(findings_count(f.findings), 0);
	run(&f, 1);
	assert_int_equal(findings_count(f.findings), 1);
	assert_contains(raised(&f, "pcie-link-downgraded")->text, "50.0% of its best speed");
	finish(&f);
}

static void users_add_and_replace_rules(void **state)
{
	struct fixture f = start("icx", "mem-saturated", "mem.util", 1);

	(void)state;
	load(&f, "[Finding Mine]\r\nWhen = mem.util > 0.5\r\nPLACES = Socket\r\nseconds = 0\r\n"
		 "text = {Place} has {mem.peak}, {cpu.ipc}\r\nadvice = relax.\r\n"
		 "[finding bare]\nwhen = mem.read > 1\nplaces = system\n"
		 "[finding mem-saturated]\nwhen = 0\n");
	assert_int_equal(f.warnings.count, 0);
	run(&f, 5);
	assert_int_equal(findings_count(f.findings), 2);
	assert_string_equal(raised(&f, "mine")->text, "socket0 has 205 GB/s, n/a; relax.");
	assert_int_equal(raised(&f, "mine")->evidence_length, 25);
	assert_string_equal(raised(&f, "bare")->text, "system: bare");
	finish(&f);
}

static void mistakes_are_named_and_left_out(void **state)
{
	static const char *const cases[][2] = {
		{ "[finding x]\ntext = hello\n", "mine.ini:2: a finding needs 'when" },
		{ "[finding x]\nwhen = 1\nsecnods = 2\n", "did you mean 'seconds'" },
		{ "[finding x]\nwhen = 1\nseconds = soon\n", "mine.ini:3: seconds must be" },
		{ "[finding x]\nwhen = mem.raed > 1\n", "mem.read" },
		{ "[finding x]\nwhen = 1\nwhile = (\n", "mine.ini:3:" },
		{ "[finding x]\nwhen = 1\nplaces = rack\n", "one kind of place" },
		{ "[finding x]\nwhen = mem.read > 1\nplaces = cpu\n", "place" },
		{ "[finding x]\nwhen = 1\ntext = {nothing\n", "{nothing} is not" },
		{ "[finding]\nwhen = 1\n", "[finding ID]" },
		{ "[finding a\"b]\nwhen = 1\n", "[finding ID]" },
	};
	struct fixture f = start("icx", "idle", "cpu.busy", 1);

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		load(&f, cases[i][0]);
		assert_int_equal(f.warnings.count, 1);
		assert_contains(f.warnings.texts[0], cases[i][1]);
		assert_int_equal(findings_rule_count(f.findings), ARRAY_SIZE(scenarios));
		warnings_clear(&f.warnings);
	}
	finish(&f);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_scenario_raises_its_finding),
		cmocka_unit_test(health_and_idleness_raise_nothing),
		cmocka_unit_test(a_finding_takes_time_and_does_not_flicker),
		cmocka_unit_test(a_rule_with_a_lower_limit_is_worst_at_its_lowest),
		cmocka_unit_test(a_finding_that_has_stopped_is_not_reported_as_present),
		cmocka_unit_test(a_nic_is_named_by_its_interface),
		cmocka_unit_test(the_device_that_carries_the_traffic_is_named),
		cmocka_unit_test(a_narrow_link_behind_a_switch_is_found),
		cmocka_unit_test(findings_outlast_hotplug),
		cmocka_unit_test(only_what_is_counted_is_judged),
		cmocka_unit_test(a_rule_whose_counters_never_run_is_not_called_clear),
		cmocka_unit_test(a_slow_link_counts_only_under_load),
		cmocka_unit_test(users_add_and_replace_rules),
		cmocka_unit_test(mistakes_are_named_and_left_out),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
