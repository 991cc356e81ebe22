/*
 * This folder holds everything that talks to the running kernel about counters.
 *
 * A `struct kernel` is the table of system calls that counting needs; host_kernel.c implements it
 * for Linux, and the simulator implements it for the demo. When host_kernel.c describes the
 * machine, it measures what sysfs cannot tell, with the counters of raw_counter.c: iio_pairing.c
 * finds which IIO box counts each PCI bus, and iio_map_check.c checks that map against the
 * drivers' byte counts. target.c looks up the processes and cgroups of -p and -G.
 */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include "backend/base/error.h"
#include "backend/machine/machine.h"

struct kernel;

/* The words that read(2) returns for a perf group. All but the first are cumulative. */
enum {
	READING_COUNT, /* number of values; if it is not the group's size, the reading is invalid */
	READING_ENABLED_NS,
	READING_RUNNING_NS,
	READING_VALUES,
};

/* These calls return -errno on failure. Only one thread at a time may use a kernel. */
struct kernel_ops {
	/* Returns the machine as it is now. Its stacks are mapped, but its places not indexed. */
	struct machine *(*describe)(struct kernel *kernel, struct error *err);
	/* Returns true if describe() would now differ. It is cheap enough for every interval. */
	bool (*changed)(struct kernel *kernel);

	/* Calls perf_event_open(2), with close-on-exec set. */
	int (*open)(struct kernel *kernel, const struct perf_event_attr *attr, int pid, int cpu,
		    int leader, unsigned long flags);
	int (*enable)(struct kernel *kernel, int fd, bool on);
	ssize_t (*read)(struct kernel *kernel, int fd, void *buffer, size_t size);

	int (*open_file)(struct kernel *kernel, const char *path);
	/* Calls pread(2). A read from offset 0 returns fresh contents. */
	ssize_t (*read_file)(struct kernel *kernel, int fd, char *buffer, size_t size,
			     off_t offset);

	void (*close)(struct kernel *kernel, int fd);
	/* Raises the soft limit on descriptors, and returns how many the counters may use. */
	size_t (*descriptor_limit)(struct kernel *kernel);
	/*
	 * Moves the calling thread to those of `cpus` that its original affinity allows. Returns
	 * false, and stays where it is, if there are none.
	 */
	bool (*move_to)(struct kernel *kernel, const struct idset *cpus);
	/* Returns the time on CLOCK_MONOTONIC, CLOCK_REALTIME or CLOCK_THREAD_CPUTIME_ID. */
	int64_t (*now_ns)(struct kernel *kernel, clockid_t clock);

	void (*free)(struct kernel *kernel);
};

struct kernel {
	const struct kernel_ops *ops;
};

struct ini;

/* Returns the running kernel. It copies `config`, or NULL, for its [stacks] and [clusters]. */
struct kernel *host_kernel_new(const struct ini *config);

/*
 * Returns a kernel that reads the /sys and /proc below `root`, which must outlive it. Its changed()
 * looks at devices, links and resctrl groups once per `rescan_period_ns`.
 */
struct kernel *host_kernel_below(const char *root, const struct ini *config,
				 int64_t rescan_period_ns);
