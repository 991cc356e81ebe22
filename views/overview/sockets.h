/* The Overview gives each socket a row of a table if their panels would be too narrow. */
#pragma once

#include "views/widgets/columns.h"

/* The frame and the column titles take this many rows. */
enum { SOCKET_TABLE_TRIM = 3 };

/* The table's selection is the selected socket, even while the table is not drawn. */
struct socket_table {
	struct table table;
	struct columns columns;
};

void socket_table_refresh(struct socket_table *sockets, const struct view_context *context,
			  bool sortable);

/* `slice_top` is the top of the scale that all sockets' slices share. */
void draw_socket_table(struct canvas canvas, struct socket_table *sockets,
		       const struct view_context *context, double slice_top);
