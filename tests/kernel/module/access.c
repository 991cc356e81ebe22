/* Diverts the driver's MSR, PCI configuration and MMIO accesses to boxes.c. */
#include <linux/kdebug.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/topology.h>
#include <linux/unaligned.h>
#include <linux/xarray.h>

#include "model.h"

void *must_alloc(size_t size)
{
	return kzalloc(size, GFP_KERNEL | __GFP_NOFAIL);
}

/*
 * MSRs. A module's rdmsr and wrmsr calls are bound, as it loads, to whatever
 * pv_ops then holds, so only modules loaded after this one come here.
 */

static struct pv_cpu_ops native;

static u64 local_msr(unsigned int n)
{
	return MSR(topology_physical_package_id(raw_smp_processor_id()), n);
}

static u64 model_read_msr(unsigned int n)
{
	u64 value;

	return register_read(local_msr(n), &value) ? value : native.read_msr(n);
}

static void model_write_msr(unsigned int n, unsigned int low, unsigned int high)
{
	if (!register_write(local_msr(n), (u64)high << 32 | low))
		native.write_msr(n, low, high);
}

static int model_rdmsrl_on_cpu(unsigned int cpu, u32 n, u64 *value)
{
	return register_read(MSR(topology_physical_package_id(cpu), n), value) ? 0 : -EIO;
}

/*
 * PCI. Modelled functions join the emulator's own on its root buses. Each is
 * a fixed header, under whatever registers platforms.c has put on top.
 */

#define EXPRESS_CAP 0x60

static DEFINE_XARRAY(functions); /* address -> device ID */
static struct pci_ops *emulator_ops;

static u64 function_address(struct pci_bus *bus, unsigned int devfn)
{
	return PCI(bus->number, PCI_SLOT(devfn), PCI_FUNC(devfn));
}

static u32 header_dword(u16 device_id, int offset)
{
	switch (offset) {
	case PCI_VENDOR_ID:
		return device_id << 16 | PCI_VENDOR_ID_INTEL;
	case PCI_COMMAND:
		return PCI_STATUS_CAP_LIST << 16;
	case PCI_CLASS_REVISION:
		return PCI_CLASS_SYSTEM_OTHER << 16;
	case PCI_CAPABILITY_LIST:
		return EXPRESS_CAP;
	case EXPRESS_CAP:
		return PCI_EXP_TYPE_RC_END << 20 | 1 << 16 | PCI_CAP_ID_EXP;
	default:
		return 0;
	}
}

static int config_read(struct pci_bus *bus, unsigned int devfn, int offset, int size, u32 *out)
{
	u64 function = function_address(bus, devfn), dword;
	void *id = xa_load(&functions, function);

	if (!id)
		return emulator_ops->read(bus, devfn, offset, size, out);
	if (!register_read(function + (offset & ~3), &dword))
		dword = header_dword(xa_to_value(id), offset & ~3);
	*out = dword >> offset % 4 * 8 & GENMASK_ULL(size * 8 - 1, 0);
	return PCIBIOS_SUCCESSFUL;
}

static int config_write(struct pci_bus *bus, unsigned int devfn, int offset, int size, u32 value)
{
	u64 function = function_address(bus, devfn);

	if (!xa_load(&functions, function))
		return emulator_ops->write(bus, devfn, offset, size, value);
	if (size == 4)
		register_write(function + offset, value);
	return PCIBIOS_SUCCESSFUL;
}

static struct pci_ops model_ops = { .read = config_read, .write = config_write };

static int move_to_node(struct pci_dev *dev, void *socket)
{
	set_dev_node(&dev->dev, *(int *)socket);
	return 0;
}

/* Takes over the emulator's root bus of this number, or else makes one. */
void add_root_bus(int number, int socket)
{
	struct pci_bus *bus = pci_find_bus(0, number);

	if (bus) {
		pci_bus_set_ops(bus, &model_ops);
		to_pci_sysdata(bus)->node = socket;
		pci_walk_bus(bus, move_to_node, &socket);
	} else {
		struct pci_sysdata *sysdata = must_alloc(sizeof(*sysdata));
		struct resource *range = must_alloc(sizeof(*range));
		LIST_HEAD(resources);

		sysdata->node = socket;
		*range = (struct resource){ .start = number,
					    .end = number,
					    .flags = IORESOURCE_BUS };
		pci_add_resource(&resources, range);
		WARN_ON(!pci_create_root_bus(NULL, number, &model_ops, sysdata, &resources));
	}
}

void add_function(u64 address, u16 device_id)
{
	struct pci_bus *bus = pci_find_bus(0, address >> 20 & 0xff);
	unsigned int devfn = address >> 12 & 0xff;
	struct pci_dev *dev = pci_get_slot(bus, devfn);

	if (dev) { /* the emulator's host bridge, at 00:00.0 */
		pci_stop_and_remove_bus_device(dev);
		pci_dev_put(dev);
	}
	xa_store(&functions, address, xa_mk_value(device_id), GFP_KERNEL);
	dev = pci_scan_single_device(bus, devfn);
	if (!WARN_ON(!dev))
		pci_bus_add_device(dev);
}

