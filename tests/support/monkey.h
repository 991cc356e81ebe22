#pragma once

#include "tests/support/screen.h"

/* Makes one random key, click, resize, interval or hotplug, then draws and checks every cell. */
void monkey_step(struct screen *screen, unsigned int *seed);
