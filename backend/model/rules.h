/* Compiles [finding ID] and [finding ID VARIANT] sections into rules, and writes their text. */
#pragma once

#include "backend/model/findings.h"

/* A variant comes from one section, and is one way in which a rule can be met. */
struct variant {
	const struct metric *when;    /* The finding is raised once this has held for `seconds`. */
	const struct metric *lasting; /* It stays raised while this holds (the `while` key). */
	enum place_kind kind; /* the rule's kind, or PLACE_DEVICE for devices in its ports */
	double seconds;
	char *metric;
	char *text; /* with {place}, {device} and {METRIC} to fill in */
	char *advice;
};

struct compiled_rule {
	struct rule rule;
	enum place_kind kind;
	struct variant *variants; /* The first whose condition holds supplies the text. */
	size_t variant_count;
};

struct rules {
	struct compiled_rule *items;
	size_t count;
};

/* Adds the rules in `ini`, and compiles their conditions into `catalog` as unlisted metrics. */
void rules_load(struct rules *rules, struct catalog *catalog, const struct ini *ini,
		enum metric_origin origin, struct warnings *warnings);
void rules_clear(struct rules *rules);

/* Writes the text of `finding`, and fills its placeholders with the values at `source`. */
void variant_write_text(const struct variant *variant, struct model *model,
			const struct place *source, struct finding *finding);
