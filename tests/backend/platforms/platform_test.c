/* These tests check that each CPU gets the right platform file, and that the docs match it. */
#include <fnmatch.h>

#include "backend/base/file.h"
#include "tests/support/counts.h"
#include "tests/support/generation.h"
#include "tests/support/test.h"

/* These metrics depend on a kernel file or PMU, and not on the generation. */
#define NOT_BY_GENERATION                                                                  \
	"dsa.* iaa.* "                                                                     \
	"cpu.busy os.* power.* mbm.* device.* numa.memory.* pcie.capacity iommu.device.* " \
	"hbm.* pmem.* cxl.* mem.near_hit errors.* cstate.* thermal.* firmware.* uncore.limit uncore.max"

/* The model numbers are from Linux's intel-family.h. */
static const struct cpu_model {
	int model;
	int stepping;
	const char *id;
	const char *name;
} models[] = {
	{ 0x2d, 7, "snb", "Sandy Bridge" },    { 0x3e, 4, "ivb", "Ivy Bridge" },
	{ 0x3f, 2, "hsx", "Haswell" },	       { 0x4f, 1, "bdx", "Broadwell" },
	{ 0x56, 3, "bdx", "Broadwell" },       { 0x55, 4, "skx", "Skylake" },
	{ 0x55, 7, "clx", "Cascade Lake" },    { 0x55, 11, "clx", "Cascade Lake" },
	{ 0x6a, 6, "icx", "Ice Lake" },	       { 0x6c, 1, "icx", "Ice Lake" },
	{ 0x8f, 8, "spr", "Sapphire Rapids" }, { 0xcf, 2, "emr", "Emerald Rapids" },
	{ 0xad, 1, "gnr", "Granite Rapids" },  { 0xae, 1, "gnr", "Granite Rapids-D" },
	{ 0xaf, 3, "srf", "Sierra Forest" },   { 0xdd, 0, "srf", "Clearwater Forest" },
	{ 0x9e, 10, "generic", "this CPU" },
};

static void each_cpu_gets_its_file_with_no_mistake(void **state)
{
	(void)state;
	for (const struct cpu_model *cpu = models; cpu < models + ARRAY_SIZE(models); cpu++) {
		struct machine *machine = counts_machine(strcmp(cpu->id, "generic") ? cpu->id : "");
		struct counts counts;

		machine->model = cpu->model;
		machine->stepping = cpu->stepping;
		counts = counts_open(machine);
		assert_string_equal(counts.platform->id, cpu->id);
		assert_string_equal(counts.platform->name, cpu->name);
		if (counts.platform->warnings.count)
			fail_msg("%s", counts.platform->warnings.texts[0]);
		/* A metric with a mistake is unavailable, and its reason names the line. */
		for (size_t id = 0; id < catalog_count(counts.catalog); id++) {
			const char *reason = catalog_at(counts.catalog, id)->unavailable;

			if (reason && strstr(reason, ".ini:"))
				fail_msg("%s: %s", cpu->id, reason);
		}
		counts_close(&counts);
	}
}

static void generations_go_by_their_ids(void **state)
{
	char *ids = generation_ids();
	struct generation spr = generation_open("spr");

	(void)state;
	assert_string_equal(ids, "snb ivb hsx bdx skx clx icx spr emr gnr srf");
	assert_string_equal(spr.platform->name, "Sapphire Rapids");
	generation_close(&spr);
	free(ids);
}

