#include "backend/events/events.h"

#include <errno.h>

#include "backend/base/suggest.h"
#include "backend/base/text.h"
#include "tests/support/test.h"

static const char platform_text[] = "[events cpu]\n"
				    "UOPS_ISSUED.ANY = event=0x0e,umask=0x01 | Uops issued\n"
				    "BOTH_THREADS = event=0x3c,any=1\n"
				    "[events uncore_cha]\n"
				    "INSERTS = event=0x35,umask=0x31 | Requests from cores\n"
				    "WIDE = event=0x35,umask=0xc001ff01\n"
				    "[events uncore_upi]\n"
				    "FLITS = event=2\n"
				    "[events power]\n"
				    "DRAM_ENERGY = energy-ram\n"
				    "[filters uncore_cha]\n"
				    "0x34 = filter_state=* | Every state.\n"
				    "0x35&0x01 = filter_loc\n"
				    "0x35&0x01 = filter_all_op,filter_opc0=0\n"
				    "0x35 = filter_nid=*\n";

struct bench {
	struct platform platform;
	struct machine *machine;
	struct events *events;
	struct error err;
};

static struct pmu_family *add_family(struct machine *machine, const char *name, int boxes)
{
	struct pmu_family *family = APPEND(machine->families, machine->family_count);

	family->name = xstrdup(name);
	for (int i = 0; i < boxes; i++)
		*APPEND(family->pmus, family->pmu_count) = (struct pmu){
			.name = boxes > 1 ? xasprintf("%s_%d", name, i) : xstrdup(name),
			.number = boxes > 1 ? i : -1,
			.type = 20 + (uint32_t)i,
		};
	return family;
}

static void add_format(struct pmu_family *family, const char *name, int word, uint64_t mask)
{
	*APPEND(family->formats, family->format_count) =
		(struct pmu_format){ xstrdup(name), word, mask };
}

static void add_alias(struct pmu_family *family, const char *name, const char *terms)
{
	*APPEND(family->aliases, family->alias_count) =
		(struct pmu_alias){ .name = xstrdup(name), .terms = xstrdup(terms) };
}

static struct pmu_family *add_counting_family(struct machine *machine, const char *name, int boxes)
{
	struct pmu_family *family = add_family(machine, name, boxes);

	add_format(family, "event", 0, 0xff);
	add_format(family, "umask", 0, strstr(name, "imc") ? 0xff0000ff00 : 0xff00);
	add_format(family, "edge", 0, 1 << 18);
	add_format(family, "inv", 0, 1 << 23);
	add_format(family, boxes > 1 ? "thresh" : "cmask", 0, 0xff000000);
	return family;
}

static void add_pmus(struct machine *machine)
{
	struct pmu_family *family = add_counting_family(machine, "cpu", 1);

	add_format(family, "offcore_rsp", 1, UINT64_MAX);
	add_format(family, "ldlat", 1, 0xffff);
	add_alias(family, "cpu-cycles", "event=0x3c");
	add_alias(family, "mem-loads", "event=0xcd,umask=0x1,ldlat=3");
	family = add_counting_family(machine, "uncore_imc", 2);
	add_alias(family, "cas_count_read", "event=0x04,umask=0x03");
	add_alias(family, "clockticks", "event=0");
	family = add_counting_family(machine, "uncore_cha", 3);
	add_alias(family, "clockticks", "event=0");
	add_format(family, "tid_en", 0, 1 << 19);
	add_format(family, "filter_tid", 1, 0x1ff);
	add_format(family, "filter_state", 1, 0xfULL << 17);
	add_format(family, "filter_loc", 1, 1ULL << 33);
	add_format(family, "filter_all_op", 1, 1ULL << 35);
	add_format(family, "filter_opc0", 1, 0x3ffULL << 41);
	add_counting_family(machine, "power", 1);
}

static struct bench *bench_new(bool guest)
{
	struct bench *bench = xcalloc(1, sizeof(*bench));
	struct warnings warnings = { 0 };

	bench->machine = machine_new();
	bench->machine->guest = guest;
	add_family(bench->machine, "software", 1);
	if (!guest)
		add_pmus(bench->machine);
	*APPEND(bench->machine->os_counters, bench->machine->os_counter_count) =
		(struct os_counter){ .name = xstrdup("os.memory_free"), .is_gauge = true };
	ini_add_text(&bench->platform.ini, "platform", platform_text, &warnings);
	assert_int_equal(warnings.count, 0);
	bench->events = events_new(&bench->platform, bench->machine);
	return bench;
}

static int set_up(void **state)
{
	*state = bench_new(false);
	return 0;
}

static int set_up_guest(void **state)
{
	*state = bench_new(true);
	return 0;
}

static int tear_down(void **state)
{
	struct bench *bench = *state;

	events_free(bench->events);
	machine_unref(bench->machine);
	ini_clear(&bench->platform.ini);
	free(bench);
	return 0;
}

