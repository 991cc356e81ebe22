/* This builds a machine of any Xeon generation, with its platform and catalogue. */
#pragma once

#include "backend/metrics/catalog.h"

struct generation {
	struct machine *machine;
	const struct platform *platform;
	struct catalog *catalog;
	struct events *events; /* the catalogue's */
};

/* Returns the generations' ids, oldest first, separated by spaces. The caller frees them. */
char *generation_ids(void);

/* The simulator's machine for a platform id. */
struct generation generation_open(const char *id);

/* The lowest CPU model, from `from` on, whose platform has this id; or -1. */
int generation_next_model(const char *id, int from);

/* Returns the same machine under another of the platform's CPU model numbers. */
struct generation generation_open_model(const char *id, int model);

void generation_close(struct generation *generation);