/*
 * MMIO. Mapping a modelled box yields a non-canonical pointer, so that each
 * readl, readq and writel faults, and is decoded and carried out here.
 * The discovery tables are plain memory.
 */

#define FAULTING BIT_ULL(63)

static bool is_box_pointer(u64 pointer)
{
	return pointer - (FAULTING | MMIO_START) < SOCKETS * MMIO_SOCKET_SIZE;
}

static void *model_ioremap(u64 physical)
{
	if (physical >= DISCOVERY_START)
		return (void *)discovery + (physical - DISCOVERY_START);
	return (void *)(FAULTING | physical);
}

static void model_iounmap(void)
{
}

static unsigned long *gpr(struct pt_regs *r, int n)
{
	unsigned long *by_number[] = { &r->ax,	&r->cx,	 &r->dx,  &r->bx, &r->sp,  &r->bp,
				       &r->si,	&r->di,	 &r->r8,  &r->r9, &r->r10, &r->r11,
				       &r->r12, &r->r13, &r->r14, &r->r15 };

	return by_number[n];
}

/* Carries out a MOV between a general register and a modelled register. */
static bool emulate_mov(struct pt_regs *regs)
{
	const u8 *p = (const u8 *)regs->ip;
	u8 rex = (*p & 0xf0) == 0x40 ? *p++ : 0;
	u8 opcode = *p++, modrm = *p++, mod = modrm >> 6, base = modrm & 7;
	unsigned long *operand = gpr(regs, (modrm >> 3 & 7) | (rex & 4) << 1);
	u64 width = rex & 8 ? U64_MAX : U32_MAX, pointer = 0, value = 0;

	if (opcode != 0x89 && opcode != 0x8b)
		return false;
	if (base == 4) {
		u8 sib = *p++, index = (sib >> 3 & 7) | (rex & 2) << 2;

		base = sib & 7;
		if (index != 4)
			pointer = *gpr(regs, index) << (sib >> 6);
	}
	pointer += *gpr(regs, base | (rex & 1) << 3);
	if (mod == 1) {
		pointer += (s8)*p++;
	} else if (mod == 2) {
		pointer += (s32)get_unaligned_le32(p);
		p += 4;
	}
	if (!is_box_pointer(pointer))
		return false;

	if (opcode == 0x89) {
		register_write(pointer & ~FAULTING, *operand & width);
	} else {
		register_read(pointer & ~FAULTING, &value);
		*operand = value & width;
	}
	regs->ip = (unsigned long)p;
	return true;
}

static int on_fault(struct notifier_block *self, unsigned long kind, void *data)
{
	struct pt_regs *regs = ((struct die_args *)data)->regs;

	return kind == DIE_GPF && !user_mode(regs) && emulate_mov(regs) ? NOTIFY_STOP : NOTIFY_DONE;
}

static struct notifier_block fault_notifier = { .notifier_call = on_fault };

/* Probes on three kernel functions, to run a replacement for our addresses. */

static int divert_if(bool ours, struct pt_regs *regs, void *replacement)
{
	if (ours)
		regs->ip = (unsigned long)replacement;
	return ours;
}

static int at_ioremap(struct kprobe *probe, struct pt_regs *regs)
{
	return divert_if(regs->di >= MMIO_START && regs->di < DISCOVERY_START + sizeof(discovery),
			 regs, model_ioremap);
}

static int at_iounmap(struct kprobe *probe, struct pt_regs *regs)
{
	return divert_if(is_box_pointer(regs->di) || regs->di - (u64)discovery < sizeof(discovery),
			 regs, model_iounmap);
}

static int at_rdmsrl_on_cpu(struct kprobe *probe, struct pt_regs *regs)
{
	u64 unused;

	return divert_if(register_read(MSR(0, (u32)regs->si), &unused), regs, model_rdmsrl_on_cpu);
}

static struct kprobe *probes[] = {
	&(struct kprobe){ .symbol_name = "ioremap", .pre_handler = at_ioremap },
	&(struct kprobe){ .symbol_name = "iounmap", .pre_handler = at_iounmap },
	&(struct kprobe){ .symbol_name = "rdmsrl_on_cpu", .pre_handler = at_rdmsrl_on_cpu },
};

/* There is no exit function: the model lasts as long as the guest. */
static int __init model_init(void)
{
	int error;

	emulator_ops = pci_find_bus(0, 0)->ops;
	pci_lock_rescan_remove();
	error = build_platform();
	pci_unlock_rescan_remove();
	if (error)
		return error;
	if (register_kprobes(probes, ARRAY_SIZE(probes)))
		panic("uncore_model: cannot set its probes");

	register_die_notifier(&fault_notifier);
	native = pv_ops.cpu;
	pv_ops.cpu.read_msr = model_read_msr;
	pv_ops.cpu.write_msr = model_write_msr;
	publish_history();
	publish_disturbance();
	return 0;
}
module_init(model_init);

MODULE_DESCRIPTION("Model of the Xeon uncore, for testing in an emulator");
MODULE_LICENSE("Dual MIT/GPL");
