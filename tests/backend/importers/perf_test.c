/* These tests use made-up descriptions in perf's two layouts. The encodings are Intel's. */
#include <sys/stat.h>
#include <unistd.h>

#include "backend/doctor/doctor.h"
#include "backend/importers/corrections.h"
#include "backend/importers/external_events.h"
#include "backend/importers/perf_tables.h"
#include "tests/support/generation.h"
#include "tests/support/test.h"
#include "tests/support/tree.h"

static const char layout_6_1[] =
	"  cpu-cycles OR cycles                               [Hardware event]\n"
	"\n"
	"cache:\n"
	"  ocr.far                                           \n"
	"       [Reads from far away, as in [this]\n"
	"        example]\n"
	"        cpu/event=0xb7,period=0x186a3,umask=0x1,offcore_rsp=0x3c000001/ \n"
	"  ocr.twin\n"
	"       [Twins]\n"
	"        cpu/event=0xb7,umask=0x1,offcore_rsp=0x1/ \n"
	"  dram.reads\n"
	"       [Reads. Unit:\n"
	"        uncore_imc]\n"
	"        uncore_imc_0/event=0x4,umask=0x3/  MetricName: X MetricExpr: a / b\n"
	"  unc_iio_bandwidth_in.part1_freerun\n"
	"       [Bytes. Unit: uncore_iio]\n"
	"        uncore_iio_0/event=0/ \n"
	"Summary:\n"
	"  IPC\n"
	"       [A metric]\n"
	"       [a / b]\n";

static const char executable[] = "\177ELF\0ocr.far\0cache\0Reads from another CPU\0"
				 "event=0xb7,period=100003,umask=0x1,offcore_rsp=0x13C000001\0"
				 "ocr.far\0cache\0Reads from far away, as in [this] example\0\0"
				 "event=0xb7,period=100003,umask=0x1,offcore_rsp=0x73C000001\0"
				 "ocr.twin\0Twins\0event=0xb7,umask=0x1,offcore_rsp=0x100000001\0"
				 "ocr.twin\0Twins\0event=0xb7,umask=0x1,offcore_rsp=0x200000001\0";

static const char layout_6_12[] = "  ocr.far\n"
				  "       [Reads,from far away. Unit: cpu]\n"
				  "        default_core/event=0xb7,period=0x186a3,umask=0x1,\n"
				  "        offcore_rsp=0x73c000001/\n"
				  "  unc_cha_tor_inserts.ddr\n"
				  "       [Requests for DRAM. Unit: uncore_cha]\n"
				  "        uncore_cha/event=0x35/\n";

static struct encoding encode(const char *id, struct perf_entry entry)
{
	struct generation generation = generation_open(id);
	struct event event = perf_entry_event(&entry, generation.machine);

	assert_null(event.unavailable);
	event_clear(&event);
	generation_close(&generation);
	return event.encoding;
}

static void an_old_list_is_restored_from_the_executable(void **state)
{
	struct generation icx = generation_open("icx");
	struct perf_list list = { 0 };
	struct event twin;

	(void)state;
	assert_false(perf_list_parse(&list, layout_6_1));
	assert_int_equal(list.count, 4);
	assert_string_equal(list.entries[0].meaning, "Reads from far away, as in [this] example");
	assert_string_equal(list.entries[2].meaning, "Reads");
	perf_list_restore(&list, executable, sizeof(executable));
	assert_int_equal(encode("icx", list.entries[0]).config[1], 0x73c000001);
	twin = perf_entry_event(&list.entries[1], icx.machine);
	assert_contains(twin.unavailable, "only part of its encoding");
	assert_string_equal(encode("icx", list.entries[2]).family, "uncore_imc");
	assert_int_equal(encode("icx", list.entries[2]).config[0], 0x0304);
	assert_string_equal(encode("spr", list.entries[3]).family, "uncore_iio_free_running");
	assert_int_equal(encode("spr", list.entries[3]).config[0], 0x21ff);
	event_clear(&twin);
	perf_list_clear(&list);
	generation_close(&icx);
}

static void a_new_list_is_exact_as_it_is(void **state)
{
	struct perf_list list = { 0 };

	(void)state;
	assert_true(perf_list_parse(&list, layout_6_12));
	assert_string_equal(list.entries[0].meaning, "Reads, from far away");
	assert_int_equal(encode("icx", list.entries[0]).config[0], 0x01b7);
	assert_int_equal(encode("icx", list.entries[0]).config[1], 0x73c000001);
	perf_list_clear(&list);
}

static struct encoding encode_line(const char *id, const char *line)
{
	char *copy = xstrdup(line);
	struct perf_list list = { 0 };
	struct encoding encoding;

	perf_list_load(&list, copy);
	encoding = encode(id, list.entries[0]);
	perf_list_clear(&list);
	free(copy);
	return encoding;
}

static void misplaced_bits_are_moved(void **state)
{
	const char *filter = "a\tuncore_cha_0\tevent=0x35,umask=0x21,config1=0x40433\t1\tx";
	const char *port = "b\tuncore_iio\tevent=0x83,ch_mask=1,fc_mask=7,umask=0x7001001\t1\tx";

	(void)state;
	assert_int_equal(encode_line("skx", filter).config[1], 0x4043300000000);
	assert_int_equal(encode_line("gnr", port).config[0], 0x7001000000183);
}

