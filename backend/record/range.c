#include "backend/record/range.h"

#include <ctype.h>
#include <stdlib.h>
#include <sys/param.h>

#include "backend/base/clock.h"
#include "backend/base/format.h"
#include "backend/base/units.h"
#include "backend/model/history.h"
#include "backend/model/rules.h"
#include "backend/record/folder.h"

/* Times outside these years since 1900 would overflow in nanoseconds. */
enum { FIRST_YEAR = 70, LAST_YEAR = 215 };

/* Parses HH:MM[:SS[.FRACTION]], and returns what follows it or NULL. */
static const char *parse_clock(const char *text, struct tm *time, int64_t *fraction_ns)
{
	const char *rest = strptime(text, "%H:%M", time);

	if (!rest || *rest != ':')
		return rest;
	rest = strptime(rest, ":%S", time);
	if (rest && *rest == '.')
		for (int64_t unit_ns = NS_PER_S / 10; isdigit((unsigned char)*++rest);
		     unit_ns /= 10)
			*fraction_ns += (*rest - '0') * unit_ns;
	return rest;
}

static int64_t time_ns(struct tm time, int days, bool zoned)
{
	long offset = time.tm_gmtoff;

	time.tm_mday += days;
	time.tm_isdst = -1;
	return (zoned ? timegm(&time) - offset : mktime(&time)) * NS_PER_S;
}

/* A time of day means its first occurrence after `after_ns`, or if that is 0 its last by `end_ns`.
 */
static bool parse_time(const char *text, int64_t after_ns, int64_t end_ns, int64_t *ns)
{
	time_t near = (after_ns ? after_ns : end_ns) / NS_PER_S;
	struct tm time = { 0 }, checked;
	const char *rest = strptime(text, "%Y-%m-%d", &time);
	bool dated = rest != NULL, zoned;
	int64_t fraction_ns = 0;

	if (*text == '-' && parse_duration(text + 1, ns)) {
		*ns = MAX(end_ns - *ns, 0);
		return true;
	}
	if (!dated)
		localtime_r(&near, &time);
	time.tm_sec = 0;
	if (!dated || *rest)
		rest = parse_clock(dated ? rest + (toupper((unsigned char)*rest) == 'T') : text,
				   &time, &fraction_ns);
	zoned = rest && rest[strspn(rest, " ")];
	if (zoned)
		rest = strptime(strcmp(rest, "z") == 0 ? "Z" : rest, "%z", &time);
	/* timegm() moves a day that does not exist, such as 30 February, into the next month. */
	checked = (struct tm){ .tm_year = time.tm_year,
			       .tm_mon = time.tm_mon,
			       .tm_mday = time.tm_mday };
	timegm(&checked);
	if (!rest || rest[strspn(rest, " ")] || checked.tm_mday != time.tm_mday ||
	    time.tm_year < FIRST_YEAR || time.tm_year > LAST_YEAR)
		return false;
	*ns = time_ns(time, 0, zoned) + fraction_ns;
	for (int days = -2; !dated && days <= 2; days++) {
		int64_t candidate_ns = time_ns(time, after_ns ? -days : days, zoned) + fraction_ns;

		if (after_ns ? candidate_ns > after_ns : candidate_ns <= end_ns)
			*ns = candidate_ns;
	}
	return true;
}

static int64_t monotonic_from(struct timestamp near, int64_t realtime_ns)
{
	return near.monotonic_ns + (realtime_ns - near.realtime_ns);
}

/* Each file has one offset between the clocks. If a time occurs twice, this finds the later one. */
static int64_t monotonic_in_folder(const struct folder *folder, int64_t realtime_ns)
{
	int64_t found_ns = INT64_MAX, later_ns = INT64_MAX;

	for (size_t i = folder->count; i-- > folder->first;) {
		struct extent extent = folder->files[i].extent;

		found_ns = MIN(monotonic_from(extent.last, realtime_ns), later_ns);
		later_ns = extent.first.monotonic_ns;
		if (found_ns >= later_ns)
			break;
	}
	return found_ns;
}

int64_t range_monotonic_ns(struct reader *reader, int64_t realtime_ns)
{
	struct snapshot snapshot = { 0 };
	struct error ignored;

	if (reader_stream(reader)->folder)
		return monotonic_in_folder(reader_stream(reader)->folder, realtime_ns);
	/* The clock may have been stepped within a single file, so use its offset at a first guess.
	 */
	reader_seek(reader, BY_MONOTONIC_NS,
		    monotonic_from(reader_extent(reader).last, realtime_ns));
	reader_next(reader, &snapshot, &ignored);
	snapshot_clear(&snapshot);
	return monotonic_from(reader_timestamp(reader), realtime_ns);
}

/* These are the snapshots around a time. They are equal if it is on a snapshot or in a gap. */
struct boundaries {
	struct timestamp before, nearest, after;
};

