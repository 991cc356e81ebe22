#include "backend/record/metrics_record.h"

#include "backend/events/events.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

static const char users_file[] = "[events uncore_imc]\n"
				 "MY_READS = event=0x04,umask=0x0f | reads\n"
				 "[terms]\n"
				 "third = 1 / 3\n"
				 "[metric _my.lines]\n"
				 "formula = MY_READS * third\n"
				 "add_up = imc\n"
				 "[metric my.root]\n"
				 "formula = mem.write\n"
				 "[metric my.share]\n"
				 "unit = share\n"
				 "parent = my.root\n"
				 "formula = _my.lines / (1 + (socket(mem.read) + 0.1))\n"
				 "valid = mem.read > 0\n"
				 "threshold = my.share > 0.0001\n"
				 "[metric my.lacking]\n"
				 "formula = iommu.nothing\n";

static void assert_same_values(struct model *got, struct model *metrics, const struct metric *copy,
			       const struct metric *metric)
{
	const struct machine *machine = model_machine(metrics);

	assert_string_equal(copy->name, metric->name);
	assert_string_equal(copy->unit, metric->unit);
	assert_int_equal(copy->origin, metric->origin);
	for (const struct place *at = machine->places; at < machine->places + machine->place_count;
	     at++) {
		struct value a = model_value(got, copy, at), b = model_value(metrics, metric, at);

		assert_true(a.state == b.state && (!value_ok(a) || a.number == b.number));
		assert_string_equal(model_reason(got, copy, at), model_reason(metrics, metric, at));
	}
}

static void a_bare_catalogue_gets_the_same_values(void **state)
{
	static const char *const specs[] = { "MY_READS", "uncore_cha/event=0x01/", "cycles:u",
					     "uncore_nothing/event=1/" };
	struct simulated *live = simulated_new("icx");
	struct catalog *bare = catalog_new(live->platform, live->machine);
	struct model *model = model_new(bare, live->platform, live->machine);
	struct metric_set metrics = { 0 }, copy = { 0 };
	struct warnings warnings = { 0 };
	struct text record = { 0 };
	struct ini ini = { 0 };
	struct error err;

	(void)state;
	ini_add_text(&ini, "config", users_file, &warnings);
	catalog_load(live->catalog, &ini, METRIC_USER, &warnings);
	warnings_clear(&warnings);
	metric_set_add_globs(&metrics, live->catalog, "mem.read,my.share,my.lacking", KINDS_ALL,
			     &err);
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++)
		metric_set_add(&metrics,
			       catalog_event_metric(live->catalog, specs[i], specs[i], &err),
			       KINDS_COARSE)
			->group = i == 2;
	assert_true(metrics_record_put(&record, &metrics));
	assert_true(metrics_record_is_valid(wire_over(&record)));
	metrics_record_get(wire_over(&record), bare, &copy, &warnings);
	assert_int_equal(warnings.count, 0);
	assert_int_equal(copy.count, 7);

	collector_set_request(
		live->collector,
		metric_set_request(&metrics, live->catalog, live->platform, live->machine),
		(struct timing){ .interval_ns = 1000000000 });
	for (int i = 0; i < 3; i++) {
		simulated_step(live);
		model_update(model, &live->snapshot);
	}
	assert_true(simulated_value(live, "my.share", "socket1/imc0").number > 0);
	for (size_t i = 0; i < metrics.count; i++) {
		assert_int_equal(copy.items[i].kinds, metrics.items[i].kinds);
		assert_int_equal(copy.items[i].group, metrics.items[i].group);
		assert_same_values(model, live->model, copy.items[i].metric,
				   metrics.items[i].metric);
	}
	assert_string_equal(copy.items[1].metric->parent->name, "my.root");
	assert_same_values(model, live->model, copy.items[1].metric->threshold,
			   metrics.items[1].metric->threshold);

	for (record.length--; record.length > 0; record.length--)
		assert_false(metrics_record_is_valid(wire_over(&record)));
	text_clear(&record);
	ini_clear(&ini);
	metric_set_clear(&metrics);
	metric_set_clear(&copy);
	model_free(model);
	catalog_free(bare);
	simulated_free(live);
}

static void a_metric_that_is_no_longer_known_is_named(void **state)
{
	static const char record[] = "\4gone.metric\0\0system\0\0\4mem.read\0\0socket warp\0\0";
	struct simulated *live = simulated_new("icx");
	struct warnings warnings = { 0 };
	struct metric_set metrics = { 0 };

	(void)state;
	metrics_record_get((struct wire){ .at = (const uint8_t *)record, .left = sizeof(record) },
			   live->catalog, &metrics, &warnings);
	assert_int_equal(metrics.count, 1);
	assert_int_equal(metrics.items[0].kinds, KIND(PLACE_SOCKET));
	assert_contains(warnings.texts[0], "gone.metric was recorded, but is left out");
	warnings_clear(&warnings);
	metric_set_clear(&metrics);
	simulated_free(live);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_bare_catalogue_gets_the_same_values),
		cmocka_unit_test(a_metric_that_is_no_longer_known_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
