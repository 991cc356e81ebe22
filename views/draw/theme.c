/* This file parses the built-in theme files and the user's. */
#include "views/draw/theme.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "backend/base/embedded.h"
#include "backend/base/ini.h"
#include "backend/base/suggest.h"
#include "backend/base/text.h"
#include "backend/config/config.h"

#define DEFAULT_THEME "themes/dark.ini"

/* These are the keys of a theme file, in the order of enum role. */
static const char *const role_names[] = {
	"text",	 "label", "number", "title",	 "frame",    "track",	    "meter",   "high",
	"graph", "read",  "write",  "retiring",	 "frontend", "speculation", "backend", "alert",
	"badge", "key",	  "active", "selection", "heat1",    "heat2",	    "heat3",   "heat4",
	"heat5", "heat6", "heat7",  "heat8",	 NULL
};
_Static_assert(ARRAY_SIZE(role_names) == THEME_ROLES + 1, "every role needs a name");

static const char *const palette_names[] = { "full", "basic", "none", NULL };
static const char *const attribute_names[] = { "bold", "dim", "reverse", "underline", NULL };
static const char *const color_names[] = { "default", "black",	 "red",	 "green", "yellow",
					   "blue",    "magenta", "cyan", "white", NULL };

/* Returns the index of the typed word in `names`, or -1 after noting the closest name. */
static int pick(const char *const *names, struct suggestion *suggestion)
{
	for (int i = 0; names[i]; i++)
		if (strcasecmp(names[i], suggestion->typed) == 0)
			return i;
	/* A colour of the form #rrggbb is not a mistyped name. */
	for (int i = 0; names[i] && *suggestion->typed != '#'; i++)
		suggest_add_candidate(suggestion, names[i]);
	return -1;
}

static int parse_name(const char *const *names, const char *kind, const char *typed,
		      struct error *err)
{
	struct suggestion suggestion = { .typed = typed };
	int position = pick(names, &suggestion);

	return position < 0 ? suggest_error(&suggestion, kind, err) : position;
}

static int parse_color(struct suggestion *word, enum palette palette, int *color, struct error *err)
{
	const char *typed = word->typed;
	int named = pick(color_names, word);

	if (named < 0 && *typed != '#')
		return suggest_error(word, "colour or attribute", err);
	if (named < 0 && (strlen(typed) != 7 || strspn(typed + 1, "0123456789abcdefABCDEF") != 6))
		return error_set(err, ERROR_USAGE, "'%s' is not of the form #rrggbb", typed);
	if (named != 0 && palette == PALETTE_NONE)
		return error_set(err, ERROR_USAGE, "[none] takes no colour, such as '%s'", typed);
	if (named < 0 && palette == PALETTE_BASIC)
		return error_set(err, ERROR_USAGE, "[basic] takes colours by name, not '%s'",
				 typed);
	*color = named < 0 ? COLOR_RGB + (int)strtol(typed + 1, NULL, 16) : named - 1;
	return 0;
}

/* Parses "[COLOUR] [on COLOUR] [ATTRIBUTE...] [# COMMENT]". */
static int parse_look(const char *text, enum palette palette, struct look *look, struct error *err)
{
	int *color = &look->foreground;
	bool awaited = false;
	char word[64];

	*look = (struct look){ COLOR_DEFAULT, COLOR_DEFAULT, 0 };
	while (next_word(&text, word, sizeof(word)) && strcmp(word, "#") != 0) {
		struct suggestion suggestion = { .typed = word };
		int attribute = pick(attribute_names, &suggestion);

		if (attribute >= 0) {
			look->attributes |= 1U << attribute;
		} else if (strcasecmp(word, "on") == 0) {
			color = &look->background;
			awaited = true;
		} else if (!color) {
			return error_set(err, ERROR_USAGE,
					 "'%s' is a second colour; put 'on' before a background",
					 word);
		} else if (parse_color(&suggestion, palette, color, err) < 0) {
			return error_code(err);
		} else {
			color = NULL;
			awaited = false;
		}
	}
	return awaited ? error_set(err, ERROR_USAGE, "no colour follows 'on'") : 0;
}

static int apply_entry(struct theme *theme, const struct ini_entry *entry, struct error *err)
{
	int palette = parse_name(palette_names, "section", entry->section, err);
	int role = palette < 0 ? palette : parse_name(role_names, "role", entry->key, err);
	struct look look;

	if (role < 0 || parse_look(ini_plain(entry), palette, &look, err) < 0)
		return ERROR_USAGE;
	theme->looks[palette][role] = look;
	return 0;
}

/* A colour that suits a thin bar is too bright over a large area. */
static int area_color(int color)
{
	int rgb = color & 0xffffff;

	return color < COLOR_RGB ? color : color - (rgb >> 2 & 0x3f3f3f);
}

