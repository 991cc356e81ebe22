/* A lookup finds the owner of one line in the background, so that the screen does not wait. */
#pragma once

#include "backend/chamap/mapper.h"
#include "backend/kernel/host.h"

struct lookup;

/*
 * Starts to probe the line at `offset` of a new page on the socket. The caller must stop its own
 * CHA counters; the lookup retries briefly while they are still open. Returns NULL on failure.
 */
struct lookup *lookup_start(const struct host *host, struct machine *machine, int socket,
			    size_t offset, struct error *err);

/* Returns a descriptor that becomes readable when lookup_finish() would not block. */
int lookup_fd(const struct lookup *lookup);

/* Waits for the result and frees the lookup. The address is 0 if pagemap cannot be read. */
int lookup_finish(struct lookup *lookup, struct found_line *line, struct error *err);