static const struct event *find(struct bench *bench, const char *spec)
{
	const struct event *event = events_find(bench->events, spec, &bench->err);

	if (!event)
		fail_msg("%s: %s", spec, bench->err.text);
	return event;
}

static void specs_give_their_bits(void **state)
{
	static const struct {
		const char *spec, *family;
		uint64_t config, config1;
	} cases[] = {
		{ "uops_issued.any", "cpu", 0x010e, 0 },
		{ "UOPS_ISSUED:ANY:c=2", "cpu", 0x0200010e, 0 },
		{ "UOPS_ISSUED.ANY:c1:e1:i1", "cpu", 0x0184010e, 0 },
		{ "UOPS_ISSUED.ANY:u0xfc", "cpu", 0xfc0e, 0 },
		{ "UOPS_ISSUED.ANY:ocr_msr_val=0x103b800002", "cpu", 0x010e, 0x103b800002 },
		{ "UOPS_ISSUED.ANY/cmask=3/", "cpu", 0x0300010e, 0 },
		{ "cpu/UOPS_ISSUED.ANY,inv/", "cpu", 0x0080010e, 0 },
		{ "r1a8", "cpu", 0x1a8, 0 },
		{ "cpu/r0x1a8/", "cpu", 0x1a8, 0 },
		{ "cycles", "cpu", 0x3c, 0 },
		{ "cs", "software", 3, 0 },
		{ "cpu-clock/period=1000,name=tick/", "software", 0, 0 },
		{ " cpu/ event = 60 , edge, name='a/b,c' / ", "cpu", 0x4003c, 0 },
		{ "cpu/ldlat=4,mem-loads/", "cpu", 0x1cd, 4 },
		{ "cpu/mem-loads,ldlat=4/", "cpu", 0x1cd, 4 },
		{ "cpu/config=0x100,event=1/", "cpu", 0x101, 0 },
		{ "cas_count_read", "uncore_imc", 0x304, 0 },
		{ "imc/event=1,umask=0xabcd/", "uncore_imc", 0xab0000cd01, 0 },
		{ "uncore_imc_*/cas_count_read/", "uncore_imc", 0x304, 0 },
		{ "INSERTS", "uncore_cha", 0x3135, 0xaULL << 32 },
		{ "INSERTS:c1", "uncore_cha", 0x1003135, 0xaULL << 32 },
		{ "INSERTS:opc=0x202", "uncore_cha", 0x3135, 0x40402ULL << 32 },
		{ "INSERTS:filter1=0x40433", "uncore_cha", 0x3135, 0x40433ULL << 32 },
		{ "INSERTS:tid=0x3e", "uncore_cha", 0x83135, 0xaULL << 32 | 0x3e },
		{ "cha/event=0x35,umask=0x30/", "uncore_cha", 0x3035, 0 },
		{ "cha/event=0x34,umask=0x11/", "uncore_cha", 0x1134, 0xf << 17 },
		{ "cha/event=0x34,umask=0x11,filter_state=1/", "uncore_cha", 0x1134, 1 << 17 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct event *event = find(*state, cases[i].spec);
		const struct encoding *got = &event->encoding;

		if (event->unavailable || strcmp(got->family, cases[i].family) != 0 ||
		    got->config[0] != cases[i].config || got->config[1] != cases[i].config1 ||
		    got->box != -1)
			fail_msg("%s: %s %#jx %#jx", cases[i].spec, got->family,
				 (uintmax_t)got->config[0], (uintmax_t)got->config[1]);
		assert_ptr_equal(event, find(*state, cases[i].spec));
	}
}

static void one_box_can_be_named(void **state)
{
	assert_int_equal(find(*state, "uncore_imc_1/cas_count_read/")->encoding.box, 1);
	assert_int_equal(find(*state, "cha_2/INSERTS/")->encoding.box, 2);
	assert_int_equal(find(*state, "INSERTS:one_unit")->encoding.box, 0);
}

static struct perf_event_attr attr_of(struct bench *bench, const char *spec)
{
	const struct encoding *encoding = &find(bench, spec)->encoding;
	const struct pmu_family *family = machine_family(bench->machine, encoding->family);

	return encoding_attr(encoding, family, &family->pmus[0]);
}

static void modifiers_exclude_the_other_modes(void **state)
{
	struct perf_event_attr attr = attr_of(*state, "cycles:u");

	assert_true(!attr.exclude_user && attr.exclude_kernel && attr.exclude_hv);
	attr = attr_of(*state, "cpu/event=1/kppI");
	assert_true(attr.exclude_user && !attr.exclude_kernel && attr.exclude_idle);
	attr = attr_of(*state, "UOPS_ISSUED.ANY:SUP:USER");
	assert_true(!attr.exclude_user && !attr.exclude_kernel);
	attr = attr_of(*state, "cycles:h");
	assert_true(attr.exclude_user && !attr.exclude_guest);
	attr = attr_of(*state, "cycles:H");
	assert_true(!attr.exclude_user && attr.exclude_guest && !attr.exclude_host);
}

static void generic_events_keep_their_type(void **state)
{
	struct perf_event_attr attr = attr_of(*state, "LLC-load-misses");

	assert_int_equal(attr.type, PERF_TYPE_HW_CACHE);
	assert_int_equal(attr.config, 0x10002);
	assert_int_equal(attr_of(*state, "dTLB-stores").config, 0x103);
	assert_int_equal(attr_of(*state, "dTLB-misses").config, 0x10003);
	assert_int_equal(attr_of(*state, "branch-misses").type, PERF_TYPE_HARDWARE);
	attr = attr_of(*state, "branches");
	assert_int_equal(attr.type, PERF_TYPE_HARDWARE);
	assert_int_equal(attr.config, 4);
	assert_int_equal(attr_of(*state, "cycles").type, 20);
	assert_true(
		encoding_equal(&find(*state, "cycles")->encoding, &find(*state, "r3c")->encoding));
}

static void mistakes_name_their_cause(void **state)
{
	static const struct {
		const char *spec;
		int code;
		const char *cause;
	} cases[] = {
		{ "cha/umaks=1/", ERROR_USAGE, "did you mean 'umask'?" },
		{ "cha/umask=0x100/", ERROR_USAGE, "does not fit the 8 bits" },
		{ "cha/event=zz/", ERROR_USAGE, "needs a number" },
		{ "cha/event=/", ERROR_USAGE, "expected NAME=VALUE" },
		{ "cha/event=1", ERROR_USAGE, "closing '/'" },
		{ "INSERTS:u", ERROR_USAGE, "takes no ':u'" },
		{ "INSERTS:filter1=0x100000000", ERROR_USAGE, "too wide" },
		{ "cycles:x", ERROR_USAGE, "unknown modifier ':x'" },
		{ "branches:c1", ERROR_USAGE, "has no fields" },
		{ "mem:0x1000", ERROR_USAGE, "breakpoints are not counted" },
		{ "user_time", ERROR_USAGE, "not a counter" },
		{ "L1-dcache-lods", -ENOENT, "unknown event" },
		{ "sched", -ENOENT, "unknown event" },
		{ "clockticks", ERROR_USAGE, "several PMUs" },
		{ "", ERROR_USAGE, "expected an event" },
		{ "INSERT", -ENOENT, "unknown event" },
		{ "os.cpu_busy", -ENOENT, "unknown event" },
	};
	struct suggestion suggestion = { .typed = "INSERT" };
	struct bench *bench = *state;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_null(events_find(bench->events, cases[i].spec, &bench->err));
		assert_contains(bench->err.text, cases[i].cause);
		assert_int_equal(bench->err.code, cases[i].code);
	}
	events_suggest(bench->events, &suggestion);
	assert_string_equal(suggestion.nearest, "INSERTS");
}

