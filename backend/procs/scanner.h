/* Makes censuses. It blocks, for as long as /proc takes: procs.h runs it on a thread. */
#pragma once

#include "backend/plan/request.h"
#include "backend/platforms/platform.h"
#include "backend/procs/files.h"
#include "backend/procs/process_table.h"

struct scanner;

/* Takes over `kernel` and `files`, even on failure. The rest must outlast it. */
struct scanner *scanner_new(struct kernel *kernel, struct proc_files *files,
			    const struct platform *platform, const struct machine *machine,
			    const struct scope *scope);
/* Counts and places processes on this version of the machine, which must outlast that use. */
void scanner_use_machine(struct scanner *scanner, const struct platform *platform,
			 const struct machine *machine);

void scanner_free(struct scanner *scanner);

/* Reads every process and counter, and lists what `order` asks for. */
void scanner_scan(struct scanner *scanner, const struct scan_request *order,
		  struct process_table *processes);

/* Lists another subject from the last scan. */
void scanner_relist(struct scanner *scanner, const struct scan_request *order,
		    struct process_table *processes);

/* Closes the counters. The next scan has no rates. */
void scanner_rest(struct scanner *scanner);
