#include "backend/kernel/iio_pairing.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "backend/base/clock.h"
#include "backend/kernel/raw_counter.h"

/* A pair must show in two windows in a row, so that one ill-timed burst of DMA cannot make it. */
#define WINDOW_NS (20 * NS_PER_MS)

/* This is in bytes per second. A slower stack sends too few packets per window to be identified. */
#define MIN_RATE 1e6

/*
 * The two families may disagree, as one counts units of 32 bytes and the other of 4. So the nearest
 * box may be off by half, but every other box must be several times further off. A distance is the
 * logarithm of the ratio of two rates.
 */
#define MAX_DISTANCE 0.4
#define MARGIN_FACTOR 3
#define MARGIN 0.01

/* After a comparison that found nothing, the pause before the next one doubles. */
#define FIRST_PAUSE_NS (100 * NS_PER_MS)
#define LONGEST_PAUSE_NS (600 * NS_PER_S)

enum { BYTES_PER_DWORD = 4 };

/* These count what devices send: writes to memory, writes to peers, and replies to peers' reads. */
static const char *const inbound_events[] = {
	"event=0x83,umask=0x01,ch_mask=0xff,fc_mask=7",
	"event=0x83,umask=0x02,ch_mask=0xff,fc_mask=7",
	"event=0xc0,umask=0x08,ch_mask=0xff,fc_mask=7",
};

/* One box of either family. Rates are in bytes per second, between its last two readings. */
struct iio_box {
	struct stack_entry entry; /* a programmable box has no bus */
	struct probe_group group;
	struct probe_group_reading last;
	double rate;
	double memory_rate; /* a programmable box's rate without peer-to-peer traffic */
	const struct iio_box
		*match; /* the box that a free-running box matched in the last window */
};

struct iio_boxes {
	struct iio_box *items;
	size_t count;
};

struct iio_pairing {
	struct kernel *kernel;
	pairing_sleep *sleep;
	struct machine *machine;
	struct inbound_counters inbound;
	struct iio_boxes stacks; /* the free-running boxes of the table */
	struct stack_table pairs;
	int64_t pause_ns;
	int64_t due_ns;
};

struct iio_pairing *pairing_new(struct kernel *kernel, pairing_sleep *sleep)
{
	struct iio_pairing *pairing = xcalloc(1, sizeof(*pairing));

	pairing->kernel = kernel;
	pairing->sleep = sleep;
	return pairing;
}

static void clear_boxes(struct iio_pairing *pairing, struct iio_boxes *boxes)
{
	for (size_t i = 0; i < boxes->count; i++)
		probe_group_close(pairing->kernel, &boxes->items[i].group);
	free(boxes->items);
	*boxes = (struct iio_boxes){ 0 };
}

void pairing_free(struct iio_pairing *pairing)
{
	if (!pairing)
		return;
	clear_boxes(pairing, &pairing->stacks);
	machine_unref(pairing->machine);
	free(pairing->pairs.items);
	free(pairing);
}

static bool same_die(const struct stack_entry *a, const struct stack_entry *b)
{
	return a->socket == b->socket && a->die == b->die;
}

/* Returns true if the bus has devices and is not yet mapped, by the config file or by a pair. */
static bool needs_box(const struct iio_pairing *pairing, const struct iio_box *stack)
{
	const struct stack *known = machine_stack(pairing->machine, stack->entry.bus);

	return known && known->box < 0 && !stack_table_find(&pairing->pairs, stack->entry.bus);
}

static bool die_needs_box(const struct iio_pairing *pairing, const struct stack_entry *entry)
{
	for (size_t i = 0; i < pairing->stacks.count; i++)
		if (same_die(&pairing->stacks.items[i].entry, entry) &&
		    needs_box(pairing, &pairing->stacks.items[i]))
			return true;
	return false;
}

/* A box that is closed, or that has not counted since its last reading, gets the rate NAN. */
static void read_boxes(struct iio_pairing *pairing, struct iio_boxes *boxes, double bytes_per_count)
{
	for (size_t i = 0; i < boxes->count; i++) {
		struct iio_box *box = &boxes->items[i];
		struct probe_group_reading now;
		double scale;

		box->rate = box->memory_rate = NAN;
		if (!probe_group_read(pairing->kernel, &box->group, &now))
			continue;
		if (now.running_ns > box->last.running_ns && now.total >= box->last.total) {
			scale = bytes_per_count * NS_PER_S /
				(double)(now.running_ns - box->last.running_ns);
			box->rate = scale * (double)(now.total - box->last.total);
			box->memory_rate = scale * (double)(now.first - box->last.first);
		}
		box->last = now;
	}
}

