/* This file reads and writes the config's [set NAME] sections. */
#include "tui/named_sets.h"

#include <stdio.h>
#include <string.h>

#include "backend/base/ini_edit.h"
#include "tui/ui.h"

enum { NAME_LIMIT = 40 };

struct set_section {
	char text[64];
};

/* This is the text to write for a set. If both lists are empty, the set is removed. */
struct set_text {
	const char *name;
	struct text events;
	struct text metrics;
};

static struct set_section section_of(const char *name)
{
	struct set_section section;

	snprintf(section.text, sizeof(section.text), "set %s", name);
	return section;
}

const char *named_set_at(const struct ui *ui, size_t index)
{
	const struct ini *file = &ui->settings.file;

	for (const struct ini_entry *entry = file->entries; entry < file->entries + file->count;
	     entry++) {
		const char *name = after_prefix(entry->section, "set ");
		const struct ini_entry *first = file->entries;

		while (name && strcasecmp(first->section, entry->section) != 0)
			first++;
		if (name && first == entry && index-- == 0)
			return name;
	}
	return NULL;
}

const char *named_set_list(const struct ui *ui, const char *name, const char *key)
{
	const struct ini_entry *list = ini_find(&ui->settings.file, section_of(name).text, key);

	return list ? ini_plain(list) : "";
}

/* Group numbers are offset by the line number, so that {} groups on two lines stay separate. */
static void add_events(struct ui *ui, const struct ini_entry *entry, struct metric_set *metrics)
{
	struct event_specs specs = { 0 };
	struct error err;

	if (event_specs_add(&specs, ini_plain(entry), &err) < 0)
		ini_warn(entry, &ui->warnings, "%s", err.text);
	for (const struct event_spec *spec = specs.items; spec < specs.items + specs.count;
	     spec++) {
		const struct metric *metric = catalog_event_metric(ui->session.monitor->catalog,
								   spec->name, spec->text, &err);

		if (metric)
			metric_set_add(metrics, metric, KINDS_FREE)->group =
				spec->group ? spec->group + entry->line * (int)specs.count : 0;
		else
			ini_warn(entry, &ui->warnings, "%s", err.text);
	}
	event_specs_clear(&specs);
}

void named_set_choose(struct ui *ui, const char *name)
{
	const struct ini *file = &ui->settings.file;
	struct set_section section = section_of(name);
	struct metric_set metrics = { 0 };

	external_events_add_intel(ui->session.monitor->external);
	for (const struct ini_entry *entry = file->entries; entry < file->entries + file->count;
	     entry++) {
		struct error err;
		char glob[256];

		if (strcasecmp(entry->section, section.text) != 0 || !*ini_plain(entry))
			continue;
		if (strcasecmp(entry->key, "events") == 0)
			add_events(ui, entry, &metrics);
		else if (strcasecmp(entry->key, "metrics") == 0)
			for (const char *list = ini_plain(entry);
			     next_word(&list, glob, sizeof(glob));)
				if (metric_set_add_globs(&metrics, ui->session.monitor->catalog,
							 glob, KINDS_FREE, &err) < 0)
					ini_warn(entry, &ui->warnings, "%s", err.text);
	}
	user_metrics_apply(ui, &metrics);
	metric_set_clear(&metrics);
}

static void list_chosen(struct set_text *set, const struct metric_set *chosen)
{
	const struct metric_ref *end = chosen->items + chosen->count;

	for (const struct metric_ref *item = chosen->items; item < end; item++) {
		bool is_event = item->metric->origin == METRIC_EVENT;
		struct text *list = is_event ? &set->events : &set->metrics;
		bool opens =
			item->group && (item == chosen->items || item[-1].group != item->group);
		bool closes = item->group && (item + 1 == end || item[1].group != item->group);

		if (metric_is_listed(item->metric))
			text_printf(list, "%s%s%s%s", list->length ? ",\n" : "", opens ? "{" : "",
				    is_event ? item->metric->text : item->metric->name,
				    closes ? "}" : "");
	}
}

/* Returns true if the config text names this set as the one to count at startup. */
static bool is_startup_set(const struct text *text, const char *name)
{
	struct warnings ignored = { 0 };
	struct ini ini = { 0 };
	const struct ini_entry *first;
	bool is_first;

	ini_add_text(&ini, "", text->bytes, &ignored);
	first = ini_find(&ini, "screen", "set");
	is_first = first && strcasecmp(ini_plain(first), name) == 0;
	ini_clear(&ini);
	warnings_clear(&ignored);
	return is_first;
}

static int write_set(void *context, struct text *text, struct error *err)
{
	const struct set_text *set = context;
	struct set_section section = section_of(set->name);

	if (ini_edit(text, section.text, "events", set->events.bytes, err) < 0 ||
	    ini_edit(text, section.text, "metrics", set->metrics.bytes, err) < 0)
		return error_code(err);
	if (!set->events.bytes && !set->metrics.bytes && is_startup_set(text, set->name))
		return ini_edit(text, "screen", "set", NULL, err);
	return 0;
}

int named_set_save(struct ui *ui, const char *name, struct error *err)
{
	struct set_text set = { .name = name };
	int status;

	if (!*name || strlen(name) > NAME_LIMIT || strpbrk(name, " ,;#[]"))
		return error_set(err, ERROR_USAGE,
				 "a set's name is one word of up to %d characters", NAME_LIMIT);
	list_chosen(&set, &ui->session.extra);
	if (!set.events.bytes && !set.metrics.bytes)
		return error_set(err, ERROR_USAGE, "nothing is chosen; F9 chooses events");
	status = settings_rewrite(ui, write_set, &set, err);
	text_clear(&set.events);
	text_clear(&set.metrics);
	return status;
}

int named_set_remove(struct ui *ui, const char *name, struct error *err)
{
	struct settings *settings = &ui->settings;
	bool was_first = strcasecmp(settings->values[SETTING_SET].text, name) == 0;

	if (settings_rewrite(ui, write_set, &(struct set_text){ .name = name }, err) < 0)
		return error_code(err);
	if (was_first)
		*settings->values[SETTING_SET].text = *settings->saved[SETTING_SET].text = '\0';
	return 0;
}
