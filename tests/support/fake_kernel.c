#include "tests/support/fake_kernel.h"

#include "backend/kernel/kernel.h"
#include "backend/plan/plan.h"
#include "tests/support/test.h"

enum { FIRST_FD = 1 << 20, IOCLK = 0x10ff };

static struct fake_kernel *fake_of(const struct kernel *kernel)
{
	return (struct fake_kernel *)kernel->ops;
}

static int open_counter(struct kernel *kernel, const struct perf_event_attr *attr, int pid, int cpu,
			int leader, unsigned long flags)
{
	struct fake_kernel *fake = fake_of(kernel);

	assert_true(pid == -1 && cpu >= 0 && flags == 0 && fake->count < FAKE_COUNTER_LIMIT);
	if (fake->open_error)
		return fake->open_error;
	fake->counters[fake->count] = (struct fake_counter){
		.open = true,
		.type = attr->type,
		.config = attr->config,
		.config1 = attr->config1,
		.leader = leader,
	};
	return FIRST_FD + (int)fake->count++;
}

static ssize_t read_counter(struct kernel *kernel, int fd, void *buffer, size_t size)
{
	struct fake_kernel *fake = fake_of(kernel);
	struct fake_counter *leader = &fake->counters[fd - FIRST_FD];
	uint64_t *words = buffer;
	size_t length = READING_VALUES;

	assert_true(leader->open);
	leader->running_ns += FAKE_READ_NS;
	for (struct fake_counter *counter = leader; counter < fake->counters + fake->count;
	     counter++) {
		if (counter != leader && counter->leader != fd)
			continue;
		counter->count += counter->config == IOCLK && !fake->iio_stopped;
		if (fake->advance)
			fake->advance(fake, counter);
		assert_true(length < size / sizeof(*words));
		words[length++] = counter->count;
	}
	words[READING_COUNT] = length - READING_VALUES;
	words[READING_ENABLED_NS] = words[READING_RUNNING_NS] = leader->running_ns;
	return (ssize_t)(length * sizeof(*words));
}

static int enable(struct kernel *kernel, int fd, bool on)
{
	(void)on;
	assert_true(fake_of(kernel)->counters[fd - FIRST_FD].open);
	return 0;
}

/* The fixture's CPUs are not this machine's. */
static bool move_to(struct kernel *kernel, const struct idset *cpus)
{
	(void)kernel;
	(void)cpus;
	return true;
}

static void close_descriptor(struct kernel *kernel, int fd)
{
	if (fd < FIRST_FD)
		fake_of(kernel)->real->close(kernel, fd);
	else
		fake_of(kernel)->counters[fd - FIRST_FD].open = false;
}

static size_t descriptor_limit(struct kernel *kernel)
{
	return fake_of(kernel)->descriptor_limit;
}

struct fake_kernel *fake_kernel_new(const struct tree *tree, const struct ini *config)
{
	struct fake_kernel *fake = xcalloc(1, sizeof(*fake));

	fake->kernel = host_kernel_below(tree->root, config, 0);
	fake->real = fake->kernel->ops;
	fake->ops = *fake->real;
	fake->ops.open = open_counter;
	fake->ops.read = read_counter;
	fake->ops.enable = enable;
	fake->ops.move_to = move_to;
	fake->ops.close = close_descriptor;
	fake->ops.descriptor_limit = descriptor_limit;
	fake->descriptor_limit = 1024;
	fake->kernel->ops = &fake->ops;
	return fake;
}

void fake_kernel_free(struct fake_kernel *fake)
{
	fake->ops.free(fake->kernel);
	assert_int_equal(fake_kernel_open_count(fake), 0);
	free(fake);
}

struct machine *fake_kernel_describe(struct fake_kernel *fake)
{
	struct error err;
	struct machine *machine = fake->ops.describe(fake->kernel, &err);

	assert_non_null(machine);
	machine_index_places(machine);
	return machine;
}

size_t fake_kernel_open_count(const struct fake_kernel *fake)
{
	size_t open = 0;

	for (size_t i = 0; i < fake->count; i++)
		open += fake->counters[i].open;
	return open;
}
