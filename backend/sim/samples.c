/*
 * Each CPU runs the thread that processes.c gives it, and that thread's samples fall on the
 * functions of culprits.c. Their periods come from the workload, so they agree with the counters.
 */
#include "backend/sim/samples.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "backend/base/clock.h"
#include "backend/sim/cha_probe.h"
#include "backend/sim/culprits.h"
#include "backend/sim/server.h"
#include "backend/sim/sim.h"

/* A ring holds one second of samples. Each node has 2^NODE_BITS bytes of physical addresses. */
enum { DEMO_HZ = 97, RING_BYTES = 32 << 10, SMALL_PAGE_BITS = 12, NODE_BITS = 34 };

/* These are the data sources that Linux reports for Skylake and later (intel/ds.c). */
#define LOAD (PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT))
#define FROM_L3 (LOAD | PERF_MEM_S(LVL, L3) | PERF_MEM_S(LVLNUM, L3))
#define FROM_OTHER_CORE (FROM_L3 | PERF_MEM_S(SNOOP, HITM))
#define FROM_LOCAL_RAM (LOAD | PERF_MEM_S(LVL, LOC_RAM) | PERF_MEM_S(LVLNUM, RAM))
#define FROM_REMOTE_RAM (LOAD | PERF_MEM_S(LVLNUM, RAM) | PERF_MEM_S(REMOTE, REMOTE))
#define STORE (PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, L1))

#define LOCK_CHANCE 0.003 /* the share of a thread's accesses that are to its program's lock */

struct demo_thread {
	const struct place *cpu;
	int pid, tid;
	char program[16];
	const struct culprit *writer; /* what it runs while its socket has a hot slice, or NULL */
};

struct demo_event {
	struct perf_event_attr attr;
	const struct demo_thread *thread; /* NULL if the event can never see a thread run */
	struct perf_event_mmap_page *page;
	bool on;
	double owed; /* the fraction of a sample that is carried over */
};

struct demo_sampler {
	struct kernel kernel; /* It answers only the calls that sampling makes. */
	struct sample_host host;
	struct server *server;
	struct sim_socket socket;
	struct demo_thread *threads; /* for each CPU */
	struct demo_event *events;   /* An event's descriptor is its position. */
	size_t event_count;
	char *cgroup; /* the path of the cgroup that was opened last */
	int64_t opened_ns, age_ns, sampled_ns;
	unsigned short random[3];
};

/* This is what a sample says, apart from its thread, time and period. */
struct demo_sample {
	const struct culprit *culprit;
	uint64_t source;
	double latency;
	bool remote;
};

static struct demo_sampler *demo_of(struct sample_host *host)
{
	return (struct demo_sampler *)(void *)((char *)host - offsetof(struct demo_sampler, host));
}

static double rate_at(const struct demo_sampler *demo, const struct place *place,
		      enum quantity quantity)
{
	const struct workload *workload = &demo->server->workload;

	return workload->rates[workload->rows[place->index] + quantity];
}

static const struct place *busiest_slice(const struct demo_sampler *demo,
					 const struct place *socket)
{
	struct place_range slices = places_in(demo->server->machine, socket, PLACE_CHA);
	const struct place *busiest = slices.first;

	FOR_EACH_PLACE(slice, slices)
		if (rate_at(demo, slice, Q_HITS) > rate_at(demo, busiest, Q_HITS))
			busiest = slice;
	return busiest;
}

/* Returns where an address is in physical memory. The writers' line is put in the hot slice. */
static uint64_t physical_address(const struct demo_sampler *demo, const struct demo_thread *thread,
				 const struct demo_sample *sample, uint64_t address)
{
	const struct machine *machine = demo->server->machine;
	const uint64_t node_mask = (UINT64_C(1) << NODE_BITS) - 1;
	/* A variable that threads share has one home, which is their socket's first node. */
	const struct place *cpu =
		sample->culprit->role == CULPRIT_PLAIN
			? thread->cpu
			: places_in(machine, thread->cpu->socket, PLACE_CPU).first;
	size_t away = sample->remote ? machine->node_count / 2 : 0;
	uint64_t node = ((size_t)cpu->node->number + away) % machine->node_count;
	uint64_t physical =
		node << NODE_BITS | ((address + ((uint64_t)thread->pid << 21)) & node_mask);

	if (sample->culprit == thread->writer) {
		int slice = busiest_slice(demo, thread->cpu->socket)->number;

		for (int i = 0;
		     i < 1 << 16 && cha_hash_slice(&demo->socket.hash, physical) != slice; i++)
			physical += 1 << SMALL_PAGE_BITS;
	}
	return physical;
}

