/* An event as the kernel is asked for it. Plain data: recordings store it. */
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

/* How `config` is meant: as the PMU's own bits, or as one of perf's portable events. */
enum encoding_type { ENCODING_RAW, ENCODING_HARDWARE, ENCODING_CACHE };

struct encoding {
	char family[48]; /* of PMUs; or the name of an os_counter, which needs nothing else */
	int box;	 /* the number of the one PMU meant, or -1 for the whole family */
	enum encoding_type type;
	uint64_t config[3];
	unsigned int exclude;
	uint32_t counters; /* general counters that it may use, or 0 to go by its unit */
	bool is_gauge;	   /* a reading, not a running count */
};

/* An event of the whole family, with every bit 0. */
struct encoding encoding_of_family(const char *family);

bool encoding_is_os(const struct encoding *encoding);

/* Whether the two count the same thing. */
bool encoding_equal(const struct encoding *a, const struct encoding *b);

/* Replaces a field. False, and no change, if the value is too wide for it. */
bool encoding_set(struct encoding *encoding, const struct pmu_format *format, uint64_t value);
uint64_t encoding_get(const struct encoding *encoding, const struct pmu_format *format);

/* Adds terms such as "event=0x35,umask=1,edge": the family's formats and aliases, and configN. */
int encoding_add_terms(struct encoding *encoding, const struct pmu_family *family,
		       const char *terms, struct error *err);

/* A counting attr for one PMU of the family, with the group read format. */
struct perf_event_attr encoding_attr(const struct encoding *encoding,
				     const struct pmu_family *family, const struct pmu *pmu);

/*
 * Returns the kinds of place that a filter can narrow the event to: root ports if it covers all
 * ports of an IIO stack, devices if it is an IOMMU event with no requester filter, or else none.
 */
unsigned int encoding_splits(const struct pmu_limits *limits, const struct pmu_family *family,
			     const struct encoding *encoding);
