/* Decodes the records that the kernel writes to a ring buffer. */
#pragma once

#include <linux/perf_event.h>

#include "backend/symbols/symbols.h"

/* Every event has these fields, and `sample_id_all`, so that every record has a time. */
#define SAMPLE_BASIC (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

/* A field that the event does not record is 0, except that `period` is then 1. */
struct perf_sample {
	uint64_t ip;
	int pid, tid;
	uint64_t address;
	uint64_t period;
	const uint64_t *chain; /* It points into the record, and includes perf's context markers. */
	size_t chain_length;
	uint64_t latency; /* in core cycles */
	uint64_t source;  /* a union perf_mem_data_src */
	uint64_t physical;
};

/* Returns the time of any record, or 0 if it is too short to have one. */
int64_t record_time_ns(const struct perf_event_header *record);

/* Decodes a PERF_RECORD_SAMPLE of an event with this sample_type. Returns false if it is short. */
bool sample_decode(struct perf_sample *sample, const struct perf_event_header *record,
		   uint64_t sample_type);

/* Applies any other record to the address spaces. Returns how many samples it says were lost. */
uint64_t record_apply(const struct perf_event_header *record, struct symbols *symbols);

/* These flags describe a memory access. */
enum {
	ACCESS_LOAD = 1 << 0,
	ACCESS_STORE = 1 << 1,
	ACCESS_LOCKED = 1 << 2,	  /* the load of an atomic instruction, which also writes */
	ACCESS_LLC_MISS = 1 << 3, /* a load from memory, or from another socket's cache */
	ACCESS_REMOTE = 1 << 4,	  /* a load that another node served */
	ACCESS_HITM = 1 << 5,	  /* a load of a line that another core had modified */
};

/* Returns the flags for a sample's data source. */
unsigned int sample_access(uint64_t source);
