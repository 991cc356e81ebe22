#include "backend/chamap/finder.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "backend/base/clock.h"
#include "backend/base/sort.h"

enum {
	BATCH = 3,
	BATCH_UNIT = 400, /* A batch then takes under 1,000 loads per line, like a single line. */
	BATCH_TRIES = 2,
	SINGLE_UNIT = 1000,
	SINGLE_TRIES = 10,
	LONGEST_DOUBLING = 3,
	GAIN_SAMPLES = 3,
	GAIN_TRIES = 32,
	BACKGROUND_SAMPLES = 3,
	BACKGROUND_NS = NS_PER_MS,
	PAUSE_NS = 10 * NS_PER_MS,
	MISSED_LIMIT = 16,
};

#define TOLERANCE 0.3 /* the largest unexplained count that a round may have, in units */
#define LEAST_GAIN 0.8
#define LEARNING_RATE 0.125

/* Returns the value that has `rank` smaller values, so rank 0 is the minimum. */
static double ranked(const double *values, size_t count, size_t rank)
{
	double sorted[SLICE_LIMIT];

	memcpy(sorted, values, count * sizeof(*values));
	sort_numbers(sorted, count);
	return sorted[rank];
}

/* Reads every slice's counter, and stores the change since the previous read. */
static int read_counters(struct finder *finder, struct error *err)
{
	struct cha_probe *probe = finder->probe;
	struct slice_reading readings[SLICE_LIMIT];

	if (probe->ops->read(probe, readings, err) < 0)
		return error_code(err);
	for (size_t i = 0; i < probe->slice_count; i++) {
		const struct slice_reading *now = &readings[i];
		struct slice_reading *last = &finder->readings[i];
		uint64_t span_ns = now->enabled_ns - last->enabled_ns;

		if (finder->totals.reads && now->running_ns - last->running_ns != span_ns)
			return error_set(err, -EBUSY,
					 "the counter of CHA %d is multiplexed, so it would miss "
					 "loads; stop whatever else counts CHA events",
					 probe->slices[i]);
		finder->counts[i] = (double)(now->count - last->count);
		finder->spans_ns[i] = fmax(1, (double)span_ns);
		*last = *now;
	}
	finder->totals.reads++;
	return 0;
}

/*
 * Measures each slice's own background rate, so that a busy slice is not mistaken for an owner.
 * Bursts only add counts, so the lowest sample is the best estimate.
 */
static int learn_background(struct finder *finder, struct error *err)
{
	struct cha_probe *probe = finder->probe;
	double rates[SLICE_LIMIT][BACKGROUND_SAMPLES];

	for (size_t sample = 0; sample < BACKGROUND_SAMPLES; sample++) {
		probe->ops->wait(probe, BACKGROUND_NS);
		if (read_counters(finder, err) < 0)
			return error_code(err);
		for (size_t i = 0; i < SLICE_LIMIT; i++)
			rates[i][sample] = finder->counts[i] / fmax(1, finder->spans_ns[i]);
	}
	for (size_t i = 0; i < probe->slice_count; i++)
		finder->background[i] = ranked(rates[i], BACKGROUND_SAMPLES, 0);
	return 0;
}

/* Runs a round, and fills `rises` with each slice's count above its background, in units. */
static int measure(struct finder *finder, const size_t *offsets, size_t count, unsigned int unit,
		   double *rises, struct error *err)
{
	struct cha_probe *probe = finder->probe;
	double common;

	for (size_t i = 0; i < count; i++)
		probe->ops->touch(probe, offsets[i], unit << i);
	if (read_counters(finder, err) < 0)
		return error_code(err);
	for (size_t i = 0; i < probe->slice_count; i++)
		rises[i] = finder->counts[i] - finder->background[i] * finder->spans_ns[i];
	/* The hash spreads other traffic evenly, so a change common to all slices is subtracted. */
	common = ranked(rises, probe->slice_count, (probe->slice_count - count) / 2);
	for (size_t i = 0; i < probe->slice_count; i++)
		rises[i] = (rises[i] - common) / (unit * finder->gain);
	return 0;
}

/* Reads each rise as a bit mask of owned lines. Returns false if noise has spoiled the round. */
static bool decode(const struct cha_probe *probe, const double *rises, struct owner *owners,
		   size_t count)
{
	const long all = (1L << count) - 1;
	long claimed = 0;
	double stray = 0;

	for (size_t i = 0; i < probe->slice_count; i++) {
		long lines = lround(fmin(fmax(rises[i], 0), (double)all));

		stray = fmax(stray, fabs(rises[i] - (double)lines));
		if (lines & claimed)
			return false;
		claimed |= lines;
		for (size_t line = 0; line < count; line++)
			if (lines >> line & 1)
				owners[line].slice = probe->slices[i];
	}
	for (size_t line = 0; line < count; line++)
		owners[line].confidence = 1 - stray;
	return claimed == all && stray <= TOLERANCE;
}

/* Returns 1 if the round was clear, 0 if not, or -errno. */
static int try_round(struct finder *finder, const size_t *offsets, struct owner *owners,
		     size_t count, unsigned int unit, struct error *err)
{
	double rises[SLICE_LIMIT] = { 0 };

	if (measure(finder, offsets, count, unit, rises, err) < 0)
		return error_code(err);
	finder->totals.rounds++;
	if (!decode(finder->probe, rises, owners, count)) {
		finder->totals.retries++;
		return 0;
	}
	/* Slices that owned none of the lines show how the background is drifting. */
	for (size_t i = 0; i < finder->probe->slice_count; i++)
		if (rises[i] <= TOLERANCE)
			finder->background[i] +=
				LEARNING_RATE *
				(finder->counts[i] / finder->spans_ns[i] - finder->background[i]);
	return 1;
}

