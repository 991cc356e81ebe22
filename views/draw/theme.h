/* Themes: how each role looks, from the built-in files and the user's. */
#pragma once

#include <stdbool.h>

#include "backend/base/error.h"
#include "views/draw/style.h"

/* A colour is this, one of the terminal's first eight, or COLOR_RGB plus 0xrrggbb. */
enum { COLOR_DEFAULT = -1, COLOR_RGB = 1 << 24 };

enum { LOOK_BOLD = 1, LOOK_DIM = 2, LOOK_REVERSE = 4, LOOK_UNDERLINE = 8 };

struct look {
	int foreground;
	int background;
	unsigned int attributes;
};

/* What a terminal can show: 256 colours or more, eight, or none. */
enum palette { PALETTE_FULL, PALETTE_BASIC, PALETTE_NONE, PALETTES };

struct theme {
	char *name;
	struct look looks[PALETTES][ROLES];
};

/* Starts zeroed. The first is the default. */
struct themes {
	struct theme *items;
	size_t count;
};

/* A mistake in a file is noted with its line, and the rest of that file still holds. */
void themes_load(struct themes *themes, struct warnings *warnings);
void themes_clear(struct themes *themes);

/* The position of the theme, or ERROR_USAGE with the nearest name. */
int themes_find(const struct themes *themes, const char *name, struct error *err);

/* The nearest of xterm's 256 colours to 0xrrggbb. */
int color_quantise(int rgb);
