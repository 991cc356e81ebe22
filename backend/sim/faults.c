/* Tests use these calls to change or break a simulated server while it runs. */

#include "backend/sim/server.h"

/* A channel that does not exist has been seen to read about this. It leaves room to count on. */
#define HUGE_COUNT (UINT64_MAX - (UINT64_C(1) << 50))

typedef void change_fn(struct server *server, struct sim_counter *counter, const void *detail);

static void change_boxes_at(struct server *server, const struct place *place, change_fn *change,
			    const void *detail)
{
	for (struct sim_pmu *box = server->boxes[place->index]; box; box = box->next) {
		box_settle(box, &server->workload);
		server_update_box(server, box);
		FOR_EACH_GROUP(leader, box)
			FOR_EACH_MEMBER(member, leader)
				if (change)
					change(server, member, detail);
		box_schedule(box);
	}
}

static void change_boxes(struct server *server, change_fn *change, const void *detail)
{
	server_catch_up(server);
	for (size_t i = 0; i < server->machine->place_count; i++)
		change_boxes_at(server, &server->machine->places[i], change, detail);
}

static struct rival *rival_on(struct server *server, const char *family)
{
	return &server->rivals[machine_family(server->machine, family) - server->machine->families];
}

void sim_set_rival(struct kernel *kernel, const char *family, int counters, enum sim_rival manner)
{
	struct server *server = server_of(kernel);
	struct rival *rival = rival_on(server, family);

	rival->counters = counters;
	rival->manner = manner;
	change_boxes(server, NULL, NULL);
}

void sim_pin_core_event(struct kernel *kernel, uint64_t config)
{
	struct server *server = server_of(kernel);

	rival_on(server, "cpu")->event = config;
	change_boxes(server, NULL, NULL);
}

void sim_add_tsx_force_abort(struct kernel *kernel)
{
	server_of(kernel)->tsx_force_abort = true;
}

void sim_set_watchdog(struct kernel *kernel, bool on)
{
	struct server *server = server_of(kernel);

	server->changes.no_watchdog = !on;
	server->changed = true;
	change_boxes(server, NULL, NULL);
}

static void set_member(struct idset *set, int id, bool member)
{
	idset_add(set, id);
	if (!member)
		set->words[id / 64] ^= UINT64_C(1) << id % 64;
}

/* Returns whether the CPU is its socket's first online one, which owns the uncore events. */
static bool reads_boxes(const struct server *server, const struct place *cpu)
{
	FOR_EACH_PLACE(other, places_in(server->machine, cpu->socket, PLACE_CPU))
		if (other->number < cpu->number &&
		    !idset_has(&server->changes.offline, other->number))
			return false;
	return true;
}

/* When a CPU goes offline, Linux moves its uncore events to another CPU and enables them all. */
static void take_offline(struct server *server, struct sim_counter *counter, const void *detail)
{
	const struct place *gone = detail;
	const struct place *place = counter->box->place;

	if (place->kind == PLACE_CPU)
		counter->lost |= idset_has(&server->changes.offline, place->number);
	else if (place->socket == gone->socket && !server_has_cpu_online(server, gone->socket))
		counter->lost = true;
	else if (place->socket == gone->socket && reads_boxes(server, gone))
		counter->on = true;
}

void sim_set_online(struct kernel *kernel, const char *place, bool online)
{
	struct server *server = server_of(kernel);
	const struct place *whole = machine_place(server->machine, place);

	server_catch_up(server);
	if (whole->kind == PLACE_DEVICE)
		set_member(&server->changes.unplugged, (int)whole->item, !online);
	FOR_EACH_PLACE(cpu, places_in(server->machine, whole, PLACE_CPU))
		set_member(&server->changes.offline, cpu->number, !online);
	if (!online && whole->kind != PLACE_DEVICE)
		change_boxes(server, take_offline, whole);
	workload_refresh(&server->workload);
	server->changed = true;
}

void sim_set_descriptor_limit(struct kernel *kernel, size_t limit)
{
	server_of(kernel)->descriptor_limit = limit;
}

void sim_step_wall_clock(struct kernel *kernel, int64_t by_ns)
{
	server_of(kernel)->wall_step_ns += by_ns;
}

static void spoil_count(struct server *server, struct sim_counter *counter, const void *detail)
{
	enum sim_fault fault = *(const enum sim_fault *)detail;

	(void)server;
	if (fault == SIM_FAULT_BACKWARDS)
		counter->count.sum /= 2;
	if (fault == SIM_FAULT_HUGE)
		counter->error = HUGE_COUNT;
}

void sim_spoil(struct kernel *kernel, const char *place, enum sim_fault fault)
{
	struct server *server = server_of(kernel);
	const struct place *box = machine_place(server->machine, place);

	server_catch_up(server);
	server->dead[box->index] = fault == SIM_FAULT_DEAD;
	change_boxes_at(server, box, spoil_count, &fault);
}
