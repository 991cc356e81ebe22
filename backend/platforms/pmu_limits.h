/* How a family of PMUs shares out its counters: a platform file's [unit FAMILY] section. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "backend/base/idset.h"
#include "backend/base/ini.h"

/* Events whose code lies in a range, and whose umask is `umask` unless that is -1. */
struct code_rule {
	unsigned int first;
	unsigned int last;
	int umask;
	double value;
};

/* The first rule that matches an event holds. */
struct code_rules {
	struct code_rule *rules;
	size_t count;
};

struct pmu_limits {
	const char *family;
	int counters;		       /* general ones; 0 for a PMU that never runs out */
	int counters_without_smt;      /* likewise, with Hyper-Threading off */
	struct code_rules constraints; /* the general counters that an event may use, as a mask */
	struct code_rules fixed;       /* the fixed counter that an event can use instead */
	struct code_rules followers; /* top-down metrics: the config of the leader that they need */
	struct code_rules registers; /* how many values of config1 an event can have at once */
	struct code_rules halving;   /* events that leave this many counters usable under SMT */
	struct code_rules limits;    /* the most that an event can count in a second */
	uint64_t filters[4];	     /* fields of config1 that all of a box's events share */
	uint64_t all_ports;	     /* the ch_mask of an event that can be split by root port */
	const char *clock;	     /* an event that ticks in every working box, or NULL */
	const char *traffic;	     /* an event that never counts in an empty box, or NULL */
	const char *socket_clock;    /* a free-running clock that stops with a socket's boxes */
	struct idset absent_boxes;   /* the numbers of boxes that are listed but never there */
	bool phantoms;		     /* the kernel lists boxes that are not there */
};

/* Its strings point into `ini`. */
void pmu_limits_load(struct pmu_limits *unit, const struct ini *ini, const char *family,
		     struct warnings *warnings);
void pmu_limits_clear(struct pmu_limits *unit);

/* The value of the first rule that matches `config`, or else `otherwise`. */
double code_rules_value(const struct code_rules *rules, uint64_t config, double otherwise);
