/* This file measures uncoretop's own CPU and memory use, which the header shows. */
#include "tui/footprint.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/base/clock.h"

/* The window is just under 3 s, so that it closes on the third one-second interval. */
#define WINDOW_NS (2900 * NS_PER_MS)

double resident_bytes_of(int pid)
{
	char text[128] = "";
	char path[32];
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/statm", pid);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return 0;
	if (read(fd, text, sizeof(text) - 1) < 0)
		*text = '\0';
	close(fd);
	return strtod(strchrnul(text, ' '), NULL) * (double)sysconf(_SC_PAGESIZE);
}

void footprint_count_interrupts(struct footprint *footprint, uint64_t interrupts, int64_t at_ns)
{
	int64_t elapsed_ns = at_ns - footprint->interrupts_ns;

	if (footprint->interrupts_ns && elapsed_ns < WINDOW_NS)
		return;
	/* The process table's count starts again when the machine changes. */
	if (footprint->interrupts_ns && interrupts >= footprint->interrupts)
		footprint->interrupt_rate = (double)(interrupts - footprint->interrupts) *
					    NS_PER_S / (double)elapsed_ns;
	footprint->interrupts = interrupts;
	footprint->interrupts_ns = at_ns;
}

void footprint_update(struct footprint *footprint, int64_t now_ns)
{
	int64_t cpu_ns;

	if (footprint->since_ns && now_ns - footprint->since_ns < WINDOW_NS)
		return;
	cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
	if (footprint->since_ns) {
		footprint->cpu_share = (double)(cpu_ns - footprint->cpu_ns) /
				       (double)(now_ns - footprint->since_ns);
		footprint->resident_bytes = resident_bytes_of(getpid());
	}
	footprint->since_ns = now_ns;
	footprint->cpu_ns = cpu_ns;
}
