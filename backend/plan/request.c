#include "backend/plan/request.h"

#include <stdlib.h>
#include <string.h>

size_t request_event(struct request *request, const struct encoding *encoding)
{
	size_t event = 0;

	while (event < request->event_count && !encoding_equal(&request->events[event], encoding))
		event++;
	if (event == request->event_count)
		*APPEND(request->events, request->event_count) = *encoding;
	return event;
}

void request_add(struct request *request, struct event_group *group,
		 const struct encoding *encoding)
{
	size_t event = request_event(request, encoding);

	for (size_t i = 0; i < group->count; i++)
		if (group->events[i] == event)
			return;
	*APPEND(group->events, group->count) = event;
}

static bool group_equal(const struct event_group *a, const struct event_group *b)
{
	return a->count == b->count && (a->kinds & KINDS_COSTLY) == (b->kinds & KINDS_COSTLY) &&
	       a->always_on == b->always_on && a->extra_time == b->extra_time &&
	       a->optional == b->optional && a->cpus_only == b->cpus_only &&
	       memcmp(a->events, b->events, a->count * sizeof(*a->events)) == 0;
}

bool request_equal(const struct request *a, const struct request *b)
{
	/* The slice sets follow from the events and groups, if there are any sets at all. */
	if (a->event_count != b->event_count || a->group_count != b->group_count ||
	    a->slice_set_count != b->slice_set_count)
		return false;
	for (size_t i = 0; i < a->event_count; i++)
		if (!encoding_equal(&a->events[i], &b->events[i]))
			return false;
	for (size_t i = 0; i < a->group_count; i++)
		if (!group_equal(&a->groups[i], &b->groups[i]))
			return false;
	return true;
}

void request_free(struct request *request)
{
	if (!request)
		return;
	for (size_t i = 0; i < request->group_count; i++)
		free(request->groups[i].events);
	for (size_t i = 0; i < request->need_count; i++)
		free(request->needs[i].events);
	free(request->groups);
	free(request->needs);
	free(request->events);
	free(request);
}

bool scope_has_socket(const struct scope *scope, int socket)
{
	return idset_is_empty(&scope->sockets) || idset_has(&scope->sockets, socket);
}

bool scope_has_cpu(const struct scope *scope, const struct cpu *cpu)
{
	return scope_has_socket(scope, cpu->socket) &&
	       (idset_is_empty(&scope->cpus) ? !cpu->isolated : idset_has(&scope->cpus, cpu->id));
}

int scope_check(const struct scope *scope, const struct machine *machine, struct error *err)
{
	struct place_range all = machine->kinds[PLACE_SOCKET];
	struct idset sockets = { 0 };

	FOR_EACH_PLACE(socket, all)
		idset_add(&sockets, socket->number);
	FOR_EACH_ID(socket, &scope->sockets)
		if (!idset_has(&sockets, socket))
			return error_set(err, ERROR_USAGE, "there is no socket %d; the last is %d",
					 socket, all.first[all.count - 1].number);
	/* A range may span CPUs that are offline. */
	FOR_EACH_ID(cpu, &scope->cpus)
		if (machine_cpu(machine, cpu))
			return 0;
	if (!idset_is_empty(&scope->cpus))
		return error_set(err, ERROR_USAGE, "CPU %d is not online; the last is %d",
				 idset_next(&scope->cpus, 0),
				 machine->cpus[machine->cpu_count - 1].id);
	return 0;
}