/* Each CYCLE_ACTIVITY event has a counter mask equal to its umask. */
static void cycle_activity_has_each_generations_meanings(void **state)
{
	static const struct {
		const char *ids;
		const char *name;
		uint64_t umask;
		int counters;
	} events[] = {
		{ "snb ivb hsx bdx", "CYCLE_ACTIVITY.CYCLES_L2_PENDING", 0x01, 0xf },
		{ "snb ivb hsx bdx", "CYCLE_ACTIVITY.STALLS_L2_PENDING", 0x05, 0xf },
		{ "snb", "CYCLE_ACTIVITY.CYCLES_L1D_PENDING", 0x02, 0x4 },
		{ "snb", "CYCLE_ACTIVITY.CYCLES_NO_DISPATCH", 0x04, 0xf },
		{ "snb", "CYCLE_ACTIVITY.STALLS_L1D_PENDING", 0x06, 0x4 },
		{ "ivb hsx bdx", "CYCLE_ACTIVITY.CYCLES_LDM_PENDING", 0x02, 0xf },
		{ "ivb hsx bdx", "CYCLE_ACTIVITY.CYCLES_NO_EXECUTE", 0x04, 0xf },
		{ "ivb hsx bdx", "CYCLE_ACTIVITY.STALLS_LDM_PENDING", 0x06, 0xf },
		{ "ivb hsx bdx", "CYCLE_ACTIVITY.CYCLES_L1D_PENDING", 0x08, 0x4 },
		{ "ivb hsx bdx", "CYCLE_ACTIVITY.STALLS_L1D_PENDING", 0x0c, 0x4 },
	};
	char id[8];

	(void)state;
	for (const char *ids = events[0].ids; next_word(&ids, id, sizeof(id));) {
		struct generation generation = generation_open(id);
		const struct pmu_limits *unit = platform_pmu_limits(
			generation.platform, machine_family(generation.machine, "cpu"));

		for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
			uint64_t config = 0xa3 | events[i].umask << 8 | events[i].umask << 24;
			const struct event *event;
			struct error err;

			if (!has_word(events[i].ids, id))
				continue;
			event = events_find(generation.events, events[i].name, &err);
			assert_non_null(event);
			assert_int_equal(event->encoding.config[0], config);
			assert_int_equal((int)code_rules_value(&unit->constraints, config, 0),
					 events[i].counters);
		}
		generation_close(&generation);
	}
}

static bool matches_any(const char *globs, const char *name)
{
	char glob[64];

	while (next_word(&globs, glob, sizeof(glob)))
		if (fnmatch(glob, name, 0) == 0)
			return true;
	return false;
}

/* Returns whether the table's first row that names the metric has a "y" in this column. */
static bool table_says(const char *page, const char *metric, int column)
{
	for (const char *row = page; (row = strstr(row + 1, "\n| `"));) {
		const char *cell = strchr(row + 2, '|');
		char *globs = xstrndup(row + 2, (size_t)(cell - row - 2));
		bool named;

		for (char *tick; (tick = strchr(globs, '`'));)
			*tick = ' ';
		named = matches_any(globs, metric);
		free(globs);
		for (int i = 0; named && i < column; i++)
			cell = strchr(cell + 1, '|');
		if (named)
			return cell[2] == 'y';
	}
	fail_msg("docs/hardware.md has no row for %s", metric);
	return false;
}

static void the_docs_say_what_each_can_measure(void **state)
{
	char *ids = generation_ids();
	const char *rest = ids;
	struct text page = { 0 };
	struct error err;
	char id[8];

	(void)state;
	assert_int_equal(file_load("docs/hardware.md", 1 << 20, &page, &err), 0);
	for (int column = 0; next_word(&rest, id, sizeof(id)); column++) {
		struct generation generation = generation_open(id);

		for (size_t i = 0; i < catalog_count(generation.catalog); i++) {
			const struct metric *metric = catalog_at(generation.catalog, i);

			if (metric_is_listed(metric) &&
			    !matches_any(NOT_BY_GENERATION, metric->name) &&
			    table_says(page.bytes, metric->name, column) != !metric->unavailable)
				fail_msg("docs/hardware.md is wrong about %s on %s", metric->name,
					 id);
		}
		generation_close(&generation);
	}
	text_clear(&page);
	free(ids);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_cpu_gets_its_file_with_no_mistake),
		cmocka_unit_test(generations_go_by_their_ids),
		cmocka_unit_test(cycle_activity_has_each_generations_meanings),
		cmocka_unit_test(the_docs_say_what_each_can_measure),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
