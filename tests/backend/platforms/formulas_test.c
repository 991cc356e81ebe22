/* These tests check the formulas that depend on the machine against values worked out here. */
#include "backend/model/findings.h"
#include "tests/support/counts.h"
#include "tests/support/test.h"

#define STACK "socket0/pci0000:30"
#define CORE "socket0/core0"

static struct pmu_family *family_of(struct machine *machine, const char *name)
{
	return (struct pmu_family *)machine_family(machine, name);
}

/* A name is hidden from the formulas by overwriting its first letter. */
static void hide(char *name)
{
	name[0] = '_';
}

static void remove_cpu_1_of_core_0(struct machine *machine)
{
	struct cpu *cpu = machine->cpus + 1;

	while (cpu->socket != 0 || cpu->core != machine->cpus[0].core)
		cpu++;
	machine->cpu_count--;
	memmove(cpu, cpu + 1, (size_t)(machine->cpus + machine->cpu_count - cpu) * sizeof(*cpu));
}

/* Every core is always active at 1 GHz. Its first CPU retires 2e9 slots, and any sibling none. */
static const struct given one_busy_sibling[] = {
	{ "msr/tsc/", "*", 1e9 },
	{ "CPU_CLK_UNHALTED.THREAD_ANY", "*", 1e9 },
	{ "CPU_CLK_UNHALTED.THREAD", "cpu0", 1e9 },
	{ "CPU_CLK_UNHALTED.REF_TSC", "cpu0", 1e9 },
	{ "CPU_CLK_UNHALTED.REF_XCLK", "cpu0", 25e6 },
	{ "CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE", "cpu0", 25e6 },
	{ "UOPS_RETIRED.RETIRE_SLOTS", "cpu0", 2e9 },
	{ 0 },
};

static void assert_core_half_used(struct machine *machine)
{
	struct counts counts = counts_open(machine);

	counts_update(&counts, "tma.retiring,cpu.active,core.*active,core.slots_used", 1,
		      one_busy_sibling);
	assert_near(counts_figure(&counts, "tma.retiring", CORE), 0.5, 1e-9);
	assert_near(counts_figure(&counts, "core.slots_used", CORE), 0.5, 1e-9);
	assert_near(counts_figure(&counts, "core.active", CORE), 1, 1e-9);
	assert_near(counts_figure(&counts, "core.both_active", CORE), 0, 1e-9);
	/* Cores that slept throughout leave no hole in the sum. */
	assert_true(counts_figure(&counts, "core.slots_used", "system") < 0.05);
	counts_close(&counts);
}

static void any_thread_counts_are_the_cores(void **state)
{
	struct machine *lone = counts_machine("skx"), *guest = counts_machine("skx");

	(void)state;
	assert_core_half_used(counts_machine("ivb"));
	assert_core_half_used(counts_machine("skx"));
	remove_cpu_1_of_core_0(lone);
	assert_core_half_used(lone);
	hide(family_format(family_of(guest, "cpu"), "any")->name);
	assert_core_half_used(guest);
}

static void half_a_core_has_no_top_down(void **state)
{
	struct counts counts = counts_open(counts_machine("skx"));

	(void)state;
	idset_add(&counts.scope.cpus, 0);
	counts_update(&counts, "tma.retiring,core.mem.read", 1, one_busy_sibling);
	assert_contains(counts_reason(&counts, "tma.retiring", "system"), "only one of the core's");
	assert_true(*counts_reason(&counts, "tma.retiring", "cpu0"));
	counts_close(&counts);
}

