/* This file says which sources of events this host lacks, and how to add each of them. */
#pragma once

#include "backend/base/text.h"

enum event_source { SOURCE_PERF, SOURCE_INTEL, SOURCE_LIBPFM, EVENT_SOURCES };

struct source_advice {
	const char *name;
	const char *command; /* the shell command that installs it */
};

/* Returns the advice for a source that is not installed, or else NULL. */
const struct source_advice *source_missing(enum event_source source, const char *intel_dir);

/*
 * Returns the folder of Intel's files, which the caller frees. That is `named` if it is not NULL or
 * empty. Otherwise it is the first uncoretop/perfmon that exists in the user's data folder, beside
 * the installed program or in the system's data folders, or else NULL.
 */
char *source_intel_dir(const char *named);
