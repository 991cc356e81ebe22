/*
 * A host is the computer being watched: this one, or the demo's simulated server. Code that needs
 * something from it calls through this table, and so never has to know which of the two it has.
 */
#pragma once

#include "backend/kernel/kernel.h"

struct cha_probe;
struct cha_probe_site;
struct proc_files;
struct sample_host;

struct host {
	/* Each thread needs a kernel of its own. `config` may be NULL. Returns NULL on failure. */
	struct kernel *(*new_kernel)(const struct host *host, const struct ini *config,
				     struct error *err);
	/* Brings a second thread's kernel to the time of the sampler's, if their clocks differ. */
	void (*sync_clock)(struct kernel *kernel, int64_t monotonic_ns);
	/* Returns the time that a second thread's kernel would now read. */
	int64_t (*now_ns)(int64_t last_snapshot_ns);
	/* Returns the host's /proc. Both arguments must outlive the result. */
	struct proc_files *(*new_proc_files)(struct kernel *kernel, const struct machine *machine);
	/* Returns a probe that finds which CHA owns a cache line, or NULL on failure. */
	struct cha_probe *(*open_cha_probe)(const struct cha_probe_site *site, struct error *err);
	/* Returns what blame samples with, or NULL. `age_ns` is how long the sampler has run. */
	struct sample_host *(*open_sample_host)(const struct host *host, int64_t age_ns,
						struct error *err);

	const char *spec; /* the argument of --demo, for new_kernel() */
};
