/* How fast a core counter advances. tests/kernel/expected.awk works out the same figures. */
#include <asm/tsc.h>
#include <linux/perf_event.h>

#include "core.h"

#define FREQUENCY 2000000000ULL

#define IVB BIT(IVYBRIDGE)
#define SKX BIT(SKYLAKE)
#define ICX BIT(ICELAKE)
#define SPR BIT(RAPIDS)
#define ALL (IVB | SKX | ICX | SPR)

#define CMASK(n) ((n) << 24)

enum basis { PERCENT_OF_CYCLES, PARTS_OF_SLOTS /* 255ths */ };

static const struct known {
	unsigned int generations;
	u32 config;
	enum basis basis;
	u32 amount;
} known[] = {
	{ ALL, CYCLES, PERCENT_OF_CYCLES, 100 },
	{ ALL, INSTRUCTIONS, PERCENT_OF_CYCLES, 75 },
	/* Stalls: all, on a load, on an L1, L2 and L3 miss */
	{ ALL, CMASK(4) | 0x04a3, PERCENT_OF_CYCLES, 50 },
	{ IVB, CMASK(6) | 0x06a3, PERCENT_OF_CYCLES, 40 },
	{ SKX | ICX, CMASK(20) | 0x14a3, PERCENT_OF_CYCLES, 40 },
	{ SPR, CMASK(5) | 0x21a6, PERCENT_OF_CYCLES, 40 },
	{ ALL, CMASK(12) | 0x0ca3, PERCENT_OF_CYCLES, 30 },
	{ SPR, CMASK(3) | 0x0347, PERCENT_OF_CYCLES, 30 },
	{ ALL, CMASK(5) | 0x05a3, PERCENT_OF_CYCLES, 22 },
	{ SPR, CMASK(5) | 0x0547, PERCENT_OF_CYCLES, 22 },
	{ ALL & ~IVB, CMASK(6) | 0x06a3, PERCENT_OF_CYCLES, 16 },
	{ SPR, CMASK(9) | 0x0947, PERCENT_OF_CYCLES, 16 },
	/* Slots: all, retired, issued, not delivered, backend */
	{ ICX | SPR, SLOTS, PARTS_OF_SLOTS, 255 },
	{ ICX | SPR, 0x01a4, PARTS_OF_SLOTS, 255 },
	{ ALL, 0x02c2, PARTS_OF_SLOTS, RETIRING },
	{ ALL & ~SPR, 0x010e, PARTS_OF_SLOTS, RETIRING + BAD_SPECULATION },
	{ ALL, 0x019c, PARTS_OF_SLOTS, FRONTEND },
	{ ICX | SPR, 0x02a4, PARTS_OF_SLOTS, BACKEND },
	/* Top-down corrects for recovery cycles, clears and dropped uops. Here there are none. */
	{ IVB, CMASK(1) | 0x030d, PERCENT_OF_CYCLES, 0 },
	{ SKX, 0x010d, PERCENT_OF_CYCLES, 0 },
	{ ICX, CMASK(1) | ARCH_PERFMON_EVENTSEL_EDGE | 0x010d, PERCENT_OF_CYCLES, 0 },
	{ ICX, 0x100d, PERCENT_OF_CYCLES, 0 },
	{ SPR, 0x10ad, PERCENT_OF_CYCLES, 0 },
};

/* The percentage of the time that a CPU is not halted. QEMU numbers siblings 2n and 2n + 1. */
static u64 active(int cpu)
{
	return 80 - 5 * (cpu % 8);
}

static u64 sibling_active(int cpu)
{
	return smt && cpu_online(cpu ^ 1) ? active(cpu ^ 1) : 0;
}

static u64 thread_rate(int cpu, u64 config, u64 extra)
{
	u64 cycles = FREQUENCY * active(cpu) / 100;
	u64 own_cycles = cycles * (200 - sibling_active(cpu)) / 200;
	u64 slots = own_cycles * max(4, 3 + (int)generation);
	u64 crystal = (generation == IVYBRIDGE ? 1000000 : 250000) * active(cpu);

	if (config == REF_CYCLES || (config == 0x013c && generation == RAPIDS))
		return 10 * active(cpu) * tsc_khz;
	if (config == 0x013c)
		return crystal;
	if (config == 0x023c)
		return crystal * (100 - sibling_active(cpu)) / 100;
	if (config == 0x02ec && generation >= ICELAKE)
		return own_cycles;
	for (const struct known *k = known; k < known + ARRAY_SIZE(known); k++)
		if (k->config == config && k->generations & BIT(generation))
			return k->basis == PARTS_OF_SLOTS ? slots * k->amount / 255
							  : cycles * k->amount / 100;
	return cycles * (100 + ((config + 3 * extra) * 0x9e3779b97f4a7c15ULL >> 54)) / 100000;
}

u64 core_rate(int cpu, u64 config, u64 extra)
{
	u64 plain = config & ~ARCH_PERFMON_EVENTSEL_ANY, own = thread_rate(cpu, plain, extra);
	bool clock = plain == CYCLES || plain == REF_CYCLES || plain == 0x013c;

	if (config == plain || generation >= ICELAKE || !sibling_active(cpu))
		return own;
	/* AnyThread. A clock counts once while both siblings are active. */
	return own + thread_rate(cpu ^ 1, plain, extra) -
	       (clock ? own * sibling_active(cpu) / 100 : 0);
}
