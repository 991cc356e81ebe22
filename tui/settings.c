/* This file defines each setting, and loads and saves the settings. */
#include "tui/settings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/ini_edit.h"
#include "backend/base/suggest.h"
#include "backend/base/units.h"
#include "backend/config/config.h"
#include "tui/named_sets.h"
#include "tui/ui.h"

/* Returns a setting's possible value number `index`, or NULL past the last one. */
typedef const char *setting_choices(const struct ui *ui, size_t index);

static const char *theme_choices(const struct ui *ui, size_t index)
{
	return index < ui->themes.count ? ui->themes.items[index].name : NULL;
}

static const char *view_choices(const struct ui *ui, size_t index)
{
	(void)ui;
	return views[index] ? views[index]->name : NULL;
}

static const char *flag_choices(const struct ui *ui, size_t index)
{
	(void)ui;
	return (const char *[]){ "yes", "no", NULL }[index];
}

static const char *set_choices(const struct ui *ui, size_t index)
{
	return index == 0 ? "" : named_set_at(ui, index - 1);
}

const char *parse_interval(void *field, const char *text)
{
	int64_t ns;

	if (!parse_duration(text, &ns) || ns < 10 * NS_PER_MS || ns > 3600 * NS_PER_S)
		return "seconds, from 0.01 to 3600, or a time such as 500ms";
	*(int64_t *)field = ns;
	return NULL;
}

static const struct setting_spec {
	const char *section;
	const char *key;
	const char *default_text;
	const char *title;
	setting_choices *choices;
	const char *help;
} specs[SETTINGS] = {
	[SETTING_THEME] = { "screen", "theme", "dark", "Theme", theme_choices,
			    "built in, or a file in themes/" },
	[SETTING_INTERVAL] = { "screen", "interval", "1", "Interval", NULL,
			       "seconds, from 0.01 to 3600" },
	[SETTING_VIEW] = { "screen", "view", "overview", "First screen", view_choices,
			   "at the next start" },
	[SETTING_MOUSE] = { "screen", "mouse", "yes", "Mouse", flag_choices,
			    "no: the terminal selects text" },
	[SETTING_ASCII] = { "screen", "ascii", "no", "ASCII only", flag_choices,
			    "for fonts that lack blocks" },
	[SETTING_SET] = { "screen", "set", "", "First event set", set_choices,
			  "counted from the next start" },
	[SETTING_EVENTS_DIR] = { "events", "dir", "", "Intel's files", NULL,
				 "perfmon checkout; at next start" },
};

const char *setting_title(enum setting setting)
{
	return specs[setting].title;
}

const char *setting_help(enum setting setting)
{
	return specs[setting].help;
}

bool setting_has_choices(enum setting setting)
{
	return specs[setting].choices;
}

struct setting_value setting_get(const struct ui *ui, enum setting setting)
{
	struct setting_value value = ui->settings.values[setting];
	bool flag = setting == SETTING_MOUSE ? ui->settings.mouse : ui->settings.ascii;

	if (setting == SETTING_THEME)
		snprintf(value.text, sizeof(value.text), "%s", theme_choices(ui, ui->theme));
	else if (setting == SETTING_INTERVAL)
		snprintf(value.text, sizeof(value.text), "%g", (double)ui->interval_ns / NS_PER_S);
	else if (specs[setting].choices == flag_choices)
		snprintf(value.text, sizeof(value.text), "%s", flag_choices(ui, !flag));
	return value;
}

/* Checks a value and makes it take effect. Returns 0 or ERROR_USAGE. */
static int apply(struct ui *ui, enum setting setting, const char *text, struct error *err)
{
	struct settings *settings = &ui->settings;
	struct suggestion suggestion = { .typed = text };
	const char *expected;
	int index = 0;
	bool flag;

	if (setting == SETTING_THEME) {
		index = themes_find(&ui->themes, text, err);
		if (index < 0)
			return index;
		ui->theme = index;
	} else if (setting == SETTING_INTERVAL) {
		expected = parse_interval(&ui->interval_ns, text);
		if (expected)
			return error_set(err, ERROR_USAGE, "interval takes %s, not '%s'", expected,
					 text);
	} else if (setting == SETTING_VIEW && view_find(text, err) < 0) {
		return error_code(err);
	} else if (setting == SETTING_MOUSE || setting == SETTING_ASCII) {
		if (!parse_bool(text, &flag))
			return error_set(err, ERROR_USAGE, "expected yes or no, not '%s'", text);
		*(setting == SETTING_MOUSE ? &settings->mouse : &settings->ascii) = flag;
	} else if (setting == SETTING_SET) {
		while (set_choices(ui, index) && strcasecmp(set_choices(ui, index), text) != 0)
			suggest_add_candidate(&suggestion, set_choices(ui, index++));
		if (!set_choices(ui, index))
			return suggest_error(&suggestion, "set", err);
	}
	snprintf(settings->values[setting].text, sizeof(settings->values[setting].text), "%s",
		 text);
	return 0;
}

