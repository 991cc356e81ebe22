/* A formula is refused with a reason, or it runs to a finite result and can be printed. */
#include <errno.h>

#include "tests/fuzz/fuzz.h"
#include "tests/support/formulas.h"
#include "tests/support/test.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	char *text = fuzz_string(bytes, size);
	struct error err = { 0 };
	struct formula *formula = formula_compile(text, &sample_scope, &err);

	if (formula) {
		struct value result = sample_run(formula);

		fuzz_expect(!value_ok(result) || isfinite(result.number));
		free(sample_print(formula));
	} else {
		fuzz_expect(err.code == ERROR_USAGE && err.text[0]);
	}
	formula_free(formula);
	free(text);
	return 0;
}

const int fuzz_short_runs = 10000;

bool fuzz_seed(size_t index, struct text *seed)
{
	static const char *const seeds[] = {
		"(a + b) * width / 1e308 - 0x10",
		"min(a, abs(-sum), 1.5) if has(a) and not b >= 2 or c != 1 else max(d, 0)",
		"\"cpu/event=0xc0/\" / socket(a) + peer_median(b) * highest(one(c))",
		"loop & a | members(b) <= system(sum)",
	};

	return FUZZ_SEED_FROM(seeds, index, seed);
}
