#include "backend/blame/rings.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "backend/base/clock.h"
#include "backend/blame/sample.h"
#include "backend/kernel/target.h"

/* An ordinary user may lock 516 KiB per CPU, less what other perf tools of theirs have taken. */
enum { LARGE_RING = 512 << 10, SMALL_RING = 128 << 10, LEAST_RING = 16 << 10 };
enum { MOST_LARGE_RINGS = 32 };

/* PERF_FORMAT_LOST is defined here because older headers lack it. */
enum { FORMAT_LOST = 1 << 4 };

/* A caller is in the second frame of a call chain. */
enum { CALLER_FRAMES = 2 };

struct ring {
	const struct cpu *cpu;
	int fd; /* the event that the buffer is mapped from; the CPU's others write to it too */
	struct perf_event_mmap_page *page;
	uint64_t head, tail;
	int64_t time_ns; /* the time of the record at `tail` */
};

struct rings {
	struct sample_host *host;
	const struct machine *machine;
	struct recipe *recipe;
	bool from_exec;
	bool whole_stacks;
	bool counts_lost; /* whether the kernel has PERF_FORMAT_LOST */
	size_t ring_bytes;

	int *fds;
	size_t fd_count;
	struct ring *rings;
	size_t ring_count;
	struct ring **heap;		       /* the rings with records, earliest first */
	uint64_t record[(UINT16_MAX + 1) / 8]; /* a copy of a record that wraps around */
};

/* This is what perf_event_open() takes to choose the threads that an event samples. */
struct sampled_task {
	int pid; /* a thread, a cgroup's descriptor, or -1 for all */
	unsigned long flags;
};

static const struct pmu *pmu_on(const struct pmu_family *family, int cpu)
{
	for (size_t i = 0; i < family->pmu_count; i++)
		for (size_t at = 0; at < family->pmus[i].cpu_count; at++)
			if (family->pmus[i].cpus[at] == cpu)
				return &family->pmus[i];
	return family->pmus;
}

static struct perf_event_attr attr_of(const struct rings *rings, size_t index,
				      struct sampled_task task, int cpu)
{
	const struct recipe *recipe = rings->recipe;
	const struct recipe_event *event = &recipe->events[index];
	const struct pmu_family *family = machine_family(rings->machine, event->encoding.family);
	struct perf_event_attr attr = encoding_attr(&event->encoding, family, pmu_on(family, cpu));
	bool led = index > 0 && event[-1].leads;

	attr.read_format = rings->counts_lost ? FORMAT_LOST : 0;
	attr.disabled = !led;
	attr.enable_on_exec = !led && rings->from_exec;
	attr.inherit = task.pid >= 0 && !task.flags;
	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC;
	if (recipe->user_only)
		target_exclude_kernel(&attr, family);
	if (event->leads)
		return attr;

	attr.sample_type = recipe->sample_type;
	attr.sample_id_all = 1;
	attr.precise_ip = (unsigned int)recipe->precise;
	attr.freq = recipe->period == 0;
	attr.sample_period = recipe->period ? recipe->period : (uint64_t)recipe->hz;
	attr.watermark = 1; /* With no wakeup_watermark, we are woken when a ring is half full. */
	if (recipe->sample_type & PERF_SAMPLE_CALLCHAIN && !rings->whole_stacks)
		attr.sample_max_stack = CALLER_FRAMES;
	/* A halted core counts no cycles, and so the clock that stands in for them skips it too. */
	if (attr.type == PERF_TYPE_SOFTWARE && attr.config == PERF_COUNT_SW_CPU_CLOCK)
		attr.exclude_idle = 1;
	/* The first sampled event also reports what processes map, and when they start and end. */
	if (index == 0 || led) {
		attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = 1;
		attr.mmap_data = !!(recipe->sample_type & PERF_SAMPLE_ADDR);
	}
	return attr;
}

static void close_from(struct rings *rings, size_t first)
{
	struct kernel *kernel = rings->host->kernel;

	while (rings->fd_count > first)
		kernel->ops->close(kernel, rings->fds[--rings->fd_count]);
}

/* Opens all of the recipe's events for one task on one CPU, or else none. */
static int open_events(struct rings *rings, struct sampled_task task, int cpu)
{
	struct kernel *kernel = rings->host->kernel;
	size_t first = rings->fd_count;
	int leader = -1;

	for (size_t i = 0; i < rings->recipe->event_count; i++) {
		struct perf_event_attr attr = attr_of(rings, i, task, cpu);
		int fd = kernel->ops->open(kernel, &attr, task.pid, cpu, leader, task.flags);

		if (fd < 0) {
			close_from(rings, first);
			return fd;
		}
		*APPEND(rings->fds, rings->fd_count) = fd;
		leader = rings->recipe->events[i].leads ? fd : -1;
	}
	return 0;
}

/*
 * Opens the first events. The kernel does not say which attribute it refuses, so this drops
 * attributes in turn: those that need privileges, that older kernels lack, and that need PEBS.
 */
