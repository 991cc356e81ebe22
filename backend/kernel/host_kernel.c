/* Implements `struct kernel` for Linux, and notices when the machine changes. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/kernel/iio_map_check.h"
#include "backend/kernel/iio_pairing.h"
#include "backend/kernel/raw_counter.h"
#include "backend/machine/clusters.h"
#include "backend/machine/host.h"
#include "backend/machine/stacks.h"
#include "backend/machine/tiles.h"
#include "backend/platforms/platform.h"

/* This many descriptors are kept for the terminal, files, sysfs and clients. */
enum { RESERVED_DESCRIPTORS = 48 };

/* The IIO map is checked at least this often in each rescan period. */
enum { MAP_CHECKS_PER_RESCAN = 16 };

/* After a hotplug, sysfs is given this many pauses to catch up. */
enum { HOTPLUG_PAUSES = 50, HOTPLUG_PAUSE_NS = 10 * NS_PER_MS };

/* A CPU mask that is large enough for every CPU that Linux supports. */
struct affinity {
	cpu_set_t sets[IDSET_LIMIT / CPU_SETSIZE];
};

struct host_kernel {
	struct kernel kernel;
	struct sysfs fs;
	struct ini config;
	struct stack_table overrides;
	struct affinity allowed;
	int64_t rescan_period_ns;
	struct map_check *check; /* checks the stacks that were mapped from unconfirmed tables */
	struct iio_pairing *pairing;
	bool probed;
	bool aliased;
	int dram_mhz;

	/* These record what the last description saw, so that changed() can compare. */
	struct idset online;
	uint64_t folders;
	struct machine *machine;
	int64_t described_ns;
	int64_t rescanned_ns;
	int64_t map_check_due_ns;
};

static struct host_kernel *host_of(struct kernel *kernel)
{
	return (struct host_kernel *)kernel;
}

static ssize_t or_errno(ssize_t result)
{
	return result < 0 ? -errno : result;
}

/*
 * Returns a hash of the names in a directory, and of the names in the subdirectory `inner` of each.
 * It uses getdents64(2) and a stack buffer, because opendir() would allocate.
 */
static uint64_t digest_folder(int parent, const char *path, const char *inner)
{
	int fd = openat(parent, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	_Alignas(struct dirent64) char entries[4096];
	uint64_t digest = 0;
	ssize_t size;

	if (fd < 0)
		return 0;
	while ((size = syscall(SYS_getdents64, fd, entries, sizeof(entries))) > 0) {
		for (ssize_t at = 0; at < size;) {
			const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
			char below[PATH_MAX];
			uint64_t hash = 0xcbf29ce484222325; /* FNV-1a */
			uint64_t factor = 1;

			if (inner) {
				snprintf(below, sizeof(below), "%s/%s", entry->d_name, inner);
				factor += 2 * digest_folder(fd, below, NULL);
			}
			for (const char *at_name = entry->d_name; *at_name; at_name++)
				hash = (hash ^ (unsigned char)*at_name) * 0x100000001b3;
			digest += hash * factor;
			at += entry->d_reclen;
		}
	}
	close(fd);
	return digest;
}

/* This finds interfaces and disks through their devices, as containers keep making virtual ones. */
static uint64_t digest_folders(const struct host_kernel *host)
{
	static const char *const folders[][2] = {
		{ SYSFS_PMUS, NULL },
		{ SYSFS_PCI, "net" },
		{ SYSFS_RESCTRL, "mon_groups" },
		{ "/sys/class/nvme", "." },
		{ "/sys/class/scsi_disk", "device/block" },
		{ "/sys/class/powercap", NULL },
	};
	uint64_t digest = 0;

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		char path[PATH_MAX];

		snprintf(path, sizeof(path), "%s%s", host->fs.root, folders[i][0]);
		digest += digest_folder(AT_FDCWD, path, folders[i][1]);
	}
	return digest;
}

static struct affinity current_affinity(void)
{
	struct affinity affinity = { 0 };

	sched_getaffinity(0, sizeof(affinity), affinity.sets);
	return affinity;
}

/* Restores the thread's affinity, which probes and map checks change. */
static void return_to(const struct affinity *before)
{
	struct affinity now = current_affinity();

	if (!CPU_EQUAL_S(sizeof(now), now.sets, before->sets))
		sched_setaffinity(0, sizeof(*before), before->sets);
}

static void sleep_for(struct kernel *kernel, int64_t length_ns)
{
	struct timespec length = timespec_from_ns(length_ns);

	(void)kernel;
	nanosleep(&length, NULL);
}

