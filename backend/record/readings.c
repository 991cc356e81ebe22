#include "backend/record/readings.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_BITS = 64 };

/* Encoding and decoding share one pass over the words, so their predictions cannot differ. */
struct coding_pass {
	struct readings *readings;
	const uint64_t *words; /* the words to encode; NULL when decoding */
	char *out;
	const uint8_t *in;
	__uint128_t bits; /* the bit buffer, with the earliest bit lowest */
	int bit_count;
};

void readings_clear(struct readings *readings)
{
	plan_unref(readings->plan);
	free(readings->words);
	free(readings->changes);
	free(readings->widths);
	free(readings->drifts);
	*readings = (struct readings){ 0 };
}

void readings_restart(struct readings *readings, struct plan *plan)
{
	size_t count = plan->word_count;

	if (readings->plan == plan) {
		memset(readings->words, 0, count * sizeof(*readings->words));
		memset(readings->changes, 0, count * sizeof(*readings->changes));
		memset(readings->widths, 0, count);
		return;
	}
	readings_clear(readings);
	*readings = (struct readings){
		.plan = plan_ref(plan),
		.words = xcalloc(count, sizeof(*readings->words)),
		.changes = xcalloc(count, sizeof(*readings->changes)),
		.widths = xcalloc(count, 1),
		.drifts = xcalloc(plan->event_count, sizeof(*readings->drifts)),
	};
}

/* A number's width says where its highest bit is, so only those below it are stored. */
static uint64_t highest_bit(int width)
{
	return UINT64_C(1) << (width - 1);
}

static void flush_bits(struct coding_pass *pass)
{
	uint64_t bytes = htole64((uint64_t)pass->bits);

	memcpy(pass->out, &bytes, sizeof(bytes));
}

static void put_error(struct coding_pass *pass, uint8_t *width, uint64_t code)
{
	*width = code ? WORD_BITS - __builtin_clzll(code) : 0;
	if (*width <= 1)
		return;
	pass->bits |= (__uint128_t)(code - highest_bit(*width)) << pass->bit_count;
	pass->bit_count += *width - 1;
	if (pass->bit_count < WORD_BITS)
		return;
	flush_bits(pass);
	pass->out += sizeof(uint64_t);
	pass->bits >>= WORD_BITS;
	pass->bit_count -= WORD_BITS;
}

/* The caller has checked that the record holds enough bytes. */
static uint64_t get_error(struct coding_pass *pass, int width)
{
	uint64_t code;

	if (width == 0)
		return 0;
	for (; pass->bit_count < width - 1; pass->bit_count += 8)
		pass->bits |= (__uint128_t)*pass->in++ << pass->bit_count;
	code = highest_bit(width) | ((uint64_t)pass->bits & (highest_bit(width) - 1));
	pass->bits >>= width - 1;
	pass->bit_count -= width - 1;
	return code;
}

/* Encodes or decodes one word, given its predicted change. Returns the actual change. */
static uint64_t code_word(struct coding_pass *pass, size_t at, uint64_t predicted)
{
	struct readings *readings = pass->readings;
	uint64_t change;

	if (pass->words) {
		change = pass->words[at] - readings->words[at];
		put_error(pass, &readings->widths[at], zigzag(change - predicted));
	} else {
		change = predicted + unzigzag(get_error(pass, readings->widths[at]));
	}
	readings->words[at] += change;
	readings->changes[at] = change;
	return change;
}

/* Scales a `change` that took the time `before` to the time `now`. */
static uint64_t at_same_rate(uint64_t change, uint64_t now, uint64_t before)
{
	if ((int64_t)change <= 0)
		return 0;
	return before == 0 ? change : (uint64_t)((__uint128_t)change * now / before);
}

static void code_group(struct coding_pass *pass, const struct plan_group *group)
{
	struct readings *readings = pass->readings;
	uint64_t *drift = &readings->drifts[readings->plan->counters[group->first].event];
	const uint64_t *changes = readings->changes + group->offset;
	uint64_t was_enabled = changes[READING_ENABLED_NS];
	uint64_t was_running = changes[READING_RUNNING_NS];
	uint64_t enabled, running;

	code_word(pass, group->offset + READING_COUNT, 0);
	enabled = code_word(pass, group->offset + READING_ENABLED_NS, was_enabled + *drift);
	*drift = enabled - was_enabled;
	running = code_word(pass, group->offset + READING_RUNNING_NS,
			    was_running == was_enabled
				    ? enabled
				    : at_same_rate(was_running, enabled, was_enabled));
	for (size_t i = READING_VALUES; i < READING_VALUES + group->count; i++)
		code_word(pass, group->offset + i, at_same_rate(changes[i], running, was_running));
}

static void code_groups(struct coding_pass *pass)
{
	const struct plan *plan = pass->readings->plan;

	memset(pass->readings->drifts, 0, plan->event_count * sizeof(*pass->readings->drifts));
	for (size_t i = 0; i < plan->group_count; i++)
		code_group(pass, &plan->groups[i]);
}

void readings_put(struct readings *readings, const uint64_t *words, struct text *out)
{
	size_t count = readings->plan->word_count;
	char *steps = text_reserve(out, count + (count + 1) * sizeof(*words));
	struct coding_pass pass = { .readings = readings, .words = words, .out = steps + count };

	memcpy(steps, readings->widths, count);
	code_groups(&pass);
	for (size_t i = 0; i < count; i++)
		steps[i] = (char)(readings->widths[i] - steps[i]);
	flush_bits(&pass);
	out->length = pass.out + (pass.bit_count + 7) / 8 - out->bytes;
}

void readings_get(struct readings *readings, struct wire *wire)
{
	size_t count = readings->plan->word_count;
	const uint8_t *steps = wire_get_bytes(wire, count);
	size_t bit_count = 0;

	if (!steps)
		return;
	for (size_t i = 0; i < count; i++) {
		uint8_t width = readings->widths[i] += steps[i];

		wire->bad |= width > WORD_BITS;
		bit_count += width > 0 ? width - 1 : 0;
	}
	if (wire_get_bytes(wire, (bit_count + 7) / 8))
		code_groups(&(struct coding_pass){ .readings = readings, .in = steps + count });
}
