/* What the files of the diagnosis share. */
#pragma once

#include "backend/doctor/doctor.h"
#include "backend/doctor/privileges.h"

struct exam {
	struct kernel *kernel;
	const struct machine *machine;
	const struct platform *platform;
	int64_t watch_ns;
	struct sysfs fs;
	struct privileges privileges;
	struct diagnosis *diagnosis;
	const char *subject; /* of the checks being added */
};

/* Adds a check. `remedy` is copied, and may be NULL. */
PRINTF_LIKE(4, 5)
void exam_note(struct exam *exam, enum verdict verdict, const char *remedy, const char *format,
	       ...);

/* Whether the machine has IIO boxes that this user can count. */
bool exam_counts_stacks(const struct exam *exam);

/* Each adds one check, or none where there is nothing to say. */
void exam_core(struct exam *exam);
void exam_uncore(struct exam *exam);
void exam_channels(struct exam *exam);
void exam_links(struct exam *exam);
void exam_stacks(struct exam *exam);
void exam_power(struct exam *exam);
void exam_descriptors(struct exam *exam);