/* Adds what only counting can tell: each stack's IIO box, aliased PMUs and the DRAM clock. */
static void probe_machine(struct host_kernel *host, struct machine *machine,
			  const struct ini *platform)
{
	struct affinity before = current_affinity();
	bool needs_pairing = stacks_need_pairing(platform);
	struct stack_table table = { 0 };

	if (needs_pairing) {
		table = stacks_read_table(machine, host->fs.root, platform);
		pairing_set_machine(host->pairing, machine, platform, &table);
	}
	stacks_map(machine, host->fs.root, platform, &host->overrides,
		   pairing_result(host->pairing));
	if (!needs_pairing)
		table = stacks_mapped_by(machine, MAPPING_REGISTERS);
	host->check = map_check_new(&host->kernel, machine, platform, &table, host->check);
	map_check_apply(host->check, machine);
	free(table.items);
	/* These probes run only once, because later they would disturb a plan's counters. */
	if (!host->probed)
		host->aliased = probe_aliasing(&host->kernel, machine, platform);
	if (!host->probed && !machine->dimm_mts)
		host->dram_mhz = probe_dram_mhz(&host->kernel, machine, platform);
	host->probed = true;
	machine->dram_mhz = host->dram_mhz;
	if (host->aliased)
		probe_mark_aliased(machine, platform);
	return_to(&before);
}

static struct machine *describe(struct kernel *kernel, struct error *err)
{
	struct host_kernel *host = host_of(kernel);
	const struct platform *platform;
	struct machine *machine;

	/* Linux marks a CPU online before it lists its topology, which would put it in socket 0. */
	for (int i = 0; host->machine && i < HOTPLUG_PAUSES && !host_cpus_are_listed(&host->fs);
	     i++)
		sleep_for(kernel, HOTPLUG_PAUSE_NS);
	/* These are read first, so that a change during the description is noticed afterwards. */
	host->online = sysfs_ids(&host->fs, SYSFS_CPUS "/online");
	host->folders = digest_folders(host);
	host->described_ns = clock_ns(CLOCK_MONOTONIC);
	host->rescanned_ns = host->map_check_due_ns = host->described_ns;
	machine = host_describe(host->fs.root, err);
	if (!machine)
		return NULL;
	machine_unref(host->machine);
	host->machine = machine_ref(machine);
	platform = platform_for(machine);
	machine_classify_pmus(machine, &platform->ini);
	clusters_assign(machine, &platform->ini, &host->config);
	tiles_read(machine, host->fs.root, &platform->ini);
	probe_machine(host, machine, &platform->ini);
	return machine;
}

static size_t probe_descriptors(const struct host_kernel *host)
{
	return map_check_descriptors(host->check) + pairing_descriptors(host->pairing);
}

/* Returns true if the IIO map changed. Checks start frequent, to drop a wrong name at once. */
static bool iio_map_changed(struct host_kernel *host, int64_t now_ns)
{
	int64_t pause_ns = (now_ns - host->described_ns) / 4;
	struct affinity before;
	bool result;

	if (probe_descriptors(host) == 0 || now_ns < host->map_check_due_ns)
		return false;
	host->map_check_due_ns =
		now_ns + MIN(pause_ns, host->rescan_period_ns / MAP_CHECKS_PER_RESCAN);
	before = current_affinity();
	result = map_check_step(host->check);
	result |= pairing_step(host->pairing);
	return_to(&before);
	return result;
}

/* A port that goes to sleep keeps its last link, and a device that was asleep gets its own. */
static bool links_changed(struct sysfs *fs, const struct machine *machine)
{
	for (size_t i = 0; i < machine->port_count; i++) {
		const struct port *port = &machine->ports[i];
		struct pci_link link = host_link(fs, port->address, "current");

		if ((link.gts != port->link.gts || link.lanes != port->link.lanes) &&
		    !host_is_suspended(fs, port->address))
			return true;
	}
	for (size_t i = 0; i < machine->device_count; i++) {
		const struct device *device = &machine->devices[i];

		if (device->port >= 0 && machine->ports[device->port].best.lanes == 0 &&
		    device->link.lanes == 0 && host_link(fs, device->address, "current").lanes > 0)
			return true;
	}
	return false;
}

