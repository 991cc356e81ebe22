/* perf's tables do not name the opcodes of the ring parts' C-box filter, but libpfm4's do. */
#include <perfmon/pfmlib.h>
#include <stdio.h>

#include "backend/base/text.h"
#include "tests/support/generation.h"
#include "tests/support/test.h"

/* Our names end in the opcode. Intel's end in OPCODE, and the default filter is for data reads. */
static uint64_t opcode_in_libpfm(const char *pmu, const char *event, const struct pmu_format *field)
{
	const char *opcode = strstr(event, "OPCODE") ? "DRD" : strrchr(event, '_') + 1;
	uint64_t codes[3] = { 0 };
	pfm_pmu_encode_arg_t request = { .codes = codes, .count = 3, .size = sizeof(request) };
	struct encoding encoding = encoding_of_family("uncore_cbox");
	char spec[128];

	snprintf(spec, sizeof(spec), "%s_unc_cbo0::UNC_C_TOR_INSERTS:OPCODE:OPC_%s", pmu, opcode);
	if (pfm_get_os_event_encoding(spec, PFM_PLM3, PFM_OS_NONE, &request) != PFM_SUCCESS)
		fail_msg("libpfm4 cannot encode %s, for %s", spec, event);
	encoding.config[1] = codes[1] | codes[2] << 32;
	return encoding_get(&encoding, field);
}

static void cbox_opcodes_agree_with_libpfm(void **state)
{
	static const struct {
		const char *id, *pmu;
	} rings[] = {
		{ "snb", "snbep" }, { "ivb", "ivbep" }, { "hsx", "hswep" }, { "bdx", "bdx" }
	};

	(void)state;
#if !defined(__x86_64__) && !defined(__i386__)
	skip(); /* libpfm4 has tables only for the architecture that it was built for */
#endif
	setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
	assert_int_equal(pfm_initialize(), PFM_SUCCESS);
	for (size_t r = 0; r < ARRAY_SIZE(rings); r++) {
		struct generation generation = generation_open(rings[r].id);
		const struct pmu_format *field = family_format(
			machine_family(generation.machine, "uncore_cbox"), "filter_opc");
		size_t compared = 0;

		for (size_t i = 0; i < events_count(generation.events); i++) {
			const struct event *event = events_at(generation.events, i);
			uint64_t opcode = encoding_get(&event->encoding, field);

			if (event->origin != EVENT_BUILT_IN ||
			    !after_prefix(event->name, "UNC_C_TOR_") || !opcode)
				continue;
			if (opcode != opcode_in_libpfm(rings[r].pmu, event->name, field))
				fail_msg("%s: %s has the wrong opcode", rings[r].id, event->name);
			compared++;
		}
		assert_true(compared > 0);
		generation_close(&generation);
	}
	pfm_terminate();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(cbox_opcodes_agree_with_libpfm),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
