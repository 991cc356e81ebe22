/* The rules behind findings, compiled from [finding ID] and [finding ID VARIANT] sections. */
#pragma once

#include "backend/model/findings.h"

/* One section: one way in which a rule can be met. */
struct variant {
	const struct metric *when;    /* raises the finding, once it has held for `seconds` */
	const struct metric *lasting; /* keeps it raised */
	enum place_kind kind;	      /* the rule's own, or else devices inside its places */
	double seconds;
	char *metric;
	char *text; /* with {place}, {device} and {METRIC} to fill in */
	char *advice;
};

struct compiled_rule {
	struct rule rule;
	enum place_kind kind;
	struct variant *variants; /* the first that holds speaks for the rule */
	size_t variant_count;
};

/* Starts zeroed. */
struct rules {
	struct compiled_rule *items;
	size_t count;
};

void rules_load(struct rules *rules, struct catalog *catalog, const struct ini *ini,
		enum metric_origin origin, struct warnings *warnings);
void rules_clear(struct rules *rules);

/* Writes the sentence of `finding`, with the figures at `source`. */
void variant_word(const struct variant *variant, struct model *model, const struct place *source,
		  struct finding *finding);
