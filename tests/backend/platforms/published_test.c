/* These tests take counts published from real machines, and expect the published values. */
#include "tests/support/counts.h"
#include "tests/support/test.h"

#define MIB (1024.0 * 1024)
#define MIB_LINES (MIB / 64)
#define JOULE 0x1p32 /* in the counts of the power PMU */
#define STACK "socket0/pci0000:30"

/* These counts are from the perf wiki's top-down page. Plain ratios would give 43.9% and 6.3%. */
static void ice_lake_top_down(void **state)
{
	static const struct given given[] = {
		{ "TOPDOWN.SLOTS", "cpu0", 72813380 },
		{ "PERF_METRICS.RETIRING", "cpu0", 18560273 },
		{ "PERF_METRICS.FRONTEND_BOUND", "cpu0", 17703645 },
		{ "PERF_METRICS.BACKEND_BOUND", "cpu0", 31980778 },
		{ "PERF_METRICS.BAD_SPECULATION", "cpu0", 4568682 },
		{ "INT_MISC.UOP_DROPPING", "cpu0", 43171 },
		{ "INT_MISC.CLEARS_COUNT", "cpu0", 55052 },
		{ 0 },
	};
	struct counts counts = counts_open(counts_machine("icx"));

	(void)state;
	counts_update(&counts, "tma.retiring,tma.frontend,tma.backend,tma.bad_speculation", 1,
		      given);
	assert_near(counts_figure(&counts, "tma.retiring", "system"), 0.255, 0.0005);
	assert_near(counts_figure(&counts, "tma.frontend", "system"), 0.243, 0.0005);
	assert_near(counts_figure(&counts, "tma.backend", "system"), 0.443, 0.0005);
	assert_near(counts_figure(&counts, "tma.bad_speculation", "system"), 0.060, 0.0005);
	counts_close(&counts);
}

/* These counts are from Linux commit 0dfbe4c646bf, where perf had already scaled the counts to MiB.
 */
static void cascade_lake_bandwidth(void **state)
{
	static const struct given given[] = {
		{ "uncore_imc/cas_count_read/", "socket0/imc0", 767.95 * MIB / 64 },
		{ "uncore_imc/cas_count_write/", "socket0/imc0", 5.02 * MIB / 64 },
		{ 0 },
	};
	struct counts counts = counts_open(counts_machine("clx"));

	(void)state;
	counts_update(&counts, "mem.read,mem.write", 1.001900010, given);
	assert_near(counts_figure(&counts, "mem.read", "socket0") +
			    counts_figure(&counts, "mem.write", "socket0"),
		    0.81e9, 0.005e9);
	counts_close(&counts);
}

/* linux-perf-users, February 2026: 72,125,876,670 ticks over 30 CHAs. */
static void emerald_rapids_uncore_clock(void **state)
{
	static const struct given given[] = { { "UNC_CHA_CLOCKTICKS", "*", 72125876670.0 / 30 },
					      { 0 } };
	struct counts counts = counts_open(counts_machine("emr"));

	(void)state;
	counts_update(&counts, "uncore.freq,cha.*", 1.001574118, given);
	assert_near(counts_figure(&counts, "uncore.freq", "socket0"), 2.400e9, 0.0005e9);
	counts_close(&counts);
}

/* Linux's perf-iostat.txt: dd writes to an NVMe drive, which is the drive reading memory. */
static void a_disk_write_is_an_inbound_read(void **state)
{
	static const struct given given[] = {
		{ "uncore_iio/event=0x83,umask=0x04,ch_mask=0xf,fc_mask=7/", "socket0/pci*",
		  352552 * MIB / 4 },
		{ "uncore_iio/event=0x83,umask=0x01,ch_mask=0xf,fc_mask=7/", "socket0/pci*",
		  43 * MIB / 4 },
		{ 0 },
	};
	struct counts counts = counts_open(counts_machine("skx"));
	const char *stack = counts.machine->kinds[PLACE_PORT].first->parent->name;

	(void)state;
	counts_update(&counts, "pcie.in.*", 200, given);
	assert_near(200 * counts_figure(&counts, "pcie.in.read", stack) / MIB, 352552, 0.5);
	assert_near(200 * counts_figure(&counts, "pcie.in.write", stack) / MIB, 43, 0.5);
	counts_close(&counts);
}