static void derive_looks(struct look looks[ROLES])
{
	int read = area_color(looks[ROLE_READ].foreground);
	int write = area_color(looks[ROLE_WRITE].foreground);

	looks[ROLE_READ_AREA] = (struct look){ .foreground = read, .background = COLOR_DEFAULT };
	looks[ROLE_WRITE_AREA] = (struct look){ .foreground = write, .background = COLOR_DEFAULT };
	looks[ROLE_READ_ON_WRITE] = (struct look){ .foreground = read, .background = write };
	for (int i = 0; i < HEAT_LEVELS; i++)
		looks[ROLE_HEAT_INK + i] =
			(struct look){ .foreground = looks[ROLE_HEAT + i].background,
				       .background = COLOR_DEFAULT };
}

/* A new theme starts as a copy of the default. A file named after an existing theme amends it. */
static void add_theme(struct themes *themes, const char *path, const struct ini *ini,
		      struct warnings *warnings)
{
	const char *file = strrchr(path, '/') + 1;
	char *name = xstrndup(file, strlen(file) - strlen(".ini"));
	struct error err;
	int known = themes_find(themes, name, &err);
	struct theme *theme;

	if (known >= 0) {
		free(name);
		theme = &themes->items[known];
	} else {
		theme = APPEND(themes->items, themes->count);
		*theme = themes->items[0];
		theme->name = name;
	}
	for (size_t i = 0; i < ini->count; i++)
		if (apply_entry(theme, &ini->entries[i], &err) < 0)
			ini_warn(&ini->entries[i], warnings, "%s", err.text);
	for (enum palette palette = 0; palette < PALETTES; palette++)
		derive_looks(theme->looks[palette]);
}

static void add_built_in(struct themes *themes, bool the_default, struct warnings *warnings)
{
	for (const struct embedded_file *file = embedded_files; file->path; file++) {
		struct ini ini = { 0 };

		if (!after_prefix(file->path, "themes/") ||
		    (strcmp(file->path, DEFAULT_THEME) == 0) != the_default)
			continue;
		ini_add_text(&ini, file->path, file->text, warnings);
		add_theme(themes, file->path, &ini, warnings);
		ini_clear(&ini);
	}
}

/* Detects a user's symlink to a file that they cannot read, which root's warnings might quote. */
static bool links_to_private_file(const char *path)
{
	struct stat link;
	struct stat target;

	return lstat(path, &link) == 0 && stat(path, &target) == 0 && link.st_uid != 0 &&
	       link.st_uid != target.st_uid && !(target.st_mode & S_IROTH);
}

static void add_user_file(struct themes *themes, const char *path, struct warnings *warnings)
{
	struct ini ini = { 0 };
	struct error err;

	if (links_to_private_file(path))
		warnings_add(warnings, "%s: is a link to someone else's private file", path);
	else if (config_read(&ini, path, warnings, &err) < 0)
		warnings_add(warnings, "%s", err.text);
	else
		add_theme(themes, path, &ini, warnings);
	ini_clear(&ini);
}

static int is_theme_file(const struct dirent *entry)
{
	return fnmatch("*.ini", entry->d_name, FNM_PERIOD | FNM_CASEFOLD) == 0;
}

void themes_load(struct themes *themes, struct warnings *warnings)
{
	char *folder = config_path("themes");
	struct dirent **entries = NULL;
	int count = scandir(folder, &entries, is_theme_file, alphasort);

	add_built_in(themes, true, warnings);
	add_built_in(themes, false, warnings);
	for (int i = 0; i < count; i++) {
		char *path = xasprintf("%s/%s", folder, entries[i]->d_name);

		add_user_file(themes, path, warnings);
		free(path);
		free(entries[i]);
	}
	free(entries);
	free(folder);
}

void themes_clear(struct themes *themes)
{
	for (size_t i = 0; i < themes->count; i++)
		free(themes->items[i].name);
	free(themes->items);
	*themes = (struct themes){ 0 };
}

int themes_find(const struct themes *themes, const char *name, struct error *err)
{
	struct suggestion suggestion = { .typed = name };

	for (size_t i = 0; i < themes->count; i++) {
		if (strcasecmp(themes->items[i].name, name) == 0)
			return (int)i;
		suggest_add_candidate(&suggestion, themes->items[i].name);
	}
	return suggest_error(&suggestion, "theme", err);
}

/* Returns one RGB channel of an xterm colour: 16-231 form a 6x6x6 cube, and 232-255 are greys. */
static int xterm_level(int color, int channel)
{
	static const int strides[] = { 1, 6, 36 };
	int step = (color - 16) / strides[channel] % 6;

	if (color >= 232)
		return 8 + 10 * (color - 232);
	return step ? 55 + 40 * step : 0;
}

int color_quantise(int rgb)
{
	int nearest = 0;
	int least = INT32_MAX;

	for (int color = 16; color < 256; color++) {
		int distance = 0;

		for (int channel = 0; channel < 3; channel++) {
			int gap = (rgb >> 8 * channel & 0xff) - xterm_level(color, channel);

			distance += gap * gap;
		}
		if (distance < least) {
			least = distance;
			nearest = color;
		}
	}
	return nearest;
}
