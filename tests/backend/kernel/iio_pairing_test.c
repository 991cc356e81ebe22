/* Tests IIO pairing on simulated servers that number the two families of boxes differently. */
#include "backend/kernel/iio_pairing.h"

#include <stdio.h>

#include "backend/base/clock.h"
#include "tests/support/simulated.h"
#include "tests/support/test.h"

/* The free-running box of each PCIe bus of socket 0, by PCM's tables. Socket 1's buses follow. */
static const struct {
	int bus;
	int spr;
	int gnr;
} free_running[] = {
	{ 0x00, 1, 2 }, { 0x15, 2, 3 },	 { 0x26, 4, 4 },
	{ 0x37, 6, 5 }, { 0x48, 7, 11 }, { 0x59, 9, 12 },
};

struct bench {
	struct kernel_ops ops; /* This is first, so that it can be cast to the whole. */
	const struct kernel_ops *real;
	struct simulated *simulated;
	struct kernel *kernel;
	struct iio_pairing *pairing;
	/* Changes what a read of a free-running box, or of a programmable one, returns. */
	uint64_t (*distort)(bool is_free_running, uint64_t count, uint64_t running_ns);
};

static void pass_time(struct kernel *kernel, int64_t length_ns)
{
	sim_set_time(kernel, kernel->ops->now_ns(kernel, CLOCK_MONOTONIC) + length_ns);
}

static ssize_t read_distorted(struct kernel *kernel, int fd, void *buffer, size_t size)
{
	const struct bench *bench = (const struct bench *)kernel->ops;
	ssize_t length = bench->real->read(kernel, fd, buffer, size);
	uint64_t *words = buffer;

	for (size_t i = 0; bench->distort && length > 0 && i < words[READING_COUNT]; i++)
		words[READING_VALUES + i] =
			bench->distort(words[READING_COUNT] == 8, words[READING_VALUES + i],
				       words[READING_RUNNING_NS]);
	return length;
}

/* Hands the pairing the simulated machine with no bus mapped. */
static void start(struct bench *bench, const char *spec)
{
	struct stack_table table = { 0 };
	struct machine *machine;
	struct error err;

	bench->simulated = simulated_new(spec);
	bench->kernel = bench->simulated->kernel;
	bench->real = bench->kernel->ops;
	bench->ops = *bench->real;
	bench->ops.read = read_distorted;
	bench->kernel->ops = &bench->ops;
	machine = bench->ops.describe(bench->kernel, &err);
	for (int socket = 0; socket < 2; socket++) {
		for (size_t i = 0; i < ARRAY_SIZE(free_running); i++) {
			struct stack_entry *entry = APPEND(table.items, table.count);

			entry->socket = socket;
			entry->box = *spec == 's' ? free_running[i].spr : free_running[i].gnr;
			snprintf(entry->bus, sizeof(entry->bus), "0000:%02x",
				 free_running[i].bus + 0x80 * socket);
			stacks_unmap(machine, entry->bus);
		}
	}
	bench->pairing = pairing_new(bench->kernel, pass_time);
	pairing_set_machine(bench->pairing, machine, &bench->simulated->platform->ini, &table);
	machine_unref(machine);
	free(table.items);
}

static void finish(struct bench *bench)
{
	pairing_free(bench->pairing);
	assert_int_equal(sim_usage(bench->kernel).descriptors, 0);
	simulated_free(bench->simulated);
}

/* Every pair must be the simulator's own. Returns how many there are. */
static size_t right_pairs(const struct bench *bench)
{
	const struct stack_table *pairs = pairing_result(bench->pairing);

	for (size_t i = 0; i < pairs->count; i++)
		assert_int_equal(
			pairs->items[i].box,
			machine_stack(bench->simulated->machine, pairs->items[i].bus)->box);
	return pairs->count;
}

static void run_seconds(struct bench *bench, int seconds)
{
	for (int i = 0; i < seconds; i++) {
		pass_time(bench->kernel, NS_PER_S);
		pairing_step(bench->pairing);
	}
}

/* Five buses have devices: two NICs', two with disks, and a GPU's. */
static void every_busy_bus_is_paired_at_the_start(void **state)
{
	static const char *const specs[] = { "spr", "gnr", "spr:peer-dma", "gnr:peer-dma" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		struct bench bench = { 0 };
		struct sim_usage before;

		start(&bench, specs[i]);
		assert_int_equal(right_pairs(&bench), 5);
		before = sim_usage(bench.kernel);
		run_seconds(&bench, 10);
		assert_int_equal(sim_usage(bench.kernel).opens, before.opens);
		assert_int_equal(sim_usage(bench.kernel).ioctls, before.ioctls);
		finish(&bench);
	}
}

/*
 * On a Platinum 8480+, free-running boxes 2, 4 and 6 were busy together with programmable boxes 5,
 * 7 and 11. From glm-disagg-pcie in github.com/tlrmchlsmth/j-llm-d, at commit 44b579b.
 */
