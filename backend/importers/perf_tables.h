/* This file gets the event tables of the installed perf, by running it or from a cache. */
#pragma once

#include "backend/importers/perf_list.h"

/*
 * Fills a zeroed `list` with perf's events for the machine's CPU and this host's PMUs. Returns 0,
 * -ENOENT if perf is not installed, or another error if it gave no events. Any thread may call
 * this.
 */
int perf_tables_read(struct perf_list *list, const struct machine *machine, struct error *err);