static void write_sample(struct demo_sampler *demo, const struct demo_event *event,
			 const struct demo_sample *sample, double period)
{
	const struct demo_thread *thread = event->thread;
	uint64_t type = event->attr.sample_type;
	uint64_t ip = culprit_code(sample->culprit);
	uint64_t address = culprit_data(sample->culprit, erand48(demo->random));
	const struct {
		uint64_t field, value;
	} fields[] = {
		{ PERF_SAMPLE_IP, ip },
		{ PERF_SAMPLE_TID, (uint64_t)thread->tid << 32 | (uint64_t)thread->pid },
		{ PERF_SAMPLE_TIME, (uint64_t)demo->sampled_ns },
		{ PERF_SAMPLE_ADDR, address },
		{ PERF_SAMPLE_PERIOD, (uint64_t)ceil(period) },
		{ PERF_SAMPLE_CALLCHAIN, 3 },
		{ PERF_SAMPLE_CALLCHAIN, (uint64_t)PERF_CONTEXT_USER },
		{ PERF_SAMPLE_CALLCHAIN, ip },
		{ PERF_SAMPLE_CALLCHAIN, culprit_caller(sample->culprit) },
		{ PERF_SAMPLE_WEIGHT,
		  (uint64_t)(sample->latency * (0.8 + 0.4 * erand48(demo->random))) },
		{ PERF_SAMPLE_DATA_SRC, sample->source },
		{ PERF_SAMPLE_PHYS_ADDR, physical_address(demo, thread, sample, address) },
	};
	struct perf_event_header header = { PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, 8 };
	struct perf_event_mmap_page *page = event->page;
	uint64_t *words = (uint64_t *)(void *)(page + 1);

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++) {
		if (type & fields[i].field) {
			words[(page->data_head + header.size) % RING_BYTES / 8] = fields[i].value;
			header.size += 8;
		}
	}
	memcpy(&words[page->data_head % RING_BYTES / 8], &header, sizeof(header));
	page->data_head += header.size;
}

/* Returns the simulated quantity behind an event from the platforms' [sampling] sections. */
static enum quantity quantity_of(const struct perf_event_attr *attr, enum culprit_cost *cost)
{
	static const struct {
		uint64_t code, mask;
		enum quantity quantity;
		enum culprit_cost cost;
	} codes[] = {
		{ 0xc6, 0xff, Q_FRONTEND, COST_FRONTEND },
		{ 0x5e, 0xff, Q_FRONTEND, COST_FRONTEND },
		{ 0xc3, 0xff, Q_BAD_SPECULATION, COST_SPECULATION },
		{ 0xc5, 0xff, Q_BAD_SPECULATION, COST_SPECULATION },
		{ 0x08a4, 0xffff, Q_BAD_SPECULATION, COST_SPECULATION },
		{ 0x02a4, 0xffff, Q_BACKEND, COST_MEMORY },
		{ 0xd0, 0xfe, Q_MEMORY_BOUND, COST_MEMORY },
		{ 0xc0, 0xfd, Q_RETIRING, COST_CYCLES },
	};

	*cost = attr->sample_type & PERF_SAMPLE_ADDR ? COST_MEMORY : COST_CYCLES;
	for (size_t i = 0; attr->type >= PERF_TYPE_RAW && i < ARRAY_SIZE(codes); i++) {
		if ((attr->config & codes[i].mask) == codes[i].code) {
			*cost = codes[i].cost;
			return codes[i].quantity;
		}
	}
	return Q_CYCLES;
}

/* Makes one sample. `hot` is the chance that the thread is in its function that writes. */
static void make_sample(struct demo_sampler *demo, const struct demo_event *event, double hot,
			double hz)
{
	const struct demo_thread *thread = event->thread;
	const struct culprit *locker = culprit_by_role(thread->program, CULPRIT_LOCKER);
	bool accesses = event->attr.sample_type & PERF_SAMPLE_DATA_SRC;
	double local = rate_at(demo, thread->cpu, Q_LOCAL_READS);
	double remote = rate_at(demo, thread->cpu, Q_REMOTE_READS);
	double loads = local + remote + rate_at(demo, thread->cpu, Q_L3_HITS) / 4;
	double served = erand48(demo->random) * loads;
	enum culprit_cost cost;
	double rate = rate_at(demo, thread->cpu, quantity_of(&event->attr, &cost));
	struct demo_sample sample = {
		.culprit = culprit_by_cost(thread->program, accesses ? COST_MEMORY : cost,
					   erand48(demo->random)),
		.source = served < local ? FROM_LOCAL_RAM : FROM_L3,
		.latency = served < local ? 260 : 75,
	};

	if (erand48(demo->random) < hot)
		sample = (struct demo_sample){ thread->writer, FROM_OTHER_CORE, 310, false };
	else if (accesses && locker && erand48(demo->random) < LOCK_CHANCE)
		sample = (struct demo_sample){ locker, FROM_OTHER_CORE | PERF_MEM_S(LOCK, LOCKED),
					       190, false };
	else if (served >= local && served < local + remote)
		sample = (struct demo_sample){ sample.culprit, FROM_REMOTE_RAM, 430, true };
	/* Only the load event has a latency threshold. */
	if (accesses && event->attr.config1 == 0)
		sample.source = STORE;
	if (sample.culprit)
		write_sample(demo, event, &sample, (accesses ? loads : rate) / hz);
}

