/*
 * A finding tells the user in one sentence what deserves attention. The rules are data, in
 * findings.ini. They use only metrics that are already counted, and never open a counter.
 */
#pragma once

#include <math.h>

#include "backend/model/model.h"

/* No string in a rule is NULL. A rule is valid until the next findings_load(). */
struct rule {
	char *id;
	char *title;  /* "Memory near its peak" */
	char *view;   /* the screen that shows the evidence */
	char *metric; /* the metric to select on that screen */
};

/* A finding is valid until the next findings_update(). Its text may hold untrusted device names. */
struct finding {
	const struct rule *rule;
	const struct place *place;
	const struct place
		*source; /* the place whose values met the condition, such as a node of `place` */
	const char *metric;  /* the metric to highlight, or "" */
	double seconds;	     /* how long the condition has held */
	double severity;     /* the text's first figure, signed so that more is worse; or NAN */
	bool fresh;	     /* The latest interval raised it. */
	bool met;	     /* Its condition held in the latest interval. */
	int evidence_length; /* length of the part of `text` before the advice */
	char text[400]; /* If the condition is not `met`, this opens with how long ago it was. */
	char key[160];	/* rule id and place name, which identify it across intervals */
};

/* Returns whether the finding is worse now than `severity`, which is NAN if it was never known. */
static inline bool finding_is_worse(const struct finding *finding, double severity)
{
	return finding->severity > severity || (isnan(severity) && !isnan(finding->severity));
}

struct findings;

/* Loads the built-in rules. This adds unlisted metrics to `catalog`, which must outlive them. */
struct findings *findings_new(struct catalog *catalog);

/* Returns findings for another model that share these rules. The rules must not change after. */
struct findings *findings_twin(const struct findings *findings);
void findings_free(struct findings *findings);

/*
 * Adds the [finding ID] sections of a file whose metrics are already in the catalogue. A rule
 * replaces an earlier one with the same id. A rule with a mistake is skipped with a warning.
 */
void findings_load(struct findings *findings, const struct ini *ini, struct warnings *warnings);

/* Applies the rules to the model's latest interval. All state is reset if time went backwards. */
void findings_update(struct findings *findings, struct model *model);

/* These list the findings that are raised now, most important first. */
size_t findings_count(const struct findings *findings);
const struct finding *findings_at(const struct findings *findings, size_t index);

/* Returns the first finding at `place` about `metric` or a sub-metric (NULL for any), or NULL. */
const struct finding *findings_about(const struct findings *findings, const char *metric,
				     const struct place *place);

size_t findings_rule_count(const struct findings *findings);
const struct rule *findings_rule_at(const struct findings *findings, size_t index);

enum watch {
	WATCH_IMPOSSIBLE, /* the machine lacks the events or the places, or refuses the counters */
	WATCH_UNCOUNTED,
	WATCHED,
};

/* Returns whether the rule can be evaluated now. If not, `*lacking` is set to a missing metric. */
enum watch findings_watch(const struct rule *rule, struct model *model,
			  const struct metric **lacking);

/* Adds the metrics that the rule with this id reads. An unknown id adds nothing. */
void findings_add_metrics(const struct findings *findings, const char *id,
			  struct metric_set *metrics, unsigned int kinds);
