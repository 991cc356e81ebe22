/* Writes the page that Prometheus scrapes, in text format 0.0.4. docs/output.md lists the names. */
#pragma once

#include "backend/base/text.h"
#include "backend/model/findings.h"

struct exposition;

/*
 * Returns NULL if two metrics would get the same name, as "a.b" and "a_b" would. The arguments must
 * outlive the exposition.
 */
struct exposition *exposition_new(struct model *model, const struct findings *findings,
				  const struct metric_set *metrics, const char *source,
				  struct error *err);
void exposition_free(struct exposition *exposition);

/* Adds the model's latest interval to the counters. Call this once for every interval. */
void exposition_add(struct exposition *exposition);

/* Returns the page. It is written on demand, and at most once per interval. */
const struct text *exposition_page(struct exposition *exposition);
