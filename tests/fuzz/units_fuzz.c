/* A duration or a size is refused, or it is a number that later arithmetic can hold. */
#include "backend/base/units.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/test.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	char *text = fuzz_string(bytes, size);
	uint64_t amount;
	int64_t ns;

	fuzz_expect(!parse_duration(text, &ns) || (ns >= 0 && ns < INT64_MAX / 2));
	fuzz_expect(!parse_size(text, &amount) || amount <= INT64_MAX);
	free(text);
	return 0;
}

const int fuzz_short_runs = 10000;

bool fuzz_seed(size_t index, struct text *seed)
{
	static const char *const seeds[] = { "500ms", "1h 30min", "1e3d", "1.5 GiB", "0x1p62" };

	return FUZZ_SEED_FROM(seeds, index, seed);
}
