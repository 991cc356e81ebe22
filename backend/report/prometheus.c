#include "backend/report/prometheus.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/model/summary.h"
#include "backend/report/labels.h"
#include "backend/report/printer.h"

static const struct base_unit {
	const char *unit;
	const char *suffix;
	double scale;
} base_units[] = {
	{ "B", "_bytes", 1 },
	{ "B/s", "_bytes_per_second", 1 },
	{ "J", "_joules", 1 },
	{ "°C", "_celsius", 1 },
	{ "W", "_watts", 1 },
	{ "Hz", "_hertz", 1 },
	{ "ns", "_seconds", 1e-9 },
	{ "share", "_ratio", 1 },
	{ NULL, "", 1 },
};

/* A family holds the series of one name. All are of one kind of place, so sum() is correct. */
struct family {
	char *name;
	enum place_kind kind;
	size_t *members; /* indexes into the metric set; only raw events share a family */
	size_t member_count;
};

struct exposition {
	struct model *model;
	const struct findings *findings;
	const struct metric_set *metrics;
	const char *source;
	const struct catalog *catalog; /* the version that the families were built from */
	struct family *families;
	size_t family_count;
	struct summary *summary;
	char **labels; /* indexed by place id */
	size_t label_count;
	struct text devices; /* the series that change only with the machine */
	struct text page;    /* empty while it is out of date */
};

static const struct base_unit *base_unit_of(const struct metric *metric)
{
	const char *unit = metric_total_unit(metric) ? metric_total_unit(metric) : metric->unit;
	const struct base_unit *base = base_units;

	while (base->unit && strcmp(base->unit, unit) != 0)
		base++;
	return base;
}

static char *family_name(const struct metric *metric, enum place_kind kind)
{
	const char *event = metric_total_unit(metric) ? "events" : "event_level";
	struct text name = { 0 };

	text_printf(&name, "uncoretop_%s", metric->origin == METRIC_EVENT ? event : metric->name);
	for (unsigned char *at = (unsigned char *)name.bytes; *at; at++)
		*at = *at < 0x80 && isalnum(*at) ? (unsigned char)tolower(*at) : '_';
	if (kind != PLACE_SOCKET)
		text_printf(&name, "_%s%s", kind == PLACE_SYSTEM ? "" : "by_",
			    place_kind_name(kind));
	text_printf(&name, "%s%s", base_unit_of(metric)->suffix,
		    metric_total_unit(metric) ? "_total" : "");
	return text_take(&name);
}

static int add_member(struct exposition *exposition, size_t index, enum place_kind kind,
		      struct error *err)
{
	const struct metric *metric = exposition->metrics->items[index].metric;
	struct family *end = exposition->families + exposition->family_count;
	struct family *family = exposition->families;
	char *name = family_name(metric, kind);
	const struct metric *first;

	while (family < end && strcmp(family->name, name) != 0)
		family++;
	if (family == end) {
		family = APPEND(exposition->families, exposition->family_count);
		*family = (struct family){ .name = xstrdup(name), .kind = kind };
	}
	free(name);
	first = family->member_count ? exposition->metrics->items[family->members[0]].metric
				     : metric;
	if (first == metric || (first->origin == METRIC_EVENT && metric->origin == METRIC_EVENT)) {
		*APPEND(family->members, family->member_count) = index;
		return 0;
	}
	return error_set(err, ERROR_USAGE, "%s and %s would both be called %s; choose one with -m",
			 first->name, metric->name, family->name);
}

static void forget_families(struct exposition *exposition)
{
	for (size_t i = 0; i < exposition->family_count; i++) {
		free(exposition->families[i].name);
		free(exposition->families[i].members);
	}
	free(exposition->families);
	exposition->families = NULL;
	exposition->family_count = 0;
}

/* Returns an error if a metric's name is taken, but still lists all the other metrics. */
static int list_families(struct exposition *exposition, struct error *err)
{
	const struct metric_set *metrics = exposition->metrics;
	int status = 0;

	forget_families(exposition);
	exposition->catalog = model_catalog(exposition->model);
	for (size_t i = 0; i < metrics->count; i++) {
		unsigned int kinds =
			metrics->items[i].kinds &
			model_metric(exposition->model, metrics->items[i].metric)->kinds;
		struct error later;

		for (enum place_kind kind = 0; kind < PLACE_KINDS; kind++)
			if (kinds & KIND(kind) &&
			    add_member(exposition, i, kind, status == 0 ? err : &later) < 0)
				status = ERROR_USAGE;
	}
	return status;
}

struct exposition *exposition_new(struct model *model, const struct findings *findings,
				  const struct metric_set *metrics, const char *source,
				  struct error *err)
{
	struct exposition *exposition = xcalloc(1, sizeof(*exposition));