/* intel/pcm issue 494, a Xeon Silver 4314: 20 M lines read, of which 148 K miss. */
static void ice_lake_ddio(void **state)
{
	static const struct given given[] = {
		{ "UNC_CHA_CLOCKTICKS", "*", 2e9 },
		{ "UNC_CHA_TOR_INSERTS.IO_PCIRDCUR", "socket0/cha0", 20e6 },
		{ "UNC_CHA_TOR_INSERTS.IO_MISS_PCIRDCUR", "socket0/cha0", 148e3 },
		{ "UNC_IIO_CLOCKTICKS", "*", 1e9 },
		{ "UNC_IIO_DATA_REQ_OF_CPU.MEM_READ.ALL_PARTS", STACK, 20e6 * 16 },
		{ 0 },
	};
	struct counts counts = counts_open(counts_machine("icx"));

	(void)state;
	counts_update(&counts, "ddio.read_miss,pcie.in.read", 1, given);
	assert_near(counts_figure(&counts, "ddio.read_miss", "socket0"), 0.0074, 0.00005);
	assert_near(counts_figure(&counts, "pcie.in.read", "socket0"), 1.3e9, 0.05e9);
	counts_close(&counts);
}

/* xlab-uiuc's runs of Fast and Safe IO Memory Protection: the same at either throughput. */
static void strict_iommu(void **state)
{
	static const double gigabits[] = { 238, 25 };
	struct counts counts = counts_open(counts_machine("icx"));

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(gigabits); i++) {
		double pages = gigabits[i] * 1e9 / 8 / 4096;
		const struct given given[] = {
			{ "UNC_IIO_DATA_REQ_OF_CPU.MEM_WRITE.ALL_PARTS", STACK, 1024 * pages },
			{ "UNC_IIO_IOMMU0.MISSES", STACK, 1.19 * pages },
			{ "UNC_IIO_IOMMU0.FIRST_LOOKUPS", STACK, 10.3 * pages },
			{ "UNC_IIO_IOMMU1.NUM_MEM_ACCESSES", STACK, 2.46 * pages },
			{ 0 },
		};

		counts_update(&counts, "iommu.*", 1, given);
		assert_near(counts_figure(&counts, "iommu.misses_per_page", STACK), 1.19, 0.005);
		assert_near(counts_figure(&counts, "iommu.iotlb_hit", STACK), 0.884, 0.001);
		assert_near(counts_figure(&counts, "iommu.reads_per_miss", STACK), 2.07, 0.005);
	}
	counts_close(&counts);
}

/* What one memory channel counted. */
struct channel {
	const char *place;
	double reads;
	double writes;
	double activates;
};

/* Feeds one interval of `channels`, which ends with a zeroed line, and of the counts in `more`. */
static void source_channels(struct counts *counts, const char *globs, double seconds,
			    const struct channel *channels, const struct given *more)
{
	struct given *given = NULL;
	size_t count = 0;

	for (const struct channel *at = channels; at->place; at++) {
		*APPEND(given, count) =
			(struct given){ "UNC_M_CAS_COUNT.RD", at->place, at->reads };
		*APPEND(given, count) =
			(struct given){ "UNC_M_CAS_COUNT.WR", at->place, at->writes };
		*APPEND(given, count) =
			(struct given){ "UNC_M_CAS_COUNT.ALL", at->place, at->reads + at->writes };
		*APPEND(given, count) =
			(struct given){ "UNC_M_ACT_COUNT.ALL", at->place, at->activates };
	}
	for (; more && more->event; more++)
		*APPEND(given, count) = *more;
	*APPEND(given, count) = (struct given){ 0 };
	counts_update(counts, globs, seconds, given);
	free(given);
}

/*
 * John McCalpin's periodic-performance-counters, commit 1039539a50cc: STREAM on two Platinum 8160,
 * from sample 19 to sample 51 of the example. The TSC runs at 2.1 GHz.
 */