/* A time that no interval covers gets the last snapshot before it, or else the first. */
static struct boundaries boundaries_at(struct reader *reader, struct extent extent,
				       int64_t realtime_ns)
{
	int64_t ns = range_monotonic_ns(reader, realtime_ns);
	struct timestamp before = extent.last, after = extent.last;
	struct snapshot earlier = { 0 }, later = { 0 };
	struct error ignored;

	if (ns < extent.last.monotonic_ns) {
		reader_seek(reader, BY_MONOTONIC_NS, ns + 1);
		reader_next(reader, &later, &ignored);
		reader_seek(reader, BY_NUMBER, reader_timestamp(reader).number - 1);
		reader_next(reader, &earlier, &ignored);
		before = after = reader_timestamp(reader);
		if (before.monotonic_ns < ns && reader_next(reader, &later, &ignored) > 0 &&
		    later.plan == earlier.plan)
			after = reader_timestamp(reader);
	}
	snapshot_clear(&earlier);
	snapshot_clear(&later);
	return (struct boundaries){
		.before = before,
		.nearest = is_nearer_to_later(ns, before.monotonic_ns, after.monotonic_ns) ? after
											   : before,
		.after = after,
	};
}

/* A range that would round to nothing gets the intervals that it touches. */
static struct extent round_range(struct boundaries from, struct boundaries to)
{
	if (from.nearest.number < to.nearest.number)
		return (struct extent){ from.nearest, to.nearest };
	return (struct extent){ from.before, to.after };
}

static struct boundaries exactly(struct timestamp timestamp)
{
	return (struct boundaries){ timestamp, timestamp, timestamp };
}

static int not_a_time(const char *option, const char *text, struct error *err)
{
	return error_set(err, ERROR_USAGE,
			 "--%s takes a time such as 03:00, 2027-01-02T03:00 or -6h, not '%.80s'",
			 option, text);
}

int range_apply(struct reader *reader, const char *from, const char *to, struct error *err)
{
	const char *name = reader_stream(reader)->name;
	char start[FORMAT_SIZE], end[FORMAT_SIZE];
	int64_t from_ns = 0, to_ns = 0, end_ns;
	struct extent extent, range;

	if (!from && !to)
		return 0;
	if (reader_stream(reader)->kind == STREAM_PIPE)
		return error_set(err, ERROR_USAGE,
				 "--from and --to need a file or a folder, and %s is a pipe", name);
	extent = reader_extent(reader);
	end_ns = extent.last.realtime_ns;
	if (from && !parse_time(from, 0, end_ns, &from_ns))
		return not_a_time("from", from, err);
	if (to && !parse_time(to, from_ns, end_ns, &to_ns))
		return not_a_time("to", to, err);
	/* A time of day that the recording does not reach lies after its end, not before its start.
	 */
	if (to && !from && to_ns < extent.first.realtime_ns)
		parse_time(to, extent.first.realtime_ns, end_ns, &to_ns);
	if (from && to && to_ns <= from_ns)
		return error_set(err, ERROR_USAGE, "--to (%s) must be later than --from (%s)",
				 format_clock(end, to_ns, true),
				 format_clock(start, from_ns, true));
	range = round_range(from ? boundaries_at(reader, extent, from_ns) : exactly(extent.first),
			    to ? boundaries_at(reader, extent, to_ns) : exactly(extent.last));
	if (range.last.number <= range.first.number)
		return error_set(err, -ENODATA,
				 "no interval ends in that range; %s runs from %s to %s", name,
				 format_clock(start, extent.first.realtime_ns, true),
				 format_clock(end, end_ns, true));
	if (to)
		reader_stop_at(reader, range.last);
	reader_seek(reader, BY_NUMBER, range.first.number);
	return 0;
}

/* Returns twice the longest time for which a rule's condition must hold, and at least a minute. */
static int64_t warm_up_ns(const struct findings *findings)
{
	double seconds = 60;

	for (size_t i = 0; i < findings_rule_count(findings); i++) {
		const struct compiled_rule *rule =
			(const struct compiled_rule *)findings_rule_at(findings, i);

		for (size_t j = 0; j < rule->variant_count; j++)
			seconds = MAX(seconds, 2 * rule->variants[j].seconds);
	}
	return (int64_t)MIN(seconds * NS_PER_S, (double)TIMESTAMP_LIMIT);
}

void range_warm_up(struct reader *reader, struct model *model, struct findings *findings)
{
	struct snapshot snapshot = { 0 };
	struct timestamp start;
	struct error ignored;

	if (reader_next(reader, &snapshot, &ignored) <= 0)
		return;
	start = reader_timestamp(reader);
	reader_seek(reader, BY_MONOTONIC_NS, start.monotonic_ns - warm_up_ns(findings));
	reader_next(reader, &snapshot, &ignored);
	/* A report goes back at least as far as the screen does, so that the two agree. */
	reader_seek(reader, BY_NUMBER,
		    MIN(reader_timestamp(reader).number, start.number - HISTORY_LENGTH));
	while (reader_next(reader, &snapshot, &ignored) > 0 &&
	       reader_timestamp(reader).number <= start.number)
		if (model_update(model, &snapshot))
			findings_update(findings, model);
	reader_seek(reader, BY_NUMBER, start.number);
	snapshot_clear(&snapshot);
}
