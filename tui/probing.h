/* The key that finds which slice owns a line of memory, and lights that slice. */
#pragma once

#include "views/draw/keys.h"

struct ui;

/* Starts zeroed. */
struct probing {
	struct lookup *lookup; /* under way, or NULL; meanwhile the screen counts nothing */
	int socket;
	bool simulated;
	size_t offset; /* of the line that was probed last */
	char lit[48];  /* the place that owns it, until the next key */
};

/* Probes a line on the selected socket. */
void probing_start(struct ui *ui, struct input input);

/* Readable when probing_finish() would not wait; -1 if nothing is under way. */
int probing_fd(const struct ui *ui);

/* Shows the result, if a probe is under way, and starts the counters again. */
void probing_finish(struct ui *ui);

/* Waits for any probe, and drops its result. */
void probing_abandon(struct probing *probing);
