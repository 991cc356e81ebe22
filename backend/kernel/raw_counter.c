#include "backend/kernel/raw_counter.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "backend/base/clock.h"
#include "backend/base/text.h"

#define SECTION "alias_probe"

/* A rate takes at least PROBE_READS reads, so that the jitter of a single read matters little. */
enum { PROBE_READS = 32, PROBE_READ_LIMIT = 20000 };

/* The DRAM clock is timed for this long, and two channels must agree this closely. */
enum { CLOCK_PROBE_NS = NS_PER_MS };
#define CLOCK_TOLERANCE 0.005

struct idset probe_neighbours(const struct machine *machine, int cpu)
{
	const struct cpu *home = machine_cpu(machine, cpu);
	struct idset near = { 0 };

	for (size_t i = 0; home && i < machine->cpu_count; i++) {
		const struct cpu *other = &machine->cpus[i];

		if (!other->isolated && other->socket == home->socket && other->die == home->die)
			idset_add(&near, other->id);
	}
	return near;
}

static bool make_attr(struct perf_event_attr *attr, struct counter_site site, const char *terms)
{
	struct encoding encoding = encoding_of_family(site.family->name);
	struct error ignored;

	if (encoding_add_terms(&encoding, site.family, terms, &ignored) < 0)
		return false;
	*attr = encoding_attr(&encoding, site.family, site.pmu);
	return true;
}

int raw_counter_open(struct kernel *kernel, struct counter_site site, const char *terms)
{
	struct perf_event_attr attr;

	if (!make_attr(&attr, site, terms))
		return -EINVAL;
	return kernel->ops->open(kernel, &attr, -1, site.cpu, -1, 0);
}

int raw_counter_open_encoding(struct kernel *kernel, struct counter_site site,
			      const struct encoding *encoding)
{
	struct perf_event_attr attr = encoding_attr(encoding, site.family, site.pmu);

	return kernel->ops->open(kernel, &attr, -1, site.cpu, -1, 0);
}

void probe_group_open(struct kernel *kernel, struct probe_group *group,
		      const struct machine *machine, struct counter_site site,
		      const char *const *events, size_t count, bool pinned)
{
	struct perf_event_attr attr;

	group->near = probe_neighbours(machine, site.cpu);
	while (group->count < count && make_attr(&attr, site, events[group->count])) {
		int leader = group->count > 0 ? group->fds[0] : -1;
		int fd;

		attr.disabled = leader < 0;
		attr.pinned = leader < 0 && pinned;
		fd = kernel->ops->open(kernel, &attr, -1, site.cpu, leader, 0);
		if (fd < 0)
			break;
		group->fds[group->count++] = fd;
	}
	if (group->count < count || kernel->ops->enable(kernel, group->fds[0], true) < 0)
		probe_group_close(kernel, group);
}

enum { UMASK_IOCLK = 0x10, UMASK_BW_IN_PORT0 = 0x20 };

static void open_free_running(struct kernel *kernel, struct probe_group *group,
			      const struct machine *machine, const struct stack_entry *box,
			      int first_umask, int count)
{
	const struct pmu_family *family = machine_family(machine, "uncore_iio_free_running");
	char names[PROBE_GROUP_LIMIT][32];
	const char *events[PROBE_GROUP_LIMIT];

	if (!family || count < 1 || count > PROBE_GROUP_LIMIT)
		return;
	for (int i = 0; i < count; i++) {
		snprintf(names[i], sizeof(names[i]), "event=0xff,umask=%#x", first_umask + i);
		events[i] = names[i];
	}
	for (const struct pmu *pmu = family->pmus; pmu < family->pmus + family->pmu_count; pmu++) {
		int cpu = machine_pmu_cpu(machine, pmu, box->socket, box->die);

		if (pmu->number == box->box && cpu >= 0)
			probe_group_open(kernel, group, machine,
					 (struct counter_site){ family, pmu, cpu }, events,
					 (size_t)count, false);
	}
}

void probe_open_inbound(struct kernel *kernel, struct probe_group *group,
			const struct machine *machine, const struct stack_entry *box,
			int first_part, int count)
{
	open_free_running(kernel, group, machine, box, UMASK_BW_IN_PORT0 + first_part, count);
}

bool probe_iio_ticks(struct kernel *kernel, const struct machine *machine,
		     const struct stack_entry *box)
{
	struct probe_group clock = { 0 };
	struct probe_group_reading first;
	struct probe_group_reading second;
	bool ticks;

	open_free_running(kernel, &clock, machine, box, UMASK_IOCLK, 1);
	ticks = probe_group_read(kernel, &clock, &first) &&
		probe_group_read(kernel, &clock, &second) && second.total > first.total;
	probe_group_close(kernel, &clock);
	return ticks;
}

void probe_group_close(struct kernel *kernel, struct probe_group *group)
{
	while (group->count > 0)
		kernel->ops->close(kernel, group->fds[--group->count]);
}

bool probe_group_read(struct kernel *kernel, const struct probe_group *group,
		      struct probe_group_reading *reading)
{
	uint64_t words[READING_VALUES + PROBE_GROUP_LIMIT];
	size_t size = (READING_VALUES + group->count) * sizeof(*words);

