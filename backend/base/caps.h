/*
 * Rights that came with the program's file rather than from its user: file capabilities, or a
 * set-user-ID bit. Where there are none, as for root and under sudo, these calls do nothing.
 */
#pragma once

#include <stdbool.h>

/* Capabilities by number; older headers lack the second. */
enum { BIT_SYS_ADMIN = 21, BIT_PERFMON = 38 };

bool caps_come_from_file(void);

enum caps_mode {
	CAPS_NONE,	/* for good */
	CAPS_SUSPENDED, /* until CAPS_PERF_ONLY */
	CAPS_PERF_ONLY, /* CAP_PERFMON and CAP_SYS_ADMIN, if given; all others go for good */
};

/* For the calling thread, and those that it starts. False, with errno, if the kernel refuses. */
bool caps_keep(enum caps_mode rights);
