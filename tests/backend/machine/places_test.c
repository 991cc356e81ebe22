/* A platform file alone decides which place a PMU counts, and a recording keeps its own names. */
#include <stdlib.h>

#include "backend/machine/json.h"
#include "tests/support/counts.h"
#include "tests/support/test.h"

static const char new_kinds[] = "[places]\n"
				"uncore_cxlcm = cxl\n"
				"uncore_pcu2 = die\n"
				"l2_power = core\n"
				"[metric cxl.flits]\n"
				"formula = \"uncore_cxlcm/config=1/\"\n"
				"[metric die.ticks]\n"
				"formula = \"uncore_pcu2/config=1/\"\n"
				"[metric l2.ticks]\n"
				"formula = \"l2_power/config=1/\"\n";

/* The simulated Ice Lake has two sockets. This makes them two dies of one package. */
static struct machine *two_dies(void)
{
	struct machine *machine = counts_machine("icx:healthy");

	for (size_t i = 0; i < machine->cpu_count; i++) {
		struct cpu *cpu = &machine->cpus[i];

		cpu->die = cpu->socket;
		cpu->core += 1000 * cpu->die;
		cpu->socket = 0;
	}
	return machine;
}

/* Adds a family with one PMU, whose cpumask has one CPU of each die, as the CHAs' has. */
static void add_family(struct machine *machine, const char *name, int number)
{
	struct pmu pmu = machine_family(machine, "uncore_cha")->pmus[0];
	struct pmu_family *family = APPEND(machine->families, machine->family_count);

	pmu.name = xstrdup(name);
	pmu.number = number;
	pmu.type = 1000 + (uint32_t)machine->family_count;
	pmu.cpus = xmemdup(pmu.cpus, pmu.cpu_count * sizeof(*pmu.cpus));
	family->name = xstrdup(name);
	*APPEND(family->pmus, family->pmu_count) = pmu;
}

static void ini_text_alone_adds_kinds_of_place(void **state)
{
	static const struct given given[] = {
		{ "uncore_cxlcm/config=1/", "socket0/cxl2", 5 },
		{ "uncore_cxlcm/config=1/", "socket0/die1_cxl2", 7 },
		{ "uncore_pcu2/config=1/", "socket0/die0", 20 },
		{ "uncore_pcu2/config=1/", "socket0/die1", 30 },
		{ "l2_power/config=1/", "socket0/core0", 100 },
		{ "l2_power/config=1/", "socket0/core1000", 200 },
		{ 0 },
	};
	struct counts counts = { .machine = two_dies() };
	struct warnings warnings = { 0 };
	struct platform extended;

	(void)state;
	add_family(counts.machine, "uncore_cxlcm", 2);
	add_family(counts.machine, "uncore_pcu2", -1);
	add_family(counts.machine, "l2_power", -1);
	extended = *platform_for(counts.machine);
	extended.ini = ini_copy(&extended.ini);
	counts.platform = &extended;
	ini_add_text(&extended.ini, "new.ini", new_kinds, &warnings);
	assert_int_equal(warnings.count, 0);
	machine_classify_pmus(counts.machine, &counts.platform->ini);
	machine_index_places(counts.machine);
	counts.catalog = catalog_new(counts.platform, counts.machine);
	counts_update(&counts, "cxl.flits,die.ticks,l2.ticks", 1, given);

	assert_near(counts_figure(&counts, "cxl.flits", "socket0/cxl2"), 5, 1e-9);
	assert_near(counts_figure(&counts, "cxl.flits", "socket0/die1_cxl2"), 7, 1e-9);
	assert_near(counts_figure(&counts, "cxl.flits", "socket0"), 12, 1e-9);
	assert_near(counts_figure(&counts, "die.ticks", "socket0/die1"), 30, 1e-9);
	assert_near(counts_figure(&counts, "die.ticks", "system"), 50, 1e-9);
	assert_near(counts_figure(&counts, "l2.ticks", "socket0/core1000"), 200, 1e-9);
	assert_near(counts_figure(&counts, "l2.ticks", "socket0"), 300, 1e-9);
	assert_string_not_equal(counts_reason(&counts, "cxl.flits", "socket0/die1"), "");
	counts_close(&counts);
	ini_clear(&extended.ini);
}

static void each_die_has_its_own_boxes(void **state)
{
	struct machine *machine = two_dies();
	size_t per_die = machine_family(machine, "uncore_imc")->pmu_count;
	struct place_range channels;

	(void)state;
	machine_index_places(machine);
	channels = places_in(machine, machine_place(machine, "socket0"), PLACE_IMC);
	assert_int_equal(channels.count, 2 * per_die);
	assert_string_equal(channels.first[0].name, "socket0/imc0");
	assert_string_equal(channels.first[per_die].name, "socket0/die1_imc0");
	machine_unref(machine);
}

/* Reads a recorded machine under a later platform file, which classifies two families anew. */
static struct machine *replay_reclassified(json_t *json)
{
	struct ini later = ini_from_text("[places]\nuncore_cxlcm = link\nuncore_cha = socket\n");
	struct error err;
	struct machine *machine = machine_from_json(json, &err);

	assert_non_null(machine);
	machine_classify_pmus(machine, &later);
	machine_index_places(machine);
	ini_clear(&later);
	return machine;
}

static void a_recording_keeps_its_place_names(void **state)
{
	struct ini platform = ini_from_text(new_kinds);
	struct machine *machine = two_dies();
	json_t *json, *family;
	size_t i;

	(void)state;
	add_family(machine, "uncore_cxlcm", 2);
	machine_classify_pmus(machine, &platform);
	json = machine_to_json(machine);
	machine_unref(machine);

	machine = replay_reclassified(json);
	assert_non_null(machine_place(machine, "socket0/cxl2"));
	assert_non_null(machine_place(machine, "socket0/die1_cha3"));
	assert_null(machine_place(machine, "socket0/link2"));
	machine_unref(machine);

	/* Older recordings lack these fields, and have one place for a box of every die. */
	json_object_del(json, "merges_dies");
	json_array_foreach(json_object_get(json, "families"), i, family)
		json_object_del(family, "place");
	machine = replay_reclassified(json);
	assert_non_null(machine_place(machine, "socket0/cxlcm2"));
	assert_int_equal(machine_place(machine, "socket0/cha3")->kind, PLACE_CHA);
	assert_null(machine_place(machine, "socket0/die1_cha3"));
	assert_null(machine_place(machine, "socket0/link2"));
	machine_unref(machine);
	json_decref(json);
	ini_clear(&platform);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ini_text_alone_adds_kinds_of_place),
		cmocka_unit_test(each_die_has_its_own_boxes),
		cmocka_unit_test(a_recording_keeps_its_place_names),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
