#include "backend/machine/json.h"

#include <errno.h>

#include "tests/support/test.h"
#include "tests/support/tree.h"

static json_t *sample(const struct tree *tree)
{
	struct machine *machine;
	json_t *json;

	tree_small_xeon(tree);
	machine = tree_machine(tree, NULL);
	*APPEND(machine->targets, machine->target_count) = xstrdup("pid42");
	json = machine_to_json(machine);
	machine_unref(machine);
	return json;
}

static void a_machine_comes_back_the_same(void **state)
{
	json_t *json = sample(*state);
	struct error err;
	struct machine *machine = machine_from_json(json, &err);
	json_t *again;

	assert_non_null(machine);
	again = machine_to_json(machine);
	assert_true(json_equal(json, again));
	machine_index_places(machine);
	assert_non_null(machine_place(machine, "socket0/pci0000:30/0000:30:02.0"));
	assert_non_null(machine_place(machine, "pid42"));
	assert_int_equal(family_format(machine->families, "all")->mask, UINT64_MAX);
	assert_string_equal(machine->devices->label, "caf?");
	assert_string_equal(machine->os_counters->key, "\ncpu0 ");
	machine_unref(machine);
	json_decref(again);
	json_decref(json);
}

static void damage_is_named(void **state)
{
	static const char *const cases[][4] = {
		{ "cpus", "id", "8192", "at cpus[0].id" },
		{ "cpus", "id", "1", "out of order" },
		{ "cpus", "quiet", "0", "at cpus[0].quiet" },
		{ "families", "pmus", "[]", "no PMU" },
		{ "families", "formats", "[{\"name\":\"x\",\"word\":3}]",
		  "families[0].formats[0].word" },
		{ "ports", "stack", "2", "a port's stack" },
		{ "ports", "part", "1.5", "at ports[0].part" },
		{ "devices", "port", "1", "a device's port" },
		{ "devices", "stack", "1", "a device's port" },
		{ "devices", "stack", "9", "a device's stack" },
		{ "devices", "label", "null", "at devices[0].label" },
		{ "os_counters", "wrap", "\"-1\"", "at os_counters[0].wrap" },
	};
	json_t *json = sample(*state);
	struct error err;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		json_t *copy = json_deep_copy(json);

		json_object_set_new(json_array_get(json_object_get(copy, cases[i][0]), 0),
				    cases[i][1], json_loads(cases[i][2], JSON_DECODE_ANY, NULL));
		assert_null(machine_from_json(copy, &err));
		assert_int_equal(err.code, -EBADMSG);
		assert_contains(err.text, cases[i][3]);
		json_decref(copy);
	}
	assert_null(machine_from_json(NULL, &err));
	json_decref(json);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		tree_test(a_machine_comes_back_the_same),
		tree_test(damage_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
