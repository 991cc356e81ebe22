/* Counts for one interval as a report would, so that doctor promises nothing that reports lack. */
#pragma once

#include "backend/doctor/doctor.h"

/*
 * Lowers the verdict of each check whose metric has no figure on some socket, and gives the
 * report's own reason. It takes over `kernel`. Returns 0 or -errno.
 */
int trial_run(struct kernel *kernel, int64_t interval_ns, struct doctor_report *report,
	      struct error *err);
