#include "backend/importers/perfmon.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zstd.h>

#include "backend/base/file.h"
#include "backend/events/registry.h"

const char *perfmon_text(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

/* The other EventTypes in mapfile.csv only describe bits of events that these files list. */
static const struct file_kind {
	const char *type;
	const char *member; /* the JSON member that holds the entries */
} file_kinds[] = {
	{ "core", "Events" },	  { "uncore", "Events" },	{ "uncore experimental", "Events" },
	{ "metrics", "Metrics" }, { "retire latency", "Data" },
};

static void take_entries(struct perfmon *perfmon, const char *member, json_t *entries,
			 const struct machine *machine)
{
	if (strcmp(member, "Events") != 0) {
		json_t **kept =
			strcmp(member, "Metrics") == 0 ? &perfmon->metrics : &perfmon->latencies;

		if (!*kept)
			*kept = json_incref(entries);
		return;
	}
	for (size_t i = 0; i < json_array_size(entries); i++) {
		const json_t *entry = json_array_get(entries, i);

		if (*perfmon_text(entry, "EventName"))
			*APPEND(perfmon->events, perfmon->event_count) =
				perfmon_event(entry, machine);
	}
}

/* Loads `path`, or else the compressed `path`.zst that `make install` leaves. */
static int load_file(const char *path, struct text *text, struct error *err)
{
	char *packed_path = xasprintf("%s.zst", path);
	struct text packed = { 0 };
	int status;

	if (access(path, F_OK) == 0 || access(packed_path, F_OK) < 0) {
		status = file_load(path, PERFMON_FILE_LIMIT, text, err);
	} else if ((status = file_load(packed_path, PERFMON_FILE_LIMIT, &packed, err)) == 0) {
		size_t size = ZSTD_decompress(text_reserve(text, PERFMON_FILE_LIMIT),
					      PERFMON_FILE_LIMIT, packed.bytes, packed.length);

		if (ZSTD_isError(size))
			status = error_set(err, -EINVAL, "cannot unpack %s: %s", packed_path,
					   ZSTD_getErrorName(size));
		else
			text->length = size;
	}
	text_clear(&packed);
	free(packed_path);
	return status;
}

static void read_file(struct perfmon *perfmon, const char *path, const struct file_kind *kind,
		      const struct machine *machine)
{
	struct text text = { 0 };
	json_t *root, *entries;
	json_error_t mistake;
	struct error err;

	if (load_file(path, &text, &err) < 0) {
		warnings_add(&perfmon->warnings, "%s", err.text);
		text_clear(&text);
		return;
	}
	root = json_loadb(text.bytes, text.length, 0, &mistake);
	text_clear(&text);
	entries = json_object_get(root, kind->member);
	if (!root)
		warnings_add(&perfmon->warnings, "%s:%d: %s", path, mistake.line, mistake.text);
	else if (!entries)
		warnings_add(&perfmon->warnings, "%s has no \"%s\"", path, kind->member);
	else
		take_entries(perfmon, kind->member, entries, machine);
	json_decref(root);
}

/* A row names "GenuineIntel-6-6A", or some steppings as in "GenuineIntel-6-55-[01234]". */
static bool names_model(const char *pattern, const struct machine *machine)
{
	char id[128];
	int length = snprintf(id, sizeof(id), "%.60s-%d-%X", machine->vendor, machine->family,
			      machine->model);

	if (fnmatch(pattern, id, FNM_CASEFOLD) == 0)
		return true;
	snprintf(id + length, sizeof(id) - (size_t)length, "-%X", machine->stepping);
	return fnmatch(pattern, id, FNM_CASEFOLD) == 0;
}

/* Loads the file of a "Family-model,Version,Filename,EventType" row if it is for this CPU. */
static bool read_row(struct perfmon *perfmon, char *row, const char *dir,
		     const struct machine *machine)
{
	enum { MODEL, VERSION_COLUMN, FILENAME, TYPE, COLUMNS };
	const char *cells[COLUMNS];

	for (size_t i = 0; i < COLUMNS; i++)
		cells[i] = strsep(&row, ",");
	if (!cells[TYPE] || !names_model(cells[MODEL], machine))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(file_kinds); i++) {
		if (strcasecmp(cells[TYPE], file_kinds[i].type) == 0) {
			char *path = xasprintf("%s/%s", dir,
					       cells[FILENAME] + (cells[FILENAME][0] == '/'));

			read_file(perfmon, path, &file_kinds[i], machine);
			free(path);
		}
	}
	return true;
}

void perfmon_read(struct perfmon *perfmon, const char *dir, const struct machine *machine)
{
	char *path = xasprintf("%s/mapfile.csv", dir);
	struct text map = { 0 };
	bool listed = false;
	struct error err;

	if (file_load(path, PERFMON_FILE_LIMIT, &map, &err) < 0) {
		warnings_add(&perfmon->warnings, "%s", err.text);
	} else {
		for (char *rest = map.bytes, *row; (row = strsep(&rest, "\r\n"));)
			listed |= read_row(perfmon, row, dir, machine);
		if (!listed)
			warnings_add(&perfmon->warnings, "%s lists no files for %s-%d-%X", path,
				     machine->vendor, machine->family, machine->model);
	}
	text_clear(&map);
	free(path);
}

/*
 * Returns the counters that Intel allows for the event, or 0 if Intel restricts it no further than
 * the PMU's own constraints do.
 */
static uint32_t narrower_counters(const struct events *events, const struct encoding *encoding)
{
	const struct pmu_family *family = machine_family(events_machine(events), encoding->family);
	const struct pmu_limits *limits = platform_pmu_limits(events_platform(events), family);
	int most = machine_has_smt(events_machine(events)) ||
				   limits->counters_without_smt < limits->counters
			   ? limits->counters
			   : limits->counters_without_smt;
	uint32_t all = (1U << most) - 1;
	uint32_t allowed =
		all & (uint32_t)code_rules_value(&limits->constraints, encoding->config[0], all);

	return allowed & ~encoding->counters ? allowed & encoding->counters : 0;
}

void perfmon_add_events(struct perfmon *perfmon, struct events *events)
{
	for (size_t i = 0; i < perfmon->event_count; i++) {
		struct event *event = &perfmon->events[i];

		if (!event->unavailable)
			event->encoding.counters = narrower_counters(events, &event->encoding);
		events_adopt(events, event);
	}
	free(perfmon->events);
	perfmon->events = NULL;
	perfmon->event_count = 0;
}

void perfmon_clear(struct perfmon *perfmon)
{
	for (size_t i = 0; i < perfmon->event_count; i++)
		event_clear(&perfmon->events[i]);
	free(perfmon->events);
	json_decref(perfmon->metrics);
	json_decref(perfmon->latencies);
	warnings_clear(&perfmon->warnings);
	*perfmon = (struct perfmon){ 0 };
}
