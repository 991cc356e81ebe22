/* Writes Prometheus labels. Each label gets a comma before it, unless it is the first. */
#pragma once

#include "backend/base/text.h"
#include "backend/machine/machine.h"

/* Appends `text` with a backslash before each `special` character and '?' for unprintable ones. */
void label_escape(struct text *out, const char *text, const char *special);

void label_add(struct text *out, const char *name, const char *value);

/* Adds labels for the place and its parents. A stack, port or device also gets a `device` label. */
void label_place(struct text *out, const struct machine *machine, const struct place *place);

/* Appends the unescaped names of the devices at a stack, port or device: "ens1np0,nvme0". */
void label_add_device_names(struct text *names, const struct machine *machine,
			    const struct place *place);