/* The first call gives a whole second at once, so that a result never starts out empty. */
static void wait_and_sample(struct sample_host *host, int stop_fd, int timeout_ms)
{
	struct demo_sampler *demo = demo_of(host);
	int64_t now_ns;
	double seconds;

	if (demo->sampled_ns > 0)
		poll(&(struct pollfd){ stop_fd, POLLIN, 0 }, 1, timeout_ms);
	now_ns = demo->sampled_ns > 0 ? MAX(clock_ns(CLOCK_MONOTONIC) - demo->opened_ns, NS_PER_S)
				      : NS_PER_S;
	seconds = fmin(1, (double)(now_ns - demo->sampled_ns) / NS_PER_S);
	sim_set_time(&demo->server->kernel, demo->age_ns + demo->sampled_ns);
	demo->sampled_ns = now_ns;
	for (struct demo_event *event = demo->events; event < demo->events + demo->event_count;
	     event++) {
		double knobs[KNOBS];
		double hz, hot;

		if (!event->on || !event->page || !event->thread)
			continue;
		scenario_knobs(&demo->server->scenario, event->thread->cpu->socket->number,
			       (double)demo->server->workload.now_ns / NS_PER_S, knobs);
		hot = event->thread->writer ? knobs[KNOB_HOT_SLICE] / (knobs[KNOB_HOT_SLICE] + 1)
					    : 0;
		hz = DEMO_HZ * rate_at(demo, event->thread->cpu, Q_BUSY_SECONDS);
		for (event->owed += hz * seconds; event->owed >= 1; event->owed--)
			make_sample(demo, event, hot, hz);
	}
}

static bool is_in_cgroup(struct demo_sampler *demo, int pid)
{
	struct proc_reader reader = { .files = demo->host.files };
	char *line = proc_read(&reader, 1024, "/proc/%d/cgroup", pid);
	const char *wanted = demo->cgroup;
	bool inside = false;

	/* The path that was opened starts with this computer's mount point. */
	for (; line && wanted && !inside; wanted = strchr(wanted + 1, '/')) {
		const char *rest = after_prefix(line + strlen("0::"), wanted);

		inside = rest && (*rest == '/' || *rest == '\n' || strcmp(wanted, "/") == 0);
	}
	text_clear(&reader.text);
	return inside;
}

static int open_event(struct kernel *kernel, const struct perf_event_attr *attr, int pid, int cpu,
		      int leader, unsigned long flags)
{
	struct demo_sampler *demo = (struct demo_sampler *)kernel;
	const struct machine *machine = demo->server->machine;
	const struct demo_thread *thread;
	bool runs;

	(void)leader;
	if (!machine_cpu(machine, cpu))
		return -ENODEV;
	thread = &demo->threads[machine_cpu(machine, cpu) - machine->cpus];
	runs = flags ? is_in_cgroup(demo, thread->pid) : pid < 0 || pid == thread->tid;
	*APPEND(demo->events, demo->event_count) = (struct demo_event){
		.attr = *attr, .thread = runs && thread->pid ? thread : NULL, .owed = 0.5
	};
	return (int)demo->event_count - 1;
}

static int enable_event(struct kernel *kernel, int fd, bool on)
{
	((struct demo_sampler *)kernel)->events[fd].on = on;
	return 0;
}

/* No record is ever lost, so there is nothing to read. */
static ssize_t read_event(struct kernel *kernel, int fd, void *buffer, size_t size)
{
	(void)kernel, (void)fd, (void)buffer, (void)size;
	return 0;
}

static int open_cgroup(struct kernel *kernel, const char *path)
{
	struct demo_sampler *demo = (struct demo_sampler *)kernel;

	free(demo->cgroup);
	demo->cgroup = xstrdup(path);
	return SIM_FIRST_FD;
}

/* Events are freed together with the host. */
static void close_event(struct kernel *kernel, int fd)
{
	(void)kernel, (void)fd;
}

static size_t descriptor_limit(struct kernel *kernel)
{
	return ((struct demo_sampler *)kernel)->server->descriptor_limit;
}

static bool stay(struct kernel *kernel, const struct idset *cpus)
{
	(void)kernel, (void)cpus;
	return true;
}

