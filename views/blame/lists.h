/* These are the lists of the Blame screen. tui/overlays/blame.c chooses what to sample for them. */
#pragma once

#include "backend/blame/blame.h"
#include "views/widgets/columns.h"

enum blame_list_kind { LIST_FUNCTIONS, LIST_DATA, LIST_LINES };

/* A function opens to its callers, and a cache line to its accesses. A zeroed list is empty. */
struct blame_list {
	enum blame_list_kind kind;
	const struct blame_result *result;
	const char *slice; /* the name of the LLC slice that the user came from, or "" */
	struct table table;
	char **keys; /* the keys of the table's rows */
	size_t key_count;
	bool moved; /* The user has moved the selection, so it no longer stays on the top row. */
};

/* Rebuilds the rows, which point into the list's `result`. That may be NULL. */
void blame_list_refresh(struct blame_list *list, const struct query *query);
void blame_list_clear(struct blame_list *list);

/* Returns the height at which the list, with its frame, would show every row. */
int blame_list_height(const struct blame_list *list);

/* Draws the list in a frame. Only an `active` list shows its selection, and takes clicks on rows.
 */
void draw_blame_list(struct canvas frame, struct blame_list *list,
		     const struct view_context *context, const struct line *note, bool active);
