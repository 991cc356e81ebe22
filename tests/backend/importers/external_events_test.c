/* These tests use made-up events and metrics, in the format of Intel's files. */
#include "backend/importers/external_events.h"

#include <errno.h>
#include <poll.h>
#include <zstd.h>

#include "backend/base/text.h"
#include "backend/metrics/formula_print.h"
#include "tests/support/generation.h"
#include "tests/support/test.h"
#include "tests/support/tree.h"

/* In these, a backquote stands for a double quote. */
static const char map[] = "Family-model,Version,Filename,EventType\r\n"
			  "GenuineIntel-6-55-[01234],V1,/absent.json,core\r\n"
			  "GenuineIntel-6-6A,V1,/core.json,core\r\n"
			  "GenuineIntel-6-6A,V1,/matrix.json,offcore\r\n"
			  "GenuineIntel-6-6A-[0-9A-F],V1,/uncore.json,uncore experimental\r\n"
			  "GenuineIntel-6-6A,V1,/latency.json,retire latency\r\n"
			  "GenuineIntel-6-6A,V1,/metrics.json,metrics\r\n";

static const char core[] =
	"{`Events`:[7,"
	"{`EventName`:`WAITS.LONG`,`EventCode`:`0xA6`,`UMask`:`0x21`,`CounterMask`:`10`,"
	" `Invert`:`1`,`Counter`:`1,2`,`BriefDescription`:`Waits`,`Errata`:`X1`,`Deprecated`:`1`},"
	"{`EventName`:`FAR.READS`,`EventCode`:`0xB7, 0xBB`,`UMask`:`0x01`,`MSRValue`:`0x10001`},"
	"{`EventName`:`FAR`,`EventCode`:`0xB7, 0xBB`,`UMask`:`0x01`,`MSRValue`:`0`},"
	"{`EventName`:`TICKS`,`EventCode`:`0x00`,`UMask`:`0x02`,`Counter`:`Fixed counter 1`},"
	"{`EventName`:`INST_RETIRED.ANY`,`EventCode`:`0x77`,`Errata`:`X2`}]}";

static const char uncore[] =
	"{`Events`:["
	"{`EventName`:`SLICE.X`,`Unit`:`CHA`,`EventCode`:`0x35`,`UMask`:`0x01`,`UMaskExt`:`0xC817FE`},"
	"{`EventName`:`PORT.X`,`Unit`:`IIO`,`EventCode`:`0x83`,`UMask`:`0x04`,`PortMask`:`0x02`,"
	" `FCMask`:`0x07`,`UMaskExt`:`0x70020`,`Counter`:`0,1`},"
	"{`EventName`:`LINK.X`,`Unit`:`UPI LL`,`EventCode`:`0x02`,`UMask`:`0x0f`},"
	"{`EventName`:`DRAM.TICKS`,`Unit`:`iMC`,`EventCode`:`0x00`,`UMask`:`0x01`,`Counter`:`FIXED`},"
	"{`EventName`:`GADGET.X`,`Unit`:`Gadget`,`EventCode`:`0x01`}]}";

static const char metric_file[] =
	"{`Metrics`:["
	"{`MetricName`:`Memory_Bound`,`LegacyName`:`m_..Memory(%)`,`ParentCategory`:`Backend_Bound`,"
	" `UnitOfMeasure`:`percent`,`Formula`:`50`},"
	"{`MetricName`:`Long_Waits`,`LegacyName`:`m_....Waits(%)`,`ParentCategory`:`Memory_Bound`,"
	" `BriefDescription`:`Waits, e.g. for disks. Avoid them.`,`Level`:3,`UnitOfMeasure`:`percent`,"
	" `Events`:[{`Name`:`WAITS.LONG:c2`,`Alias`:`a`},{`Name`:`TICKS`,`Alias`:`b`}],"
	" `Constants`:[{`Name`:`20`,`Alias`:`c`}],`Formula`:`100 * a / b if b > = c else 1e1`,"
	" `Threshold`:{`Formula`:`a > 5 & b > 20`,`ThresholdMetrics`:["
	"  {`Alias`:`a`,`Value`:`m_....Waits(%)`},{`Alias`:`b`,`Value`:`m_..Memory(%)`}]}},"
	"{`MetricName`:`Priced`,`Level`:4,`Formula`:`a * b`,"
	" `Events`:[{`Name`:`TICKS`,`Alias`:`a`},{`Name`:`TICKS:retire_latency`,`Alias`:`b`}],"
	" `Threshold`:{`Formula`:`m_....Waits(%) >0.1`}},"
	"{`MetricName`:`mesh_speed`,`UnitOfMeasure`:`GHz`,"
	" `Formula`:`a / (b * c) / 1000000000 / DURATIONTIMEINSECONDS`,"
	" `Events`:[{`Name`:`UNC_CHA_CLOCKTICKS`,`Alias`:`a`}],"
	" `Constants`:[{`Name`:`CHAS_PER_SOCKET`,`Alias`:`b`},{`Name`:`SOCKET_COUNT`,`Alias`:`c`}]},"
	"{`MetricName`:`Mine`,`Formula`:`a`,`Events`:[{`Name`:`TICKS:percore`,`Alias`:`a`}]},"
	"{`MetricName`:`Broken`,`Formula`:`1 +`}]}";