static void skylake_stream(void **state)
{
	static const struct channel channels[] = {
		{ "socket0/imc0", 4870544619, 3197728839, 5539891007 },
		{ "socket0/imc1", 4871581453, 3199311174, 5532803440 },
		{ "socket0/imc2", 4871478704, 3198248225, 5525530604 },
		{ "socket0/imc3", 4867137736, 3197384461, 5530698510 },
		{ "socket0/imc4", 4866711278, 3197000422, 5527361528 },
		{ "socket0/imc5", 4866261205, 3196822012, 5526201025 },
		{ "socket1/imc0", 4899366356, 3217797560, 5537537759 },
		{ "socket1/imc1", 4899613829, 3217380286, 5532360478 },
		{ "socket1/imc2", 4899319552, 3217696588, 5527905432 },
		{ "socket1/imc3", 4895032239, 3215393374, 5526022091 },
		{ "socket1/imc4", 4895298534, 3215688693, 5522672397 },
		{ "socket1/imc5", 4895661284, 3215865468, 5515209212 },
		{ 0 },
	};
	static const struct given more[] = {
		{ "UNC_M_CLOCKTICKS_F", "*", 43044083264 },
		{ "msr/tsc/", "*", 67793720532 },
		{ "CPU_CLK_UNHALTED.THREAD", "cpu0", 82596863286 },
		{ "CPU_CLK_UNHALTED.REF_TSC", "cpu0", 67757046588 },
		{ "INST_RETIRED.ANY", "cpu0", 9560010846 },
		{ 0 },
	};
	struct counts counts = counts_open(counts_machine("skx"));

	(void)state;
	source_channels(&counts, "mem.page_hit,mem.peak,cpu.freq,cpu.ipc", 67793720532 / 2.1e9,
			channels, more);
	assert_near(counts_figure(&counts, "mem.page_hit", "socket0"), 0.314, 0.0005);
	assert_near(counts_figure(&counts, "mem.page_hit", "socket1"), 0.319, 0.0005);
	assert_near(counts_figure(&counts, "mem.page_hit", "system"), 0.317, 0.0005);
	assert_near(counts_figure(&counts, "cpu.freq", "cpu0"), 2.560e9, 0.0005e9);
	assert_near(counts_figure(&counts, "cpu.ipc", "cpu0"), 0.116, 0.0005);
	/* The socket has six channels of DDR4-2666. */
	assert_near(counts_figure(&counts, "mem.peak", "socket0"), 128e9, 0.05e9);
	counts_close(&counts);
}

/* RRZE-HPC/LULESH-AD, commit 20dc6c011880: LIKWID's MEM_DP group on a Platinum 8470. */
static void sapphire_rapids_agrees_with_likwid(void **state)
{
	static const struct channel channels[] = {
		{ "socket0/imc0", 7319479588, 3922511192, 0 },
		{ "socket0/imc1", 7318296549, 3921855014, 0 },
		{ "socket0/imc2", 6895310483, 3892475323, 0 },
		{ "socket0/imc3", 6895017897, 3892591095, 0 },
		{ "socket0/imc4", 7056742297, 3923598849, 0 },
		{ "socket0/imc5", 7056017184, 3923450894, 0 },
		{ "socket0/imc6", 7273660316, 4004052205, 0 },
		{ "socket0/imc7", 7274877463, 4003827054, 0 },
		{ 0 },
	};
	static const struct given more[] = {
		{ "power/energy-pkg/", "socket0", 10673.5062 * JOULE },
		{ 0 },
	};
	struct counts counts = counts_open(counts_machine("spr"));

	(void)state;
	source_channels(&counts, "mem.read,mem.write,power.package", 34.5841, channels, more);
	assert_near(counts_figure(&counts, "mem.read", "socket0"), 105647.4e6, 0.2e6);
	assert_near(counts_figure(&counts, "mem.write", "socket0"), 58263.7e6, 0.2e6);
	assert_near(counts_figure(&counts, "power.package", "socket0"), 308.6246, 0.001);
	counts_close(&counts);
}