static int64_t sampled_ns(struct kernel *kernel, clockid_t clock)
{
	(void)clock;
	return ((struct demo_sampler *)kernel)->sampled_ns;
}

static int map_ring(struct sample_host *host, int fd, size_t size,
		    struct perf_event_mmap_page **page)
{
	(void)size;
	*page = demo_of(host)->events[fd].page = xcalloc(1, sizeof(**page) + RING_BYTES);
	(*page)->data_offset = sizeof(**page);
	(*page)->data_size = RING_BYTES;
	return 0;
}

static void unmap_ring(struct sample_host *host, struct perf_event_mmap_page *page)
{
	(void)host;
	free(page);
}

static int redirect(struct sample_host *host, int fd, int owner)
{
	demo_of(host)->events[fd].page = demo_of(host)->events[owner].page;
	return 0;
}

static int node_of(struct sample_host *host, uint64_t address)
{
	(void)host;
	return (int)(address >> NODE_BITS);
}

static void free_host(struct sample_host *host)
{
	struct demo_sampler *demo = demo_of(host);

	symbols_free(host->symbols);
	host->files->ops->free(host->files);
	demo->server->kernel.ops->free(&demo->server->kernel);
	free(demo->threads);
	free(demo->events);
	free(demo->cgroup);
	free(demo);
}

/* Reads from the demo's /proc which threads a process has. Thread N runs on CPU N modulo all. */
static void add_process(struct demo_sampler *demo, int pid)
{
	const struct machine *machine = demo->server->machine;
	struct proc_reader reader = { .files = demo->host.files };
	const char *name = strchr(proc_read(&reader, 1024, "/proc/%d/stat", pid), '(') + 1;
	struct demo_thread thread = { .pid = pid };
	struct text tids = { 0 };
	char path[32];

	snprintf(thread.program, sizeof(thread.program), "%.*s", (int)strcspn(name, ")"), name);
	culprits_start_process(demo->host.symbols, pid, thread.program);
	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	demo->host.files->ops->list(demo->host.files, path, &tids);
	for (size_t i = 0; i < tids.length / sizeof(int); i++) {
		size_t cpu;

		memcpy(&thread.tid, tids.bytes + i * sizeof(int), sizeof(int));
		cpu = (size_t)thread.tid % machine->cpu_count;
		snprintf(path, sizeof(path), "cpu%d", machine->cpus[cpu].id);
		thread.cpu = machine_place(machine, path);
		thread.writer = i < 2 ? culprit_by_role(thread.program, i ? CULPRIT_SECOND_WRITER
									  : CULPRIT_FIRST_WRITER)
				      : NULL;
		demo->threads[cpu] = thread;
	}
	text_clear(&tids);
	text_clear(&reader.text);
}

struct sample_host *sim_sample_host_open(const struct host *host, int64_t age_ns, struct error *err)
{
	static const struct sample_host_ops host_ops = {
		.map = map_ring,
		.unmap = unmap_ring,
		.redirect = redirect,
		.wait = wait_and_sample,
		.node_of = node_of,
		.free = free_host,
	};
	static const struct kernel_ops kernel_ops = {
		.open = open_event,
		.enable = enable_event,
		.read = read_event,
		.open_file = open_cgroup,
		.close = close_event,
		.descriptor_limit = descriptor_limit,
		.move_to = stay,
		.now_ns = sampled_ns,
	};
	struct kernel *simulator = sim_kernel_new(host->spec, err);
	const struct machine *machine;
	struct demo_sampler *demo;
	struct text pids = { 0 };

	if (!simulator)
		return NULL;
	sim_set_time(simulator, 0);
	machine = server_of(simulator)->machine;
	demo = xcalloc(1, sizeof(*demo));
	demo->kernel.ops = &kernel_ops;
	demo->server = server_of(simulator);
	demo->threads = xcalloc(machine->cpu_count, sizeof(*demo->threads));
	demo->opened_ns = clock_ns(CLOCK_MONOTONIC);
	demo->age_ns = age_ns;
	demo->host = (struct sample_host){
		.ops = &host_ops,
		.kernel = &demo->kernel,
		.files = proc_files_simulated(simulator, machine),
		.symbols = symbols_new(NULL),
		.hash = &demo->socket.hash,
		.max_hz = DEMO_HZ,
	};
	sim_socket_demo(&demo->socket,
			places_in(machine, machine->kinds[PLACE_SOCKET].first, PLACE_CHA).count);
	demo->host.files->ops->list(demo->host.files, "/proc", &pids);
	for (size_t at = 0; at < pids.length; at += sizeof(int)) {
		int pid;

		memcpy(&pid, pids.bytes + at, sizeof(pid));
		add_process(demo, pid);
	}
	text_clear(&pids);
	return &demo->host;
}