static void read_stacks(struct iio_pairing *pairing)
{
	read_boxes(pairing, &pairing->stacks, (double)pairing->inbound.bytes_per_count);
}

static void open_stack(struct iio_pairing *pairing, struct iio_box *stack)
{
	if (stack->group.count > 0)
		return;
	stack->last = (struct probe_group_reading){ 0 };
	probe_open_inbound(pairing->kernel, &stack->group, pairing->machine, &stack->entry, 0,
			   pairing->inbound.parts);
}

/* The groups are pinned. Multiplexed with a plan's groups, each would see different traffic. */
static struct iio_boxes open_programmable(struct iio_pairing *pairing)
{
	const struct pmu_family *family = machine_family_of_kind(pairing->machine, PLACE_STACK);
	struct iio_boxes boxes = { 0 };

	/* One die's boxes come together, so that reading them all moves the thread once per die. */
	for (size_t i = 0; family && i < pairing->stacks.count; i++) {
		struct stack_entry entry = pairing->stacks.items[i].entry;
		size_t first = 0;

		while (!same_die(&pairing->stacks.items[first].entry, &entry))
			first++;
		if (first < i || !die_needs_box(pairing, &entry))
			continue;
		for (const struct pmu *pmu = family->pmus; pmu < family->pmus + family->pmu_count;
		     pmu++) {
			int cpu = machine_pmu_cpu(pairing->machine, pmu, entry.socket, entry.die);
			bool paired = false;
			struct iio_box *box;

			entry.box = pmu->number;
			for (size_t j = 0; j < pairing->pairs.count; j++)
				paired |= same_die(&pairing->pairs.items[j], &entry) &&
					  pairing->pairs.items[j].box == entry.box;
			if (cpu < 0 || paired)
				continue;
			box = APPEND(boxes.items, boxes.count);
			box->entry = (struct stack_entry){ entry.socket, entry.die, entry.box, "" };
			probe_group_open(pairing->kernel, &box->group, pairing->machine,
					 (struct counter_site){ family, pmu, cpu }, inbound_events,
					 ARRAY_SIZE(inbound_events), true);
		}
	}
	return boxes;
}

static double distance(double a, double b)
{
	return fabs(log((a + 1) / (b + 1)));
}

static bool is_busy(const struct iio_box *stack)
{
	return stack->rate >= MIN_RATE;
}

/* The programmable box whose rate is nearest to a stack's, its distance, and the runner-up's. */
struct nearest {
	const struct iio_box *box;
	double distance;
	double next_distance;
};

static struct nearest find_nearest(const struct iio_box *stack, const struct iio_boxes *boxes,
				   bool with_peers)
{
	struct nearest nearest = { NULL, INFINITY, INFINITY };

	for (const struct iio_box *box = boxes->items; box < boxes->items + boxes->count; box++) {
		double own = distance(stack->rate, with_peers ? box->rate : box->memory_rate);

		if (!same_die(&stack->entry, &box->entry))
			continue;
		/* The box that could not be read may be the right one. */
		if (isnan(own))
			return (struct nearest){ NULL, INFINITY, INFINITY };
		if (own < nearest.distance)
			nearest = (struct nearest){ box, own, nearest.distance };
		else
			nearest.next_distance = MIN(nearest.next_distance, own);
	}
	return nearest;
}

/* Returns the box that fits this stack and no other stack, or NULL. */
static const struct iio_box *find_match(const struct iio_box *stack, const struct iio_boxes *stacks,
					const struct iio_boxes *boxes, bool with_peers)
{
	struct nearest nearest = find_nearest(stack, boxes, with_peers);
	double margin = MARGIN_FACTOR * nearest.distance + MARGIN;

	if (!is_busy(stack) || nearest.distance > MAX_DISTANCE || nearest.next_distance < margin)
		return NULL;
	for (size_t i = 0; i < stacks->count; i++) {
		const struct iio_box *other = &stacks->items[i];
		double apart = distance(stack->rate, other->rate);

		if (other == stack || !same_die(&stack->entry, &other->entry))
			continue;
		if (apart < margin || (apart < margin + MAX_DISTANCE &&
				       find_nearest(other, boxes, with_peers).box == nearest.box))
			return NULL;
	}
	return nearest.box;
}

