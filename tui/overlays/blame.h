/* The Blame screen samples the event behind the selection. Closing the overlay stops sampling. */
#pragma once

#include "tui/ui.h"

/* Opens the screen on what is selected in the front pane, or closes it if it is open. */
void blame_screen_toggle(struct ui *ui);

/* Returns a descriptor that is readable when the screen has new samples to show, or -1. */
int blame_screen_fd(const struct ui *ui);
