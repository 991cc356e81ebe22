#include "backend/sampler/mux.h"

#include <sys/param.h>

#include "backend/base/clock.h"

#define LEAST_TURN_NS (10 * NS_PER_MS)

/* A long interval goes round many times, so that each group sees all parts of it. */
#define ROUND_NS (2 * NS_PER_S)

void turns_init(struct turns *turns, const struct plan *plan)
{
	bool known[PLAN_SLICE_LIMIT + 1] = { [1] = true };

	*turns = (struct turns){ 0 };
	for (size_t i = 0; i < plan->group_count; i++) {
		int slices = plan->groups[i].slices;

		if (!known[slices])
			turns->rotas[turns->count++] =
				(struct rota){ .slices = slices, .position = -1 };
		known[slices] = true;
	}
}

int64_t turns_least_interval_ns(const struct turns *turns)
{
	int slices = 1;

	for (size_t i = 0; i < turns->count; i++)
		slices = MAX(slices, turns->rotas[i].slices);
	return slices * LEAST_TURN_NS;
}

/*
 * Every other round runs backwards. That saves a switch between rounds, and evens out a load that
 * rises or falls. A thread that wakes late stretches the interval rather than skip a turn.
 */
static void step(struct turns *turns, struct rota *rota, int64_t now_ns)
{
	int64_t slice = ++rota->position % rota->slices;

	if (rota->steps >= rota->slices && rota->position / rota->slices % 2)
		slice = rota->slices - 1 - slice;
	turns->slices[rota->slices] = (uint8_t)slice;
	rota->due_ns = turns->start_ns + turns->length_ns / rota->steps * ++rota->taken;
	if (rota->due_ns < now_ns + LEAST_TURN_NS / 2)
		rota->due_ns = now_ns + LEAST_TURN_NS;
}

void turns_begin_interval(struct turns *turns, int64_t start_ns, int64_t length_ns)
{
	turns->start_ns = start_ns;
	turns->length_ns = length_ns;
	for (struct rota *rota = turns->rotas; rota < turns->rotas + turns->count; rota++) {
		rota->steps = MIN(rota->slices * MAX(length_ns / ROUND_NS, 1),
				  MAX(length_ns / LEAST_TURN_NS, 1));
		rota->taken = 0;
		/* A whole round starts at its first slice, even after one that was cut short. */
		while (rota->steps >= rota->slices && (rota->position + 1) % rota->slices != 0)
			rota->position++;
		step(turns, rota, start_ns);
	}
}

int64_t turns_deadline_ns(const struct turns *turns)
{
	int64_t next_step_ns = INT64_MAX;
	int64_t end_ns = turns->start_ns + turns->length_ns;

	for (const struct rota *rota = turns->rotas; rota < turns->rotas + turns->count; rota++) {
		if (rota->taken < rota->steps)
			next_step_ns = MIN(next_step_ns, rota->due_ns);
		end_ns = MAX(end_ns, rota->due_ns);
	}
	return MIN(next_step_ns, end_ns);
}

bool turns_advance(struct turns *turns, int64_t now_ns)
{
	for (struct rota *rota = turns->rotas; rota < turns->rotas + turns->count; rota++)
		if (rota->taken < rota->steps && rota->due_ns <= now_ns)
			step(turns, rota, now_ns);
	return turns_deadline_ns(turns) <= now_ns;
}
