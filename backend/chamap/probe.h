/*
 * This folder implements `uncoretop cha-map`, which finds the CHA (the LLC slice) that owns each
 * cache line. A page is always a 2 MiB huge page here.
 *
 *   probe         loads and flushes a line, and reads a counter on every CHA (this file)
 *   finder        tells from those counts which slice owns a line, despite other traffic
 *   lookup        runs the finder once in the background, for the screen
 *   mapper        runs the finder over a region of memory, to fill a map
 *   map, rows     hold the measured lines, and read and write their files
 *   pattern       describes a partly known hash, and fits further pages to it
 *   solve, hash   turn a map into the address hash, and read and write its tables
 */
#pragma once

#include "backend/chamap/hash.h"
#include "backend/kernel/raw_counter.h"
#include "backend/platforms/platform.h"

/* These values accumulate from the time that the counter was opened. */
struct slice_reading {
	uint64_t count;
	uint64_t enabled_ns;
	uint64_t running_ns;
};

struct cha_probe;

/* Offsets are into the probe's memory. Only the thread that made a probe may use it. */
struct cha_probe_ops {
	/* Looks up the current physical address of a byte. */
	int (*locate)(struct cha_probe *probe, size_t offset, uint64_t *address, struct error *err);
	/* Loads a line and flushes it, `repeats` times. */
	void (*touch)(struct cha_probe *probe, size_t offset, unsigned int repeats);
	/* Reads every slice's counter, in the order of `slices`. */
	int (*read)(struct cha_probe *probe, struct slice_reading *readings, struct error *err);
	void (*wait)(struct cha_probe *probe, int64_t ns);
	void (*free)(struct cha_probe *probe);
};

struct cha_probe {
	const struct cha_probe_ops *ops;
	uintptr_t start; /* the virtual address of its memory, aligned to a page */
	size_t size;	 /* as requested; the memory is rounded up to whole pages */
	int socket;
	size_t slice_count;
	uint8_t slices[SLICE_LIMIT]; /* the CHA number behind each reading */
	bool simulated;
	const char *doubt; /* a warning if the event is unconfirmed on this generation, or NULL */
};

struct cha_probe_site {
	struct kernel *kernel;
	struct machine *machine; /* with its places indexed */
	const struct platform *platform;
	int socket;
	size_t size;   /* of the memory, in bytes */
	bool physical; /* whether to fail at once if physical addresses cannot be read */
};

/*
 * Opens the real probe: pins the calling thread to the socket, allocates memory there, and opens
 * the counters through the site's kernel, which must outlive the probe. Returns NULL on failure.
 */
struct cha_probe *cha_probe_open(const struct cha_probe_site *site, struct error *err);
