#pragma once

#include "tui/cli/options.h"

/* The part of cha-map that measures. Returns as a command's `run` does. */
int cha_measure(const struct options *options, struct error *err);