static void a_guest_without_slots_uses_ordinary_events(void **state)
{
	static const struct given given[] = {
		{ "TOPDOWN.SLOTS_P", "cpu0", 1000 },
		{ "UOPS_RETIRED.SLOTS", "cpu0", 400 },
		{ "IDQ_UOPS_NOT_DELIVERED.CORE", "cpu0", 220 },
		{ "INT_MISC.UOP_DROPPING", "cpu0", 20 },
		{ "TOPDOWN.BACKEND_BOUND_SLOTS", "cpu0", 300 },
		{ "TOPDOWN.MEMORY_BOUND_SLOTS", "cpu0", 250 },
		{ 0 },
	};
	struct machine *machine = counts_machine("spr");
	struct counts counts;

	(void)state;
	hide(family_alias(family_of(machine, "cpu"), "topdown-retiring")->name);
	counts = counts_open(machine);
	counts_update(&counts, "tma.*", 1, given);
	assert_near(counts_figure(&counts, "tma.frontend", "cpu0"), 0.2, 1e-9);
	assert_near(counts_figure(&counts, "tma.bad_speculation", "cpu0"), 0.1, 1e-9);
	assert_near(counts_figure(&counts, "tma.backend.core", "cpu0"), 0.05, 1e-9);
	counts_close(&counts);
}

/* CPU 0 fetches three quarters of the lines, although they all come from the other socket. */
static void cores_share_the_controllers_traffic_less_io(void **state)
{
	static const struct given given[] = {
		{ "UNC_CHA_CLOCKTICKS", "*", 2e9 },
		{ "UNC_M_CAS_COUNT.RD", "*/imc0", 500 },
		{ "UNC_M_CAS_COUNT.WR", "socket1/imc0", 500 },
		{ "UNC_CHA_TOR_INSERTS.IO_MISS_PCIRDCUR", "socket1/cha0", 200 },
		{ "UNC_CHA_TOR_INSERTS.IO_MISS_ITOM", "socket1/cha0", 100 },
		{ "OCR.READS_TO_CORE.DRAM", "cpu0", 450 },
		{ "OCR.HWPF_L3.L3_MISS", "cpu1", 150 },
		{ "OCR.WRITE_ESTIMATE.MEMORY", "cpu1", 70 },
		{ 0 },
	};
	struct counts counts = counts_open(counts_machine("icx"));

	(void)state;
	counts_update(&counts, "core.mem.*", 1, given);
	assert_near(counts_figure(&counts, "core.mem.read", "cpu0"), 600 * 64, 1e-6);
	assert_near(counts_figure(&counts, "core.mem.read", "system"), 800 * 64, 1e-6);
	assert_near(counts_figure(&counts, "core.mem.write", "cpu1"), 400 * 64, 1e-6);
	idset_add(&counts.scope.cpus, 0);
	counts_update(&counts, "core.mem.*", 1, given);
	assert_contains(counts_reason(&counts, "core.mem.read", "cpu0"), "not counted");
	assert_near(counts_figure(&counts, "core.mem.fetched", "cpu0"), 450 * 64, 1e-6);
	counts_close(&counts);
}

