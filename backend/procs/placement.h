/* Which NUMA nodes hold a process's or a cgroup's memory. */
#pragma once

#include "backend/procs/process_table.h"

/* From the text of /proc/PID/numa_maps or of memory.numa_stat; NULL is unavailable. */
struct placement placement_parse(const char *text);
