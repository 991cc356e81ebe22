/* Prometheus labels. Each is added after a comma, unless it is the first. */
#pragma once

#include "backend/base/text.h"
#include "backend/machine/machine.h"

/* Outside text as the format escapes it, with '?' for what is not printable. */
void label_escape(struct text *out, const char *text, const char *special);

void label_add(struct text *out, const char *name, const char *value);

/* One for the place and for each that holds it, and `device` for what is in a stack or port. */
void label_place(struct text *out, const struct machine *machine, const struct place *place);
