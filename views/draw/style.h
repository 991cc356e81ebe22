/* Views give each cell a role, such as label or alert, and the theme gives each role a colour. */
#pragma once

enum { HEAT_LEVELS = 8 };

enum role {
	ROLE_TEXT,
	ROLE_LABEL,
	ROLE_NUMBER,
	ROLE_TITLE,
	ROLE_FRAME,
	ROLE_TRACK,
	ROLE_METER,
	ROLE_HIGH, /* a bar that is near the hardware's limit */
	ROLE_GRAPH,
	ROLE_READ,
	ROLE_WRITE,
	ROLE_RETIRING,
	ROLE_FRONTEND,
	ROLE_SPECULATION,
	ROLE_BACKEND,
	ROLE_ALERT,
	ROLE_BADGE,
	ROLE_KEY,
	ROLE_ACTIVE,
	ROLE_SELECTION,
	ROLE_HEAT, /* the first and coolest of HEAT_LEVELS heatmap roles */
	THEME_ROLES = ROLE_HEAT + HEAT_LEVELS,

	/* A theme does not name these. They come from its read, write and heat colours. */
	ROLE_READ_AREA = THEME_ROLES,
	ROLE_WRITE_AREA,
	ROLE_READ_ON_WRITE, /* the cell of a stacked graph in which the two areas meet */
	ROLE_HEAT_INK,	    /* the first of the heatmap's colours as foregrounds, for small cells */
	ROLES = ROLE_HEAT_INK + HEAT_LEVELS
};

/* A style is a role with any of these added. */
enum {
	STYLE_ROLE = 0xff,
	STYLE_SELECTED = 1 << 8, /* on the background of ROLE_SELECTION */
	STYLE_BOLD = 1 << 9,
	STYLE_REVERSE = 1 << 10,
	STYLE_DIM = 1 << 11,
};
