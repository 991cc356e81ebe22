#include "backend/sim/cha_probe.h"

#include <math.h>
#include <stdlib.h>

#include "backend/base/clock.h"

enum {
	MEMORY_BITS = 38,
	TOUCH_NS = 150,
	READ_NS = 1000,
	BURST_LIMIT = 4000,
	DEMO_ORDER = 12,
};

#define DRIFT_PERIOD_NS 2e8
#define DRIFT 0.25

struct sim_probe {
	struct cha_probe probe;
	const struct sim_socket *socket;
	struct sim_socket own;
	unsigned short random[3];
	int64_t now_ns;
	double weights[SLICE_LIMIT]; /* each slice's background, over the mean */
	struct slice_reading readings[SLICE_LIMIT];
};

static void seed_random(unsigned short random[3], uint64_t seed)
{
	uint64_t mixed = (seed + 1) * UINT64_C(0x9e3779b97f4a7c15);

	for (int i = 0; i < 3; i++)
		random[i] = (unsigned short)(mixed >> (16 * (i + 1)));
}

static uint64_t random_bits(unsigned short random[3], int bits)
{
	return (uint64_t)ldexp(erand48(random), bits);
}

/* Cuts the values of an invertible linear function of the index into one range for each slice. */
static void generate_base(struct cha_hash *hash, size_t slice_count, unsigned short random[3])
{
	uint64_t rows[HASH_MASKS];

	for (int i = 0; i < hash->order; i++)
		rows[i] = 1U << i | random_bits(random, hash->order) >> i << i;
	for (uint64_t index = 0; index < 1U << hash->order; index++) {
		uint64_t value = 0;

		for (int i = 0; i < hash->order; i++)
			value = value << 1 | (uint64_t)__builtin_parityll(index & rows[i]);
		hash->base[index] = (uint8_t)(value * slice_count >> hash->order);
	}
}

void sim_socket_init(struct sim_socket *socket, size_t slice_count, int order, uint64_t seed)
{
	int low_bit = LINE_BITS + order;
	unsigned short random[3];

	*socket = (struct sim_socket){
		.hash = { .order = order, .last = (UINT64_C(1) << MEMORY_BITS) - 1 },
		.slice_count = slice_count,
		.seed = seed,
		.gain = 1,
		.background = 0.2,
		.burst_rate = 100,
		.running = 1,
	};
	seed_random(random, seed);
	generate_base(&socket->hash, slice_count, random);
	for (int i = 0; i < order; i++)
		socket->hash.masks[i] = random_bits(random, MEMORY_BITS - low_bit) << low_bit;
}

static struct sim_probe *sim_of(struct cha_probe *probe)
{
	return (struct sim_probe *)probe;
}

/* Pages are scattered over memory, as on a host that has run for long. No two share a frame. */
static uint64_t address_of(const struct sim_probe *sim, size_t offset)
{
	const uint64_t frames = UINT64_C(1) << (MEMORY_BITS - PAGE_BITS);
	bool moved = sim->socket->moves_at_ns && sim->now_ns >= sim->socket->moves_at_ns;
	uint64_t frame = (offset / PAGE_BYTES + 1 + moved * frames / 2) * 40503 % frames;

	return (frame ^ frame >> 7) * PAGE_BYTES + offset % PAGE_BYTES;
}

static int sim_locate(struct cha_probe *probe, size_t offset, uint64_t *address, struct error *err)
{
	(void)err;
	*address = address_of(sim_of(probe), offset);
	return 0;
}

static void sim_wait(struct cha_probe *probe, int64_t ns)
{
	struct sim_probe *sim = sim_of(probe);

	sim->now_ns += ns;
	if (erand48(sim->random) < sim->socket->burst_rate * (double)ns / NS_PER_S)
		sim->readings[(size_t)nrand48(sim->random) % probe->slice_count].count +=
			(uint64_t)nrand48(sim->random) % BURST_LIMIT;
}

static void sim_touch(struct cha_probe *probe, size_t offset, unsigned int repeats)
{
	struct sim_probe *sim = sim_of(probe);
	int slice = cha_hash_slice(&sim->socket->hash, address_of(sim, offset));

	sim->readings[slice].count += (uint64_t)(repeats * sim->socket->gain);
	sim_wait(probe, (int64_t)repeats * TOUCH_NS);
}

/* Background requests arrive at random. Their rate differs by slice and drifts over time. */
static uint64_t background(struct sim_probe *sim, size_t slice, uint64_t ns)
{
	double swell = 1 + DRIFT * sin(2 * M_PI * (double)sim->now_ns / DRIFT_PERIOD_NS);
	double mean = sim->socket->background * sim->weights[slice] * swell * (double)ns / TOUCH_NS;
	double normal =
		sqrt(-2 * log(1 - erand48(sim->random))) * cos(2 * M_PI * erand48(sim->random));

	return (uint64_t)fmax(0, round(mean + sqrt(mean) * normal));
}

static int sim_read(struct cha_probe *probe, struct slice_reading *readings, struct error *err)
{
	struct sim_probe *sim = sim_of(probe);

	(void)err;
	for (size_t i = 0; i < probe->slice_count; i++) {
		struct slice_reading *reading = &sim->readings[i];
		uint64_t ns = (uint64_t)(sim->now_ns += READ_NS) - reading->enabled_ns;

		reading->count += background(sim, i, ns);
		reading->enabled_ns += ns;
		reading->running_ns += (uint64_t)((double)ns * sim->socket->running);
		readings[i] = *reading;
	}
	return 0;
}

static void sim_free(struct cha_probe *probe)
{
	free(probe);
}

static const struct cha_probe_ops sim_ops = {
	.locate = sim_locate,
	.touch = sim_touch,
	.read = sim_read,
	.wait = sim_wait,
	.free = sim_free,
};

static struct cha_probe *start(struct sim_probe *sim, const struct sim_socket *socket, size_t size)
{
	sim->socket = socket;
	sim->probe = (struct cha_probe){
		.ops = &sim_ops,
		.start = (uintptr_t)0x7f3a40000000,
		.size = size,
		.slice_count = socket->slice_count,
		.simulated = true,
	};
	seed_random(sim->random, ~socket->seed);
	for (size_t i = 0; i < socket->slice_count; i++) {
		sim->probe.slices[i] = (uint8_t)i;
		sim->weights[i] = 0.8 + 0.4 * erand48(sim->random);
	}
	sim->weights[socket->slice_count / 2] *= 3; /* This slice holds a contended line. */
	return &sim->probe;
}

struct cha_probe *sim_probe_new(const struct sim_socket *socket, size_t size)
{
	return start(xcalloc(1, sizeof(struct sim_probe)), socket, size);
}

void sim_socket_demo(struct sim_socket *socket, size_t slice_count)
{
	sim_socket_init(socket, slice_count, DEMO_ORDER, slice_count);
}

struct cha_probe *sim_probe_demo(size_t slice_count, size_t size)
{
	struct sim_probe *sim = xcalloc(1, sizeof(*sim));

	sim_socket_demo(&sim->own, slice_count);
	return start(sim, &sim->own, size);
}
