/* These functions find where each CHA is on its die, if the platform has a [die] section. */
#pragma once

#include "backend/base/ini.h"
#include "backend/machine/machine.h"

/* Lays out each socket of the machine below `root` from its CAPID6 register, which needs root. */
void tiles_read(struct machine *machine, const char *root, const struct ini *platform);

/*
 * Lays out one socket. `enabled` has a bit for each tile with a working CHA. Nothing is added if
 * the bits do not match the machine's CHAs, or would also fit a smaller die with another layout.
 */
void tiles_add(struct machine *machine, const struct ini *platform, int socket, uint32_t enabled);
