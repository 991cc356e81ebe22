/* Settings are read from the config at startup, and saved from the setup screen (F2). */
#pragma once

#include "backend/base/ini.h"
#include "backend/base/owner.h"

struct ui;

enum setting {
	SETTING_THEME,
	SETTING_INTERVAL,
	SETTING_VIEW,
	SETTING_MOUSE,
	SETTING_ASCII,
	SETTING_SET,
	SETTING_EVENTS_DIR,
	SETTINGS
};

struct setting_value {
	char text[256];
};

/* The current theme and interval are in struct ui instead, because keys also change them. */
struct settings {
	struct ini file; /* the config as it was last read or written */
	struct setting_value values[SETTINGS];
	struct setting_value saved[SETTINGS]; /* the values at startup or the last save */
	bool touched[SETTINGS];
	bool mouse;
	bool ascii;
	bool set_due; /* true while the startup event set waits for Intel's event files */
};

/* Applies the config and then the command line. A bad config only warns; a bad option fails. */
int settings_load(struct ui *ui, struct error *err);

/* Starts counting the startup event set, unless Intel's event files are still being read. */
void settings_start_set(struct ui *ui);

const char *setting_title(enum setting setting);
const char *setting_help(enum setting setting);
struct setting_value setting_get(const struct ui *ui, enum setting setting);

/* Checks and applies a new value. Returns 0, or ERROR_USAGE if the value is invalid. */
int setting_change(struct ui *ui, enum setting setting, const char *text, struct error *err);

/* A setting with choices is changed by stepping through them. Any other is typed. */
bool setting_has_choices(enum setting setting);
void setting_step(struct ui *ui, enum setting setting, int step);

/* Returns true if the user changed the setting on screen. Command-line options do not count. */
bool setting_is_unsaved(const struct ui *ui, enum setting setting);

/* Writes the unsaved settings to the config file. Returns 0 or a negative error code. */
int settings_save(struct ui *ui, struct error *err);

/* Applies `edit` to the config file as it is on disk now, and then reloads the file. */
int settings_rewrite(struct ui *ui, file_editor *edit, void *context, struct error *err);
