/* The sets of events that one key turns on or off. */
#pragma once

enum { SET_CHA, SET_MEMORY, SET_PCIE, SET_IOMMU, SET_CORES, SET_LINKS, SET_POWER, SETS };

struct event_set {
	const char *name;
	const char *prefixes; /* of the names of its metrics */
};

extern const struct event_set event_sets[SETS];

struct metric;

/* A set, of those with a bit in `sets_off`, that holds the metric or one that it uses; or -1. */
int set_stopping(unsigned int sets_off, const struct metric *metric);
