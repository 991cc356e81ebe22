#include "backend/sim/sim.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/clock.h"
#include "backend/sim/server.h"

/* As on a real host, the limit for counters leaves some descriptors spare, which probes use. */
enum { DESCRIPTOR_LIMIT = 1 << 19, SPARE_DESCRIPTORS = 16 };

/* A manual wall clock starts at 2027-01-02 14:02:00 UTC, so that tests see the same times. */
#define MANUAL_EPOCH_NS (INT64_C(1798898520) * NS_PER_S)

void server_catch_up(struct server *server)
{
	if (!server->manual)
		workload_advance(&server->workload, clock_ns(CLOCK_MONOTONIC) - server->origin_ns);
}

void sim_set_time(struct kernel *kernel, int64_t monotonic_ns)
{
	struct server *server = server_of(kernel);

	if (!server->manual)
		server->origin_ns = monotonic_ns - server->workload.now_ns;
	server->manual = true;
	workload_advance(&server->workload, monotonic_ns - server->origin_ns);
}

void sim_set_switch_cost(struct kernel *kernel, int64_t cost_ns)
{
	server_of(kernel)->switch_cost_ns = cost_ns;
}

static int64_t sim_now_ns(struct kernel *kernel, clockid_t clock)
{
	const struct server *server = server_of(kernel);
	bool wall = clock == CLOCK_REALTIME;

	if (clock == CLOCK_THREAD_CPUTIME_ID)
		return server->cpu_ns;
	if (!server->manual)
		return clock_ns(clock) + (wall ? server->wall_step_ns : 0);
	return server->workload.now_ns +
	       (wall ? MANUAL_EPOCH_NS + server->wall_step_ns : server->origin_ns);
}

static struct machine *sim_describe(struct kernel *kernel, struct error *err)
{
	struct server *server = server_of(kernel);

	(void)err;
	server->changed = false;
	return shape_describe(&server->shape, &server->scenario.setup, &server->changes);
}

static bool sim_changed(struct kernel *kernel)
{
	return server_of(kernel)->changed;
}

static int prepare_to_open(struct server *server)
{
	if (!server->platform) {
		server->platform = platform_for(server->machine);
		decoder_init(&server->decoder, server->platform, server->machine);
	}
	server_catch_up(server);
	return server->usage.descriptors < server->descriptor_limit + SPARE_DESCRIPTORS ? 0
											: -EMFILE;
}

static bool is_vacant(const struct descriptor *descriptor)
{
	return !descriptor->counter && !descriptor->file;
}

static int add_descriptor(struct server *server, struct descriptor descriptor)
{
	size_t at = server->first_vacant;

	while (at < server->descriptor_count && !is_vacant(&server->descriptors[at]))
		at++;
	if (at == server->descriptor_count)
		*APPEND(server->descriptors, server->descriptor_count) = descriptor;
	else
		server->descriptors[at] = descriptor;
	server->first_vacant = at + 1;
	if (++server->usage.descriptors > server->usage.most_descriptors)
		server->usage.most_descriptors = server->usage.descriptors;
	return SIM_FIRST_FD + (int)at;
}

static struct descriptor find_descriptor(const struct server *server, int fd)
{
	size_t at = (size_t)fd - SIM_FIRST_FD;

	return at < server->descriptor_count ? server->descriptors[at] : (struct descriptor){ 0 };
}

static int sim_open(struct kernel *kernel, const struct perf_event_attr *attr, int pid, int cpu,
		    int leader_fd, unsigned long flags)
{
	struct server *server = server_of(kernel);
	struct sim_counter *leader = find_descriptor(server, leader_fd).counter;
	struct sim_counter *counter = NULL;
	int status = leader || leader_fd == -1 ? prepare_to_open(server) : -EBADF;

	(void)flags;
	server->usage.opens++;
	if (status == 0)
		status = sim_counter_open(server, attr, pid, cpu, leader, &counter);
	if (status == 0)
		return add_descriptor(server, (struct descriptor){ .counter = counter });
	server->usage.open_errors++;
	return status;
}

static int sim_enable(struct kernel *kernel, int fd, bool on)
{
	struct server *server = server_of(kernel);
	struct sim_counter *counter = find_descriptor(server, fd).counter;

	if (!counter)
		return -EBADF;
	server->usage.ioctls++;
	server->cpu_ns += server->switch_cost_ns;
	server_catch_up(server);
	box_settle(counter->box, &server->workload);
	counter->on = on;
	box_schedule(counter->box);
	return 0;
}

static ssize_t sim_read(struct kernel *kernel, int fd, void *buffer, size_t size)
{
	struct server *server = server_of(kernel);
	const struct sim_counter *counter = find_descriptor(server, fd).counter;

	if (!counter)
		return -EBADF;
	server->usage.reads++;
	server_catch_up(server);
	return sim_counter_read(counter, &server->workload, buffer, size);
}

