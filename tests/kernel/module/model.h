/*
 * A register-level model of the Xeon uncore, for a guest that has none.
 * Loaded before intel-uncore.ko, it answers the MSR, PCI configuration and
 * MMIO accesses that the stock driver makes. Only ever load it in the guest.
 */
#pragma once

#include <linux/bits.h>
#include <linux/percpu.h>
#include <linux/types.h>

#define SOCKETS 2

enum platform { IVB, SKX, ICX, SPR, GNR };
extern enum platform platform;

/* Numbered as in Intel's discovery tables. */
enum box_type {
	CHA,
	IIO,
	IRP,
	M2PCIE,
	PCU,
	UBOX,
	IMC,
	M2M,
	UPI,
	M3UPI,
	B2CMI = 16,
	B2UPI = 18,
	BOX_TYPES
};

/* Every register has one 64-bit address, whose top bits say how it is reached. */
#define SPACE_MSR BIT_ULL(60)
#define SPACE_PCI BIT_ULL(61)
#define MSR(socket, n) (SPACE_MSR | (u64)(socket) << 32 | (n))
#define PCI(bus, dev, fn) (SPACE_PCI | (bus) << 20 | (dev) << 15 | (fn) << 12)

/* Physical addresses that nothing in the emulated machine uses. */
#define MMIO_START BIT_ULL(37)
#define MMIO_SOCKET_SIZE BIT_ULL(23)
#define MMIO(socket) (MMIO_START + (socket)*MMIO_SOCKET_SIZE)
#define DISCOVERY_START MMIO(SOCKETS)
#define DISCOVERY_WORDS 2048

/* Offsets of a box's registers from its base. 0 fixed_ctl or filter: none. */
struct layout {
	u16 counters, unit_ctl, ctl, ctl_step, ctr;
	u16 fixed_ctl, fixed_ctr, filter_low, filter_high;
};

struct box_id {
	int socket;
	enum box_type type;
	int index;
};

/* platforms.c */
extern u64 discovery[SOCKETS][DISCOVERY_WORDS];
int build_platform(void);

/* boxes.c */
void add_box(struct box_id id, u64 base, const struct layout *layout);
void add_free_counter(u64 address, u64 rate);
void add_constant(u64 address, u64 value);
bool register_read(u64 address, u64 *value);
bool register_write(u64 address, u64 value);
void publish_history(void);

/* access.c */
void add_root_bus(int number, int socket);
void add_function(u64 address, u16 device_id);
void *must_alloc(size_t size);

/* disturbance.c */
DECLARE_PER_CPU(u64, uncore_reads);
DECLARE_PER_CPU(u64, uncore_writes);
void publish_disturbance(void);

/* rate.c */
u64 filter_in_effect(u64 config, u64 filter);
u64 clock_rate(enum box_type type);
u64 event_rate(struct box_id id, u64 config, u64 filter);
