/* The table that calibrate prints. */
#pragma once

#include "backend/base/text.h"
#include "backend/calibrate/calibrate.h"

void calibration_add_heading(struct text *out);

/* A row for each load. */
void calibration_add_socket(struct text *out, int socket, const struct calibration *calibration);