static bool changed(struct kernel *kernel)
{
	struct host_kernel *host = host_of(kernel);
	struct idset online = sysfs_ids(&host->fs, SYSFS_CPUS "/online");
	int64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	/* An empty list means that sysfs could not be read, and describe() would fail too. */
	if (idset_is_empty(&online))
		return false;
	if (memcmp(&online, &host->online, sizeof(online)) != 0 || iio_map_changed(host, now_ns))
		return true;
	if (now_ns - host->rescanned_ns < host->rescan_period_ns)
		return false;
	if (digest_folders(host) != host->folders)
		return true;
	if (host->machine && links_changed(&host->fs, host->machine))
		return true;
	host->rescanned_ns = now_ns;
	return false;
}

static int open_event(struct kernel *kernel, const struct perf_event_attr *attr, int pid, int cpu,
		      int leader, unsigned long flags)
{
	(void)kernel;
	return (int)or_errno(
		syscall(SYS_perf_event_open, attr, pid, cpu, leader, flags | PERF_FLAG_FD_CLOEXEC));
}

static int enable(struct kernel *kernel, int fd, bool on)
{
	(void)kernel;
	return (int)or_errno(ioctl(fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0));
}

static ssize_t read_event(struct kernel *kernel, int fd, void *buffer, size_t size)
{
	(void)kernel;
	return or_errno(read(fd, buffer, size));
}

static int open_file(struct kernel *kernel, const char *path)
{
	(void)kernel;
	return (int)or_errno(open(path, O_RDONLY | O_CLOEXEC));
}

static ssize_t read_file(struct kernel *kernel, int fd, char *buffer, size_t size, off_t offset)
{
	(void)kernel;
	return or_errno(TEMP_FAILURE_RETRY(pread(fd, buffer, size, offset)));
}

static void close_descriptor(struct kernel *kernel, int fd)
{
	(void)kernel;
	close(fd);
}

static size_t descriptor_limit(struct kernel *kernel)
{
	struct rlimit limit = { 0 };
	struct rlimit raised;
	size_t reserved = RESERVED_DESCRIPTORS + probe_descriptors(host_of(kernel));

	getrlimit(RLIMIT_NOFILE, &limit);
	raised = (struct rlimit){ .rlim_cur = limit.rlim_max, .rlim_max = limit.rlim_max };
	if (limit.rlim_cur < limit.rlim_max && setrlimit(RLIMIT_NOFILE, &raised) == 0)
		limit = raised;
	return limit.rlim_cur > reserved ? limit.rlim_cur - reserved : 0;
}

static bool move_to(struct kernel *kernel, const struct idset *cpus)
{
	const struct affinity *allowed = &host_of(kernel)->allowed;
	struct affinity mask = { 0 };

	FOR_EACH_ID(cpu, cpus)
		if (CPU_ISSET_S((size_t)cpu, sizeof(*allowed), allowed->sets))
			CPU_SET_S((size_t)cpu, sizeof(mask), mask.sets);
	return CPU_COUNT_S(sizeof(mask), mask.sets) > 0 &&
	       sched_setaffinity(0, sizeof(mask), mask.sets) == 0;
}

static int64_t now_ns(struct kernel *kernel, clockid_t clock)
{
	(void)kernel;
	return clock_ns(clock);
}

static void free_kernel(struct kernel *kernel)
{
	struct host_kernel *host = host_of(kernel);

	map_check_free(host->check);
	pairing_free(host->pairing);
	machine_unref(host->machine);
	sysfs_clear(&host->fs);
	ini_clear(&host->config);
	free(host->overrides.items);
	free(host);
}

static const struct kernel_ops host_ops = {
	.describe = describe,
	.changed = changed,
	.open = open_event,
	.enable = enable,
	.read = read_event,
	.open_file = open_file,
	.read_file = read_file,
	.close = close_descriptor,
	.descriptor_limit = descriptor_limit,
	.move_to = move_to,
	.now_ns = now_ns,
	.free = free_kernel,
};

struct kernel *host_kernel_below(const char *root, const struct ini *config,
				 int64_t rescan_period_ns)
{
	struct host_kernel *host = xcalloc(1, sizeof(*host));

	host->kernel.ops = &host_ops;
	host->fs.root = root;
	if (config)
		host->config = ini_copy(config);
	host->overrides = stack_overrides_from(config);
	host->pairing = pairing_new(&host->kernel, sleep_for);
	host->rescan_period_ns = rescan_period_ns;
	host->allowed = current_affinity();
	return &host->kernel;
}

struct kernel *host_kernel_new(const struct ini *config)
{
	/* A rescan reads a register of every root port, so it is not done often. */
	return host_kernel_below("", config, 10 * NS_PER_S);
}
