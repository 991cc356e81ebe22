/* A sample host supplies what sampling needs from the computer: this one, or the demo. */
#pragma once

#include "backend/chamap/hash.h"
#include "backend/kernel/host.h"
#include "backend/procs/files.h"
#include "backend/symbols/symbols.h"

struct sample_host;

/* Only one thread at a time may use a sample host. Its calls return -errno on failure. */
struct sample_host_ops {
	/* Maps an event's ring buffer, of at most `size` bytes. The page gives the actual size. */
	int (*map)(struct sample_host *host, int fd, size_t size,
		   struct perf_event_mmap_page **page);
	void (*unmap)(struct sample_host *host, struct perf_event_mmap_page *page);
	/* Sends the records of `fd` to the ring buffer of `owner`. */
	int (*redirect)(struct sample_host *host, int fd, int owner);
	/* Sleeps until a ring buffer is half full, `stop_fd` is readable or the time is up. */
	void (*wait)(struct sample_host *host, int stop_fd, int timeout_ms);
	/* Returns the NUMA node of a physical address, or -1. */
	int (*node_of)(struct sample_host *host, uint64_t address);
	/* Frees the host and everything in it. */
	void (*free)(struct sample_host *host);
};

struct sample_host {
	const struct sample_host_ops *ops;
	struct kernel
		*kernel; /* It opens the events, and its monotonic clock is that of records. */
	struct proc_files *files;
	struct symbols *symbols;
	const struct cha_hash *hash; /* NULL unless the host knows which slice owns an address */
	int max_hz;		     /* the highest sampling frequency that the kernel allows */
};

/* Opens the sample host of this computer, as host.open_sample_host. Returns NULL on failure. */
struct sample_host *sample_host_open(const struct host *host, int64_t age_ns, struct error *err);
