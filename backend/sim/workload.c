#include "backend/sim/workload.h"

#include <stdlib.h>
#include <string.h>

#include "backend/base/clock.h"
#include "backend/base/text.h"

#define STEP_NS (500 * NS_PER_MS)

enum { MOST_STEPS_AT_ONCE = 8 };

static const struct {
	const char *name;
	enum place_kind kind;
} quantities[QUANTITY_COUNT] = {
#define AS_ENTRY(name, kind) { #name, PLACE_##kind },
	QUANTITIES(AS_ENTRY)
#undef AS_ENTRY
};

enum place_kind quantity_kind(enum quantity quantity)
{
	return quantities[quantity].kind;
}

static void read_iio_numbers(struct hardware *hardware, const char *list)
{
	char word[16];

	for (size_t i = 0; i < ARRAY_SIZE(hardware->iio_of_free_running); i++)
		hardware->iio_of_free_running[i] =
			next_word(&list, word, sizeof(word)) ? (int)strtol(word, NULL, 10) : -1;
}

static void read_hardware(struct hardware *hardware, const struct ini *shape)
{
	*hardware = (struct hardware){
		.tsc_hz = shape_number(shape, "tsc_ghz") * 1e9,
		.turbo_hz = shape_number(shape, "turbo_ghz") * 1e9,
		.uncore_hz = shape_number(shape, "uncore_ghz") * 1e9,
		.width = shape_number(shape, "width"),
		.tdp_watts = shape_number(shape, "tdp_watts"),
		.memory_bytes = shape_number(shape, "memory_gib") * (1 << 30),
		.far_bytes = shape_number(shape, "far_gib") * (1 << 30),
		.far_share = shape_number(shape, "far_share"),
		.dram_hz = shape_number(shape, "dimm_mts") * 1e6 / 2,
		.link_hz =
			shape_number(shape, "link_gts") * 1e9 / shape_number(shape, "link_divider"),
		.slots_per_line = shape_number(shape, "link_slots_per_line"),
	};
	hardware->link_slots = hardware->link_hz * shape_number(shape, "link_slots_per_clock");
	read_iio_numbers(hardware, shape_text(shape, "iio_of_free_running"));
	idset_parse(&hardware->channels, shape_text(shape, "channels"));
	FOR_EACH_ID(channel, &hardware->channels)
		hardware->channel_count++;
	idset_parse(&hardware->unconnected_links, shape_text(shape, "unconnected_links"));
}

/* The first QUANTITY_COUNT flows are unused, so that no place's row starts before the array. */
static void lay_out_flows(struct workload *workload)
{
	const struct machine *machine = workload->machine;
	size_t first[PLACE_KINDS] = { 0 };
	size_t count[PLACE_KINDS] = { 0 };

	for (enum quantity quantity = 0; quantity < QUANTITY_COUNT; quantity++)
		if (count[quantity_kind(quantity)]++ == 0)
			first[quantity_kind(quantity)] = quantity;
	workload->flow_count = QUANTITY_COUNT;
	workload->rows = xcalloc(machine->place_count, sizeof(*workload->rows));
	for (size_t i = 0; i < machine->place_count; i++) {
		workload->rows[i] = workload->flow_count - first[machine->places[i].kind];
		workload->flow_count += count[machine->places[i].kind];
	}
	workload->rates = xcalloc(workload->flow_count, sizeof(*workload->rates));
	workload->totals = xcalloc(workload->flow_count, sizeof(*workload->totals));
}

void workload_init(struct workload *workload, const struct machine *machine,
		   const struct ini *shape, const struct scenario *scenario,
		   const struct machine_changes *changes)
{
	*workload = (struct workload){
		.machine = machine, .scenario = scenario, .changes = changes, .end_ns = STEP_NS
	};
	read_hardware(&workload->hardware, shape);
	lay_out_flows(workload);
	workload_set_rates(workload);
}

void workload_clear(struct workload *workload)
{
	free(workload->rates);
	free(workload->totals);
	free(workload->rows);
}

static void start_step(struct workload *workload, int64_t start_ns)
{
	double seconds = (double)(start_ns - workload->start_ns) / NS_PER_S;
	double *restrict totals = workload->totals;
	const double *restrict rates = workload->rates;

	for (size_t i = 0; i < workload->flow_count; i++)
		totals[i] += rates[i] * seconds;
	workload->start_ns = start_ns;
	workload_set_rates(workload);
}

/* A long gap is crossed in a few long steps, to bound the work. */
void workload_advance(struct workload *workload, int64_t now_ns)
{
	int64_t steps = (now_ns - workload->end_ns) / (STEP_NS * MOST_STEPS_AT_ONCE) + 1;

	while (now_ns >= workload->end_ns) {
		start_step(workload, workload->end_ns);
		if (workload->end_ns + steps * STEP_NS > now_ns)
			steps = (now_ns - workload->end_ns) / STEP_NS + 1;
		workload->end_ns += steps * STEP_NS;
	}
	if (now_ns > workload->now_ns)
		workload->now_ns = now_ns;
}

void workload_refresh(struct workload *workload)
{
	start_step(workload, workload->now_ns);
}

static bool parse_term(struct quantity_sum *sum, char *word)
{
	char *star = strchr(word, '*');
	enum quantity quantity = 0;
	double weight = 1;

	if (star)
		*star = '\0';
	while (quantity < QUANTITY_COUNT && strcasecmp(quantities[quantity].name, word) != 0)
		quantity++;
	if (quantity == QUANTITY_COUNT || sum->count == ARRAY_SIZE(sum->terms) ||
	    (star && !parse_double(star + 1, &weight)))
		return false;
	sum->terms[sum->count].quantity = quantity;
	sum->terms[sum->count++].weight = weight;
	return true;
}

bool quantity_sum_parse(struct quantity_sum *sum, const char *text)
{
	char word[64];

	sum->count = 0;
	while (next_word(&text, word, sizeof(word)))
		if (!parse_term(sum, word))
			return false;
	return true;
}

void flow_sum_add(struct flow_sum *flow_sum, const struct workload *workload,
		  const struct quantity_sum *sum, const struct place *place, double weight)
{
	for (size_t i = 0; i < sum->count; i++) {
		enum quantity quantity = sum->terms[i].quantity;
		enum place_kind kind = quantity_kind(quantity);
		struct place_range sources = { place, 1 };

		if (kind == PLACE_SYSTEM)
			sources.first = workload->machine->places;
		else if (kind != place->kind)
			sources = places_in(workload->machine, place, kind);
		FOR_EACH_PLACE(source, sources)
			*APPEND(flow_sum->terms, flow_sum->count) = (struct flow_term){
				.flow = workload->rows[source->index] + quantity,
				.weight = sum->terms[i].weight * weight,
			};
	}
}

double flow_sum_over(const struct flow_sum *flow_sum, const double *flows)
{
	double sum = 0;

	for (size_t i = 0; i < flow_sum->count; i++)
		sum += flow_sum->terms[i].weight * flows[flow_sum->terms[i].flow];
	return sum;
}

double flow_sum_total(const struct flow_sum *flow_sum, const struct workload *workload)
{
	double seconds = (double)(workload->now_ns - workload->start_ns) / NS_PER_S;

	return flow_sum_over(flow_sum, workload->totals) +
	       flow_sum_over(flow_sum, workload->rates) * seconds;
}