/* The same source, on a Platinum 8360Y. Boxes 2 and 5 are not channels, and LIKWID stopped at 7. */
static void ice_lake_agrees_with_likwid(void **state)
{
	static const struct channel channels[] = {
		{ "socket0/imc0", 3438985901, 2202138260, 0 },
		{ "socket0/imc1", 3437270408, 2199570141, 0 },
		{ "socket0/imc2", 0, 0, 0 },
		{ "socket0/imc3", 3437584322, 2200167666, 0 },
		{ "socket0/imc4", 3438041084, 2199663563, 0 },
		{ "socket0/imc5", 0, 0, 0 },
		{ "socket0/imc6", 3380488455, 2266752010, 0 },
		{ "socket0/imc7", 3380987918, 2266590159, 0 },
		{ 0 },
	};
	struct counts counts = counts_open(counts_machine("icx"));

	(void)state;
	source_channels(&counts, "mem.read,mem.write", 32.1420, channels, NULL);
	assert_near(counts_figure(&counts, "mem.read", "socket0"), 40845.5e6, 0.2e6);
	assert_near(counts_figure(&counts, "mem.write", "socket0"), 26552.0e6, 0.2e6);
	assert_true(*counts_reason(&counts, "mem.read", "socket0/imc2"));
	counts_close(&counts);
}

/*
 * pmcfadin/cqlite, commit 51b8d5d61df3: perf stat around a triad on two Platinum 8375C, which
 * should move 197.6 GB. Boxes 2, 5, 8 and 11 read 0.
 */
static void ice_lake_triad_agrees_with_perf(void **state)
{
	static const struct channel channels[] = {
		{ "socket0/imc0", 16891.55 * MIB_LINES, 6801.45 * MIB_LINES, 0 },
		{ "socket0/imc1", 16890.92 * MIB_LINES, 6801.96 * MIB_LINES, 0 },
		{ "socket0/imc3", 16893.38 * MIB_LINES, 6799.90 * MIB_LINES, 0 },
		{ "socket0/imc4", 16890.49 * MIB_LINES, 6801.26 * MIB_LINES, 0 },
		{ "socket0/imc6", 16894.08 * MIB_LINES, 6801.56 * MIB_LINES, 0 },
		{ "socket0/imc7", 16894.34 * MIB_LINES, 6802.31 * MIB_LINES, 0 },
		{ "socket0/imc9", 16892.32 * MIB_LINES, 6800.77 * MIB_LINES, 0 },
		{ "socket0/imc10", 16892.28 * MIB_LINES, 6801.31 * MIB_LINES, 0 },
		{ "socket1/imc0", 20.28 * MIB_LINES, 22.74 * MIB_LINES, 0 },
		{ "socket1/imc1", 20.66 * MIB_LINES, 24.30 * MIB_LINES, 0 },
		{ "socket1/imc3", 21.00 * MIB_LINES, 24.29 * MIB_LINES, 0 },
		{ "socket1/imc4", 20.68 * MIB_LINES, 23.84 * MIB_LINES, 0 },
		{ "socket1/imc6", 22.20 * MIB_LINES, 26.66 * MIB_LINES, 0 },
		{ "socket1/imc7", 21.54 * MIB_LINES, 25.31 * MIB_LINES, 0 },
		{ "socket1/imc9", 21.70 * MIB_LINES, 25.16 * MIB_LINES, 0 },
		{ "socket1/imc10", 21.15 * MIB_LINES, 24.37 * MIB_LINES, 0 },
		{ 0 },
	};
	const double seconds = 12.2563;
	struct counts counts = counts_open(counts_machine("icx"));
	double rate;

	(void)state;
	source_channels(&counts, "mem.read,mem.write", seconds, channels, NULL);
	rate = counts_figure(&counts, "mem.read", "system") +
	       counts_figure(&counts, "mem.write", "system");
	assert_near(rate, 16.25e9, 0.005e9);
	assert_near(rate * seconds, 199.1e9, 0.05e9);
	assert_near(rate * seconds / 197.6e9, 1, 0.01);
	counts_close(&counts);
}

