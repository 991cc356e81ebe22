/* These declarations are shared by the files that implement the doctor's checks. */
#pragma once

#include "backend/doctor/doctor.h"
#include "backend/machine/sysfs.h"

/* These settings decide whether the kernel lets this process open a counter. */
struct privileges {
	int paranoid; /* kernel.perf_event_paranoid */
	bool is_root;
	bool sys_admin;	     /* CAP_SYS_ADMIN within our user namespace */
	bool perfmon;	     /* CAP_PERFMON within our user namespace */
	bool user_namespace; /* true outside the initial namespace, where perf ignores both */
	bool seccomp;
};

struct denial {
	char *reason;	    /* freed by the caller */
	const char *remedy; /* a shell command, or NULL */
};

struct privileges privileges_read(struct sysfs *fs);

/* Explains why perf_event_open(2) failed with -errno `code` for a per-CPU counter. */
struct denial privileges_explain(const struct privileges *privileges, int code);

/* Returns the command that gains access to root-only files, or NULL if we already have it. */
const char *privileges_root_remedy(const struct privileges *privileges);

struct doctor_ctx {
	struct kernel *kernel;
	const struct machine *machine;
	const struct platform *platform;
	int64_t watch_ns;
	struct sysfs fs;
	struct privileges privileges;
	struct doctor_report *report;
	const char *subject; /* the subject that doctor_note() gives to new checks */
};

/* Adds a check. `remedy` is copied, and may be NULL. */
PRINTF_LIKE(4, 5)
void doctor_note(struct doctor_ctx *ctx, enum verdict verdict, const char *remedy,
		 const char *format, ...);

/* Returns the first OS counter with this name, or NULL. */
const struct os_counter *doctor_os_counter(const struct doctor_ctx *ctx, const char *name);

/* Returns true if the machine has IIO boxes that this user can count. */
bool check_counts_stacks(const struct doctor_ctx *ctx);

/* Each of these adds its checks to the report, or none if the subject does not apply. */
void check_core(struct doctor_ctx *ctx);
void check_uncore(struct doctor_ctx *ctx);
void check_channels(struct doctor_ctx *ctx);
void check_nodes(struct doctor_ctx *ctx);
void check_links(struct doctor_ctx *ctx);
void check_stacks(struct doctor_ctx *ctx);
void check_power(struct doctor_ctx *ctx);
void check_descriptors(struct doctor_ctx *ctx);
