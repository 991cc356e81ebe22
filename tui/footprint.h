/* The footprint is the CPU time and memory that uncoretop uses, and the interrupts it causes. */
#pragma once

#include <stdint.h>

struct footprint {
	double cpu_share;      /* the fraction of one CPU used in the last few seconds */
	double resident_bytes; /* 0 until the first measurement is complete */
	int64_t since_ns;
	int64_t cpu_ns;
	double interrupt_rate; /* per second, over all CPUs; 0 until it is measured */
	uint64_t interrupts;
	int64_t interrupts_ns;
};

/* Measures again if about three seconds have passed, so it is cheap to call for every frame. */
void footprint_update(struct footprint *footprint, int64_t now_ns);

/* Updates the rate of interrupts as often, given that there had been `interrupts` by `at_ns`. */
void footprint_count_interrupts(struct footprint *footprint, uint64_t interrupts, int64_t at_ns);

/* Returns a process's resident set size in bytes, or 0 if /proc has none for it. */
double resident_bytes_of(int pid);
