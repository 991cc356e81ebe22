/* The rings are a recipe's open events, and their ring buffers, of which each CPU has one. */
#pragma once

#include "backend/blame/recipe.h"
#include "backend/blame/sample_host.h"

struct rings;

/* `cpu` is where the record was written. The record is valid only during the call. */
typedef void record_reader(void *context, const struct perf_event_header *record,
			   const struct cpu *cpu);

/*
 * Opens and starts the events. It first reduces the recipe to what this kernel and this user may
 * sample. All the arguments but `request` must outlive the rings. Returns NULL on failure.
 */
struct rings *rings_open(struct sample_host *host, const struct monitor *monitor,
			 struct recipe *recipe, const struct blame_request *request,
			 struct error *err);
void rings_close(struct rings *rings);

/* Passes on the records up to the time `until_ns`, from all CPUs, in the order of their times. */
void rings_read(struct rings *rings, int64_t until_ns, record_reader *read, void *context);

/* Stops the events. Returns how many records they lost in all, or 0 before Linux 6.0. */
uint64_t rings_stop(struct rings *rings);
