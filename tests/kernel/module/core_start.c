/*
 * Starts the kernel's own core PMU driver a second time, now with a PMU to find.
 * This module must load while the kernel boots (see ../modprobe): later, the
 * driver's start-up code has been freed and the kernel's text is read-only.
 */
#include <asm/apic.h>
#include <asm/text-patching.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/stop_machine.h>
#include <linux/tracepoint.h>

#include "core.h"

enum generation generation;
bool smt;

static void model_cpuid(u32 *eax, u32 *ebx, u32 *ecx, u32 *edx)
{
	bool slots = generation >= ICELAKE;
	u32 version = min(3 + generation, 5);
	u32 counters = slots || !smt ? 8 : 4;

	if (*eax != 0xa)
		return native_cpuid(eax, ebx, ecx, edx);
	*eax = (slots ? 8 : 7) << 24 | 48 << 16 | counters << 8 | version;
	*ebx = 0;
	*ecx = slots ? 0xf : 0;
	*edx = slots ? BIT(15) | 48 << 5 | 4 : 48 << 5 | 3; /* bit 15: no AnyThread */
}

static u64 model_read_msr(u32 n)
{
	u64 value;

	return core_read(n, &value) ? value : native_read_msr(n);
}

static u64 model_read_msr_safe(u32 n, int *error)
{
	u64 value;

	*error = 0;
	return core_read(n, &value) ? value : native_read_msr_safe(n, error);
}

static void model_write_msr(u32 n, u32 low, u32 high)
{
	if (!core_write(n, (u64)high << 32 | low))
		native_write_msr(n, low, high);
}

static int model_write_msr_safe(u32 n, u32 low, u32 high)
{
	return core_write(n, (u64)high << 32 | low) ? 0 : native_write_msr_safe(n, low, high);
}

static void divert(void *from, void *to)
{
	__text_gen_insn(from, JMP32_INSN_OPCODE, from, to, JMP32_INSN_SIZE);
}

/* Built-in code already calls these functions directly, so each becomes a jump. */
static int divert_all(void *unused)
{
	divert(pv_ops.cpu.cpuid, model_cpuid);
	divert(pv_ops.cpu.read_msr, model_read_msr);
	divert(pv_ops.cpu.read_msr_safe, model_read_msr_safe);
	divert(pv_ops.cpu.write_msr, model_write_msr);
	divert(pv_ops.cpu.write_msr_safe, model_write_msr_safe);
	divert(pv_ops.cpu.read_pmc, core_rdpmc);
	return 0;
}

/* An overflow's NMI waits for the next timer interrupt, so that the model adds no timer. */
static void at_timer(void *unused, int vector)
{
	if (core_overflowed())
		__apic_send_IPI_mask(cpumask_of(smp_processor_id()), NMI_VECTOR);
}

static void *symbol(const char *name)
{
	struct kprobe probe = { .symbol_name = "kallsyms_lookup_name" };
	void *(*lookup)(const char *name);

	if (register_kprobe(&probe))
		panic("core_model: cannot look up symbols");
	lookup = (void *)probe.addr;
	unregister_kprobe(&probe);
	if (!lookup(name))
		panic("core_model: the kernel has no %s", name);
	return lookup(name);
}

static void call(const char *name)
{
	void (*function)(void) = symbol(name);

	function();
}

static void add_features(struct cpuinfo_x86 *cpu)
{
	set_cpu_cap(cpu, X86_FEATURE_ARCH_PERFMON);
	set_cpu_cap(cpu, X86_FEATURE_PDCM);
}

/* There is no exit function: the model lasts as long as the guest. */
static int __init core_init(void)
{
	int cpu, model = boot_cpu_data.x86_model;

	if (system_state >= SYSTEM_FREEING_INITMEM)
		return -EBUSY;
	generation = model == 62    ? IVYBRIDGE
		     : model == 85  ? SKYLAKE
		     : model == 106 ? ICELAKE
				    : RAPIDS;
	smt = cpumask_weight(topology_sibling_cpumask(0)) > 1;
	add_features(&boot_cpu_data);
	for_each_online_cpu(cpu) add_features(&cpu_data(cpu));
	core_publish_history();
	stop_machine(divert_all, NULL, NULL);
	tracepoint_probe_register(symbol("__tracepoint_local_timer_entry"), at_timer, NULL);
	call("init_hw_perf_events");
	call("fixup_ht_bug");
	call("lockup_detector_retry_init");
	return 0;
}
module_init(core_init);

MODULE_DESCRIPTION("Model of the Xeon core PMU, for testing in an emulator");
MODULE_LICENSE("Dual MIT/GPL");