static void caches_have_all_of_perfs_spellings(void **state)
{
	assert_int_equal(find(*state, "L1-dcache-load")->encoding.config[0], 0);
	assert_int_equal(find(*state, "l1i-miss")->encoding.config[0], 0x10001);
	assert_int_equal(find(*state, "Data-TLB-write-misses:u")->encoding.config[0], 0x10103);
	assert_int_equal(find(*state, "LLC-misses-prefetch")->encoding.config[0], 0x10202);
	assert_int_equal(find(*state, "LLC-store-refs")->encoding.config[0], 0x102);
}

static void what_the_machine_lacks_is_unavailable(void **state)
{
	assert_contains(find(*state, "FLITS")->unavailable, "no uncore_upi PMU");
	assert_contains(find(*state, "FLITS:c1")->unavailable, "no uncore_upi PMU");
	assert_contains(find(*state, "uncore_imc_7/event=1/")->unavailable, "no uncore_imc_7");
	assert_contains(find(*state, "BOTH_THREADS")->unavailable, "no 'any' field");
	assert_contains(find(*state, "WIDE")->unavailable, "'umask' field is too narrow");
	assert_contains(find(*state, "DRAM_ENERGY")->unavailable, "no power/energy-ram event");
}

static void a_virtual_machine_is_named_as_the_cause(void **state)
{
	assert_string_equal(find(*state, "INSERTS")->unavailable,
			    "no uncore counters in a virtual machine");
	assert_contains(find(*state, "cycles:u")->unavailable, "no core counters");
	assert_null(find(*state, "cpu-clock")->unavailable);
	assert_true(encoding_is_os(&find(*state, "os.memory_free")->encoding));
	assert_true(find(*state, "os.memory_free")->encoding.is_gauge);
}

