/* What the files of the diagnosis share. */
#pragma once

#include "backend/doctor/doctor.h"
#include "backend/doctor/privileges.h"

struct doctor_ctx {
	struct kernel *kernel;
	const struct machine *machine;
	const struct platform *platform;
	int64_t watch_ns;
	struct sysfs fs;
	struct privileges privileges;
	struct doctor_report *report;
	const char *subject; /* of the checks being added */
};

/* Adds a check. `remedy` is copied, and may be NULL. */
PRINTF_LIKE(4, 5)
void doctor_note(struct doctor_ctx *ctx, enum verdict verdict, const char *remedy,
		 const char *format, ...);

/* Whether the machine has IIO boxes that this user can count. */
bool check_counts_stacks(const struct doctor_ctx *ctx);

/* Each adds one check, or none where there is nothing to say. */
void check_core(struct doctor_ctx *ctx);
void check_uncore(struct doctor_ctx *ctx);
void check_channels(struct doctor_ctx *ctx);
void check_links(struct doctor_ctx *ctx);
void check_stacks(struct doctor_ctx *ctx);
void check_power(struct doctor_ctx *ctx);
void check_descriptors(struct doctor_ctx *ctx);