int setting_change(struct ui *ui, enum setting setting, const char *text, struct error *err)
{
	if (apply(ui, setting, text, err) < 0)
		return error_code(err);
	ui->settings.touched[setting] = true;
	ui->refit = true;
	return 0;
}

void setting_step(struct ui *ui, enum setting setting, int step)
{
	setting_choices *choices = specs[setting].choices;
	struct setting_value value = setting_get(ui, setting);
	struct error ignored;
	int current = 0;
	int count = 1;

	for (; choices(ui, count); count++)
		if (strcasecmp(choices(ui, count), value.text) == 0)
			current = count;
	setting_change(ui, setting, choices(ui, (current + count + step) % count), &ignored);
}

bool setting_is_unsaved(const struct ui *ui, enum setting setting)
{
	return ui->settings.touched[setting] ||
	       strcmp(setting_get(ui, setting).text, ui->settings.saved[setting].text) != 0;
}

static void mark_saved(struct ui *ui)
{
	for (enum setting setting = 0; setting < SETTINGS; setting++) {
		ui->settings.saved[setting] = setting_get(ui, setting);
		ui->settings.touched[setting] = false;
	}
}

/* Warnings are dropped here, because config_load() has already reported them. */
static void read_file(struct settings *settings)
{
	struct warnings dropped = { 0 };

	ini_clear(&settings->file);
	config_add_file(&settings->file, CONFIG_FILE, &dropped);
	warnings_clear(&dropped);
}

int settings_load(struct ui *ui, struct error *err)
{
	const struct screen_options *options = &ui->options;
	const char *const given[SETTINGS] = {
		[SETTING_THEME] = options->theme,
		[SETTING_VIEW] = options->view,
		[SETTING_ASCII] = options->ascii ? "yes" : NULL,
		[SETTING_EVENTS_DIR] = options->events_dir,
	};

	read_file(&ui->settings);
	for (enum setting setting = 0; setting < SETTINGS; setting++) {
		const struct setting_spec *spec = &specs[setting];
		const struct ini_entry *entry =
			ini_find(&ui->settings.file, spec->section, spec->key);

		apply(ui, setting, spec->default_text, err);
		if (entry && *ini_plain(entry) && apply(ui, setting, ini_plain(entry), err) < 0)
			ini_warn(entry, &ui->warnings, "%s", err->text);
		if (given[setting] && apply(ui, setting, given[setting], err) < 0)
			return error_code(err);
	}
	if (options->interval_ns)
		ui->interval_ns = options->interval_ns;
	ui->settings.set_due = *ui->settings.values[SETTING_SET].text && !options->metrics_given &&
			       !ui_is_replay(ui);
	mark_saved(ui);
	return 0;
}

void settings_start_set(struct ui *ui)
{
	if (!ui->settings.set_due || external_events_start(ui->session.monitor->external) >= 0)
		return;
	ui->settings.set_due = false;
	named_set_choose(ui, ui->settings.saved[SETTING_SET].text);
}

int settings_rewrite(struct ui *ui, file_editor *edit, void *context, struct error *err)
{
	char *path = config_path(CONFIG_FILE);
	int status = owner_rewrite(path, INI_FILE_LIMIT, edit, context, err);

	free(path);
	if (status == 0)
		read_file(&ui->settings);
	return status;
}

static int write_unsaved(void *context, struct text *text, struct error *err)
{
	for (enum setting setting = 0; setting < SETTINGS; setting++) {
		const struct setting_spec *spec = &specs[setting];
		struct setting_value value = setting_get(context, setting);

		if (setting_is_unsaved(context, setting) &&
		    ini_edit(text, spec->section, spec->key, *value.text ? value.text : NULL, err) <
			    0)
			return error_code(err);
	}
	return 0;
}

int settings_save(struct ui *ui, struct error *err)
{
	if (settings_rewrite(ui, write_unsaved, ui, err) < 0)
		return error_code(err);
	mark_saved(ui);
	return 0;
}