static int sim_open_file(struct kernel *kernel, const char *path)
{
	struct server *server = server_of(kernel);
	int status = prepare_to_open(server);
	struct sim_file *file;

	if (status < 0)
		return status;
	file = sim_file_open(server, path);
	return file ? add_descriptor(server, (struct descriptor){ .file = file }) : -ENOENT;
}

static ssize_t sim_read_file(struct kernel *kernel, int fd, char *buffer, size_t size, off_t offset)
{
	struct server *server = server_of(kernel);
	struct sim_file *file = find_descriptor(server, fd).file;

	if (!file)
		return -EBADF;
	server->usage.reads++;
	server_catch_up(server);
	if (offset == 0)
		sim_file_write(file, &server->workload);
	if ((size_t)offset >= file->text.length)
		return 0;
	if (size > file->text.length - (size_t)offset)
		size = file->text.length - (size_t)offset;
	memcpy(buffer, file->text.bytes + offset, size);
	return (ssize_t)size;
}

static void sim_close(struct kernel *kernel, int fd)
{
	struct server *server = server_of(kernel);
	struct descriptor descriptor = find_descriptor(server, fd);
	size_t at = (size_t)fd - SIM_FIRST_FD;

	if (is_vacant(&descriptor))
		return;
	server_catch_up(server);
	if (descriptor.counter)
		sim_counter_close(descriptor.counter, &server->workload);
	else
		sim_file_close(descriptor.file);
	server->descriptors[at] = (struct descriptor){ 0 };
	server->usage.descriptors--;
	if (at < server->first_vacant)
		server->first_vacant = at;
}

static size_t sim_descriptor_limit(struct kernel *kernel)
{
	return server_of(kernel)->descriptor_limit;
}

/* A simulated read costs the same from anywhere. */
static bool sim_move_to(struct kernel *kernel, const struct idset *cpus)
{
	(void)kernel;
	(void)cpus;
	return true;
}

static void sim_free(struct kernel *kernel)
{
	struct server *server = server_of(kernel);

	for (size_t i = server->descriptor_count; i-- > 0;)
		sim_close(kernel, SIM_FIRST_FD + (int)i);
	for (size_t i = 0; server->machine && i < server->machine->place_count; i++) {
		for (struct sim_pmu *box; (box = server->boxes[i]); free(box))
			server->boxes[i] = box->next;
	}
	if (server->platform)
		decoder_clear(&server->decoder);
	workload_clear(&server->workload);
	machine_unref(server->machine);
	ini_clear(&server->shape);
	free(server->scenario.phases);
	free(server->descriptors);
	free(server->boxes);
	free(server->rivals);
	free(server->dead);
	free(server->truth_start);
	free(server);
}

static const struct kernel_ops sim_ops = {
	.describe = sim_describe,
	.changed = sim_changed,
	.open = sim_open,
	.enable = sim_enable,
	.read = sim_read,
	.open_file = sim_open_file,
	.read_file = sim_read_file,
	.close = sim_close,
	.descriptor_limit = sim_descriptor_limit,
	.move_to = sim_move_to,
	.now_ns = sim_now_ns,
	.free = sim_free,
};

static int load_spec(struct server *server, const char *spec, struct error *err)
{
	size_t length = strcspn(spec, ":");
	const char *scenario = spec + length + (spec[length] == ':');
	char *id = length ? xstrndup(spec, length) : xstrdup("icx");
	int status = shape_load(&server->shape, id, err);

	free(id);
	return status < 0 ? status
			  : scenario_load(&server->scenario, *scenario ? scenario : "tour", err);
}

struct kernel *sim_kernel_new(const char *spec, struct error *err)
{
	struct server *server = xcalloc(1, sizeof(*server));
	struct machine *machine;

	server->kernel.ops = &sim_ops;
	if (load_spec(server, spec, err) < 0) {
		sim_free(&server->kernel);
		return NULL;
	}
	server->machine = machine = sim_describe(&server->kernel, err);
	machine_index_places(machine);
	workload_init(&server->workload, machine, &server->shape, &server->scenario,
		      &server->changes);
	server->boxes = xcalloc(machine->place_count, sizeof(*server->boxes));
	server->dead = xcalloc(machine->place_count, sizeof(*server->dead));
	server->rivals = xcalloc(machine->family_count, sizeof(*server->rivals));
	server->descriptor_limit = DESCRIPTOR_LIMIT;
	server->origin_ns = clock_ns(CLOCK_MONOTONIC);
	return &server->kernel;
}

struct sim_usage sim_usage(const struct kernel *kernel)
{
	return ((const struct server *)kernel)->usage;
}