struct bench {
	void *tree;
	const char *dir;
	struct generation generation;
	struct external_events *external;
	struct error err;
};

static void put_file(const struct bench *bench, const char *name, const char *text)
{
	char *quoted = xstrdup(text);

	for (char *at = quoted; (at = strchr(at, '`'));)
		*at = '"';
	tree_text(bench->tree, quoted, "/%s", name);
	free(quoted);
}

static int set_up(void **state)
{
	struct bench *bench = xcalloc(1, sizeof(*bench));

	assert_int_equal(tree_setup(&bench->tree), 0);
	bench->dir = ((struct tree *)bench->tree)->root;
	put_file(bench, "mapfile.csv", map);
	put_file(bench, "core.json", core);
	put_file(bench, "uncore.json", uncore);
	put_file(bench, "metrics.json", metric_file);
	put_file(bench, "latency.json", "{`Data`:{`TICKS`:{`MEAN`:6.5}}}");
	bench->generation = generation_open("icx");
	bench->external = external_events_new(bench->generation.catalog, bench->dir);
	*state = bench;
	return 0;
}

static int tear_down(void **state)
{
	struct bench *bench = *state;

	external_events_free(bench->external);
	generation_close(&bench->generation);
	tree_teardown(&bench->tree);
	free(bench);
	return 0;
}

static const struct event *find(struct bench *bench, const char *spec)
{
	const struct event *event = events_find(bench->generation.events, spec, &bench->err);

	assert_non_null(event);
	return event;
}

static void an_unknown_name_loads_the_files(void **state)
{
	struct bench *bench = *state;
	size_t built_in = events_count(bench->generation.events);

	find(bench, "UNC_CHA_CLOCKTICKS:c1");
	find(bench, "no_such_pmu/event=1/");
	assert_null(events_find(bench->generation.events, "os.nothing", &bench->err));
	assert_int_equal(events_count(bench->generation.events), built_in);
	assert_int_equal(find(bench, "waits.long")->origin, EVENT_INTEL);
	assert_int_equal(events_count(bench->generation.events), built_in + 9);
	assert_int_equal(external_events_warnings(bench->external)->count, 0);
	assert_null(events_find(bench->generation.events, "NO.SUCH", &bench->err));
	assert_int_equal(bench->err.code, -ENOENT);
}

static void entries_are_encoded_as_linux_expects(void **state)
{
	assert_int_equal(find(*state, "cpu/WAITS.LONG,edge/")->encoding.config[0], 0x0a8421a6);
	assert_int_equal(find(*state, "WAITS.LONG")->encoding.counters, 0x6);
	assert_contains(find(*state, "WAITS.LONG")->note, "X1. Intel has deprecated");
	assert_int_equal(find(*state, "FAR.READS")->encoding.config[0], 0x01b7);
	assert_int_equal(find(*state, "FAR.READS")->encoding.config[1], 0x10001);
	assert_contains(find(*state, "FAR")->unavailable, "needs a request");
	assert_int_equal(find(*state, "TICKS")->encoding.config[0], 0x3c);
	assert_int_equal(find(*state, "SLICE.X")->encoding.config[0], 0xc817fe00000135);
	assert_int_equal(find(*state, "PORT.X")->encoding.config[0], 0x7002000000483);
	assert_int_equal(find(*state, "PORT.X")->encoding.counters, 0);
	assert_string_equal(find(*state, "LINK.X")->encoding.family, "uncore_upi");
	assert_int_equal(find(*state, "DRAM.TICKS")->encoding.config[0], 0xff);
	assert_contains(find(*state, "GADGET.X")->unavailable, "no uncore_gadget PMU");
	assert_int_equal(find(*state, "INST_RETIRED.ANY")->encoding.config[0], 0xc0);
	assert_contains(find(*state, "INST_RETIRED.ANY")->note, "X2");
}

static const struct metric *metric_named(const struct bench *bench, const char *name)
{
	const struct metric *metric = catalog_metric(bench->generation.catalog, name);

	assert_non_null(metric);
	return metric;
}

static void assert_formula(const struct metric *metric, const char *metrics)
{
	char *names[8], *got;

	assert_non_null(metric);
	assert_null(metric->unavailable);
	for (size_t i = 0; i < metric->formula->input_count; i++)
		names[i] = metric->formula->inputs[i].name;
	got = formula_print(metric->formula, names, DIALECT_OWN);
	assert_string_equal(got, metrics);
	free(got);
}

