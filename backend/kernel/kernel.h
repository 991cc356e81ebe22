/* The system calls that counting needs. The host answers them, or the simulator does. */
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include "backend/base/error.h"
#include "backend/machine/machine.h"

struct kernel;

/* Failure is -errno. One thread at a time may use a kernel. */
struct kernel_ops {
	/* The machine as it is now, with its stacks mapped but its places not yet indexed. */
	struct machine *(*describe)(struct kernel *kernel, struct error *err);
	/* Whether describe() would now say something else. Cheap enough for every interval. */
	bool (*changed)(struct kernel *kernel);

	/* As perf_event_open(2); descriptors are closed on exec. */
	int (*open)(struct kernel *kernel, const struct perf_event_attr *attr, int pid, int cpu,
		    int leader, unsigned long flags);
	int (*enable)(struct kernel *kernel, int fd, bool on);
	ssize_t (*read)(struct kernel *kernel, int fd, void *buffer, size_t size);

	int (*open_file)(struct kernel *kernel, const char *path);
	/* As pread(2); reading from offset 0 gives fresh contents. */
	ssize_t (*read_file)(struct kernel *kernel, int fd, char *buffer, size_t size,
			     off_t offset);

	void (*close)(struct kernel *kernel, int fd);
	/* How many descriptors counters may take in all, the soft limit having been raised. */
	size_t (*descriptor_limit)(struct kernel *kernel);
	/* Moves the calling thread onto those of `cpus` that the process started with, if any. */
	void (*move_to)(struct kernel *kernel, const struct idset *cpus);
	/* CLOCK_MONOTONIC or CLOCK_REALTIME. */
	int64_t (*now_ns)(struct kernel *kernel, clockid_t clock);

	void (*free)(struct kernel *kernel);
};

struct kernel {
	const struct kernel_ops *ops;
};

struct ini;

/* The running kernel. It copies the [stacks] section of `config`, which may be NULL. */
struct kernel *host_kernel_new(const struct ini *config);
