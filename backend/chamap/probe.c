#include "backend/chamap/probe.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

#include "backend/base/clock.h"
#include "backend/events/events.h"

#define SECTION "cha-map"

struct host_probe {
	struct cha_probe probe;
	struct kernel *kernel;
	struct region region;
	int fds[SLICE_LIMIT];
};

static struct host_probe *host_of(struct cha_probe *probe)
{
	return (struct host_probe *)probe;
}

static int host_locate(struct cha_probe *probe, size_t offset, uint64_t *address, struct error *err)
{
	return region_locate(&host_of(probe)->region, offset, address, err);
}

static void flush_line(const char *line)
{
#ifdef __x86_64__
	_mm_mfence();
	_mm_clflush(line);
	_mm_mfence();
#else
	(void)line; /* check_clflush() fails on other architectures. */
#endif
}

static void host_touch(struct cha_probe *probe, size_t offset, unsigned int repeats)
{
	const char *line = host_of(probe)->region.start + offset;

	flush_line(
		line); /* Otherwise the first load could hit in a cache and never reach the CHA. */
	for (unsigned int i = 0; i < repeats; i++) {
		(void)*(const volatile char *)line;
		flush_line(line);
	}
}

static int host_read(struct cha_probe *probe, struct slice_reading *readings, struct error *err)
{
	struct host_probe *host = host_of(probe);

	for (size_t i = 0; i < probe->slice_count; i++) {
		struct raw_reading raw;
		int status = raw_counter_read(host->kernel, host->fds[i], &raw);

		if (status < 0)
			return error_set(err, -EIO, "cannot read the counter of CHA %d: %s",
					 probe->slices[i], strerror(-status));
		readings[i] = (struct slice_reading){ raw.count, raw.enabled_ns, raw.running_ns };
	}
	return 0;
}

static void host_wait(struct cha_probe *probe, int64_t ns)
{
	struct timespec span = timespec_from_ns(ns);

	(void)probe;
	nanosleep(&span, NULL);
}

static void host_free(struct cha_probe *probe)
{
	struct host_probe *host = host_of(probe);

	for (size_t i = 0; i < probe->slice_count; i++)
		host->kernel->ops->close(host->kernel, host->fds[i]);
	region_close(&host->region);
	free(host);
}

static const struct cha_probe_ops host_ops = {
	.locate = host_locate,
	.touch = host_touch,
	.read = host_read,
	.wait = host_wait,
	.free = host_free,
};

static int check_clflush(struct kernel *kernel, struct error *err)
{
	char cpuinfo[8192] = ""; /* This is enough to include the first CPU's flags. */
	int fd = kernel->ops->open_file(kernel, "/proc/cpuinfo");
	char *flags;

	if (fd < 0)
		return error_set(err, fd, "cannot read /proc/cpuinfo: %s", strerror(-fd));
	kernel->ops->read_file(kernel, fd, cpuinfo, sizeof(cpuinfo) - 1, 0);
	kernel->ops->close(kernel, fd);
	flags = strstr(cpuinfo, "\nflags");
	if (flags)
		*strchrnul(++flags, '\n') = '\0';
	if (!has_word(flags, "clflush"))
		return error_set(err, -ENOTSUP,
				 "this CPU has no clflush instruction, so its loads cannot be made "
				 "to reach a CHA");
	return 0;
}

/* Moves to one CPU of the socket that the affinity mask allows and that is not isolated. */
static const struct cpu *pin(const struct cha_probe_site *site, struct error *err)
{
	const struct machine *machine = site->machine;
	struct idset cpus = { 0 };
	const struct cpu *cpu;

	for (size_t i = 0; i < machine->cpu_count; i++)
		if (machine->cpus[i].socket == site->socket && !machine->cpus[i].isolated)
			idset_add(&cpus, machine->cpus[i].id);
	site->kernel->ops->move_to(site->kernel, &cpus);
	cpu = machine_cpu(machine, sched_getcpu());
	if (!cpu || !idset_has(&cpus, cpu->id)) {
		error_fill(err, -EPERM,
			   "cannot run on socket %d: its CPUs are all isolated or outside this "
			   "process's affinity mask",
			   site->socket);
		return NULL;
	}
	cpus = (struct idset){ 0 };
	idset_add(&cpus, cpu->id);
	site->kernel->ops->move_to(site->kernel, &cpus);
	return cpu;
}

static int find_event(const struct cha_probe_site *site, struct encoding *encoding,
		      struct error *err)
{
	const char *spec = ini_get(&site->platform->ini, SECTION, "event");
	const struct event *event;
	struct events *events;
	int status = 0;

	if (!site->machine->kinds[PLACE_CHA].count)
		return error_set(err, -ENODEV,
				 "this machine has no CHA counters (run 'uncoretop doctor')");
	if (!spec)
		return error_set(err, -ENOTSUP, "no event is known to identify a CHA on %s",
				 site->machine->model_name);
	events = events_new(site->platform, site->machine);
	event = events_find(events, spec, err);
	if (!event || event->unavailable)
		status = error_set(err, -ENODEV, "cannot count %s: %s", spec,
				   event ? event->unavailable : err->text);
	else
		*encoding = event->encoding;
	events_free(events);
	return status;
}

static int open_counters(struct host_probe *host, const struct cha_probe_site *site,
			 const struct cpu *cpu, struct error *err)
{
	struct cha_probe *probe = &host->probe;
	const struct pmu_family *family;
	struct encoding encoding;

	if (find_event(site, &encoding, err) < 0)
		return error_code(err);
	family = machine_family(site->machine, encoding.family);
	for (const struct pmu *pmu = family->pmus; pmu < family->pmus + family->pmu_count; pmu++) {
		int on = machine_pmu_cpu(site->machine, pmu, cpu->socket, cpu->die);
		int fd;

		if (on < 0 || pmu->number < 0 || pmu->number >= SLICE_LIMIT)
			continue;
		fd = raw_counter_open_encoding(site->kernel,
					       (struct counter_site){ family, pmu, on }, &encoding);
		if (fd < 0)
			return error_set(err, -EIO,
					 "cannot count on %s: %s (run 'uncoretop doctor')",
					 pmu->name, strerror(-fd));
		host->fds[probe->slice_count] = fd;
		probe->slices[probe->slice_count++] = (uint8_t)pmu->number;
	}
	return 0;
}

struct cha_probe *cha_probe_open(const struct cha_probe_site *site, struct error *err)
{
	const struct cpu *cpu;
	struct host_probe *host;
	uint64_t address;
	bool exists = false;

	FOR_EACH_PLACE(socket, site->machine->kinds[PLACE_SOCKET])
		exists |= socket->number == site->socket;
	if (!exists) {
		error_fill(err, ERROR_USAGE, "this machine has no socket %d", site->socket);
		return NULL;
	}
	if (check_clflush(site->kernel, err) < 0 || !(cpu = pin(site, err)))
		return NULL;
	host = xcalloc(1, sizeof(*host));
	host->kernel = site->kernel;
	host->probe =
		(struct cha_probe){ .ops = &host_ops, .size = site->size, .socket = site->socket };
	if (region_open(&host->region, site->size, cpu->node, err) < 0 ||
	    (site->physical && region_locate(&host->region, 0, &address, err) < 0) ||
	    open_counters(host, site, cpu, err) < 0) {
		host_free(&host->probe);
		return NULL;
	}
	host->probe.start = (uintptr_t)host->region.start;
	host->probe.doubt = ini_get(&site->platform->ini, SECTION, "doubt");
	return &host->probe;
}
