/* An event set is a group of metrics that one key switches on or off. */
#pragma once

enum { SET_CHA, SET_MEMORY, SET_PCIE, SET_IOMMU, SET_CORES, SET_LINKS, SET_POWER, SETS };

struct event_set {
	const char *name;
	const char *prefixes; /* name prefixes of the metrics in the set, separated by spaces */
};

extern const struct event_set event_sets[SETS];

struct metric;

/* Returns a set in the mask `sets_off` that holds `metric` or one of its inputs, or -1. */
int event_set_disabling(unsigned int sets_off, const struct metric *metric);
