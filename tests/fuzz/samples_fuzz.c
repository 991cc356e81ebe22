/* Any records from a ring buffer give a result whose functions' shares add up to at most 1. */
#include "backend/blame/ranking.h"
#include "backend/blame/sample.h"
#include "tests/fuzz/fuzz.h"

#define HEADER(type, words) ((uint64_t)(8 * (words)) << 48 | (type))

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	static const struct recipe recipe = {
		.sample_type = SAMPLE_BASIC | PERF_SAMPLE_ADDR | PERF_SAMPLE_CALLCHAIN |
			       PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_PHYS_ADDR,
		.keep = ACCESS_HITM,
	};
	struct sample_host host = { .symbols = symbols_new(NULL) };
	struct machine machine = { .nodes = &(struct node){ 0 }, .node_count = 1 };
	struct perf_event_header header;
	struct ranking *ranking;
	struct tally tally;
	double total = 0;

	tally_init(&tally, &host, &machine, &recipe, false);
	for (; size >= sizeof(header); bytes += header.size, size -= header.size) {
		struct perf_event_header *record;

		memcpy(&header, bytes, sizeof(header));
		if (header.size < sizeof(header) || header.size > size)
			break;
		record = xmemdup(bytes, header.size);
		record_time_ns(record);
		tally_record(&tally, record, &(struct cpu){ 0 });
		free(record);
	}
	ranking = ranking_new(&tally, 10, NULL, true);
	for (size_t i = 0; i < ranking->result.function_count; i++)
		total += ranking->result.functions[i].share;
	fuzz_expect(total < 1 + 1e-9);
	ranking_free(ranking);
	tally_clear(&tally);
	symbols_free(host.symbols);
	return 0;
}

const int fuzz_short_runs = 500;

bool fuzz_seed(size_t index, struct text *seed)
{
	const uint64_t ids = UINT64_C(7) << 32 | 7,
		       hitm = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(SNOOP, HITM);
	/* clang-format off */
	const uint64_t records[] = {
		HEADER(PERF_RECORD_COMM, 5), ids, 'a', ids, 1,
		HEADER(PERF_RECORD_MMAP2, 12), ids, 0x1000, 0x4000, 0, 0, 0, 0, 5, '/', ids, 2,
		HEADER(PERF_RECORD_SAMPLE, 11), 0x1100, ids, 3, 0x2008, 2, 0x1100, 0x1200, 90, hitm, 0,
		HEADER(PERF_RECORD_LOST, 5), 0, 12, ids, 4,
		HEADER(PERF_RECORD_FORK, 6), ids + 1, ids + 1, 5, ids, 5,
		HEADER(PERF_RECORD_EXIT, 6), ids, ids, 6, ids, 6,
	};
	/* clang-format on */

	if (index == 0)
		text_add_bytes(seed, records, sizeof(records));
	return index == 0;
}
