/* The page that Prometheus scrapes, in its text format 0.0.4. docs/prometheus.md has the names. */
#pragma once

#include "backend/base/text.h"
#include "backend/model/findings.h"

struct exposition;

/*
 * The arguments must outlast it. NULL if two metrics would have one name, as "a.b" and "a_b" would.
 */
struct exposition *exposition_new(struct model *model, const struct findings *findings,
				  const struct metric_set *metrics, const char *source,
				  struct error *err);
void exposition_free(struct exposition *exposition);

/* To be called for each of the model's intervals. */
void exposition_add(struct exposition *exposition);

/* It is written at most once an interval, and only if asked for. */
const struct text *exposition_page(struct exposition *exposition);
