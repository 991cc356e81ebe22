/* Writes the table that `uncoretop calibrate` prints. */
#pragma once

#include "backend/base/text.h"
#include "backend/calibrate/calibrate.h"

void calibration_add_heading(struct text *out);

/* Appends one row for each load that ran on the socket. */
void calibration_add_socket(struct text *out, int socket, const struct calibration *calibration);
