#include "backend/report/report.h"

#include <jansson.h>

#include "backend/base/format.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

#define HOSTILE "=a,\"b\"\\\x1b[2J\xff\xc2\x9b\xe6\x97\xa5"

static void numbers_keep_seven_digits(void **state)
{
	static const struct {
		double number;
		const char *text;
	} cases[] = {
		{ 0, "0" },
		{ 1, "1" },
		{ -0.25, "-0.25" },
		{ 1.2e11, "120000000000" },
		{ 0.00123456789, "0.001234568" },
		{ 99.9999999, "100" },
		{ 1e-12, "1e-12" },
	};
	struct text text = { 0 };
	unsigned int seed = 1;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++, text.length = 0) {
		report_add_number(&text, cases[i].number);
		assert_string_equal(text.bytes, cases[i].text);
	}
	for (int i = 0; i < 100000; i++, text.length = 0) {
		double number = ldexp(rand_r(&seed) - RAND_MAX / 2.0, rand_r(&seed) % 130 - 80);

		report_add_number(&text, number);
		assert_near(strtod(text.bytes, NULL), number, fabs(number) * 6e-7);
	}
	text_clear(&text);
}

static void quantities_read_as_people_write_them(void **state)
{
	char text[FORMAT_SIZE];

	(void)state;
	assert_string_equal(format_quantity(text, 11.64e9, "B/s"), "11.6 GB/s");
	assert_string_equal(format_quantity(text, 999.7e6, "1/s"), "1.00 G/s");
	assert_string_equal(format_quantity(text, 0.913, "share"), "91.3%");
	assert_string_equal(format_quantity(text, 1480, "ns"), "1480 ns");
	assert_string_equal(format_quantity(text, 0.62, ""), "0.62");
}

/* Reports memory reads, an event with a hostile name, a multiplexed metric and one that is off. */
static char *report_of(const struct report_format *format, unsigned int kinds)
{
	struct simulated *simulated = simulated_new("icx:healthy");
	struct metric_set metrics = { 0 };
	struct report report = {
		.format = format, .model = simulated->model, .metrics = &metrics, .source = "demo"
	};
	struct error err;
	char *text;

	simulated_set_metrics(simulated, "mem.read,cha.*,numa.remote", kinds, 1);
	metric_set_add_globs(&metrics, simulated->catalog, "mem.read,cha.misses,upi.tx", kinds,
			     &err);
	metric_set_add(
		&metrics,
		catalog_event_metric(simulated->catalog, HOSTILE, "UNC_M_CAS_COUNT.RD", &err),
		kinds);
	simulated_run(simulated, 1);
	report_write(&report);
	text = xstrdup(report.out.bytes);
	report_clear(&report);
	metric_set_clear(&metrics);
	simulated_free(simulated);
	return text;
}

static void json_has_the_documented_shape(void **state)
{
	char *text = report_of(&json_format, KINDS_ALL);
	json_t *report = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
	double reads, lines, coverage, interval;
	const char *source, *time, *reason;
	json_t *places;
	int schema;

	(void)state;
	assert_int_equal(
		json_unpack(report, "{s:i, s:s, s:F, s:s, s:{s:o, s:{s:F}}, s:{s:F!}, s:{s:s!}}",
			    "schema", &schema, "time", &time, "interval", &interval, "source",
			    &source, "metrics", "mem.read", &places,
			    "=a,\"b\"\\\x1b[2J\ufffd\ufffd\ufffd\u65e5", "system", &lines,
			    "coverage", "cha.misses", &coverage, "unavailable", "upi.tx", &reason),
		0);
	reads = json_number_value(json_object_get(places, "system"));
	assert_int_equal(schema, 1);
	assert_string_equal(source, "demo");
	assert_int_equal(strlen(time), strlen("2027-01-02T06:50:23.001Z"));
	assert_near(interval, 1, 1e-6);
	assert_near(reads, 64 * lines, 64);
	/* Expect the system, two sockets and their eight channels each, not all twelve PMUs. */
	assert_int_equal(json_object_size(places), 1 + 2 + 16);
	assert_true(coverage > 0.1 && coverage < 0.6);
	assert_ptr_equal(strchr(text, '\n'), text + strlen(text) - 1);
	json_decref(report);
	free(text);
}

static void csv_is_long_quoted_and_labelled(void **state)
{
	char *text = report_of(&csv_format, KIND(PLACE_SYSTEM));

	(void)state;
	assert_ptr_equal(strstr(text, "time,metric,place,value,unit,coverage\n"), text);
	assert_contains(text, "Z,demo,system,1,simulated,1\n");
	assert_contains(text, "Z,mem.read,system,");
	assert_contains(text, ",B/s,1\n");
	assert_contains(text, "Z,\"'=a,\"\"b\"\"\\?[2J???\u65e5\",system,");
	assert_null(strstr(text, "socket"));
	assert_null(strstr(text, "upi.tx"));
	free(text);
}

static void text_is_a_labelled_table(void **state)
{
	char *text = report_of(&text_format, KINDS_ALL);

	(void)state;
	assert_contains(text, "1.000 s  DEMO");
	assert_contains(text, "system      socket0      socket1\nmem.read ");
	assert_contains(text, "\n  socket1/imc10 ");
	assert_contains(strstr(text, "cha.misses"), " ~");
	assert_null(strchr(text, '\x1b'));
	free(text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(numbers_keep_seven_digits),
		cmocka_unit_test(quantities_read_as_people_write_them),
		cmocka_unit_test(json_has_the_documented_shape),
		cmocka_unit_test(csv_is_long_quoted_and_labelled),
		cmocka_unit_test(text_is_a_labelled_table),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
