/*
 * This file parses a [unit FAMILY] section, which describes the counters of a family of PMUs. Each
 * key is named after its field below. A list of rules is EVENT[-EVENT][/UMASK]:VALUE ..., as in:
 *
 *   counters = 4
 *   constraints = 0x36:0 0xa3/0x04:0-3   event 0x36 needs counter 0, and the other one of 0 to 3
 *   fixed = 0xff:0                       event 0xff can use fixed counter 0
 *   limits = 0x04:4.2e8                  event 0x04 cannot count over 4.2e8 per second
 *   clock = UNC_CHA_CLOCKTICKS
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "backend/base/idset.h"
#include "backend/base/ini.h"

/* A rule matches events whose code is in a range, and whose umask is `umask` unless that is -1. */
struct code_rule {
	unsigned int first;
	unsigned int last;
	int umask;
	double value;
};

/* The first rule that matches an event applies. */
struct code_rules {
	struct code_rule *rules;
	size_t count;
};

struct pmu_limits {
	const char *family;
	int counters;		       /* general-purpose counters, or 0 if there is no limit */
	int counters_without_smt;      /* general-purpose counters with Hyper-Threading off */
	struct code_rules constraints; /* the general counters that an event may use, as a mask */
	struct code_rules fixed;       /* the fixed counter that an event can use instead */
	struct code_rules followers;   /* the config of the group leader that an event requires */
	struct code_rules registers;   /* how many values of config1 an event can have at once */
	struct code_rules halving;     /* counters left usable under SMT while an event runs */
	struct code_rules limits;      /* the highest plausible count per second of an event */
	uint64_t filters[4];	       /* fields of config1 that all of a box's events share */
	uint64_t all_ports;	       /* the ch_mask of an event that can be split by root port */
	const char *clock;	       /* an event that ticks in every working box, or NULL */
	const char *traffic;	       /* an event that never counts in an unused box, or NULL */
	const char *socket_clock;  /* a free-running clock that stops when a socket's boxes do */
	struct idset absent_boxes; /* box numbers that the kernel lists but that never exist */
	bool phantoms;		   /* the kernel may list boxes that do not exist */
};

/* Parses the section for `family`. The strings in the result point into `ini`. */
void pmu_limits_load(struct pmu_limits *limits, const struct ini *ini, const char *family,
		     struct warnings *warnings);

/* Returns the value of the first rule that matches `config`, or else `otherwise`. */
double code_rules_value(const struct code_rules *rules, uint64_t config, double otherwise);