static int negotiate(struct rings *rings, struct sampled_task task, int cpu)
{
	struct recipe *recipe = rings->recipe;
	const uint64_t sample_type = recipe->sample_type;
	int status;

	rings->counts_lost = true;
	while ((status = open_events(rings, task, cpu)) < 0) {
		bool denied = status == -EACCES || status == -EPERM;

		if (denied && !recipe->user_only) {
			recipe->user_only = true;
			recipe->sample_type &= ~(uint64_t)PERF_SAMPLE_PHYS_ADDR;
		} else if (status == -EINVAL && rings->counts_lost) {
			rings->counts_lost = false;
		} else if (status == -EINVAL && recipe->sample_type & PERF_SAMPLE_PHYS_ADDR) {
			recipe->sample_type &= ~(uint64_t)PERF_SAMPLE_PHYS_ADDR;
		} else if ((status == -EINVAL || status == -EOPNOTSUPP) &&
			   recipe->precise > (recipe->keep ? 1 : 0)) {
			recipe->precise--;
			rings->counts_lost = true;
			if (!recipe->user_only)
				recipe->sample_type = sample_type;
		} else {
			break;
		}
	}
	return status;
}

/* Sends the records of an event to the ring's buffer. The first event maps that buffer. */
static int attach(struct rings *rings, struct ring *ring, int fd)
{
	struct sample_host *host = rings->host;
	int status;

	if (ring->page)
		return host->ops->redirect(host, fd, ring->fd);
	ring->fd = fd;
	while ((status = host->ops->map(host, fd, rings->ring_bytes, &ring->page)) == -EPERM &&
	       rings->ring_bytes > LEAST_RING)
		rings->ring_bytes /= 2;
	return status == -EPERM ? -ENOBUFS : status;
}

static int open_task(struct rings *rings, struct sampled_task task)
{
	for (struct ring *ring = rings->rings; ring < rings->rings + rings->ring_count; ring++) {
		size_t first = rings->fd_count;
		int status = first == 0 ? negotiate(rings, task, ring->cpu->id)
					: open_events(rings, task, ring->cpu->id);

		/* The thread has ended, or the CPU has gone offline. */
		if (status == -ESRCH || (status == -ENODEV && first > 0))
			continue;
		for (size_t i = 0; status == 0 && i < rings->recipe->event_count; i++)
			if (!rings->recipe->events[i].leads)
				status = attach(rings, ring, rings->fds[first + i]);
		if (status < 0)
			return status;
	}
	return 0;
}

static int open_target(struct rings *rings, const char *target)
{
	struct sample_host *host = rings->host;
	struct text threads = { 0 };
	char *path;
	int status = 0;

	if (target_is_cgroup(target)) {
		int cgroup;

		path = target_cgroup_path(target);
		cgroup = path ? host->kernel->ops->open_file(host->kernel, path) : -ENOENT;
		free(path);
		if (cgroup < 0)
			return cgroup == -ENOENT ? -ESRCH : cgroup;
		status = open_task(rings, (struct sampled_task){ cgroup, PERF_FLAG_PID_CGROUP });
		host->kernel->ops->close(host->kernel, cgroup);
		return status;
	}
	path = xasprintf("/proc/%s/task", after_prefix(target, "pid"));
	host->files->ops->list(host->files, path, &threads);
	for (size_t at = 0; status == 0 && at < threads.length; at += sizeof(int)) {
		struct sampled_task task = { 0 };

		memcpy(&task.pid, threads.bytes + at, sizeof(int));
		status = open_task(rings, task);
	}
	text_clear(&threads);
	free(path);
	return status;
}

static int open_targets(struct rings *rings, const char *const *targets)
{
	int status = 0;

	if (!targets || !*targets)
		return open_task(rings, (struct sampled_task){ .pid = -1 });
	for (; status == 0 && *targets; targets++)
		if (!machine_target_is_nested(rings->machine, *targets))
			status = open_target(rings, *targets);
	return status == 0 && rings->fd_count == 0 ? -ESRCH : status;
}

static const char *cause_of(int status, const struct recipe *recipe)
{
	switch (-status) {
	case EACCES:
	case EPERM:
		return "permission denied. Without root or CAP_PERFMON you can sample only your own "
		       "processes (-p PID, or -- COMMAND), if perf_event_paranoid is at most 2";
	case ESRCH:
		return "the process or cgroup has ended";
	case EMFILE:
		return "each thread needs a descriptor per CPU, and the limit is too low; use -G, "
		       "-C or -S, or raise ulimit -n";
	case ENOBUFS:
		return "the ring buffers exceed kernel.perf_event_mlock_kb and ulimit -l";
	case EINVAL:
	case ENOENT:
	case EOPNOTSUPP:
		return recipe->keep ? "the kernel offers no load samples (PEBS) here, as in most "
				      "virtual machines"
				    : "the kernel cannot sample this event here";
	default:
		return strerror(-status);
	}
}