/* The sample in intel/pcm's doc/PCM_RAW_README.md: one second of an idle machine. */
static void empty_channels_are_left_out(void **state)
{
	static const struct channel channels[] = {
		{ "socket0/imc0", 37565, 58994, 0 },
		{ "socket0/imc1", 33584, 53007, 0 },
		{ "socket1/imc0", 40306, 25088, 0 },
		{ "socket1/imc2", 37373, 21901, 0 },
		{ 0 },
	};
	struct counts counts = counts_open(counts_machine("skx"));

	(void)state;
	source_channels(&counts, "mem.read", 1, channels, NULL);
	assert_near(counts_figure(&counts, "mem.read", "system"), 148828 * 64, 0.5);
	assert_true(*counts_reason(&counts, "mem.read", "socket0/imc2"));
	assert_true(*counts_reason(&counts, "mem.read", "socket1/imc1"));
	counts_close(&counts);
}

/* In the same sample, each socket's third link is unconnected: it ticks but sends nothing. */
static void an_unconnected_link_is_left_out_and_an_idle_one_is_not(void **state)
{
	static const struct given given[] = {
		{ "UNC_UPI_CLOCKTICKS", "*/upi2", 1200328715 },
		{ "UNC_UPI_CLOCKTICKS", "*/upi1", 1300351441 },
		{ "UNC_UPI_CLOCKTICKS", "*/upi0", 1300347171 },
		{ "UNC_UPI_TxL_FLITS.ALL_DATA", "socket0/upi0", 132768 },
		{ "UNC_UPI_TxL_FLITS.ALL_DATA", "socket0/upi1", 150840 },
		{ "UNC_UPI_TxL_FLITS.NON_DATA", "*/upi0", 298203 },
		{ "UNC_UPI_TxL_FLITS.NON_DATA", "*/upi1", 319302 },
		{ 0 },
	};
	struct counts counts = counts_open(counts_machine("skx"));

	(void)state;
	/* 901,113 slots were sent, of the 6.5017e9 that two links at 10.4 GT/s can send. */
	counts_update(&counts, "upi.*", 1, given);
	assert_near(counts_figure(&counts, "upi.util", "socket0"), 1.386e-4, 0.0005e-4);
	assert_true(*counts_reason(&counts, "upi.util", "socket0/upi2"));
	/* Socket 1 is given no data slots here, so its connected links must read a measured 0. */
	counts_update(&counts, "upi.tx", 1, given);
	assert_near(counts_figure(&counts, "upi.tx", "socket1/upi0"), 0, 0);
	assert_true(*counts_reason(&counts, "upi.tx", "socket1/upi2"));
	counts_close(&counts);
}

/*
 * intel/svr-info, commit a6b93d534001: the first interval of perfstat.in, on two idle Emerald
 * Rapids. It gives no figures, so those here are worked out by hand with Intel's formulas.
 */
static void emerald_rapids_top_down(void **state)
{
	static const struct given given[] = {
		{ "TOPDOWN.SLOTS", "cpu0", 4383429487 },
		{ "PERF_METRICS.RETIRING", "cpu0", 198718042 },
		{ "PERF_METRICS.BAD_SPECULATION", "cpu0", 128892012 },
		{ "PERF_METRICS.FRONTEND_BOUND", "cpu0", 1975773828 },
		{ "PERF_METRICS.BACKEND_BOUND", "cpu0", 2086297473 },
		{ "PERF_METRICS.MEMORY_BOUND", "cpu0", 705175992 },
		{ "INT_MISC.UOP_DROPPING", "cpu0", 1910690 },
		{ 0 },
	};
	struct counts counts = counts_open(counts_machine("emr"));

	(void)state;
	counts_update(&counts, "tma.*", 5.005106169, given);
	assert_near(counts_figure(&counts, "tma.retiring", "system"), 0.0453, 0.0001);
	assert_near(counts_figure(&counts, "tma.frontend", "system"), 0.4497, 0.0001);
	assert_near(counts_figure(&counts, "tma.backend", "system"), 0.4753, 0.0001);
	assert_near(counts_figure(&counts, "tma.backend.memory", "system"), 0.1606, 0.0001);
	counts_close(&counts);
}

