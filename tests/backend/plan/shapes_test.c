/* Tests machine shapes that other tools have got wrong and that no other suite covers. */
#include <sched.h>
#include <stdlib.h>

#include "backend/kernel/kernel.h"
#include "tests/support/counts.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

static void a_clock_in_several_groups_is_counted_once(void **state)
{
	struct simulated *simulated = simulated_new("skx:healthy");

	(void)state;
	simulated_set_metrics(simulated, "uncore.freq,cha.*,numa.remote,ddio.*", KINDS_ALL, 1);
	simulated_run(simulated, 2);
	assert_true(simulated_value(simulated, "ddio.read_miss", "socket0").coverage < 0.34);
	assert_near(simulated_value(simulated, "uncore.freq", "socket0").number, 2.4e9, 1e7);
	simulated_free(simulated);
}

/* Each of the other four moves 6.4 GB/s, of the 16 GB/s that a clock of 1 GHz allows. */
static void two_empty_channels_of_six_are_out_of_the_peak(void **state)
{
	static const struct given given[] = {
		{ "UNC_M_CLOCKTICKS_F", "*", 1e9 },
		{ "UNC_M_CAS_COUNT.RD", "*/imc[0134]", 1e8 },
		{ 0 },
	};
	struct counts counts = counts_open(counts_machine("skx"));

	(void)state;
	counts_update(&counts, "mem.read,mem.peak,mem.util", 1, given);
	assert_near(counts_figure(&counts, "mem.read", "socket0"), 25.6e9, 1);
	assert_near(counts_figure(&counts, "mem.peak", "socket0"), 64e9, 1);
	assert_near(counts_figure(&counts, "mem.util", "socket0"), 0.4, 1e-9);
	assert_contains(counts_reason(&counts, "mem.util", "socket0/imc2"), "empty");
	counts_close(&counts);
}

enum { ATOM_TYPE = 77 };

/* Gives the odd CPUs a core PMU of another type. */
static void make_hybrid(struct machine *machine)
{
	struct pmu_family *family = (struct pmu_family *)machine_family(machine, "cpu");

	machine->model = 0x97;
	*APPEND(family->pmus, family->pmu_count) =
		(struct pmu){ .name = xstrdup("cpu_atom"), .number = 1, .type = ATOM_TYPE };
	family->pmus[0].number = 0;
	for (size_t i = 0; i < machine->cpu_count; i++) {
		struct pmu *pmu = &family->pmus[machine->cpus[i].id % 2];

		*APPEND(pmu->cpus, pmu->cpu_count) = machine->cpus[i].id;
	}
}

static void each_kind_of_core_is_opened_on_its_own_cpus(void **state)
{
	static const struct given given[] = { { "instructions", "*", 1e9 }, { 0 } };
	struct machine *machine = counts_machine("snb");
	const struct plan *plan;
	struct counts counts;

	(void)state;
	make_hybrid(machine);
	counts = counts_open(machine);
	counts_update(&counts, "cpu.instructions", 1, given);
	plan = model_plan(counts.model);
	assert_int_equal(plan->group_count, 32);
	for (size_t i = 0; i < plan->group_count; i++)
		assert_int_equal(plan->groups[i].pmu->type == ATOM_TYPE, plan->groups[i].cpu % 2);
	assert_near(counts_figure(&counts, "cpu.instructions", "system"), 32e9, 1);
	counts_close(&counts);
}

static void a_narrow_affinity_mask_hides_no_cpu(void **state)
{
	cpu_set_t wide, narrow;
	size_t counts[2];

	(void)state;
	assert_int_equal(sched_getaffinity(0, sizeof(wide), &wide), 0);
	CPU_ZERO(&narrow);
	CPU_SET(sched_getcpu(), &narrow);
	for (int i = 0; i < 2; i++) {
		struct kernel *kernel;
		struct machine *machine;
		struct error err;

		assert_int_equal(sched_setaffinity(0, sizeof(wide), i ? &wide : &narrow), 0);
		kernel = host_kernel_new(NULL);
		machine = kernel->ops->describe(kernel, &err);
		assert_non_null(machine);
		counts[i] = machine->cpu_count;
		machine_unref(machine);
		kernel->ops->free(kernel);
	}
	assert_int_equal(counts[0], counts[1]);
	assert_true(counts[0] >= (size_t)CPU_COUNT(&wide));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_clock_in_several_groups_is_counted_once),
		cmocka_unit_test(two_empty_channels_of_six_are_out_of_the_peak),
		cmocka_unit_test(each_kind_of_core_is_opened_on_its_own_cpus),
		cmocka_unit_test(a_narrow_affinity_mask_hides_no_cpu),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
