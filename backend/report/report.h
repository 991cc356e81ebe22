/* One report an interval, as text, CSV or JSON. */
#pragma once

#include "backend/base/text.h"
#include "backend/model/findings.h"

/* Set the first five fields and zero the rest. */
struct report {
	const struct report_format *format;
	struct model *model;
	const struct findings *findings; /* or NULL */
	const struct metric_set *metrics;
	const char *source; /* "live", "replay" or "demo" */

	struct text out;
	struct text scratch;
	uint64_t count; /* of reports so far */
};

struct report_format {
	const char *name;
	bool finest_by_default; /* --per all, rather than socket */
	bool gives_reasons;	/* for what is unavailable; else the caller should */
	void (*write)(struct report *report);
};

extern const struct report_format text_format;
extern const struct report_format csv_format;
extern const struct report_format json_format;

/* NULL, with the nearest name, if there is no such format. */
const struct report_format *report_format_named(const char *name, struct error *err);

/* Replaces `out` with the report of the model's latest interval. */
void report_write(struct report *report);
void report_clear(struct report *report);

/* For the formats: the places at which a wanted metric has a value. Zero all but the first two. */
struct value_iter {
	struct model *model;
	const struct metric_ref *wanted;
	const struct place *place;
	struct value value;
};

bool value_iter_next(struct value_iter *figure);

/* Why the metric has no value anywhere, or NULL if it has one. */
const char *report_missing(struct model *model, const struct metric_ref *wanted);

/* A plain number to seven significant digits or more. */
void report_add_number(struct text *text, double number);

/* "2027-01-02T06:50:23.001Z" */
void report_add_time(struct text *text, int64_t realtime_ns);

/* Outside text after `indent`, the two padded to `width`. */
void report_add_name(struct text *out, const char *indent, const char *name, int width);

/* Outside text as a CSV field, and a comma. */
void report_add_csv_field(struct text *text, const char *field);

/* The end of a row: "place,value,unit,coverage\n". */
void report_add_csv_figure(struct text *out, const char *place, struct value value,
			   const char *unit);

/* Outside text as a JSON string. */
void report_add_json_string(struct text *text, const char *string);

/* These add to an open object, after a comma if one is due. A number that is NAN is left out. */
void report_add_json_key(struct text *text, const char *key);
void report_add_json_text(struct text *text, const char *key, const char *string);
void report_add_json_number(struct text *text, const char *key, double number);
