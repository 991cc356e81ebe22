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
	ROLES = ROLE_HEAT + HEAT_LEVELS
};

/* A style is a role with any of these added. */
enum {
	STYLE_ROLE = 0xff,
	STYLE_SELECTED = 1 << 8, /* on the background of ROLE_SELECTION */
	STYLE_BOLD = 1 << 9,
	STYLE_REVERSE = 1 << 10,
	STYLE_DIM = 1 << 11,
};
