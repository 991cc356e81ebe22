/* Any output of perf, executable or cache gives entries that can be encoded and cached. */
#include "backend/importers/perf_list.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/server.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	char *text = fuzz_string(bytes, size);
	struct perf_list list = { 0 }, cached = { 0 };
	struct text lines = { 0 };

	perf_list_parse(&list, text);
	perf_list_restore(&list, (const char *)bytes, size);
	text_add(&lines, "");
	perf_list_save(&list, &lines);
	perf_list_load(&cached, lines.bytes);
	fuzz_expect(cached.count >= list.count || memchr(bytes, '\0', size));
	perf_list_load(&cached, text);
	for (size_t i = 0; i < cached.count; i++) {
		struct event event = perf_entry_event(&cached.entries[i], fuzz_server()->machine);

		event_clear(&event);
	}
	perf_list_clear(&list);
	perf_list_clear(&cached);
	text_clear(&lines);
	free(text);
	return 0;
}

const int fuzz_short_runs = 1000;

bool fuzz_seed(size_t index, struct text *seed)
{
	static const char *const seeds[] = {
		"cache:\n  a.b   \n       [One,two. Unit:\n        cha]\n"
		"        uncore_cha_0/event=0x35,\n        config1=0x40433/ \n",
		"  x.part1_freerun\n       [y]\n        uncore_iio/event=0/\n",
		"a\tcpu\tevent=0xb7,offcore_rsp=0x100000001\t1\tWords\n",
	};

	return FUZZ_SEED_FROM(seeds, index, seed);
}
