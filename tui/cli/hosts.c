#include "tui/cli/hosts.h"

#include "backend/base/clock.h"
#include "backend/blame/sample_host.h"
#include "backend/chamap/probe.h"
#include "backend/procs/files.h"
#include "backend/sim/sim.h"

static struct kernel *new_kernel(const struct host *host, const struct ini *config,
				 struct error *err)
{
	(void)host, (void)err;
	return host_kernel_new(config);
}

/* Every thread of a real machine reads the same clock. */
static void sync_clock(struct kernel *kernel, int64_t monotonic_ns)
{
	(void)kernel, (void)monotonic_ns;
}

static int64_t now_ns(int64_t last_snapshot_ns)
{
	(void)last_snapshot_ns;
	return clock_ns(CLOCK_MONOTONIC);
}

static struct proc_files *new_proc_files(struct kernel *kernel, const struct machine *machine)
{
	(void)kernel, (void)machine;
	return proc_files_below("");
}

struct host host_named(const char *demo)
{
	if (demo)
		return sim_host(demo);
	return (struct host){
		.new_kernel = new_kernel,
		.now_ns = now_ns,
		.sync_clock = sync_clock,
		.new_proc_files = new_proc_files,
		.open_cha_probe = cha_probe_open,
		.open_sample_host = sample_host_open,
	};
}