	*exposition = (struct exposition){ .model = model,
					   .findings = findings,
					   .metrics = metrics,
					   .source = source,
					   .summary = summary_new_counters(metrics) };
	if (list_families(exposition, err) == 0)
		return exposition;
	exposition_free(exposition);
	return NULL;
}

static void forget_labels(struct exposition *exposition)
{
	while (exposition->label_count > 0)
		free(exposition->labels[--exposition->label_count]);
	free(exposition->labels);
	exposition->labels = NULL;
}

void exposition_free(struct exposition *exposition)
{
	if (!exposition)
		return;
	forget_families(exposition);
	forget_labels(exposition);
	summary_free(exposition->summary);
	text_clear(&exposition->devices);
	text_clear(&exposition->page);
	free(exposition);
}

static void add_heading(struct text *out, const char *name, const char *type, const char *help)
{
	text_printf(out, "# HELP %s ", name);
	label_escape(out, help, "\\");
	text_printf(out, "\n# TYPE %s %s\n", name, type);
}

/* Starts a sample. The caller may add more labels, and then calls end_series(). */
static void begin_series(struct text *out, const char *name, const char *labels)
{
	text_add(out, name);
	text_add(out, "{");
	text_add(out, labels);
}

static void end_labels(const struct exposition *exposition, struct text *out)
{
	if (strcmp(exposition->source, "demo") == 0)
		label_add(out, "demo", "true");
	if (out->bytes[out->length - 1] == '{')
		out->length--;
	else
		text_add(out, "}");
	text_add(out, " ");
}

static void end_series(const struct exposition *exposition, struct text *out, double number)
{
	end_labels(exposition, out);
	report_add_number(out, number);
	text_add(out, "\n");
}

/* rate() takes the difference of two large totals, so they need all of their digits. */
static void end_exact_series(const struct exposition *exposition, struct text *out, double number)
{
	end_labels(exposition, out);
	text_printf(out, "%.15g\n", number);
}

static void describe_devices(struct exposition *exposition, const struct machine *machine)
{
	static const char name[] = "uncoretop_device_info";
	struct text *out = &exposition->devices;

	out->length = 0;
	FOR_EACH_PLACE(place, machine->kinds[PLACE_DEVICE]) {
		const struct device *device = &machine->devices[place->item];

		if (device->port < 0 && !*device->label)
			continue;
		if (out->length == 0)
			add_heading(out, name, "gauge", "A PCI device, and where it is attached");
		begin_series(out, name, "");
		label_place(out, machine, place);
		label_add(out, "vendor", device->vendor);
		label_add(out, "model", device->model);
		label_add(out, "driver", device->driver);
		end_series(exposition, out, 1);
	}
}

void exposition_add(struct exposition *exposition)
{
	const struct place_ids *place_ids = &exposition->summary->place_ids;
	struct error ignored;

	exposition->page.length = 0;
	if (exposition->catalog != model_catalog(exposition->model))
		list_families(exposition, &ignored);
	if (!summary_add(exposition->summary, exposition->model, NULL))
		return;
	forget_labels(exposition);
	for (size_t at = 0; at < place_ids->count; at++) {
		struct text labels = { 0 };

		if (place_ids->ids[at].place)
			label_place(&labels, place_ids->machine, place_ids->ids[at].place);
		*APPEND(exposition->labels, exposition->label_count) = text_take(&labels);
	}
	describe_devices(exposition, place_ids->machine);
}

static void add_sample(struct exposition *exposition, const struct family *family, size_t index,
		       size_t at, size_t family_start)
{
	const struct metric *metric = exposition->metrics->items[index].metric;
	const struct summary *summary = exposition->summary;
	bool is_event = metric->origin == METRIC_EVENT, is_total = metric_total_unit(metric);
	struct value value =
		is_total ? summary_counter(summary, metric, at)
			 : place_id_value(&summary->place_ids.ids[at], exposition->model, metric);
	const char *help = *metric->meaning ? metric->meaning : metric->name;
	struct text *out = &exposition->page;

	if (!value_ok(value))
		return;
	if (out->length == family_start)
		add_heading(out, family->name, is_total ? "counter" : "gauge",
			    is_event ? "An event that -e named" : help);
	begin_series(out, family->name, exposition->labels[at]);
	if (is_event)
		label_add(out, "event", metric->name);
	if (is_total)
		end_exact_series(exposition, out, value.number);
	else
		end_series(exposition, out, value.number * base_unit_of(metric)->scale);
}