static void a_default_filter_is_reported(void **state)
{
	struct bench *bench = *state;
	struct text text = { 0 };

	events_add_cautions(bench->events, find(bench, "cha/event=0x34,filter_state=1/"), &text);
	assert_int_equal(text.length, 0);
	events_add_cautions(bench->events, find(bench, "cha/event=0x34/"), &text);
	assert_string_equal(text.bytes, "Every state.");
	text_clear(&text);
}

static void a_users_file_adds_and_replaces(void **state)
{
	struct bench *bench = *state;
	size_t before = events_count(bench->events);
	struct warnings warnings = { 0 };
	struct ini ini = { 0 };

	ini_add_text(&ini, "mine.ini",
		     "[Events CPU]\nMINE = event=1 | Mine\nuops_issued.any = \"event=2\"\n"
		     "TYPO = evnt=1\nEMPTY = | Nothing\na/b = event=1\n",
		     &warnings);
	events_load(bench->events, &ini, &warnings);
	assert_int_equal(events_count(bench->events), before + 2);
	assert_string_equal(events_at(bench->events, before)->meaning, "Mine");
	assert_int_equal(find(bench, "UOPS_ISSUED.ANY")->encoding.config[0], 2);
	assert_int_equal(warnings.count, 3);
	assert_contains(warnings.texts[0], "mine.ini:4: unknown cpu term 'evnt'; did you mean");
	assert_contains(warnings.texts[1], "mine.ini:5: expected terms");
	assert_contains(warnings.texts[2], "cannot be the name");
	warnings_clear(&warnings);
	ini_clear(&ini);
}

static void lists_split_as_perf_splits_them(void **state)
{
	static const struct event_spec metrics[] = {
		{ (char *)"a", (char *)"a", 0 },
		{ (char *)"cpu/x=1,name=n/k", (char *)"n", 0 },
		{ (char *)"b:u", (char *)"b:u", 3 },
		{ (char *)"c:ku", (char *)"c:ku", 3 },
		{ (char *)"p/x,y/u", (char *)"p/x,y/u", 3 },
		{ (char *)"d", (char *)"d", 6 },
	};
	static const char *const wrong[] = { "{a", "a}", "{}", "{a,{b}}", "{a}:x", "p/x,y", ":u" };
	struct event_specs specs = { 0 };
	struct error err;

	(void)state;
	assert_int_equal(event_specs_add(&specs, "a, cpu/x=1,name=n/k,{b,c:k,p/x,y/}:u,", &err), 0);
	assert_int_equal(event_specs_add(&specs, "duration_time,named{d,dummy:u}", &err), 0);
	assert_int_equal(specs.count, ARRAY_SIZE(metrics));
	for (size_t i = 0; i < specs.count; i++) {
		assert_string_equal(specs.items[i].text, metrics[i].text);
		assert_string_equal(specs.items[i].name, metrics[i].name);
		assert_int_equal(specs.items[i].group, metrics[i].group);
	}
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		assert_int_equal(event_specs_add(&specs, wrong[i], &err), ERROR_USAGE);
	event_specs_clear(&specs);
}

static void fields_read_back_as_set(void **state)
{
	unsigned short seed[3] = { 1, 2, 3 };

	(void)state;
	for (int i = 0; i < 10000; i++) {
		struct pmu_format format = { .mask = (uint64_t)nrand48(seed) << i % 34 };
		struct encoding encoding = { .config = { UINT64_MAX } };
		uint64_t limit = 1ULL << __builtin_popcountll(format.mask);
		uint64_t value = (uint64_t)nrand48(seed) % limit;

		assert_false(encoding_set(&encoding, &format, limit));
		assert_true(encoding.config[0] == UINT64_MAX);
		assert_true(encoding_set(&encoding, &format, value));
		assert_int_equal(encoding_get(&encoding, &format), value);
		assert_true((encoding.config[0] | format.mask) == UINT64_MAX);
	}
}

#define ON_A_XEON(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_A_XEON(specs_give_their_bits),
		ON_A_XEON(one_box_can_be_named),
		ON_A_XEON(modifiers_exclude_the_other_modes),
		ON_A_XEON(generic_events_keep_their_type),
		ON_A_XEON(mistakes_name_their_cause),
		ON_A_XEON(caches_have_all_of_perfs_spellings),
		ON_A_XEON(what_the_machine_lacks_is_unavailable),
		cmocka_unit_test_setup_teardown(a_virtual_machine_is_named_as_the_cause,
						set_up_guest, tear_down),
		ON_A_XEON(a_default_filter_is_reported),
		ON_A_XEON(a_users_file_adds_and_replaces),
		cmocka_unit_test(lists_split_as_perf_splits_them),
		cmocka_unit_test(fields_read_back_as_set),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
