/* A layout shares a panel's height among its sections. More height never takes a row from one. */
#pragma once

#include "views/overview/section.h"

enum { SECTIONS = 8 };

/* The sections are in the order in which they are drawn. */
extern const struct section *const sections[SECTIONS];

struct panel_layout {
	int rows[SECTIONS];  /* a section's height with its title; 0 if it is left out */
	int graph[SECTIONS]; /* the height of the graph below it */
	int unused;
};

/*
 * Shares `height` among the sections in the mask `chosen`, by the largest demand of any socket.
 * Graphs get only the rows that no table can use, and less than half of the screen.
 */
struct panel_layout layout_share(struct panel panel, struct place_range sockets,
				 unsigned int chosen, int height);
