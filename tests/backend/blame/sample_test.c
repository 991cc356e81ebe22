#include "backend/blame/sample.h"

#include "backend/base/alloc.h"
#include "tests/support/test.h"

#define LOAD_FIELDS (SAMPLE_BASIC | PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC)

union test_record {
	struct perf_event_header header;
	uint64_t words[16];
};

/*
 * These are the six distinct data sources among the load samples of a Xeon Platinum 8173M, in
 * perf.data.weight_struct of Google's perf_data_converter. The comments are perf's decoding.
 */
static void loads_of_a_real_skylake_decode_as_in_perf(void **state)
{
	static const struct {
		uint64_t ip, address, latency, source;
		unsigned int flags;
	} loads[] = {
		{ 0xffffffffa4470d46, 0x55ffba5cda08, 225, 0x11868100242, 0 }, /* LFB hit */
		{ 0x561c92f3f3ed, 0x7fc3ada9f408, 168, 0x10268100142, 0 },     /* L1 hit */
		{ 0x29d9c67, 0x4e7ca80, 92, 0x1026a100142, ACCESS_LOCKED },    /* L1 hit, locked */
		{ 0xffffffffa437f8be, 0xffff8b6d0d9cb308, 77, 0x10468100442, 0 }, /* L2 hit */
		{ 0x1ada15a, 0x448253ad3300, 240, 0x10650100842, 0 }, /* L3 hit, TLB miss */
		{ 0x19b3df9, 0x4609440bd6d0, 117, 0x10668100842, 0 }, /* L3 hit */
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(loads); i++) {
		union test_record record = { .words = { 0, loads[i].ip, UINT64_C(8) << 32 | 7, 1234,
							loads[i].address, loads[i].latency,
							loads[i].source } };
		struct perf_sample sample;

		record.header = (struct perf_event_header){ PERF_RECORD_SAMPLE, 0, 7 * 8 };
		assert_true(sample_decode(&sample, &record.header, LOAD_FIELDS));
		assert_int_equal(record_time_ns(&record.header), 1234);
		assert_int_equal(sample.ip, loads[i].ip);
		assert_int_equal(sample.pid, 7);
		assert_int_equal(sample.tid, 8);
		assert_int_equal(sample.address, loads[i].address);
		assert_int_equal(sample.latency, loads[i].latency);
		assert_int_equal(sample_access(sample.source), ACCESS_LOAD | loads[i].flags);
	}
}

#define P PERF_MEM_S

/* The sources are those of pebs_data_source[] in Linux's arch/x86/events/intel/ds.c. */
static void misses_remote_loads_and_hitm_follow_the_kernels_table(void **state)
{
	const uint64_t hit = P(OP, LOAD) | P(LVL, HIT), remote = P(REMOTE, REMOTE);
	const unsigned int far = ACCESS_LLC_MISS | ACCESS_REMOTE;
	const struct {
		uint64_t source;
		unsigned int flags;
	} sources[] = {
		{ P(OP, LOAD) | P(LVL, MISS) | P(LVLNUM, L3), ACCESS_LLC_MISS },
		{ hit | P(LVL, L3) | P(LVLNUM, L3) | P(SNOOP, MISS), 0 },
		{ hit | P(LVL, L3) | P(LVLNUM, L3) | P(SNOOP, HITM), ACCESS_HITM },
		{ hit | P(LVL, LOC_RAM) | P(LVLNUM, RAM) | P(SNOOP, HIT), ACCESS_LLC_MISS },
		{ hit | P(LVL, REM_CCE1) | P(SNOOP, HITM),
		  far | ACCESS_HITM }, /* before Linux 4.14 */
		{ hit | P(LVL, REM_RAM1) | remote | P(LVLNUM, L3) | P(SNOOP, HIT), far },
		{ hit | P(LVLNUM, RAM) | remote | P(SNOOP, NONE), far },
		{ hit | P(LVLNUM, ANY_CACHE) | remote | P(SNOOP, HITM), far | ACCESS_HITM },
		{ hit | P(LVLNUM, PMEM) | P(SNOOP, HIT), ACCESS_LLC_MISS },
		{ hit | P(LVL, IO) | P(LVLNUM, NA), 0 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(sources); i++)
		assert_int_equal(sample_access(sources[i].source), ACCESS_LOAD | sources[i].flags);
	assert_int_equal(sample_access(P(OP, STORE) | P(LVL, L1) | P(LVL, MISS)), ACCESS_STORE);
	assert_int_equal(sample_access(P(OP, NA) | P(LVL, NA)), 0);
}

static void a_short_sample_is_refused(void **state)
{
	union test_record record = { .words = { 0, 0x1000, 1, 2, 3 } };
	struct perf_sample sample;

	(void)state;
	record.header = (struct perf_event_header){ PERF_RECORD_SAMPLE, 0, 7 * 8 };
	assert_false(sample_decode(&sample, &record.header, SAMPLE_BASIC | PERF_SAMPLE_CALLCHAIN));
	record.header.size = 6 * 8;
	assert_false(sample_decode(&sample, &record.header, LOAD_FIELDS));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(loads_of_a_real_skylake_decode_as_in_perf),
		cmocka_unit_test(misses_remote_loads_and_hitm_follow_the_kernels_table),
		cmocka_unit_test(a_short_sample_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
