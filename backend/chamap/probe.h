/* Memory whose lines can be made to miss, and a counter on each CHA of its socket. */
#pragma once

#include "backend/chamap/hash.h"
#include "backend/kernel/kernel.h"
#include "backend/platforms/platform.h"

/* Cumulative. */
struct slice_reading {
	uint64_t count;
	uint64_t enabled_ns;
	uint64_t running_ns;
};

struct cha_probe;

/* Offsets are into the probe's memory. Only the thread that made a probe may use it. */
struct cha_probe_ops {
	/* Where a byte is in physical memory just now. */
	int (*locate)(struct cha_probe *probe, size_t offset, uint64_t *address, struct error *err);
	/* Loads a line and flushes it, `repeats` times. */
	void (*touch)(struct cha_probe *probe, size_t offset, unsigned int repeats);
	/* Reads every slice's counter, once. */
	int (*read)(struct cha_probe *probe, struct slice_reading *readings, struct error *err);
	void (*wait)(struct cha_probe *probe, int64_t ns);
	void (*free)(struct cha_probe *probe);
};

struct cha_probe {
	const struct cha_probe_ops *ops;
	uintptr_t start; /* the virtual address of its memory, aligned to a page */
	size_t size;	 /* asked for; the memory is rounded up to whole pages */
	int socket;
	size_t slice_count;
	uint8_t slices[SLICE_LIMIT]; /* the CHA number behind each reading */
	bool simulated;
	const char *doubt; /* what is unconfirmed about the event on this generation, or NULL */
};

struct cha_probe_site {
	struct kernel *kernel;
	struct machine *machine; /* with its places indexed */
	const struct platform *platform;
	int socket;
	size_t size;   /* of the memory, in bytes */
	bool physical; /* fail at once if physical addresses cannot be had */
};

/*
 * Pins the calling thread to the socket, takes memory there, and opens the counters through the
 * site's kernel, which must outlast the probe. A simulated machine gets a simulated probe.
 */
struct cha_probe *cha_probe_open(const struct cha_probe_site *site, struct error *err);