static void add_coverage(struct exposition *exposition)
{
	static const char name[] = "uncoretop_coverage_ratio";
	const struct place_ids *place_ids = &exposition->summary->place_ids;
	struct text *out = &exposition->page;

	add_heading(
		out, name, "gauge",
		"Share of the interval or of the cache slices that a metric was counted on; 0 if it is missing");
	for (size_t i = 0; i < exposition->metrics->count; i++) {
		const struct metric_ref *ref = &exposition->metrics->items[i];
		float least = NAN;

		if (model_metric(exposition->model, ref->metric)->unavailable)
			continue;
		for (size_t at = 0; at < place_ids->count; at++) {
			struct value value =
				place_id_value(&place_ids->ids[at], exposition->model, ref->metric);

			/* An idle ratio has no value, but it is being measured. */
			if (value.state >= VALUE_IDLE)
				least = fminf(least, value.coverage);
		}
		begin_series(out, name, "");
		label_add(out, "metric", ref->metric->name);
		/* Alerts take 0 to mean missing, so a value that is carried over gets a little
		 * more. */
		end_series(exposition, out, isnan(least) ? 0 : fmax(round_coverage(least), 1e-4));
	}
}

static void add_missed(struct exposition *exposition)
{
	static const char name[] = "uncoretop_missed_seconds_total";
	struct text *out = &exposition->page;
	size_t start = out->length;

	for (size_t i = 0; i < exposition->metrics->count; i++) {
		const struct metric *metric = exposition->metrics->items[i].metric;

		if (model_metric(exposition->model, metric)->unavailable ||
		    !metric_total_unit(metric))
			continue;
		if (out->length == start)
			add_heading(
				out, name, "counter",
				"Seconds that were not measured, and so are missing from the metric's total");
		begin_series(out, name, "");
		label_add(out, "metric", metric->name);
		end_exact_series(exposition, out,
				 summary_missed_seconds(exposition->summary, metric));
	}
}

static void add_findings(struct exposition *exposition)
{
	static const char name[] = "uncoretop_finding";
	struct text *out = &exposition->page;

	for (size_t i = 0; i < findings_count(exposition->findings); i++) {
		const struct finding *finding = findings_at(exposition->findings, i);

		if (i == 0)
			add_heading(out, name, "gauge", "1 for as long as a finding stands");
		begin_series(out, name, "");
		label_add(out, "id", finding->rule->id);
		label_add(out, "place", finding->place->name);
		label_place(out, model_machine(exposition->model), finding->place);
		end_series(exposition, out, 1);
	}
}

/* Writes one series per rule id, which is 1 if any rule with that id can be evaluated. */
static void add_rules(struct exposition *exposition)
{
	static const char name[] = "uncoretop_finding_watched";
	const struct findings *findings = exposition->findings;
	size_t count = findings_rule_count(findings);
	struct text *out = &exposition->page;

	add_heading(out, name, "gauge", "Whether what a finding needs is being counted");
	for (size_t i = 0; i < count; i++) {
		const char *id = findings_rule_at(findings, i)->id;
		bool watched = false, first = true;

		for (size_t other = 0; other < count; other++) {
			const struct rule *rule = findings_rule_at(findings, other);
			const struct metric *lacking;

			if (strcmp(rule->id, id) != 0)
				continue;
			first &= other >= i;
			watched |= findings_watch(rule, exposition->model, &lacking) == WATCHED;
		}
		if (!first)
			continue;
		begin_series(out, name, "");
		label_add(out, "id", id);
		end_series(exposition, out, watched);
	}
}

const struct text *exposition_page(struct exposition *exposition)
{
	static const char info[] = "uncoretop_info", seconds[] = "uncoretop_measured_seconds_total";
	const struct place_ids *place_ids = &exposition->summary->place_ids;
	struct text *out = &exposition->page;

	if (out->length > 0)
		return out;
	add_heading(out, info, "gauge", "The exporter, and the machine that it counts");
	begin_series(out, info, "");
	label_add(out, "version", VERSION);
	label_add(out, "source", exposition->source);
	label_add(out, "model", model_machine(exposition->model)->model_name);
	end_series(exposition, out, 1);
	add_heading(out, seconds, "counter", "The time that the totals span");
	begin_series(out, seconds, "");
	end_exact_series(exposition, out, exposition->summary->span_seconds);
	if (exposition->summary->intervals == 0)
		return out;
	for (size_t i = 0; i < exposition->family_count; i++) {
		const struct family *family = &exposition->families[i];
		size_t start = out->length;

		for (size_t j = 0; j < family->member_count; j++)
			for (size_t at = 0; at < place_ids->count; at++)
				if (place_ids->ids[at].kind == family->kind)
					add_sample(exposition, family, family->members[j], at,
						   start);
	}
	add_coverage(exposition);
	add_missed(exposition);
	add_findings(exposition);
	add_rules(exposition);
	if (exposition->devices.length > 0)
		text_add(out, exposition->devices.bytes);
	return out;
}