/*
 * The first interval of perfstat_sim in the same source, as the mean of 112 idle CHAs. By hand, a
 * miss takes 390.8 clocks at 1.577 GHz.
 */
static void sapphire_rapids_miss_latency(void **state)
{
	static const struct given given[] = {
		{ "UNC_CHA_CLOCKTICKS", "*", 884239516421.0 / 112 },
		{ "UNC_CHA_TOR_OCCUPANCY.IA_MISS_DRD", "*", 122646688.0 / 112 },
		{ "UNC_CHA_TOR_INSERTS.IA_MISS_DRD", "*", 313863.0 / 112 },
		{ 0 },
	};
	struct counts counts = counts_open(counts_machine("spr"));

	(void)state;
	counts_update(&counts, "cha.miss_latency", 5.005042797, given);
	assert_near(counts_figure(&counts, "cha.miss_latency", "system"), 247.7, 0.1);
	counts_close(&counts);
}

/* Three links per socket at 2.5 GHz send this many slots per clock. A fourth is unconnected. */
static void source_links(struct counts *counts, double data_slots, double other_slots)
{
	const struct given given[] = {
		{ "UNC_UPI_CLOCKTICKS", "*", 2.5e9 },
		{ "UNC_UPI_TxL_FLITS.ALL_DATA", "*/upi[0-2]", data_slots * 2.5e9 },
		{ "UNC_UPI_TxL_FLITS.NON_DATA", "*/upi[0-2]", other_slots * 2.5e9 },
		{ 0 },
	};

	counts_update(counts, "upi.*", 1, given);
}

/*
 * mars-research/DRAMHiT, commit 4001acb247de: two Gold 6548Y+ read each other's memory. The links
 * level off at 2.94 to 3.01 slots per clock, and by its own count the load moves 231 to 235 GB/s.
 * Sapphire Rapids and Granite Rapids are taken to be the same.
 */
static void a_saturated_emerald_rapids_link_is_full(void **state)
{
	static const char *const platforms[] = { "emr", "spr", "gnr" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(platforms); i++) {
		struct counts counts = counts_open(counts_machine(platforms[i]));

		source_links(&counts, 2.2005, 0.751);
		assert_near(counts_figure(&counts, "upi.util", "socket0/upi0"), 0.984, 0.0005);
		assert_near(counts_figure(&counts, "upi.util", "system"), 0.984, 0.0005);
		assert_near(counts_figure(&counts, "upi.tx", "system"), 233e9, 2e9);
		source_links(&counts, 2.2005, 2.94 - 2.2005);
		assert_near(counts_figure(&counts, "upi.util", "system"), 0.98, 0.005);
		source_links(&counts, 2.2005, 3.01 - 2.2005);
		assert_near(counts_figure(&counts, "upi.util", "system"), 1, 0.005);
		counts_close(&counts);
	}
}

/*
 * DRAMHiT, commit b8e31e4eea7a: the read queues under 1 and 16 threads. A read waits 40.3 and 80.7
 * clocks, here of DDR5-5200. The source gives no duration, on which the result does not depend.
 */
static void emerald_rapids_read_queue(void **state)
{
	static const struct {
		double inserts;
		double occupancy;
		double ns;
	} runs[] = { { 3011279081, 121341899731, 15.50 }, { 3000767900, 242095382026, 31.03 } };
	const double seconds = 20;
	struct counts counts = counts_open(counts_machine("emr"));

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(runs); i++) {
		const struct given given[] = {
			{ "UNC_M_CLOCKTICKS", "*", 2.6e9 * seconds },
			{ "UNC_M_CAS_COUNT.RD", "socket0/*", runs[i].inserts / 8 },
			{ "UNC_M_RPQ_INSERTS.PCH0", "socket0/*", runs[i].inserts / 16 },
			{ "UNC_M_RPQ_INSERTS.PCH1", "socket0/*", runs[i].inserts / 16 },
			{ "UNC_M_RPQ_OCCUPANCY_PCH0", "socket0/*", runs[i].occupancy / 16 },
			{ "UNC_M_RPQ_OCCUPANCY_PCH1", "socket0/*", runs[i].occupancy / 16 },
			{ 0 },
		};

		counts_update(&counts, "mem.latency", seconds, given);
		assert_near(counts_figure(&counts, "mem.latency", "socket0"), runs[i].ns, 0.005);
	}
	counts_close(&counts);
}

