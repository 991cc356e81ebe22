/*
 * Retention thins and deletes a folder's older files. A file's age is the time that the newer files
 * cover, so neither a wrong clock nor a long shutdown makes history expire.
 */
#pragma once

#include <stdatomic.h>

#include "backend/base/clock.h"
#include "backend/base/error.h"

#define HOUR_NS (3600 * NS_PER_S)

struct retention {
	int64_t full_rate_ns; /* the age at which thinning starts; the later tiers scale with it */
	int64_t keep_ns;
	int64_t max_bytes;
};

/* Files are deleted whole, so each holds about this fraction of the size or the time allowed. */
enum { LEAST_FILES = 24 };

#define DEFAULT_RETENTION ((struct retention){ 6 * HOUR_NS, HOUR_NS * 24 * 30, INT64_C(1) << 30 })

/* Returns the step to thin a file to, or 0, given the time and the size of all newer files. */
int64_t retention_step_ns(const struct retention *retention, int64_t age_ns, int64_t bytes);

/* The caller sets the fields above `disk_bytes`, and keeps the struct from one run to the next. */
struct retention_job {
	struct retention retention;
	int folder_fd;
	int64_t file_bytes; /* the size at which the recorder starts a new file */
	uint64_t active;    /* This file is being written. It and any later ones are left alone. */
	atomic_bool stop;   /* Any thread may set this to skip the thinning that can wait. */

	int64_t disk_bytes;   /* a lower limit on the size while the disk is nearly full, or 0 */
	struct error failure; /* why the last run left something undone; its code is 0 otherwise */
};

/* Runs a retention_job, which may take seconds. A kill loses nothing that it would keep. */
void retention_run(void *context);
