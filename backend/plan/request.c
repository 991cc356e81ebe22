#include "backend/plan/request.h"

#include <errno.h>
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

void request_add(struct request *request, struct need *need, const struct encoding *encoding)
{
	size_t event = request_event(request, encoding);

	for (size_t i = 0; i < need->count; i++)
		if (need->events[i] == event)
			return;
	*APPEND(need->events, need->count) = event;
}

static bool need_equal(const struct need *a, const struct need *b)
{
	return a->count == b->count && (a->kinds & KINDS_COSTLY) == (b->kinds & KINDS_COSTLY) &&
	       a->headline == b->headline && a->long_turn == b->long_turn && a->spare == b->spare &&
	       a->cpus_only == b->cpus_only &&
	       memcmp(a->events, b->events, a->count * sizeof(*a->events)) == 0;
}

bool request_equal(const struct request *a, const struct request *b)
{
	if (a->event_count != b->event_count || a->need_count != b->need_count)
		return false;
	for (size_t i = 0; i < a->event_count; i++)
		if (!encoding_equal(&a->events[i], &b->events[i]))
			return false;
	for (size_t i = 0; i < a->need_count; i++)
		if (!need_equal(&a->needs[i], &b->needs[i]))
			return false;
	return true;
}

void request_free(struct request *request)
{
	if (!request)
		return;
	for (size_t i = 0; i < request->need_count; i++)
		free(request->needs[i].events);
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
	       (idset_is_empty(&scope->cpus) ? !cpu->quiet : idset_has(&scope->cpus, cpu->id));
}

int scope_check(const struct scope *scope, const struct machine *machine, struct error *err)
{
	struct idset sockets = { 0 };

	FOR_EACH_PLACE(socket, machine->kinds[PLACE_SOCKET])
		idset_add(&sockets, socket->number);
	FOR_EACH_ID(socket, &scope->sockets)
		if (!idset_has(&sockets, socket))
			return error_set(err, -EINVAL, "there is no socket %d; the last is %d",
					 socket,
					 machine->kinds[PLACE_SOCKET]
						 .first[machine->kinds[PLACE_SOCKET].count - 1]
						 .number);
	/* A range may span CPUs that are offline. */
	FOR_EACH_ID(cpu, &scope->cpus)
		if (machine_cpu(machine, cpu))
			return 0;
	if (!idset_is_empty(&scope->cpus))
		return error_set(err, -EINVAL, "CPU %d is not online; the last is %d",
				 idset_next(&scope->cpus, 0),
				 machine->cpus[machine->cpu_count - 1].id);
	return 0;
}
