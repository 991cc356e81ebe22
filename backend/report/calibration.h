/* Writes the table and the config lines that `uncoretop calibrate` prints. */
#pragma once

#include "backend/base/text.h"
#include "backend/calibrate/nodes.h"

void calibration_add_heading(struct text *out);

/* Appends one row for each load that ran on the socket. */
void calibration_add_socket(struct text *out, int socket, const struct calibration *calibration);

/* Appends what was found about the nodes, and any lines to add to the config file at `path`. */
void calibration_add_nodes(struct text *out, const struct node_calibration *nodes,
			   const char *path);
