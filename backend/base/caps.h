/*
 * These functions limit the privileges that the executable grants through file capabilities or a
 * set-user-ID bit. They do nothing if it grants none, which is also the case for root and sudo.
 */
#pragma once

#include <stdbool.h>

/* The capability numbers are defined here because older headers lack CAP_PERFMON. */
enum { BIT_SYS_ADMIN = 21, BIT_PERFMON = 38 };

/* Returns whether the executable gave this process privileges that its user does not have. */
bool caps_come_from_file(void);

enum caps_mode {
	CAPS_NONE,	/* drops every capability permanently */
	CAPS_SUSPENDED, /* disables them until CAPS_PERF_ONLY is set again */
	CAPS_PERF_ONLY, /* keeps CAP_PERFMON and CAP_SYS_ADMIN, and drops the rest permanently */
};

/* Sets the mode of this thread and of those it starts. Returns false, with errno, on failure. */
bool caps_keep(enum caps_mode mode);
