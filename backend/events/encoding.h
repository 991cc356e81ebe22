/* An encoding describes an event to the kernel. It has no pointers, so recordings can store it. */
#pragma once

#include <linux/perf_event.h>

#include "backend/base/error.h"
#include "backend/machine/machine.h"
#include "backend/platforms/pmu_limits.h"

enum {
	EXCLUDE_USER = 1 << 0,
	EXCLUDE_KERNEL = 1 << 1,
	EXCLUDE_HYPERVISOR = 1 << 2,
	EXCLUDE_IDLE = 1 << 3,
	EXCLUDE_HOST = 1 << 4,
	EXCLUDE_GUEST = 1 << 5,
};

#define TRACEPOINT_FAMILY "tracepoint"

/* `config` holds either the PMU's own bits, or the number of one of perf's generic events. */
enum encoding_type { ENCODING_RAW, ENCODING_HARDWARE, ENCODING_CACHE };

struct encoding {
	char family[48]; /* a PMU family, or the name of an os_counter, which needs no config */
	int box;	 /* the number of one PMU, or -1 for the whole family */
	enum encoding_type type;
	uint64_t config[3];
	unsigned int exclude;
	uint32_t counters; /* a mask of the general counters it may use; 0 means the PMU's limits */
	bool is_gauge;	   /* whether it reads a current value instead of a running count */
};

/* Returns an encoding for the whole family, with every config bit 0. */
struct encoding encoding_of_family(const char *family);

bool encoding_is_os(const struct encoding *encoding);

/* Returns true if both encodings count the same thing. */
bool encoding_equal(const struct encoding *a, const struct encoding *b);

/* Replaces a field. Returns false and changes nothing if the value is too wide for it. */
bool encoding_set(struct encoding *encoding, const struct pmu_format *format, uint64_t value);
uint64_t encoding_get(const struct encoding *encoding, const struct pmu_format *format);

/* Adds terms such as "event=0x35,umask=1,edge": the family's formats and aliases, and configN. */
int encoding_add_terms(struct encoding *encoding, const struct pmu_family *family,
		       const char *terms, struct error *err);

/* Returns the attr that counts the event on one PMU of the family, with PERF_FORMAT_GROUP. */
struct perf_event_attr encoding_attr(const struct encoding *encoding,
				     const struct pmu_family *family, const struct pmu *pmu);

/*
 * Returns the kinds of place that a filter can narrow the event to: root ports if it covers all
 * ports of an IIO stack, devices if it is an IOMMU event with no requester filter, or else none.
 */
unsigned int encoding_splits(const struct pmu_limits *limits, const struct pmu_family *family,
			     const struct encoding *encoding);
