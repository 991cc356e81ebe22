/*
 * What deserves attention, in plain words. Rules are data (findings.ini, docs/findings.md), and
 * they judge only what is being counted: none opens a counter. Used by one thread only.
 */
#pragma once

#include "backend/model/model.h"

/* Every string is there, if only as "". It lasts until the next findings_load(). */
struct rule {
	char *id;
	char *title;  /* "Memory near its peak" */
	char *view;   /* the screen that shows it */
	char *metric; /* what to select there */
};

/* It lasts until the next findings_update(). Its words may hold a device's name: outside text. */
struct finding {
	const struct rule *rule;
	const struct place *place;
	const char *metric;  /* the figure at fault, or "" */
	double seconds;	     /* for which it has been so */
	bool fresh;	     /* raised by the last interval */
	int evidence_length; /* of the start of `text`, before what to try */
	char text[400];
	char key[160]; /* its id and place, which name it from one interval to the next */
};

struct findings;

/* With the built-in rules. It adds unlisted metrics to `catalog`, which must outlast it. */
struct findings *findings_new(struct catalog *catalog);

/* Judges another model by the same rules, which must stay as they are while it lasts. */
struct findings *findings_twin(const struct findings *findings);
void findings_free(struct findings *findings);

/*
 * Adds the [finding ID] sections of a file whose metrics the catalogue has already loaded. A rule
 * replaces an earlier one of its id; one with a mistake is noted and left out.
 */
void findings_load(struct findings *findings, const struct ini *ini, struct warnings *warnings);

/* Judges the interval that the model has just ended. It starts afresh if time has gone back. */
void findings_update(struct findings *findings, struct model *model);

/* Those that stand now, the weightiest first. */
size_t findings_count(const struct findings *findings);
const struct finding *findings_at(const struct findings *findings, size_t index);

/* The first at exactly that place, about `metric` or one of its parts (NULL: any); or NULL. */
const struct finding *findings_about(const struct findings *findings, const char *metric,
				     const struct place *place);

size_t findings_rule_count(const struct findings *findings);
const struct rule *findings_rule_at(const struct findings *findings, size_t index);

enum watch {
	WATCH_IMPOSSIBLE, /* the machine lacks the events or the places, or refuses the counters */
	WATCH_UNCOUNTED,
	WATCHED,
};

/* Whether a rule could be raised now. If not, `lacking` gets the metric that it needs. */
enum watch findings_watch(const struct rule *rule, struct model *model,
			  const struct metric **lacking);

/* Adds the metrics that the rule with this id needs, if there is one. */
void findings_add_metrics(const struct findings *findings, const char *id,
			  struct metric_set *metrics, unsigned int kinds);
