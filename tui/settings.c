#include "tui/settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/ini_edit.h"
#include "backend/base/suggest.h"
#include "backend/config/config.h"
#include "tui/named_sets.h"
#include "tui/ui.h"

/* Value number `index`, or NULL after the last. The first is the default. */
typedef const char *setting_choices(const struct ui *ui, size_t index);

/* Checks a value and makes it take effect. */
typedef int setting_taker(struct ui *ui, const char *text, struct error *err);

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

static int take_theme(struct ui *ui, const char *text, struct error *err)
{
	int theme = themes_find(&ui->themes, text, err);

	if (theme >= 0)
		ui->theme = theme;
	return int_min(theme, 0);
}

static int take_interval(struct ui *ui, const char *text, struct error *err)
{
	const char *expected = options_set_interval(&ui->interval_ns, text);

	return expected ? error_set(err, ERROR_USAGE, "interval takes %s, not '%s'", expected, text)
			: 0;
}

static int take_view(struct ui *ui, const char *text, struct error *err)
{
	(void)ui;
	return int_min(view_find(text, err), 0);
}

static int take_flag(bool *flag, const char *text, struct error *err)
{
	bool truth;

	if (!parse_bool(text, &truth))
		return error_set(err, ERROR_USAGE, "expected yes or no, not '%s'", text);
	*flag = truth;
	return 0;
}

static int take_mouse(struct ui *ui, const char *text, struct error *err)
{
	return take_flag(&ui->settings.mouse, text, err);
}

static int take_ascii(struct ui *ui, const char *text, struct error *err)
{
	return take_flag(&ui->settings.ascii, text, err);
}

static int take_set(struct ui *ui, const char *text, struct error *err)
{
	struct suggestion suggestion = { .typed = text };

	for (size_t i = 0; set_choices(ui, i); i++) {
		if (strcasecmp(set_choices(ui, i), text) == 0)
			return 0;
		suggest_offer(&suggestion, set_choices(ui, i));
	}
	return suggest_error(&suggestion, "set", err);
}

static const struct spec {
	const char *section;
	const char *key;
	const char *usual;
	const char *title;
	setting_taker *take;
	setting_choices *choices;
	const char *help;
} specs[SETTINGS] = {
	[SETTING_THEME] = { "screen", "theme", "dark", "Theme", take_theme, theme_choices,
			    "built in, or a file in themes/" },
	[SETTING_INTERVAL] = { "screen", "interval", "1", "Interval", take_interval, NULL,
			       "seconds, from 0.01 to 3600" },
	[SETTING_VIEW] = { "screen", "view", "overview", "First screen", take_view, view_choices,
			   "at the next start" },
	[SETTING_MOUSE] = { "screen", "mouse", "yes", "Mouse", take_mouse, flag_choices,
			    "no: the terminal selects text" },
	[SETTING_ASCII] = { "screen", "ascii", "no", "ASCII only", take_ascii, flag_choices,
			    "for fonts that lack blocks" },
	[SETTING_SET] = { "screen", "set", "", "First event set", take_set, set_choices,
			  "counted from the next start" },
	[SETTING_EVENTS_DIR] = { "events", "dir", "", "Intel's files", NULL, NULL,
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

static int take(struct ui *ui, enum setting setting, const char *text, struct error *err)
{
	struct setting_value *value = &ui->settings.values[setting];

	if (specs[setting].take && specs[setting].take(ui, text, err) < 0)
		return error_code(err);
	snprintf(value->text, sizeof(value->text), "%s", text);
	return 0;
}

int setting_change(struct ui *ui, enum setting setting, const char *text, struct error *err)
{
	if (take(ui, setting, text, err) < 0)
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

/* config_load() has told of its faults. */
static void read_file(struct settings *settings)
{
	struct warnings told = { 0 };

	ini_clear(&settings->file);
	config_add_file(&settings->file, CONFIG_FILE, &told);
	warnings_clear(&told);
}

static void take_from_file(struct ui *ui, enum setting setting)
{
	const struct spec *spec = &specs[setting];
	const struct ini_entry *entry = ini_find(&ui->settings.file, spec->section, spec->key);
	struct error err;

	take(ui, setting, spec->usual, &err);
	if (entry && *ini_plain(entry) && take(ui, setting, ini_plain(entry), &err) < 0)
		ini_warn(entry, &ui->warnings, "%s", err.text);
}

int settings_load(struct ui *ui, struct error *err)
{
	const struct options *options = ui->options;
	const char *const given[SETTINGS] = {
		[SETTING_THEME] = options->theme,
		[SETTING_VIEW] = options->view,
		[SETTING_ASCII] = options->ascii ? "yes" : NULL,
		[SETTING_EVENTS_DIR] = options->events_dir,
	};

	read_file(&ui->settings);
	for (enum setting setting = 0; setting < SETTINGS; setting++) {
		take_from_file(ui, setting);
		if (given[setting] && take(ui, setting, given[setting], err) < 0)
			return error_code(err);
	}
	if (options->interval_ns)
		ui->interval_ns = options->interval_ns;
	ui->settings.set_due = *ui->settings.values[SETTING_SET].text && !options->events &&
			       !options->metrics && !ui_is_replay(ui);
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
		const struct spec *spec = &specs[setting];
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