/* Accepts each match that repeats the last window's. Returns true if a new one awaits a repeat. */
static bool compare_window(struct iio_pairing *pairing, struct iio_boxes *boxes)
{
	struct iio_boxes *stacks = &pairing->stacks;
	bool unconfirmed = false;
	double peer_gain = 0;

	pairing->sleep(pairing->kernel, WINDOW_NS);
	read_stacks(pairing);
	read_boxes(pairing, boxes, BYTES_PER_DWORD);
	/*
	 * The free-running counters include peer-to-peer traffic on Sapphire Rapids. That is not
	 * confirmed for later CPUs, so we assume whichever fits the busy stacks better.
	 */
	for (size_t i = 0; i < stacks->count; i++)
		if (is_busy(&stacks->items[i]))
			peer_gain +=
				MIN(find_nearest(&stacks->items[i], boxes, false).distance, 1) -
				MIN(find_nearest(&stacks->items[i], boxes, true).distance, 1);
	for (struct iio_box *stack = stacks->items; stack < stacks->items + stacks->count;
	     stack++) {
		const struct iio_box *match = find_match(stack, stacks, boxes, peer_gain > 0);

		if (match && match == stack->match) {
			struct stack_entry *pair =
				APPEND(pairing->pairs.items, pairing->pairs.count);

			*pair = stack->entry;
			pair->box = match->entry.box;
		} else if (match) {
			unconfirmed = true;
		}
		stack->match = match;
	}
	return unconfirmed;
}

static void watch_unpaired(struct iio_pairing *pairing)
{
	for (size_t i = 0; i < pairing->stacks.count; i++) {
		struct iio_box *stack = &pairing->stacks.items[i];

		stack->match = NULL;
		if (needs_box(pairing, stack))
			open_stack(pairing, stack);
		else
			probe_group_close(pairing->kernel, &stack->group);
	}
}

/* Stacks that need no box are compared too, so that their boxes are not given to another stack. */
static void compare(struct iio_pairing *pairing)
{
	struct iio_boxes boxes = open_programmable(pairing);
	bool counting = false;

	for (size_t i = 0; i < boxes.count; i++)
		counting |= boxes.items[i].group.count > 0;
	for (size_t i = 0; counting && i < pairing->stacks.count; i++) {
		struct iio_box *stack = &pairing->stacks.items[i];

		if (die_needs_box(pairing, &stack->entry) &&
		    !stack_table_find(&pairing->pairs, stack->entry.bus))
			open_stack(pairing, stack);
	}
	read_stacks(pairing);
	read_boxes(pairing, &boxes, BYTES_PER_DWORD);
	if (counting && compare_window(pairing, &boxes))
		compare_window(pairing, &boxes);
	watch_unpaired(pairing);
	clear_boxes(pairing, &boxes);
}

void pairing_set_machine(struct iio_pairing *pairing, struct machine *machine,
			 const struct ini *platform, const struct stack_table *table)
{
	bool first = !pairing->machine;

	clear_boxes(pairing, &pairing->stacks);
	machine_unref(pairing->machine);
	pairing->machine = machine_ref(machine);
	pairing->inbound = stacks_inbound_counters(platform);
	for (size_t i = 0; i < table->count; i++)
		APPEND(pairing->stacks.items, pairing->stacks.count)->entry = table->items[i];
	if (first)
		compare(pairing);
	else
		watch_unpaired(pairing);
}

bool pairing_step(struct iio_pairing *pairing)
{
	int64_t now_ns = pairing->kernel->ops->now_ns(pairing->kernel, CLOCK_MONOTONIC);
	size_t known = pairing->pairs.count;
	bool promising = false;

	if (now_ns < pairing->due_ns)
		return false;
	read_stacks(pairing);
	/* Stacks that carry the same load, as one job's GPUs can, must wait until they differ. */
	for (size_t i = 0; i < pairing->stacks.count && !promising; i++) {
		const struct iio_box *stack = &pairing->stacks.items[i];

		promising = is_busy(stack);
		for (size_t j = 0; j < pairing->stacks.count; j++) {
			const struct iio_box *other = &pairing->stacks.items[j];

			if (j != i && same_die(&stack->entry, &other->entry) &&
			    distance(stack->rate, other->rate) < MARGIN)
				promising = false;
		}
	}
	if (!promising)
		return false;
	compare(pairing);
	if (pairing->pairs.count > known)
		pairing->pause_ns = 0;
	else
		pairing->pause_ns =
			MIN(MAX(2 * pairing->pause_ns, FIRST_PAUSE_NS), LONGEST_PAUSE_NS);
	pairing->due_ns = now_ns + pairing->pause_ns;
	return pairing->pairs.count > known;
}

const struct stack_table *pairing_result(const struct iio_pairing *pairing)
{
	return &pairing->pairs;
}

size_t pairing_descriptors(const struct iio_pairing *pairing)
{
	size_t count = 0;

	for (size_t i = 0; i < pairing->stacks.count; i++)
		count += pairing->stacks.items[i].group.count;
	return count;
}