	if (group->count == 0)
		return false;
	kernel->ops->move_to(kernel, &group->near);
	if (kernel->ops->read(kernel, group->fds[0], words, size) != (ssize_t)size)
		return false;
	*reading = (struct probe_group_reading){ .first = words[READING_VALUES],
						 .running_ns = words[READING_RUNNING_NS] };
	for (size_t i = 0; i < group->count; i++)
		reading->total += words[READING_VALUES + i];
	return true;
}

int raw_counter_read(struct kernel *kernel, int fd, struct raw_reading *reading)
{
	uint64_t words[READING_VALUES + 1];
	ssize_t size = kernel->ops->read(kernel, fd, words, sizeof(words));

	if (size != (ssize_t)sizeof(words))
		return size < 0 ? (int)size : -ENODATA;
	*reading = (struct raw_reading){ words[READING_VALUES], words[READING_ENABLED_NS],
					 words[READING_RUNNING_NS] };
	return 0;
}

/*
 * Returns the counter's rate per nanosecond, or 0 if it did not run. It keeps reading instead of
 * sleeping, because the clocks of an idle package stop.
 */
static double rate_of(struct kernel *kernel, int fd, uint64_t length_ns)
{
	struct raw_reading first = { 0 };
	struct raw_reading last = { 0 };

	if (raw_counter_read(kernel, fd, &first) < 0)
		return 0;
	for (int i = 0; i < PROBE_READS || last.running_ns - first.running_ns < length_ns; i++)
		if (i == PROBE_READ_LIMIT || raw_counter_read(kernel, fd, &last) < 0)
			return 0;
	if (last.running_ns <= first.running_ns || last.count < first.count)
		return 0;
	return (double)(last.count - first.count) / (double)(last.running_ns - first.running_ns);
}

/*
 * One PMU counts something rare, and then another is told to count its clock. If both stand for
 * the same registers, the first starts to tick like the clock.
 */
static bool share_registers(struct kernel *kernel, const struct pmu_family *family, int cpu,
			    const struct ini *platform)
{
	int rare = raw_counter_open(kernel, (struct counter_site){ family, &family->pmus[0], cpu },
				    ini_get(platform, SECTION, "rare"));
	int clock = raw_counter_open(kernel, (struct counter_site){ family, &family->pmus[1], cpu },
				     ini_get(platform, SECTION, "clock"));
	bool shared = false;

	if (rare >= 0 && clock >= 0) {
		double ticking = rate_of(kernel, clock, 0);

		shared = ticking > 0 && rate_of(kernel, rare, 0) > ticking / 4;
	}
	if (clock >= 0)
		kernel->ops->close(kernel, clock);
	if (rare >= 0)
		kernel->ops->close(kernel, rare);
	return shared;
}

bool probe_aliasing(struct kernel *kernel, const struct machine *machine,
		    const struct ini *platform)
{
	const char *names = ini_get(platform, SECTION, "families");
	const struct pmu_family *family;
	char name[64];

	if (!next_word(&names, name, sizeof(name)))
		return false;
	family = machine_family(machine, name);
	if (!family || family->pmu_count < 2)
		return false;
	/* A socket whose first link is unconnected shows nothing either way. */
	for (size_t i = 0; i < family->pmus->cpu_count; i++) {
		struct idset near = probe_neighbours(machine, family->pmus->cpus[i]);

		kernel->ops->move_to(kernel, &near);
		if (share_registers(kernel, family, family->pmus->cpus[i], platform))
			return true;
	}
	return false;
}

int probe_dram_mhz(struct kernel *kernel, const struct machine *machine, const struct ini *platform)
{
	const struct pmu_family *family = machine_family(machine, "uncore_imc");
	const char *terms = ini_get(platform, "dram_probe", "clock");
	double first_ghz = 0;

	for (size_t i = 0; terms && family && i < family->pmu_count; i++) {
		const struct pmu *pmu = &family->pmus[i];
		struct counter_site site = { family, pmu, pmu->cpu_count ? pmu->cpus[0] : -1 };
		struct idset near = probe_neighbours(machine, site.cpu);
		double ghz;
		int fd;

		kernel->ops->move_to(kernel, &near);
		fd = raw_counter_open(kernel, site, terms);
		if (fd < 0)
			return 0;
		ghz = rate_of(kernel, fd, CLOCK_PROBE_NS);
		kernel->ops->close(kernel, fd);
		/* The clock of an empty channel stands still. */
		if (first_ghz == 0)
			first_ghz = ghz;
		else if (ghz > 0)
			return fabs(ghz / first_ghz - 1) < CLOCK_TOLERANCE
				       ? (int)lround(500 * (first_ghz + ghz))
				       : 0;
	}
	return 0;
}

void probe_mark_aliased(struct machine *machine, const struct ini *platform)
{
	const char *names = ini_get(platform, SECTION, "families");

	for (size_t i = 0; i < machine->family_count; i++)
		machine->families[i].aliased = has_word(names, machine->families[i].name);
}
