/* These tests load users' own metrics beside the built-in ones. */
#include "backend/base/text.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

static struct warnings load(struct simulated *simulated, const char *text)
{
	struct warnings warnings = { 0 };
	struct ini ini = { 0 };

	ini_add_text(&ini, "metrics", text, &warnings);
	catalog_load(simulated->catalog, &ini, METRIC_USER, &warnings);
	ini_clear(&ini);
	return warnings;
}

static double number(struct simulated *simulated, const char *metric, const char *place)
{
	struct value value = simulated_value(simulated, metric, place);

	assert_true(value_ok(value));
	return value.number;
}

static void metrics_use_events_terms_and_each_other(void **state)
{
	struct simulated *simulated = simulated_new("icx:healthy");
	struct warnings warnings =
		load(simulated, "[metric my.share]\n"
				"formula = my.total / socket(my.total)\n"
				"[metric my.total]\n"
				"formula = line * \"uncore_imc/event=4,umask=0xf/\" + mem.write\n"
				"[metric my.spread]\n"
				"formula = peer_max(my.total) - peer_min(my.total)\n"
				"[metric my.channels]\n"
				"formula = members(my.total)\n"
				"[metric my.of_all]\n"
				"formula = my.total / system(my.total)\n"
				"[terms]\n"
				"line = 64\n");
	double total;

	(void)state;
	assert_int_equal(warnings.count, 0);
	simulated_set_metrics(simulated, "my.*", KINDS_ALL, 1);
	simulated_run(simulated, 1);
	total = sim_truth(simulated->kernel, "mem.read", "socket1") +
		sim_truth(simulated->kernel, "mem.write", "socket1");
	assert_near(number(simulated, "my.total", "socket1"), total, total / 100);
	assert_near(number(simulated, "my.share", "socket1/imc3"), 1.0 / 8, 0.02);
	assert_near(number(simulated, "my.channels", "system"), 16, 0);
	assert_near(number(simulated, "my.of_all", "socket0") +
			    number(simulated, "my.of_all", "socket1"),
		    1, 1e-9);
	assert_near(number(simulated, "my.spread", "socket0"),
		    fabs(number(simulated, "my.total", "socket0") -
			 number(simulated, "my.total", "socket1")),
		    1);
	assert_int_equal(simulated_value(simulated, "my.share", "system").state, VALUE_ABSENT);
	simulated_free(simulated);
}

static void a_failed_check_hides_the_value_and_says_why(void **state)
{
	struct simulated *simulated = simulated_new("icx:healthy");
	struct warnings warnings =
		load(simulated, "[metric checked]\nformula = mem.read\n"
				"valid = mem.write < 0\ninvalid = writes happen\n"
				"[metric above]\nformula = 2 * checked\n");

	(void)state;
	assert_int_equal(warnings.count, 0);
	simulated_set_metrics(simulated, "above", KINDS_ALL, 1);
	simulated_run(simulated, 1);
	assert_string_equal(model_reason(simulated->model,
					 catalog_metric(simulated->catalog, "above"),
					 model_machine(simulated->model)->places),
			    "writes happen");
	simulated_free(simulated);
}

static void quotes_mark_an_event_or_wrap_a_formula(void **state)
{
	static const struct {
		const char *formula;
		size_t inputs;
	} cases[] = {
		{ "\"mem.write / (mem.read + mem.write)\"", 2 },
		{ "'max(mem.write,mem.read)'", 2 },
		{ "both", 2 },
		{ "\"64.5\"", 0 },
		{ "\"cpu-clock\"", 1 },
		{ "\"cpu/event=0xc0, umask=1/u\"", 1 },
		{ "\"cpu/event = 0xc0/\"", 1 },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct simulated *simulated = simulated_new("icx");
		char *text = xasprintf("[terms]\nboth = \"mem.read + mem.write\"\n"
				       "[metric a]\nformula = %s\n",
				       cases[i].formula);

		assert_int_equal(load(simulated, text).count, 0);
		assert_int_equal(catalog_metric(simulated->catalog, "a")->formula->input_count,
				 cases[i].inputs);
		free(text);
		simulated_free(simulated);
	}
}