/* chiakicage/cxldsagr, commit 3fc5490123a1: two Platinum 8558P whose DIMMs run at 4400 MT/s. */
static void emerald_rapids_peak_comes_from_the_full_clock(void **state)
{
	static const struct given given[] = {
		{ "uncore_imc/event=0x01,umask=0x01/", "*", 2.199e9 },
		{ "uncore_imc/event=0x01,umask=0x00/", "*", 1.0996e9 },
		{ "UNC_M_CAS_COUNT.RD", "*", 1e6 },
		{ 0 },
	};

	(void)state;
	for (int smbios = 0; smbios <= 1; smbios++) {
		struct machine *machine = counts_machine("emr");
		struct counts counts;

		machine->dimm_mts = smbios * 4400;
		counts = counts_open(machine);
		counts_update(&counts, "mem.peak", 1, given);
		assert_near(counts_figure(&counts, "mem.peak", "socket0"), 281.6e9, 0.15e9);
		counts_close(&counts);
	}
}

/*
 * naveenmiriyalu/Profiling-Experiments, commit 8e1a6a5eb925: a triad on one SNC3 node of a Xeon
 * 6972P. The kernel's cas_count_read gave only sub-channel 0, which is half of the traffic.
 */
static void granite_rapids_counts_both_sub_channels(void **state)
{
	static const struct given given[] = {
		{ "uncore_imc/event=0x05,umask=0xcf/", "socket0/imc[2389]", 2388456306.0 / 4 },
		{ "uncore_imc/event=0x06,umask=0xcf/", "socket0/imc[2389]", 2388578685.0 / 4 },
		{ "uncore_imc/event=0x05,umask=0xf0/", "socket0/imc[2389]", 1243143773.0 / 4 },
		{ "uncore_imc/event=0x06,umask=0xf0/", "socket0/imc[2389]", 1243169110.0 / 4 },
		{ 0 },
	};
	struct counts counts = counts_open(counts_machine("gnr"));

	(void)state;
	counts_update(&counts, "mem.read,mem.write", 3.117368, given);
	assert_near(counts_figure(&counts, "mem.read", "socket0"), 98.1e9, 0.05e9);
	assert_near(counts_figure(&counts, "mem.write", "socket0"), 51.0e9, 0.05e9);
	counts_close(&counts);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ice_lake_top_down),
		cmocka_unit_test(cascade_lake_bandwidth),
		cmocka_unit_test(emerald_rapids_uncore_clock),
		cmocka_unit_test(a_disk_write_is_an_inbound_read),
		cmocka_unit_test(ice_lake_ddio),
		cmocka_unit_test(strict_iommu),
		cmocka_unit_test(skylake_stream),
		cmocka_unit_test(sapphire_rapids_agrees_with_likwid),
		cmocka_unit_test(ice_lake_agrees_with_likwid),
		cmocka_unit_test(ice_lake_triad_agrees_with_perf),
		cmocka_unit_test(empty_channels_are_left_out),
		cmocka_unit_test(an_unconnected_link_is_left_out_and_an_idle_one_is_not),
		cmocka_unit_test(emerald_rapids_top_down),
		cmocka_unit_test(sapphire_rapids_miss_latency),
		cmocka_unit_test(a_saturated_emerald_rapids_link_is_full),
		cmocka_unit_test(emerald_rapids_read_queue),
		cmocka_unit_test(emerald_rapids_peak_comes_from_the_full_clock),
		cmocka_unit_test(granite_rapids_counts_both_sub_channels),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
