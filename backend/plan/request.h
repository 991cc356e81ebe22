/* A request says what to count. It points to nothing else, so it can pass to another thread. */
#pragma once

#include "backend/events/encoding.h"

/* An event with this box number counts the same in every box, so one box per socket is enough. */
enum { BOX_ONE_PER_SOCKET = INT16_MAX };

/* These kinds of place take extra counters, so they are counted only on request. */
#define KINDS_COSTLY (KIND(PLACE_PORT) | KIND(PLACE_DEVICE) | KIND(PLACE_RESCTRL_GROUP))

/* Events of one family that a formula uses together, and that should count at the same time. */
struct event_group {
	size_t *events; /* indexes into the request's events */
	size_t count;
	unsigned int kinds; /* mask of the kinds of place to count for */
	bool always_on;	    /* it counts all the time, unless another event must have its counter */
	bool extra_time;    /* it is never split, and gets more mux slots if there is room */
	bool cpus_only;	    /* its metric has no value for a process or cgroup */
	bool optional;	    /* it is counted only if that takes no time from other events */
};

enum { SLICE_SET_SIZE = 4, SLICE_SET_LIMIT = 8 };

/* These events are counted on one share of a socket's slices. See spread.h. */
struct slice_set {
	size_t events[SLICE_SET_SIZE]; /* indexes into the request's events */
	size_t count;
	int weight;
};

struct request {
	struct encoding *events;
	size_t event_count;
	struct event_group *groups;
	size_t group_count;
	/* Each need lists all the events of one metric. A descriptor limit drops the last needs. */
	struct event_group *needs;
	size_t need_count;
	struct slice_set
		slice_sets[SLICE_SET_LIMIT]; /* The slices count these instead of groups. */
	size_t slice_set_count;
};

/* A scope limits where to count. Empty sets mean every socket, and every CPU not isolated. */
struct scope {
	struct idset cpus;
	struct idset sockets;
	bool user_only; /* threads may be counted only while they are outside the kernel */
};

bool scope_has_socket(const struct scope *scope, int socket);
bool scope_has_cpu(const struct scope *scope, const struct cpu *cpu);

/* Returns ERROR_USAGE if the scope names a socket that does not exist, or only offline CPUs. */
int scope_check(const struct scope *scope, const struct machine *machine, struct error *err);

/* Adds an event if it is new, and returns its index. */
size_t request_event(struct request *request, const struct encoding *encoding);

/* Adds an event to one of the request's groups, unless the group already has it. */
void request_add(struct request *request, struct event_group *group,
		 const struct encoding *encoding);

bool request_equal(const struct request *a, const struct request *b);
void request_free(struct request *request);
