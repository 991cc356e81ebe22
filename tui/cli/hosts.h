/* This is the one place that chooses between the real machine and the demo. */
#pragma once

#include "backend/kernel/host.h"

/* Returns the simulated server that `demo` names, or this machine if `demo` is NULL. */
struct host host_named(const char *demo);
