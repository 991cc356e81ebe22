/* The registers of each CPU's core PMU. */
#include <linux/math64.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "core.h"

#define GENERAL 8 /* counters; the fixed ones follow */
#define COUNTERS (GENERAL + 4)
#define WRAP BIT_ULL(48)
#define USES_MAX 256

#define USR ARCH_PERFMON_EVENTSEL_USR
#define OS ARCH_PERFMON_EVENTSEL_OS
#define INT ARCH_PERFMON_EVENTSEL_INT
#define ANY ARCH_PERFMON_EVENTSEL_ANY
#define ENABLE ARCH_PERFMON_EVENTSEL_ENABLE

/* One encoding that a CPU has been given, and the counters it was given to. */
struct use {
	u64 config, extra, counters, rate;
};

struct core {
	u64 global_ctrl, status, fixed_ctrl, offcore[2], load_latency, frontend;
	u64 select[COUNTERS], rate[COUNTERS];
	u64 value[COUNTERS], since; /* they held value at the time since */
	bool interrupt;
	struct core_accesses accesses;
};

static DEFINE_PER_CPU(struct core, cores);
static struct use(__percpu *history)[USES_MAX];

/* A counter's bit in the global registers. */
static u64 bit_of(int n)
{
	return BIT_ULL(n < GENERAL ? n : n - GENERAL + INTEL_PMC_IDX_FIXED);
}

static u64 counts(u64 nanoseconds, u64 rate)
{
	return mul_u64_u64_div_u64(nanoseconds, rate, NSEC_PER_SEC);
}

static void advance(struct core *c)
{
	u64 now = ktime_get_mono_fast_ns();

	for (int n = 0; n < COUNTERS; n++) {
		if (!c->rate[n] || !(c->global_ctrl & bit_of(n)))
			continue;
		c->value[n] += counts(now, c->rate[n]) - counts(c->since, c->rate[n]);
		if (c->value[n] >= WRAP) {
			c->value[n] %= WRAP;
			c->status |= bit_of(n);
			c->interrupt |= !!(c->select[n] & INT);
		}
	}
	c->since = now;
}

static void remember(struct use use)
{
	struct use *uses = *this_cpu_ptr(history);

	for (struct use *u = uses; u < uses + USES_MAX; u++)
		if (!u->counters || (u->config == use.config && u->extra == use.extra)) {
			use.counters |= u->counters;
			*u = use;
			return;
		}
}

/* The other register that an event looks at. Both offcore events count as the first. */
static u64 extra_of(struct core *c, u64 *config)
{
	u8 event = *config, first = generation == RAPIDS ? 0x2a : 0xb7;

	if (event == (generation == RAPIDS ? 0x2b : 0xbb)) {
		*config += first - event;
		return c->offcore[1];
	}
	return event == first		? c->offcore[0]
	       : (u16)*config == 0x01cd ? c->load_latency
	       : event == 0xc6		? c->frontend
					: 0;
}

static void select_event(struct core *c, int n, u64 select)
{
	u64 config = select & ~(USR | OS | INT | ENABLE), extra = extra_of(c, &config), rate;

	c->select[n] = select;
	c->rate[n] = 0;
	if (!(select & ENABLE))
		return;
	rate = n < GENERAL && !(u8)config ? 0 : core_rate(smp_processor_id(), config, extra);
	c->rate[n] = rate * (3 * !!(select & USR) + !!(select & OS)) / 4;
	remember((struct use){ config, extra, bit_of(n), rate });
}

static void select_fixed(struct core *c, u64 control)
{
	static const u64 events[] = { INSTRUCTIONS, CYCLES, REF_CYCLES, SLOTS };

	for (int n = 0; n < ARRAY_SIZE(events); n++, control >>= 4)
		select_event(c, GENERAL + n,
			     events[n] | (control & 3 ? ENABLE : 0) | (control & 1 ? OS : 0) |
				     (control & 2 ? USR : 0) | (control & 4 ? ANY : 0) |
				     (control & 8 ? INT : 0));
}

static u64 metrics(struct core *c)
{
	static const u8 bytes[8] = { RETIRING, BAD_SPECULATION, FRONTEND,      BACKEND,
				     HEAVY,    MISPREDICTS,	FETCH_LATENCY, MEMORY };
	u64 value = 0;

	if (c->value[GENERAL + 3])
		memcpy(&value, bytes, generation == RAPIDS ? 8 : 4);
	return value;
}

