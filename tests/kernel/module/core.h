/*
 * A register-level model of the Xeon core PMU, for a guest that has none. It
 * answers the CPUID, MSR and RDPMC instructions of the kernel's built-in
 * driver. Only ever load it in the guest.
 */
#pragma once

#include <linux/types.h>

/* The encodings that stand for fixed counters 0 to 3. */
#define INSTRUCTIONS 0x00c0
#define CYCLES 0x003c
#define REF_CYCLES 0x0300
#define SLOTS 0x0400

/* The bytes of PERF_METRICS, in 255ths of the slots. Ice Lake has the first four. */
enum {
	RETIRING = 85,
	BAD_SPECULATION = 17,
	FRONTEND = 51,
	BACKEND = 102,
	HEAVY = 15,
	MISPREDICTS = 12,
	FETCH_LATENCY = 34,
	MEMORY = 68,
};

struct core_accesses {
	u64 reads, writes, rdpmcs;
};

/* core_start.c */
extern enum generation { IVYBRIDGE, SKYLAKE, ICELAKE, RAPIDS } generation;
extern bool smt;

/* core_registers.c */
bool core_read(u32 msr, u64 *value);
bool core_write(u32 msr, u64 value);
u64 core_rdpmc(int index);
bool core_overflowed(void);
void core_publish_history(void);
struct core_accesses core_accesses_of(int cpu);

/* core_rate.c */
u64 core_rate(int cpu, u64 config, u64 extra);