/* CPU 0 reads 400 lines of DRAM, and CPU 1 reads 600 of other memory and writes to it. */
static void other_memory_is_never_charged_to_the_ddr_controllers(void **state)
{
	static const char *const platforms[] = { "icx", "spr", "gnr" };
	static const char *const withheld[] = { "core.mem.read", "core.mem.write" };
	static const struct given given[] = {
		{ "UNC_CHA_CLOCKTICKS", "*", 2e9 },
		{ "uncore_imc/event=0x04,umask=0x0f/", "*", 400 },
		{ "uncore_imc/event=0x05,umask=0xcf/", "*", 400 },
		{ "OCR.READS_TO_CORE.DRAM", "cpu0", 400 },
		{ "OCR.READS_TO_CORE.L3_MISS", "cpu0", 400 },
		{ "OCR.READS_TO_CORE.L3_MISS", "cpu1", 600 },
		{ "OCR.WRITE_ESTIMATE.MEMORY", "cpu1", 70 },
		{ 0 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(platforms); i++) {
		struct machine *machine = counts_machine(platforms[i]);
		struct counts counts;

		machine->non_ddr_memory = true;
		counts = counts_open(machine);
		counts_update(&counts, "core.mem.*,mbm.*", 1, given);
		assert_near(counts_figure(&counts, "core.mem.fetched", "cpu1"), 600 * 64, 1e-6);
		for (size_t j = 0; j < ARRAY_SIZE(withheld); j++)
			assert_contains(counts_reason(&counts, withheld[j], "cpu1"), "HBM, CXL");
		assert_contains(counts_reason(&counts, "mbm.error", "system"), "HBM, CXL");
		counts_close(&counts);
	}
}

/* Every miss takes 100 ns. Socket 0's first 20 slices run at 2.2 GHz, and the rest at 0.8 GHz. */
static void miss_latency_uses_each_slices_own_clock(void **state)
{
	static const struct given given[] = {
		{ "UNC_CHA_CLOCKTICKS", "socket0/cha[0-9]", 2.2e9 },
		{ "UNC_CHA_CLOCKTICKS", "socket0/cha1[0-9]", 2.2e9 },
		{ "UNC_CHA_CLOCKTICKS", "*", 0.8e9 },
		{ "UNC_CHA_TOR_INSERTS.IA_MISS_DRD", "socket0/cha[0-9]", 1e7 },
		{ "UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD", "socket0/cha[0-9]", 220 * 1e7 },
		{ "UNC_CHA_TOR_INSERTS.IA_MISS_DRD", "socket1/*", 1e4 },
		{ "UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD", "socket1/*", 80 * 1e4 },
		{ 0 },
	};
	static const char *const places[] = { "system", "socket0", "socket1", "socket0/cha3" };
	struct counts counts = counts_open(counts_machine("gnr"));

	(void)state;
	counts_update(&counts, "cha.miss_latency", 1, given);
	for (size_t i = 0; i < ARRAY_SIZE(places); i++)
		assert_near(counts_figure(&counts, "cha.miss_latency", places[i]), 100, 1e-6);
	assert_contains(counts_reason(&counts, "cha.miss_latency", "socket0/cha40"), "no traffic");
	counts_close(&counts);
}

/* Returns whether the DDIO finding is raised after 30 s of 5 GB/s of device writes of one kind. */
static bool is_raised_by_writes(const char *kind, const char *missed)
{
	const struct given given[] = { { "UNC_CHA_CLOCKTICKS", "*", 2e9 * 30 },
				       { kind, "socket0/*", 2e6 * 30 },
				       { missed, "socket0/*", 1.9e6 * 30 },
				       { 0 } };
	struct counts counts = counts_open(counts_machine("icx"));
	struct findings *findings = findings_new(counts.catalog);
	bool raised;

	counts_update(&counts, "ddio.*", 30, given);
	assert_near(counts_figure(&counts, "ddio.write_miss", "socket0"), 0.95, 1e-9);
	findings_update(findings, counts.model);
	raised = findings_about(findings, "ddio.write_miss",
				machine_place(counts.machine, "socket0"));
	findings_free(findings);
	counts_close(&counts);
	return raised;
}

/* Small packets miss whatever the size of the rings, so smaller rings are not advised for them. */
static void partial_writes_raise_no_ddio_finding(void **state)
{
	(void)state;
	assert_true(is_raised_by_writes("UNC_CHA_TOR_INSERTS.IO_ITOM",
					"UNC_CHA_TOR_INSERTS.IO_MISS_ITOM"));
	assert_false(is_raised_by_writes("UNC_CHA_TOR_INSERTS.IO_ITOMCACHENEAR",
					 "UNC_CHA_TOR_INSERTS.IO_MISS_ITOMCACHENEAR"));
}

/* The plan holds only `event`, as an earlier version's recording would. */
static double figure_from_one_event(const char *platform, const char *event, const char *metric)
{
	const struct given given[] = { { event, "cpu0", 100 },
				       { "CPU_CLK_UNHALTED.THREAD", "cpu0", 400 },
				       { 0 } };
	struct counts counts = counts_open(counts_machine(platform));
	struct error err;
	double figure;

	assert_non_null(catalog_event_metric(counts.catalog, "recorded", event, &err));
	counts_update(&counts, "recorded,cpu.ipc", 1, given);
	figure = counts_figure(&counts, metric, "cpu0");
	counts_close(&counts);
	return figure;
}

static void a_recording_of_a_replaced_event_keeps_its_figure(void **state)
{
	(void)state;
	assert_near(
		figure_from_one_event("spr", "cpu/event=0xa3,umask=0x06,cmask=6/", "stall.l3_miss"),
		0.25, 1e-9);
	assert_near(figure_from_one_event("skx",
					  "cpu/event=0xb7,umask=0x01,offcore_rsp=0x63f8005b7/",
					  "core.mem.fetched"),
		    6400, 1e-9);
}

/* Of 1000 walks, the given number hit at the 2M level, 200 at 1G and 60 at 512G. */
static void source_walks(struct counts *counts, double walks, double hits, double reads)
{
	const struct given given[] = {
		{ "UNC_IIO_IOMMU0.MISSES", STACK, 1000 },
		{ "UNC_IIO_IOMMU1.PWT_CACHE_LOOKUPS", STACK, walks },
		{ "UNC_IIO_IOMMU1.PWC_4K_HITS", STACK, hits },
		{ "UNC_IIO_IOMMU1.PWC_2M_HITS", STACK, walks / 5 },
		{ "UNC_IIO_IOMMU1.PWC_1G_HITS", STACK, walks * 0.06 },
		{ "UNC_IIO_IOMMU1.NUM_MEM_ACCESSES", STACK, reads },
		{ 0 },
	};

	counts_update(counts, "iommu.*", 1, given);
}

static void walk_misses_come_from_hits_while_the_identities_hold(void **state)
{
	/* These cases are first-stage tables, overlapping hits, and too few reads. */
	static const double broken[][3] = { { 0, 0, 2000 },
					    { 1000, 1000, 2000 },
					    { 1000, 700, 300 } };
	struct counts counts = counts_open(counts_machine("icx"));

	(void)state;
	source_walks(&counts, 1000, 700, 2000);
	assert_near(counts_figure(&counts, "iommu.pwc.2m.misses", STACK), 300, 1e-6);
	assert_near(counts_figure(&counts, "iommu.pwc.1g.misses", STACK), 100, 1e-6);
	assert_near(counts_figure(&counts, "iommu.pwc.512g.misses", STACK), 40, 1e-6);
	assert_near(counts_figure(&counts, "iommu.other_reads", STACK), 2000 - 1440, 1e-6);
	for (size_t i = 0; i < ARRAY_SIZE(broken); i++) {
		source_walks(&counts, broken[i][0], broken[i][1], broken[i][2]);
		assert_contains(counts_reason(&counts, "iommu.pwc.2m.misses", STACK), "add up");
		assert_contains(counts_reason(&counts, "iommu.other_reads", STACK), "add up");
		assert_near(counts_figure(&counts, "iommu.pwc.2m.hits", STACK), broken[i][1], 1e-6);
	}
	counts_close(&counts);
}

static void skylake_counts_misses(void **state)
{
	struct given given[] = {
		{ "UNC_IIO_TXN_REQ_OF_CPU.MEM_READ.VTD0", "*", 1500 },
		{ "UNC_IIO_VTD_ACCESS.TLB_MISS", "*", 1000 },
		{ "UNC_IIO_VTD_ACCESS.L3_MISS", "*", 300 },
		{ "UNC_IIO_VTD_ACCESS.L2_MISS", "*", 100 },
		{ 0 },
	};
	struct counts counts = counts_open(counts_machine("skx"));
	const char *stack = counts.machine->kinds[PLACE_PORT].first->parent->name;

	(void)state;
	counts_update(&counts, "iommu.*", 1, given);
	assert_near(counts_figure(&counts, "iommu.pwc.2m.hits", stack), 700, 1e-6);
	assert_near(counts_figure(&counts, "iommu.pwc.1g.hits", stack), 200, 1e-6);
	given[0].count = 500;
	counts_update(&counts, "iommu.*", 1, given);
	assert_contains(counts_reason(&counts, "iommu.pwc.2m.hits", stack), "add up");
	assert_near(counts_figure(&counts, "iommu.pwc.2m.misses", stack), 300, 1e-6);
	counts_close(&counts);
}

static void ddr5_has_a_peak_only_where_its_speed_is_known(void **state)
{
	static const struct {
		int smbios_mts;
		int timed_mhz;
		double clock_hz;
		double peak; /* or 0 for none */
	} cases[] = { { 5200, 0, 1e9, 41.6e9 }, { 0, 0, 3.2e9, 51.2e9 }, { 0, 0, 1.6e9, 51.2e9 },
		      { 0, 0, 1.1e9, 70.4e9 },	{ 0, 0, 2.3e9, 0 },	 { 0, 3200, 1e9, 51.2e9 },
		      { 0, 2300, 1e9, 0 } };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct given given[] = { { "UNC_M_CLOCKTICKS", "*", cases[i].clock_hz },
					       { "UNC_M_CAS_COUNT_SCH0.RD", "*", 1e6 },
					       { 0 } };
		struct machine *machine = counts_machine("gnr");
		struct counts counts;

		machine->dimm_mts = cases[i].smbios_mts;
		machine->dram_mhz = cases[i].timed_mhz;
		counts = counts_open(machine);
		counts_update(&counts, "mem.util", 1, given);
		if (cases[i].peak > 0)
			assert_near(counts_figure(&counts, "mem.util", "system"),
				    64e6 / cases[i].peak, 1e-9);
		else
			assert_contains(counts_reason(&counts, "mem.util", "socket0/imc0"),
					"SMBIOS");
		counts_close(&counts);
	}
}