/* Where a register is kept: in *spare if it is worked out, NULL if it is not the PMU's. */
static u64 *find(struct core *c, u32 msr, u64 *spare)
{
	switch (msr) {
	case MSR_P6_EVNTSEL0 ... MSR_P6_EVNTSEL0 + GENERAL - 1:
		return &c->select[msr - MSR_P6_EVNTSEL0];
	case MSR_IA32_PMC0 ... MSR_IA32_PMC0 + GENERAL - 1:
		return &c->value[msr - MSR_IA32_PMC0];
	case MSR_CORE_PERF_FIXED_CTR0 ... MSR_CORE_PERF_FIXED_CTR3:
		return &c->value[GENERAL + msr - MSR_CORE_PERF_FIXED_CTR0];
	case MSR_OFFCORE_RSP_0 ... MSR_OFFCORE_RSP_1:
		return &c->offcore[msr - MSR_OFFCORE_RSP_0];
	case MSR_CORE_PERF_FIXED_CTR_CTRL:
		return &c->fixed_ctrl;
	case MSR_CORE_PERF_GLOBAL_CTRL:
		return &c->global_ctrl;
	case MSR_CORE_PERF_GLOBAL_STATUS:
		return &c->status;
	case MSR_PEBS_LD_LAT_THRESHOLD:
		return &c->load_latency;
	case MSR_PEBS_FRONTEND:
		return &c->frontend;
	case MSR_CORE_PERF_GLOBAL_OVF_CTRL:
		*spare = 0;
		return spare;
	case MSR_PERF_METRICS:
		*spare = metrics(c);
		return spare;
	case MSR_IA32_PERF_CAPABILITIES: /* full-width writes, and PERF_METRICS */
		*spare = BIT(13) | (generation >= ICELAKE ? BIT(15) : 0);
		return spare;
	default:
		return NULL;
	}
}

bool core_read(u32 msr, u64 *value)
{
	struct core *c = raw_cpu_ptr(&cores);
	u64 spare, *reg = find(c, msr, &spare);

	if (!reg)
		return false;
	guard(irqsave)();
	c->accesses.reads++;
	advance(c);
	*value = *reg;
	return true;
}

bool core_write(u32 msr, u64 value)
{
	struct core *c = raw_cpu_ptr(&cores);
	u64 spare, *reg = find(c, msr, &spare);

	if (!reg)
		return false;
	guard(irqsave)();
	c->accesses.writes++;
	advance(c);
	*reg = value;
	if (reg >= c->value && reg < c->value + COUNTERS)
		*reg %= WRAP;
	else if (reg >= c->select && reg < c->select + GENERAL)
		select_event(c, reg - c->select, value);
	else if (msr == MSR_CORE_PERF_FIXED_CTR_CTRL)
		select_fixed(c, value);
	else if (msr == MSR_CORE_PERF_GLOBAL_OVF_CTRL)
		c->status &= ~value;
	return true;
}

u64 core_rdpmc(int index)
{
	struct core *c = raw_cpu_ptr(&cores);

	guard(irqsave)();
	c->accesses.rdpmcs++;
	advance(c);
	if (index == INTEL_PMC_FIXED_RDPMC_METRICS)
		return metrics(c);
	return c->value[index & INTEL_PMC_FIXED_RDPMC_BASE ? GENERAL + index % 4 : index % GENERAL];
}

/* Whether a counter of this CPU has asked for an interrupt since the last call. */
bool core_overflowed(void)
{
	struct core *c = this_cpu_ptr(&cores);

	advance(c);
	return xchg(&c->interrupt, false);
}

struct core_accesses core_accesses_of(int cpu)
{
	return per_cpu(cores, cpu).accesses;
}
EXPORT_SYMBOL_GPL(core_accesses_of);

static int show_history(struct seq_file *f, void *unused)
{
	int cpu;

	seq_puts(f, "cpu\tconfig\textra\tcounters\trate\n");
	for_each_possible_cpu(cpu)
	{
		struct use *uses = *per_cpu_ptr(history, cpu);

		for (struct use *u = uses; u < uses + USES_MAX && u->counters; u++)
			seq_printf(f, "%d\t%#llx\t%#llx\t%#llx\t%llu\n", cpu, u->config, u->extra,
				   u->counters, u->rate);
	}
	return 0;
}

void core_publish_history(void)
{
	history = __alloc_percpu(sizeof(*history), sizeof(u64));
	if (!history)
		panic("core_model: out of memory");
	proc_create_single("core_model", 0444, NULL, show_history);
}