static void every_correction_names_platforms_and_has_terms(void **state)
{
	struct generation ivb = generation_open("ivb");
	struct event flits = { .name = xstrdup("unc_q_rxl_flits_g1.drs"),
			       .encoding = encoding_of_family("uncore_qpi") };
	char *ids = generation_ids(), id[32];
	struct corrections corrections;

	(void)state;
	corrections_load(&corrections, ivb.platform, ivb.machine);
	for (size_t i = 0; i < corrections.ini.count; i++) {
		assert_contains(corrections.ini.entries[i].value, "=");
		for (const char *rest = corrections.ini.entries[i].section;
		     next_word(&rest, id, sizeof(id));)
			assert_true(has_word(ids, id));
	}
	flits.encoding.config[0] = 0x1802;
	corrections_apply(&corrections, &flits);
	assert_int_equal(flits.encoding.config[0], 0x201802);
	event_clear(&flits);
	corrections_clear(&corrections);
	generation_close(&ivb);
	free(ids);
}

/* Makes a script the only perf in $PATH, with the cache beside it. */
static void install_perf(const struct tree *tree, const char *commands)
{
	char *script = xasprintf("#!/bin/sh\n%s\n", commands);
	char *path = xasprintf("%s/perf", tree->root);

	tree_text(tree, script, "/perf");
	assert_int_equal(chmod(path, 0755) | chmod(tree->root, 0755), 0);
	setenv("PATH", tree->root, 1);
	setenv("XDG_CACHE_HOME", tree->root, 1);
	free(path);
	free(script);
}

static char *first_meaning(const struct machine *machine)
{
	struct perf_list list = { 0 };
	struct error err;
	char *meaning = xstrdup(
		perf_tables_read(&list, machine, &err) < 0 ? err.text : list.entries[0].meaning);

	perf_list_clear(&list);
	return meaning;
}

static void perf_runs_once_and_never_as_root(void **state)
{
	struct generation icx = generation_open("icx");
	char *first, *second, *third;

	install_perf(*state, "printf '  a\\n       [%s]\\n        cpu/event=1/\\n' "
			     "\"user $(/usr/bin/id -u) pid $$ $PERF_CPUID\"");
	first = first_meaning(icx.machine);
	second = first_meaning(icx.machine);
	assert_contains(first, "GenuineIntel-6-6A");
	assert_null(strstr(first, "user 0 "));
	assert_string_equal(first, second);
	install_perf(*state, "exit 1");
	third = first_meaning(icx.machine);
	assert_contains(third, "perf failed");
	free(first);
	free(second);
	free(third);
	generation_close(&icx);
}

static void an_unknown_name_runs_perf_or_says_that_it_is_missing(void **state)
{
	char *commands = xasprintf("printf '%%s' '%s'", layout_6_12);

	install_perf(*state, commands);
	for (int installed = 1; installed >= 0; installed--) {
		struct generation icx = generation_open("icx");
		struct external_events *external;
		const struct event *event;
		struct error err;

		icx.machine->origin = ORIGIN_HOST;
		external = external_events_new(icx.catalog, NULL);
		event = events_find(icx.events, "UNC_CHA_TOR_INSERTS.DDR", &err);
		if (installed) {
			assert_non_null(event);
			assert_int_equal(event->encoding.config[0], 0x400000035);
			tree_remove(*state, "/perf");
		} else {
			assert_null(catalog_event_metric(icx.catalog, "ocr.far", "ocr.far", &err));
			assert_contains(err.text, "Missing sources: perf, Intel's files");
			assert_contains(err.text, " install ");
		}
		external_events_free(external);
		generation_close(&icx);
	}
	free(commands);
}

static void the_doctor_sees_a_perf_that_is_too_old(void **state)
{
	struct generation gnr = generation_open("gnr");
	struct doctor_report report = { 0 };

	install_perf(*state, "echo '  cpu-cycles OR cpu/cpu-cycles/   [Kernel PMU event]'");
	doctor_check_sources(&report, gnr.machine, "/no/such/folder");
	assert_int_equal(report.checks[0].verdict, VERDICT_MISSING);
	assert_contains(report.checks[0].detail, "no tables for this CPU");
	assert_contains(report.checks[1].remedy, "git clone");
	doctor_report_clear(&report);
	generation_close(&gnr);
}

static void root_trusts_no_perf_or_cache_of_a_user(void **state)
{
	const struct tree *tree = *state;
	struct generation icx;
	char *home, *meaning;

	if (geteuid() != 0)
		skip();
	icx = generation_open("icx");
	home = xasprintf("%s/home", tree->root);
	install_perf(tree, "printf '  a\\n       [b]\\n        cpu/event=1/\\n'");
	assert_int_equal(mkdir(home, 0755) | chown(home, 1000, 1000), 0);
	setenv("XDG_CACHE_HOME", home, 1);
	meaning = first_meaning(icx.machine);
	assert_string_equal(meaning, "b");
	free(meaning);
	assert_int_equal(rmdir(home), 0); /* It is still empty. */
	assert_int_equal(chown(tree->root, 1000, 1000), 0);
	meaning = first_meaning(icx.machine);
	assert_string_equal(meaning, "perf is not installed");
	free(meaning);
	free(home);
	generation_close(&icx);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_old_list_is_restored_from_the_executable),
		cmocka_unit_test(a_new_list_is_exact_as_it_is),
		cmocka_unit_test(misplaced_bits_are_moved),
		cmocka_unit_test(every_correction_names_platforms_and_has_terms),
		tree_test(perf_runs_once_and_never_as_root),
		tree_test(an_unknown_name_runs_perf_or_says_that_it_is_missing),
		tree_test(the_doctor_sees_a_perf_that_is_too_old),
		tree_test(root_trusts_no_perf_or_cache_of_a_user),
	};

	/* The user nobody must reach the made-up perf, and the suite's own folder is private. */
	setenv("TMPDIR", "/tmp", 1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