static void a_mistake_names_its_line_and_spoils_nothing_else(void **state)
{
	static const char *const cases[][2] = {
		{ "[metric a]\nformula = mem.raed",
		  "metrics:2: unknown name 'mem.raed'; did you mean 'mem.read'?" },
		{ "[metric a]\nformula = cache-misses/instructions", "quotes: \"cache-misses\"" },
		{ "[metric a]\nformula = 1 +", "metrics:2: expected a number" },
		{ "[metric a]\nformula = 1\nuint = B",
		  "metrics:3: unknown key 'uint'; did you mean 'unit'?" },
		{ "[metric a]\nunit = B", "metrics:2: a has no formula" },
		{ "[metric a]\nformula = b\n[metric b]\nformula = a",
		  "metrics:4: b and a are defined by each other" },
		{ "[metric mem.read]\nformula = 1", "metrics:2: mem.read is already a metric" },
		{ "[metric a/b]\nformula = 1", "only letters, digits" },
		{ "[metric a]\nformula = 1\nplaces = sokcet", "did you mean 'socket'?" },
		{ "[metric a]\nformula = mem.read\nadd_up = cpu", "no value at a cpu" },
		{ "[metric a]\nformula = mem.read\nplaces = cha",
		  "no value at that kind of place" },
		{ "[metric a]\nformula = 1\nheadline = sure", "headline must be yes or no" },
		{ "[metric a]\nformula = 1\nparent = a", "its own ancestor" },
		{ "[metric a]\nformula = \"cpu/evnt=1/\"", "evnt" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct simulated *simulated = simulated_new("icx");
		char *text = xasprintf("%s\n[metric good]\nformula = mem.read\n", cases[i][0]);
		struct warnings warnings = load(simulated, text);

		assert_int_equal(warnings.count, 1);
		assert_contains(warnings.texts[0], cases[i][1]);
		assert_null(catalog_metric(simulated->catalog, "good")->unavailable);
		assert_null(catalog_metric(simulated->catalog, "mem.read")->unavailable);
		warnings_clear(&warnings);
		free(text);
		simulated_free(simulated);
	}
}

static void long_chains_are_refused_in_either_order(void **state)
{
	(void)state;
	for (int step = -1; step <= 1; step += 2) {
		struct simulated *simulated = simulated_new("icx");
		struct text text = { 0 };
		struct warnings warnings;

		for (int i = 1; i <= 100; i++)
			text_printf(&text, "[metric m%d]\nformula = m%d + m%d\n", i, i + step,
				    i + step);
		text_add(&text, "[metric m0]\nformula = 1\n[metric m101]\nformula = 1\n");
		warnings = load(simulated, text.bytes);
		assert_true(warnings.count > 0);
		assert_contains(warnings.texts[0], "nest past the limit of 32");
		warnings_clear(&warnings);
		text_clear(&text);
		simulated_free(simulated);
	}
}

static void events_that_differ_only_in_case_stay_apart(void **state)
{
	static const char *const specs[] = { "cycles:h", "cycles:H" };
	struct simulated *simulated = simulated_new("icx");
	struct catalog *catalog = simulated->catalog;
	const struct metric *metrics[2];
	struct error err;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		metrics[i] = catalog_event_metric(catalog, specs[i], specs[i], &err);
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		assert_string_equal(metrics[i]->name, specs[i]);
		assert_ptr_equal(catalog_metric(catalog, specs[i]), metrics[i]);
		assert_ptr_equal(catalog_event_metric(catalog, specs[i], specs[i], &err),
				 metrics[i]);
	}
	assert_int_not_equal(metrics[0]->operands->event->encoding.exclude,
			     metrics[1]->operands->event->encoding.exclude);
	simulated_free(simulated);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(metrics_use_events_terms_and_each_other),
		cmocka_unit_test(a_failed_check_hides_the_value_and_says_why),
		cmocka_unit_test(quotes_mark_an_event_or_wrap_a_formula),
		cmocka_unit_test(a_mistake_names_its_line_and_spoils_nothing_else),
		cmocka_unit_test(long_chains_are_refused_in_either_order),
		cmocka_unit_test(events_that_differ_only_in_case_stay_apart),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
