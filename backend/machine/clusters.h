/*
 * Sub-NUMA clustering (SNC) splits a socket into nodes, but Linux does not say which node a channel
 * or slice serves. A platform file's [clusters] section does, where that is confirmed. Each key is
 * a PMU family and a number of nodes per socket, and its value has one word per node:
 *
 *   uncore_imc/2 = 0-1,4-5 2-3,6-7
 *   uncore_cha/2 = runs                the boxes form equal runs, in order
 */
#pragma once

#include "backend/base/ini.h"
#include "backend/machine/machine.h"

/* Sets the `cluster` of each PMU. A family that does not match its table exactly is left alone. */
void clusters_assign(struct machine *machine, const struct ini *platform);
