/* The scanner builds process tables. It blocks on /proc, so procs.c runs it on a thread. */
#pragma once

#include "backend/plan/planner.h"
#include "backend/procs/files.h"
#include "backend/procs/process_table.h"

struct scanner;

/* Takes ownership of `kernel` and `files`. The other arguments must outlive the scanner. */
struct scanner *scanner_new(struct kernel *kernel, struct proc_files *files,
			    const struct platform *platform, struct machine *machine,
			    const struct scope *scope);
void scanner_free(struct scanner *scanner);

/* Switches to a new description of the machine, as after hotplug, and reopens the counters. */
void scanner_use_machine(struct scanner *scanner, const struct platform *platform,
			 struct machine *machine);

/* Reads every process and counter, and fills the table with the requested rows. */
void scanner_scan(struct scanner *scanner, const struct scan_request *request,
		  struct process_table *processes);

/* Fills the table for a different filter, from the data of the last scan. */
void scanner_relist(struct scanner *scanner, const struct scan_request *request,
		    struct process_table *processes);

/* Closes the counters. The next scan has no rates. */
void scanner_pause(struct scanner *scanner);
