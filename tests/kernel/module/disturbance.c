/* /proc/disturbance: what each CPU has been made to do since the guest started. */
#include <linux/hardirq.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "core.h"
#include "model.h"

DEFINE_PER_CPU(u64, uncore_reads);
DEFINE_PER_CPU(u64, uncore_writes);

static typeof(core_accesses_of) *core_accesses; /* NULL without the core model */

static int show(struct seq_file *f, void *unused)
{
	u64 now = ktime_get_ns();
	int cpu;

	seq_puts(f, "cpu\tns\tcore_rdmsr\tcore_wrmsr\tcore_rdpmc\tuncore_reads\tuncore_writes"
		    "\tcall_ipis\ttimer_irqs\tnmis\n");
	for_each_possible_cpu(cpu)
	{
		struct core_accesses core =
			core_accesses ? core_accesses(cpu) : (struct core_accesses){};
		const irq_cpustat_t *irqs = &per_cpu(irq_stat, cpu);

		seq_printf(f, "%d\t%llu\t%llu\t%llu\t%llu\t%llu\t%llu\t%u\t%u\t%u\n", cpu, now,
			   core.reads, core.writes, core.rdpmcs, per_cpu(uncore_reads, cpu),
			   per_cpu(uncore_writes, cpu), irqs->irq_call_count, irqs->apic_timer_irqs,
			   irqs->__nmi_count);
	}
	return 0;
}

void publish_disturbance(void)
{
	core_accesses = symbol_get(core_accesses_of);
	proc_create_single("disturbance", 0444, NULL, show);
}