static void the_pairs_of_a_real_sapphire_rapids_are_found(void **state)
{
	struct bench bench = { 0 };
	const struct stack_table *pairs;

	(void)state;
	start(&bench, "spr:peer-dma");
	pairs = pairing_result(bench.pairing);
	assert_int_equal(stack_table_find(pairs, "0000:95")->box, 5);
	assert_int_equal(stack_table_find(pairs, "0000:26")->box, 7);
	assert_int_equal(stack_table_find(pairs, "0000:37")->box, 11);
	finish(&bench);
}

static uint64_t idle(bool is_free_running, uint64_t count, uint64_t running_ns)
{
	(void)is_free_running;
	(void)count;
	(void)running_ns;
	return 0;
}

/* Eight counters of 32 bytes, and three of 4, that each add up to the same rate in every box. */
static uint64_t all_alike(bool is_free_running, uint64_t count, uint64_t running_ns)
{
	(void)count;
	return running_ns * (is_free_running ? 3 : 64) / 100;
}

static void idle_or_equal_buses_wait_and_enable_nothing(void **state)
{
	struct bench benches[] = { { .distort = idle }, { .distort = all_alike } };

	(void)state;
	for (struct bench *bench = benches; bench < benches + ARRAY_SIZE(benches); bench++) {
		struct sim_usage before;

		start(bench, "spr");
		before = sim_usage(bench->kernel);
		run_seconds(bench, 10);
		assert_int_equal(right_pairs(bench), 0);
		assert_int_equal(sim_usage(bench->kernel).ioctls, before.ioctls);
		bench->distort = NULL;
		run_seconds(bench, 3);
		assert_int_equal(right_pairs(bench), 5);
		finish(bench);
	}
}

static uint64_t dead_programmable(bool is_free_running, uint64_t count, uint64_t running_ns)
{
	(void)running_ns;
	return is_free_running ? count : 0;
}

static void comparisons_that_fail_become_rare(void **state)
{
	struct bench bench = { .distort = dead_programmable };
	struct sim_usage before;

	(void)state;
	start(&bench, "spr");
	run_seconds(&bench, 120);
	before = sim_usage(bench.kernel);
	run_seconds(&bench, 60);
	assert_int_equal(sim_usage(bench.kernel).ioctls, before.ioctls);
	assert_int_equal(right_pairs(&bench), 0);
	finish(&bench);
}

static uint64_t padded(bool is_free_running, uint64_t count, uint64_t running_ns)
{
	(void)running_ns;
	return is_free_running ? count + count / 10 : count;
}

/* The GPU and the disk of socket 1 send nearly the same, so either could be taken for the other. */
static void families_that_differ_by_a_tenth_pair_only_distinct_loads(void **state)
{
	struct bench bench = { .distort = padded };

	(void)state;
	start(&bench, "spr");
	run_seconds(&bench, 120);
	assert_int_equal(right_pairs(&bench), 3);
	finish(&bench);
}

/* A Gen4 x4 link carries 7.88 GB/s. The scenario fills 60% of it, and DMA to memory 8% more. */
static void peer_dma_fills_the_links_at_both_ends(void **state)
{
	static const char *const specs[] = { "icx:peer-dma", "spr:peer-dma" };
	static const char *const disks[] = { "socket1/pci0000:b0/0000:b0:02.0",
					     "socket1/pci0000:a6/0000:a6:01.0" };
	static const char *const gpus[] = { "socket1/pci0000:96/0000:96:02.0",
					    "socket1/pci0000:95/0000:95:01.0" };

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(specs); i++) {
		struct simulated *simulated = simulated_new(specs[i]);
		double gpu_link = i == 0 ? 31.5e9 : 63e9;

		simulated_set_metrics(simulated, "pcie.*", KINDS_ALL, 1);
		simulated_run(simulated, 2);
		assert_near(simulated_value(simulated, "pcie.peer.write", disks[i]).number, 3.545e9,
			    1e7);
		assert_near(simulated_value(simulated, "pcie.peer.read", gpus[i]).number, 1.182e9,
			    1e7);
		assert_near(simulated_value(simulated, "pcie.util", disks[i]).number, 0.70, 0.01);
		assert_near(simulated_value(simulated, "pcie.util", gpus[i]).number,
			    0.12 + 4.726e9 / gpu_link, 0.01);
		simulated_free(simulated);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_busy_bus_is_paired_at_the_start),
		cmocka_unit_test(the_pairs_of_a_real_sapphire_rapids_are_found),
		cmocka_unit_test(idle_or_equal_buses_wait_and_enable_nothing),
		cmocka_unit_test(comparisons_that_fail_become_rare),
		cmocka_unit_test(families_that_differ_by_a_tenth_pair_only_distinct_loads),
		cmocka_unit_test(peer_dma_fills_the_links_at_both_ends),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
