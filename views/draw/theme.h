/* A theme sets the colours and attributes of each role. Themes are built in or the user's own. */
#pragma once

#include <stdbool.h>

#include "backend/base/error.h"
#include "views/draw/style.h"

/* A colour is COLOR_DEFAULT, a terminal colour from 0 to 7, or COLOR_RGB plus 0xrrggbb. */
enum { COLOR_DEFAULT = -1, COLOR_RGB = 1 << 24 };

enum { LOOK_BOLD = 1, LOOK_DIM = 2, LOOK_REVERSE = 4, LOOK_UNDERLINE = 8 };

struct look {
	int foreground;
	int background;
	unsigned int attributes;
};

/* A palette is for terminals with at least 256 colours, with eight, or with none. */
enum palette { PALETTE_FULL, PALETTE_BASIC, PALETTE_NONE, PALETTES };

struct theme {
	char *name;
	struct look looks[PALETTES][ROLES];
};

/* The first theme in the list is the default. */
struct themes {
	struct theme *items;
	size_t count;
};

/* Loads all themes. A bad line is skipped with a warning, and the rest of its file applies. */
void themes_load(struct themes *themes, struct warnings *warnings);
void themes_clear(struct themes *themes);

/* Returns the index of the named theme, or ERROR_USAGE with a suggestion in `err`. */
int themes_find(const struct themes *themes, const char *name, struct error *err);

/* Returns the one of xterm's 256 colours that is nearest to 0xrrggbb. */
int color_quantise(int rgb);
