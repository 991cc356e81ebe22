/* What the planner is asked to count. It stands alone, so that it can go to another thread. */
#pragma once

#include "backend/events/encoding.h"

/* In place of a box's number: an event that is alike in all, so that one a socket will do. */
enum { BOX_ONE_A_SOCKET = INT16_MAX };

/* The kinds of place that take counters of their own. */
#define KINDS_COSTLY (KIND(PLACE_PORT) | KIND(PLACE_DEVICE) | KIND(PLACE_RESCTRL_GROUP))

/* Events of one family that a formula uses together, best counted at the same time. */
struct event_group {
	size_t *events; /* indexes into the request's */
	size_t count;
	unsigned int kinds; /* of place wanted */
	bool always_on;	    /* counts all the time, unless another event must have its counter */
	bool extra_time;    /* stays whole, and takes more time where others can spare it */
	bool cpus_only;	    /* its metric has no value for a process or cgroup */
	bool optional;	    /* only where it costs no other event any time */
};

struct request {
	struct encoding *events;
	size_t event_count;
	struct event_group *groups;
	size_t group_count;
};

/* Where counting is allowed. Zeroed, it is every socket and each CPU that is not quiet. */
struct scope {
	struct idset cpus;
	struct idset sockets;
	bool user_only; /* threads may be counted only while they are outside the kernel */
};

bool scope_has_socket(const struct scope *scope, int socket);
bool scope_has_cpu(const struct scope *scope, const struct cpu *cpu);

/* ERROR_USAGE if it names a socket that the machine lacks, or only CPUs that are not online. */
int scope_check(const struct scope *scope, const struct machine *machine, struct error *err);

/* The index of an event, which is added if it is new. Descriptors are given in this order. */
size_t request_event(struct request *request, const struct encoding *encoding);

/* Adds an event to a need of the request, unless it is there. */
void request_add(struct request *request, struct event_group *need,
		 const struct encoding *encoding);

bool request_equal(const struct request *a, const struct request *b);
void request_free(struct request *request);
