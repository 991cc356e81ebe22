/* Writes the verdict at the top of the page, and a card for each finding. */
#include <string.h>

#include "backend/report/html/page.h"

enum { CARD_LIMIT = 24 };

static bool is_episode_of(const struct episode *episode, const struct finding_record *record)
{
	return strcmp(episode->rule->id, record->id) == 0 &&
	       strcmp(episode->place, record->place) == 0;
}

/* Draws a strip as long as the run, which is filled wherever the finding was raised. */
static void add_strip(struct text *out, const struct digest *digest,
		      const struct finding_record *record)
{
	text_add(out, "<svg viewBox='0 0 100 1' preserveAspectRatio=none aria-hidden=true>");
	for (size_t i = 0; i < digest->log.count; i++)
		if (is_episode_of(&digest->log.episodes[i], record))
			html_span(out, &digest->trend, &digest->log.episodes[i], 100, 1);
	text_add(out, "</svg>\n");
}

/* A finding that was raised several times has the figures of its worst moment, and the times of its
 * longest episode. */
static void add_card(struct text *out, const struct digest *digest,
		     const struct finding_record *record, const char *colour, const char *label)
{
	char from[FORMAT_SIZE], to[FORMAT_SIZE], text[FORMAT_SIZE];
	bool dated = html_needs_dates(&digest->trend);
	const struct episode *longest = NULL;
	size_t times = 0;

	for (size_t i = 0; i < digest->log.count; i++) {
		const struct episode *episode = &digest->log.episodes[i];

		if (!is_episode_of(episode, record))
			continue;
		times++;
		if (!longest || episode_seconds(episode) > episode_seconds(longest))
			longest = episode;
	}
	html_add(out,
		 "<div class='card finding %s'><h3><code>%s</code><b>%s</b>%s</h3>\n<p>%s</p>\n",
		 colour, record->id, label, longest ? longest->rule->title : record->place,
		 record->text.bytes);
	if (longest) {
		add_strip(out, digest, record);
		text_add(out, "<small>");
		if (times > 1)
			text_printf(out, "Longest of %s%zu: ",
				    digest->log.total > digest->log.count ? "at least " : "",
				    times);
		html_add(out, "%s to %s, for %s",
			 format_clock(from, longest->start_realtime_ns, dated),
			 format_clock(to, longest->end_realtime_ns, dated),
			 format_duration(text, episode_seconds(longest)));
		if (*longest->process)
			html_add(out, " &middot; %s", longest->process);
		text_add(out, "</small>");
	}
	text_add(out, "</div>\n");
}

/* "No findings" must not be read as "no problems", so this names the rules that were not checked.
 */
static void add_unwatched(struct text *out, const struct digest *digest, const char *where)
{
	const struct findings *findings = digest->monitor->findings;
	struct text ids = { 0 };

	for (size_t i = 0; i < findings_rule_count(findings); i++)
		if (!digest->watched[i])
			text_add_item(&ids, ", ", findings_rule_at(findings, i)->id);
	if (ids.bytes)
		html_add(
			out,
			"<p class=dim>Not checked%s, as their metrics were not measured: %s.</p>\n",
			where, ids.bytes);
	text_clear(&ids);
}

static void add_overflow(struct text *out, size_t count)
{
	if (count > CARD_LIMIT)
		text_printf(out,
			    "<p>%zu more are not shown; <code>-f text</code> lists them.</p>\n",
			    count - CARD_LIMIT);
}

void html_findings(struct text *out, const struct digest *digest)
{
	size_t count = digest->summary->finding_record_count;

	if (count > 0)
		text_printf(out, "<h2 class='verdict bad'>%zu finding%s</h2>\n", count,
			    plural(count));
	else
		text_add(out, "<h2 class='verdict good'>No finding was raised</h2>\n");
	for (size_t i = 0; i < count && i < CARD_LIMIT; i++)
		add_card(out, digest, digest->summary->finding_records[i], "bad", "");
	add_overflow(out, count);
	add_unwatched(out, digest, "");
}

void html_finding_changes(struct text *out, const struct diff_report *report)
{
	static const struct {
		int side;
		enum finding_status in_other;
		const char *colour, *label;
	} groups[] = { { 1, FINDING_CLEAR, "bad", "Only in B: " },
		       { 0, FINDING_CLEAR, "good", "Only in A: " },
		       { 1, FINDING_RAISED, "same", "In both: " },
		       { 1, FINDING_NOT_CHECKED, "bad", "In B, not checked in A: " },
		       { 0, FINDING_NOT_CHECKED, "same", "In A, not checked in B: " } };
	size_t counts[ARRAY_SIZE(groups)] = { 0 }, total = 0;
	struct text cards = { 0 };

	for (size_t group = 0; group < ARRAY_SIZE(groups); group++) {
		const struct digest *digest = report->digests[groups[group].side];

		for (size_t i = 0; i < digest->summary->finding_record_count; i++) {
			const struct finding_record *record = digest->summary->finding_records[i];

			if (comparison_in_other_run(report->comparison, groups[group].side,
						    record) != groups[group].in_other)
				continue;
			counts[group]++;
			if (total++ < CARD_LIMIT)
				add_card(&cards, digest, record, groups[group].colour,
					 groups[group].label);
		}
	}
	if (total > 0) {
		text_printf(out,
			    "<h2 class='verdict %s'>%zu finding%s came, %zu went and %zu stayed",
			    counts[0] || counts[3]    ? "bad"
			    : counts[1] && !counts[4] ? "good"
						      : "same",
			    counts[0], plural(counts[0]), counts[1], counts[2]);
		if (counts[3] + counts[4] > 0)
			text_printf(out, "; %zu could not be checked in the other run",
				    counts[3] + counts[4]);
		text_printf(out, "</h2>\n%s", cards.bytes);
	} else {
		text_add(out, "<h2 class='verdict good'>Neither run raised a finding</h2>\n");
	}
	add_overflow(out, total);
	add_unwatched(out, report->digests[0], " in A");
	add_unwatched(out, report->digests[1], " in B");
	text_clear(&cards);
}