struct rings *rings_open(struct sample_host *host, const struct monitor *monitor,
			 struct recipe *recipe, const struct blame_request *request,
			 struct error *err)
{
	const struct machine *machine = monitor->machine;
	struct kernel *kernel = host->kernel;
	struct rings *rings = xcalloc(1, sizeof(*rings));
	int status;

	rings->host = host;
	rings->machine = machine;
	rings->recipe = recipe;
	rings->from_exec = request->from_exec;
	rings->whole_stacks = request->stacks;
	for (size_t i = 0; i < machine->cpu_count; i++)
		if (scope_has_cpu(&request->scope, &machine->cpus[i]))
			APPEND(rings->rings, rings->ring_count)->cpu = &machine->cpus[i];
	rings->heap = xcalloc(rings->ring_count, sizeof(struct ring *));
	/* Only stacks, and samples that come at no set frequency, can fill a small ring quickly. */
	rings->ring_bytes =
		rings->ring_count <= MOST_LARGE_RINGS && (request->stacks || recipe->period)
			? LARGE_RING
			: SMALL_RING;

	kernel->ops->descriptor_limit(kernel); /* This raises the limit. */
	status = open_targets(rings, request->targets);
	/* Some hypervisors offer counters that cannot interrupt. */
	if ((status == -ENOENT || status == -EOPNOTSUPP) && rings->fd_count == 0 &&
	    recipe_use_clock(recipe, monitor))
		status = open_targets(rings, request->targets);
	for (size_t i = 0; status == 0 && !request->from_exec && i < rings->fd_count; i++)
		status = kernel->ops->enable(kernel, rings->fds[i], true);
	if (status == 0)
		return rings;
	error_fill(err, status, "cannot sample %s: %s", recipe->name.bytes,
		   cause_of(status, recipe));
	rings_close(rings);
	return NULL;
}

void rings_close(struct rings *rings)
{
	if (!rings)
		return;
	for (size_t i = 0; i < rings->ring_count; i++)
		if (rings->rings[i].page)
			rings->host->ops->unmap(rings->host, rings->rings[i].page);
	close_from(rings, 0);
	free(rings->fds);
	free(rings->rings);
	free(rings->heap);
	free(rings);
}

uint64_t rings_stop(struct rings *rings)
{
	struct kernel *kernel = rings->host->kernel;
	uint64_t lost = 0;

	for (size_t i = 0; i < rings->fd_count; i++) {
		uint64_t count_and_lost[2];

		kernel->ops->enable(kernel, rings->fds[i], false);
		if (kernel->ops->read(kernel, rings->fds[i], count_and_lost,
				      sizeof(count_and_lost)) == sizeof(count_and_lost))
			lost += count_and_lost[1];
	}
	return lost;
}

/* Returns the record at the ring's tail in one piece, or NULL if there is none. */
static const struct perf_event_header *peek(struct rings *rings, const struct ring *ring)
{
	const char *data = (const char *)ring->page + ring->page->data_offset;
	size_t at = ring->tail & (ring->page->data_size - 1);
	size_t before_end = ring->page->data_size - at;
	const struct perf_event_header *record = (const void *)(data + at);

	if (ring->tail == ring->head)
		return NULL;
	if (record->size <= before_end)
		return record;
	memcpy(rings->record, record, before_end);
	memcpy((char *)rings->record + before_end, data, record->size - before_end);
	return (const void *)rings->record;
}

/* Notes the time of the ring's next record. Returns false if it has none up to `until_ns`. */
static bool has_record(struct rings *rings, struct ring *ring, int64_t until_ns)
{
	const struct perf_event_header *record = peek(rings, ring);

	if (record)
		ring->time_ns = record_time_ns(record);
	return record && ring->time_ns <= until_ns;
}

static void sift_down(struct ring **heap, size_t count, size_t at)
{
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		struct ring *parent = heap[at];

		child += child + 1 < count && heap[child + 1]->time_ns < heap[child]->time_ns;
		if (parent->time_ns <= heap[child]->time_ns)
			return;
		heap[at] = heap[child];
		heap[child] = parent;
	}
}

/* The order matters because a thread may map a file on one CPU, and then run it on another. */
void rings_read(struct rings *rings, int64_t until_ns, record_reader *read, void *context)
{
	size_t count = 0;

	for (struct ring *ring = rings->rings; ring < rings->rings + rings->ring_count; ring++) {
		if (!ring->page)
			continue;
		ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
		if (has_record(rings, ring, until_ns))
			rings->heap[count++] = ring;
	}
	for (size_t at = count / 2; at-- > 0;)
		sift_down(rings->heap, count, at);
	while (count > 0) {
		struct ring *ring = rings->heap[0];
		const struct perf_event_header *record = peek(rings, ring);

		read(context, record, ring->cpu);
		ring->tail += record->size;
		__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
		if (!has_record(rings, ring, until_ns))
			rings->heap[0] = rings->heap[--count];
		sift_down(rings->heap, count, 0);
	}
}