/* The machine's memory controllers are given the name `family`. */
static void assert_unknown_cpu_reads(const char *spec, const char *family, const char *event,
				     double bytes)
{
	const struct given given[] = { { event, "socket0/imc0", 1000 },
				       { "instructions", "cpu0", 30 },
				       { "cycles", "cpu0", 20 },
				       { 0 } };
	struct machine *machine = counts_machine(spec);
	struct pmu_family *controllers = family_of(machine, "uncore_imc");
	struct counts counts;

	machine->model = 0xfe;
	free(controllers->name);
	controllers->name = xstrdup(family);
	counts = counts_open(machine);
	assert_string_equal(counts.platform->id, "generic");
	counts_update(&counts, "mem.read,cpu.ipc", 1, given);
	assert_near(counts_figure(&counts, "mem.read", "system"), bytes, 1e-6);
	assert_near(counts_figure(&counts, "cpu.ipc", "system"), 1.5, 1e-9);
	assert_contains(counts_reason(&counts, "cha.requests", "system"), "knows no event");
	counts_close(&counts);
}

static void an_unknown_cpu_uses_what_is_named(void **state)
{
	(void)state;
	assert_unknown_cpu_reads("spr", "uncore_imc", "uncore_imc/cas_count_read/", 64000);
	assert_unknown_cpu_reads("gnr", "uncore_imc", "uncore_imc/cas_count_read_sch1/", 64000);
	assert_unknown_cpu_reads("spr", "uncore_type_6", "uncore_type_6/cas_count_read/", 64000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_thread_counts_are_the_cores),
		cmocka_unit_test(half_a_core_has_no_top_down),
		cmocka_unit_test(a_guest_without_slots_uses_ordinary_events),
		cmocka_unit_test(cores_share_the_controllers_traffic_less_io),
		cmocka_unit_test(other_memory_is_never_charged_to_the_ddr_controllers),
		cmocka_unit_test(miss_latency_uses_each_slices_own_clock),
		cmocka_unit_test(partial_writes_raise_no_ddio_finding),
		cmocka_unit_test(a_recording_of_a_replaced_event_keeps_its_figure),
		cmocka_unit_test(walk_misses_come_from_hits_while_the_identities_hold),
		cmocka_unit_test(skylake_counts_misses),
		cmocka_unit_test(ddr5_has_a_peak_only_where_its_speed_is_known),
		cmocka_unit_test(an_unknown_cpu_uses_what_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