/* Retries use more loads, which makes the line stand out further from the noise. */
static unsigned int single_unit(int doublings)
{
	return SINGLE_UNIT << (doublings < LONGEST_DOUBLING ? doublings : LONGEST_DOUBLING);
}

/* Probes one line alone. After any failed round, two rounds must agree on the owner. */
static int find_alone(struct finder *finder, size_t offset, bool noisy, struct owner *owner,
		      struct error *err)
{
	int last = -1;

	for (int try = 0; try < SINGLE_TRIES; try++) {
		int status = try_round(finder, &offset, owner, 1, single_unit(try / 2), err);

		if (status < 0 || (status > 0 && (owner->slice == last || (!noisy && try == 0))))
			return status;
		if (status > 0) {
			last = owner->slice;
			continue;
		}
		if (try >= SINGLE_TRIES / 2)
			finder->probe->ops->wait(finder->probe, PAUSE_NS);
		if (learn_background(finder, err) < 0)
			return error_code(err);
	}
	*owner = (struct owner){ .slice = -1 };
	return 0;
}

int finder_find(struct finder *finder, const size_t *offsets, struct owner *owners, size_t count,
		struct error *err)
{
	for (size_t first = 0; first < count; first += BATCH) {
		size_t batch = count - first < BATCH ? count - first : BATCH;
		int status = 0;

		for (int try = 0; batch > 1 && try < BATCH_TRIES && status == 0; try++)
			status = try_round(finder, offsets + first, owners + first, batch,
					   BATCH_UNIT << try, err);
		if (status < 0)
			return status;
		for (size_t i = first; i < first + batch; i++) {
			if (status == 0 &&
			    find_alone(finder, offsets[i], batch > 1, &owners[i], err) < 0)
				return error_code(err);
			if (owners[i].slice >= 0) {
				finder->totals.lines++;
				finder->missed_in_a_row = 0;
				continue;
			}
			finder->totals.missed++;
			if (++finder->missed_in_a_row >= MISSED_LIMIT)
				return error_set(
					err, -EAGAIN,
					"other traffic hid the owners of %d lines in a row; "
					"try again when the socket is less busy",
					MISSED_LIMIT);
		}
	}
	return 0;
}

static bool are_steady(const double *gains, size_t count)
{
	return ranked(gains, count, count - 1) <= (1 + TOLERANCE) * ranked(gains, count, 0);
}

/* This is the result of probing one line while the gain is still unknown. */
struct gain_sample {
	size_t slice; /* the slice whose count rose most */
	double gain;  /* its counts per load */
	bool clear;   /* whether that slice alone rose in both rounds, and by a similar amount */
};

static int sample_gain(struct finder *finder, size_t offset, unsigned int unit,
		       struct gain_sample *answer, struct error *err)
{
	size_t count = finder->probe->slice_count;
	double gains[2];

	*answer = (struct gain_sample){ .clear = true };
	for (size_t round = 0; round < ARRAY_SIZE(gains); round++) {
		double rises[SLICE_LIMIT] = { 0 };
		size_t top = 0;

		if (measure(finder, &offset, 1, unit, rises, err) < 0)
			return error_code(err);
		for (size_t i = 1; i < count; i++)
			top = rises[i] > rises[top] ? i : top;
		gains[round] = rises[top];
		answer->clear &= (round == 0 || top == answer->slice) && rises[top] >= LEAST_GAIN &&
				 ranked(rises, count, count - 2) <= TOLERANCE * rises[top];
		answer->slice = top;
	}
	answer->gain = (gains[0] + gains[1]) / 2;
	answer->clear &= are_steady(gains, ARRAY_SIZE(gains));
	return 0;
}

/*
 * Measures the counts per load, because some events count a load more than once. A slice whose own
 * traffic is growing can look like the owner of every line, so several slices must agree.
 */
static int learn_gain(struct finder *finder, struct error *err)
{
	double gains[GAIN_SAMPLES];
	bool answered[SLICE_LIMIT] = { 0 };
	size_t answers = 0;
	int silent = 0;

	for (int try = 0; try < GAIN_TRIES; try++) {
		struct gain_sample answer;

		if ((try % GAIN_SAMPLES == 0 && learn_background(finder, err) < 0) ||
		    sample_gain(finder, (size_t)try * LINE_BYTES,
				single_unit(try / (2 * GAIN_SAMPLES)), &answer, err) < 0)
			return error_code(err);
		silent += answer.gain < LEAST_GAIN;
		if (!answer.clear || answered[answer.slice])
			continue;
		answered[answer.slice] = true;
		gains[answers++ % GAIN_SAMPLES] = answer.gain;
		if (answers >= GAIN_SAMPLES && are_steady(gains, GAIN_SAMPLES)) {
			finder->gain = ranked(gains, GAIN_SAMPLES, GAIN_SAMPLES / 2);
			return 0;
		}
	}
	if (silent > GAIN_TRIES / 2)
		return error_set(err, -ENODATA,
				 "no slice answers: no CHA of socket %d counts the probe's loads, "
				 "as happens when the counters are emulated",
				 finder->probe->socket);
	return error_set(err, -EAGAIN,
			 "no slice answers clearly: other traffic on socket %d drowns the probe's "
			 "loads; try again when it is less busy",
			 finder->probe->socket);
}

int finder_start(struct finder *finder, struct cha_probe *probe, struct error *err)
{
	*finder = (struct finder){ .probe = probe, .gain = 1 };
	if (probe->slice_count <= BATCH)
		return error_set(err, -ENODEV, "socket %d has %zu CHAs, but the method needs %d",
				 probe->socket, probe->slice_count, BATCH + 1);
	return read_counters(finder, err) < 0 ? error_code(err) : learn_gain(finder, err);
}