static void the_tree_hangs_under_the_built_in_nodes(void **state)
{
	struct bench *bench = *state;
	const struct metric *waits, *priced;

	external_events_add_intel(bench->external);
	waits = metric_named(bench, "intel.long_waits");
	priced = metric_named(bench, "intel.priced");
	assert_ptr_equal(waits->parent, metric_named(bench, "tma.backend.memory"));
	assert_ptr_equal(priced->parent, waits);
	assert_null(metric_named(bench, "intel.memory_bound")->parent);
	assert_string_equal(waits->title, "Long Waits");
	assert_string_equal(waits->meaning, "Waits, e.g. for disks");
	assert_string_equal(waits->unit, "share");
	assert_formula(
		waits,
		"min(max((100 * WAITS.LONG:c2 / TICKS if TICKS >= 20 else 10) / 100, 0), 1)");
	assert_formula(waits->threshold,
		       "intel.long_waits / 0.01 > 5 and tma.backend.memory / 0.01 > 20");
	assert_formula(priced, "min(max(TICKS * 6.5, 0), 1)");
	assert_formula(priced->threshold, "intel.long_waits / 1 > 0.1");
	assert_contains(priced->note, "estimate");
}

static void other_metrics_hold_at_any_place_or_say_why_not(void **state)
{
	struct bench *bench = *state;
	const struct metric *speed;

	external_events_add_all(bench->external);
	speed = metric_named(bench, "intel.mesh_speed");
	assert_string_equal(speed->unit, "Hz");
	assert_int_equal(speed->formula->input_count, 2);
	assert_int_equal(speed->operands[1].function, READ_MEMBERS);
	assert_contains(metric_named(bench, "intel.mine")->unavailable, "whole core");
	assert_contains(metric_named(bench, "intel.broken")->unavailable, "expected a number");
}

static void the_descriptor_signals_when_the_files_are_read(void **state)
{
	struct bench *bench = *state;
	struct pollfd ready = { .fd = external_events_start(bench->external), .events = POLLIN };

	assert_int_equal(external_events_start(bench->external), ready.fd);
	assert_int_equal(poll(&ready, 1, -1), 1);
	assert_null(catalog_metric(bench->generation.catalog, "intel.long_waits"));
	external_events_add_intel(bench->external);
	metric_named(bench, "intel.long_waits");
	assert_int_equal(poll(&ready, 1, 0), 0);
	assert_int_equal(external_events_start(bench->external), -1);
}

static void a_bad_file_is_named_and_the_rest_load(void **state)
{
	struct bench *bench = *state;
	const struct warnings *warnings = external_events_warnings(bench->external);

	put_file(bench, "core.json", "{\n`Events`: [,");
	put_file(bench, "metrics.json", "[]");
	assert_true(external_events_start(bench->external) >= 0);
	find(bench, "SLICE.X");
	assert_int_equal(warnings->count, 2);
	assert_contains(warnings->texts[0], "core.json:2: ");
	assert_contains(warnings->texts[1], "metrics.json has no \"Metrics\"");
}

static void a_mapfile_without_this_cpu_is_reported(void **state)
{
	struct bench *bench = *state;

	put_file(bench, "mapfile.csv", "GenuineIntel-6-6,V1,/core.json,core\nshort\n");
	external_events_add_intel(bench->external);
	assert_int_equal(external_events_warnings(bench->external)->count, 1);
	assert_contains(external_events_warnings(bench->external)->texts[0],
			"no files for GenuineIntel-6-6A");
}

static void the_default_folder_need_not_exist(void **state)
{
	struct bench *bench = *state;

	external_events_free(bench->external);
	setenv("XDG_DATA_HOME", bench->dir, 1);
	bench->external = external_events_new(bench->generation.catalog, NULL);
	assert_int_equal(external_events_start(bench->external), -1);
	external_events_add_intel(bench->external);
	assert_int_equal(external_events_warnings(bench->external)->count, 0);
}

static void compressed_files_are_found_system_wide(void **state)
{
	static const char events[] =
		"{\"Events\":[{\"EventName\":\"PACKED\",\"EventCode\":\"7\"}]}";
	struct bench *bench = *state;
	char *folders = xasprintf("/no/such/folder:%s", bench->dir);
	char packed[256];
	size_t size = ZSTD_compress(packed, sizeof(packed), events, strlen(events), 1);

	put_file(bench, "uncoretop/perfmon/mapfile.csv", map);
	put_file(bench, "uncoretop/perfmon/uncore.json.zst", "damaged");
	tree_bytes(bench->tree, "/uncoretop/perfmon/core.json.zst", 0, packed, size);
	external_events_free(bench->external);
	unsetenv("XDG_DATA_HOME");
	setenv("XDG_DATA_DIRS", folders, 1);
	bench->external = external_events_new(bench->generation.catalog, NULL);
	assert_int_equal(find(bench, "PACKED")->encoding.config[0], 7);
	assert_contains(external_events_warnings(bench->external)->texts[0], "cannot unpack");
	free(folders);
}

#define WITH_FILES(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_FILES(an_unknown_name_loads_the_files),
		WITH_FILES(entries_are_encoded_as_linux_expects),
		WITH_FILES(the_tree_hangs_under_the_built_in_nodes),
		WITH_FILES(other_metrics_hold_at_any_place_or_say_why_not),
		WITH_FILES(the_descriptor_signals_when_the_files_are_read),
		WITH_FILES(a_bad_file_is_named_and_the_rest_load),
		WITH_FILES(a_mapfile_without_this_cpu_is_reported),
		WITH_FILES(the_default_folder_need_not_exist),
		WITH_FILES(compressed_files_are_found_system_wide),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
