#include "backend/kernel/iio_map_check.h"

#include <stdlib.h>
#include <string.h>

#include "backend/base/clock.h"
#include "backend/base/text.h"
#include "backend/kernel/raw_counter.h"
#include "backend/machine/sysfs.h"

/* A device that has moved less is idle: this much can be in flight, or not yet in its counts. */
enum { BUSY_BYTES = 16 << 20 };

/*
 * A port carries more than its devices count: descriptors, and all of RDMA and DPDK. So far more
 * shows nothing, but far less cannot be.
 */
#define REFUTED_BELOW 0.25
#define CONFIRMED_FROM 0.8
#define CONFIRMED_UP_TO 1.5

/* Bytes per second. The chipset's and the firmware's own functions send far less. */
#define EMPTY_BUS_LIMIT 50e6

/* Buses without devices are read at steps 1, 2, 4 and 8, and then this rarely. */
enum { EMPTY_BUS_STEPS = 16 };

/* A root port and the counts of the devices behind it, or a whole bus that has no device. */
struct witness {
	char *address;
	char *bus;
	int socket;
	size_t used_buses; /* of a bus without devices: how many of its socket have some */
	enum testimony testimony;
	struct probe_group inbound;
	struct os_counter *counters; /* none for a bus without devices */
	size_t counter_count;
	bool behind_switch;
	bool ticks; /* the clock of its box */
	uint64_t claimed_at_start;
	struct probe_group_reading counted_at_start;
};

struct audit {
	struct kernel *kernel;
	struct inbound_counters inbound;
	struct witness *witnesses;
	size_t count;
	unsigned int steps;
	struct sysfs fs;
};

/* What its devices say they have written to memory. False if one of them cannot say. */
static bool read_claims(struct audit *audit, const struct witness *witness, uint64_t *bytes)
{
	*bytes = 0;
	for (size_t i = 0; i < witness->counter_count; i++) {
		const struct os_counter *counter = &witness->counters[i];
		uint64_t value;

		if (!os_counter_parse(counter, sysfs_text(&audit->fs, "%s", counter->path), &value))
			return false;
		*bytes += value * counter->scale;
	}
	return true;
}

static void dismiss(struct audit *audit, struct witness *witness)
{
	probe_group_close(audit->kernel, &witness->inbound);
}

static void start(struct audit *audit, struct witness *witness)
{
	if (!probe_group_read(audit->kernel, &witness->inbound, &witness->counted_at_start) ||
	    !read_claims(audit, witness, &witness->claimed_at_start))
		dismiss(audit, witness);
}

static void gather_counters(struct witness *witness, const struct machine *machine, size_t port)
{
	for (size_t i = 0; i < machine->os_counter_count; i++) {
		const struct os_counter *counter = &machine->os_counters[i];

		if (strcmp(counter->name, "os.device_write") != 0)
			continue;
		for (size_t j = 0; j < machine->device_count; j++)
			if (machine->devices[j].port == (int)port &&
			    strcmp(basename(counter->place), machine->devices[j].address) == 0)
				*APPEND(witness->counters, witness->counter_count) =
					(struct os_counter){
						.path = xstrdup(counter->path),
						.key = xstrdup(counter->key),
						.fields = counter->fields,
						.scale = counter->scale,
					};
	}
}

/* Devices on several buses below one root port have a switch between them. */
static bool has_switch(const struct machine *machine, size_t port)
{
	const char *first = NULL;

	for (size_t i = 0; i < machine->device_count; i++) {
		const char *address = machine->devices[i].address;

		if (machine->devices[i].port != (int)port)
			continue;
		if (!first)
			first = address;
		else if (strncmp(first, address, (size_t)(strrchr(first, ':') - first)) != 0)
			return true;
	}
	return false;
}

static enum testimony earlier_testimony(const struct audit *earlier, const char *address)
{
	for (size_t i = 0; earlier && i < earlier->count; i++)
		if (strcmp(earlier->witnesses[i].address, address) == 0)
			return earlier->witnesses[i].testimony;
	return TESTIMONY_NONE;
}

static struct witness *add_witness(struct audit *audit, const char *bus, const char *address,
				   const struct audit *earlier)
{
	struct witness *witness = APPEND(audit->witnesses, audit->count);

	witness->address = xstrdup(address);
	witness->bus = xstrdup(bus);
	witness->testimony = earlier_testimony(earlier, address);
	return witness;
}

static bool has_devices(const struct machine *machine, const char *bus)
{
	for (size_t i = 0; i < machine->device_count; i++)
		if (strcmp(machine->stacks[machine->devices[i].stack].bus, bus) == 0)
			return true;
	return false;
}

static size_t count_used_buses(const struct machine *machine, int socket)
{
	size_t count = 0;

	for (size_t i = 0; i < machine->stack_count; i++)
		count += machine->stacks[i].socket == socket &&
			 has_devices(machine, machine->stacks[i].bus);
	return count;
}

static void watch_stack(struct audit *audit, const struct machine *machine,
			const struct stack_entry *entry, const struct audit *earlier)
{
	struct witness *witness;

	if (!has_devices(machine, entry->bus)) {
		witness = add_witness(audit, entry->bus, entry->bus, earlier);
		witness->socket = entry->socket;
		witness->used_buses = count_used_buses(machine, entry->socket);
		if (witness->testimony == TESTIMONY_NONE)
			probe_open_inbound(audit->kernel, &witness->inbound, machine, entry, 0,
					   audit->inbound.parts);
		start(audit, witness);
	}
	for (size_t i = 0; i < machine->port_count; i++) {
		const struct port *port = &machine->ports[i];

		if (port->part < 0 || strcmp(machine->stacks[port->stack].bus, entry->bus) != 0)
			continue;
		witness = add_witness(audit, entry->bus, port->address, earlier);
		witness->behind_switch = has_switch(machine, i);
		gather_counters(witness, machine, i);
		if (witness->testimony != TESTIMONY_CONFIRMS && witness->counter_count > 0)
			probe_open_inbound(audit->kernel, &witness->inbound, machine, entry,
					   port->part, 1);
		witness->ticks = witness->inbound.count > 0 &&
				 probe_iio_ticks(audit->kernel, machine, entry);
		start(audit, witness);
	}
}

struct audit *audit_new(struct kernel *kernel, const struct machine *machine,
			const struct ini *platform, const struct stack_table *table,
			struct audit *earlier)
{
	struct audit *audit = xcalloc(1, sizeof(*audit));

	audit->kernel = kernel;
	audit->inbound = stacks_inbound_counters(platform);
	audit->fs.root = "";
	for (size_t i = 0; audit->inbound.bytes_per_count > 0 && i < table->count; i++)
		watch_stack(audit, machine, &table->items[i], earlier);
	audit_free(earlier);
	return audit;
}

void audit_free(struct audit *audit)
{
	if (!audit)
		return;
	for (size_t i = 0; i < audit->count; i++) {
		struct witness *witness = &audit->witnesses[i];

		dismiss(audit, witness);
		for (size_t j = 0; j < witness->counter_count; j++) {
			free(witness->counters[j].path);
			free(witness->counters[j].key);
		}
		free(witness->counters);
		free(witness->address);
		free(witness->bus);
	}
	sysfs_clear(&audit->fs);
	free(audit->witnesses);
	free(audit);
}

/*
 * A refuted port is still watched. Some NICs update their counts only every second or two, so
 * their first step can hold bytes from before the start, and only later traffic shows that.
 */
static void hear(struct audit *audit, struct witness *witness)
{
	const struct probe_group_reading *first = &witness->counted_at_start;
	struct probe_group_reading counted;
	uint64_t claimed;
	double ratio;

	if (!read_claims(audit, witness, &claimed))
		return;
	if (claimed < witness->claimed_at_start) { /* the driver has reset them */
		start(audit, witness);
		return;
	}
	claimed -= witness->claimed_at_start;
	if (claimed < BUSY_BYTES || !probe_group_read(audit->kernel, &witness->inbound, &counted) ||
	    counted.running_ns == first->running_ns)
		return;
	/* A dead box counts nothing whichever bus it serves. */
	if (!witness->ticks && counted.total == first->total)
		return;
	ratio = (double)(counted.total - first->total) * audit->inbound.bytes_per_count /
		(double)claimed;
	/* Peer-to-peer DMA within a switch, as from a disk to a GPU, never reaches the root port.
	 */
	if (ratio < REFUTED_BELOW && !witness->behind_switch) {
		witness->testimony = TESTIMONY_REFUTES;
	} else if (ratio >= CONFIRMED_FROM && ratio <= CONFIRMED_UP_TO) {
		witness->testimony = TESTIMONY_CONFIRMS;
		dismiss(audit, witness);
	}
}

/* Traffic that no device of this bus can have sent shows that the box is another bus's. */
static void check_empty_bus(struct audit *audit, struct witness *witness)
{
	struct probe_group_reading *last = &witness->counted_at_start;
	struct probe_group_reading now;
	double bytes;

	if (!probe_group_read(audit->kernel, &witness->inbound, &now) || now.total < last->total)
		return;
	bytes = (double)(now.total - last->total) * audit->inbound.bytes_per_count;
	if (bytes < BUSY_BYTES)
		return;
	if (bytes * NS_PER_S > EMPTY_BUS_LIMIT * (double)(now.running_ns - last->running_ns)) {
		witness->testimony = TESTIMONY_REFUTES;
		dismiss(audit, witness);
	}
	*last = now;
}

static bool is_busy_empty_bus(const struct witness *witness)
{
	return witness->counter_count == 0 && witness->testimony == TESTIMONY_REFUTES;
}

/*
 * A wrong table moves each used bus's traffic to one other bus. If more empty buses are busy than
 * that can explain, the senders are devices that we do not list, and no other table would fit
 * better.
 */
static bool has_unlisted_senders(const struct audit *audit, const struct witness *empty_bus)
{
	size_t busy = 0;

	for (size_t i = 0; i < audit->count; i++)
		busy += is_busy_empty_bus(&audit->witnesses[i]) &&
			audit->witnesses[i].socket == empty_bus->socket;
	return busy > empty_bus->used_buses;
}

enum testimony audit_testimony(const struct audit *audit, const char *bus)
{
	enum testimony weightiest = TESTIMONY_NONE;

	for (size_t i = 0; i < audit->count; i++) {
		const struct witness *witness = &audit->witnesses[i];

		if (is_busy_empty_bus(witness) && has_unlisted_senders(audit, witness))
			continue;
		if ((!bus || strcmp(witness->bus, bus) == 0) && witness->testimony > weightiest)
			weightiest = witness->testimony;
	}
	return weightiest;
}

static bool discredited(const struct audit *audit)
{
	return audit_testimony(audit, NULL) == TESTIMONY_REFUTES;
}

bool audit_step(struct audit *audit)
{
	bool was_discredited = discredited(audit);
	unsigned int step = ++audit->steps;
	bool empty_buses_due = step % EMPTY_BUS_STEPS == 0 || (step & (step - 1)) == 0;
	bool result = false;

	for (size_t i = 0; i < audit->count; i++) {
		struct witness *witness = &audit->witnesses[i];
		enum testimony before = witness->testimony;

		if (witness->inbound.count == 0)
			continue;
		if (witness->counter_count > 0)
			hear(audit, witness);
		else if (empty_buses_due)
			check_empty_bus(audit, witness);
		result |= witness->testimony != before;
	}
	return result && (was_discredited || discredited(audit));
}

void audit_apply(const struct audit *audit, struct machine *machine)
{
	if (!discredited(audit))
		return;
	for (size_t i = 0; i < machine->stack_count; i++)
		if ((machine->stacks[i].mapping == MAPPING_REGISTERS ||
		     machine->stacks[i].mapping == MAPPING_PAIRED) &&
		    audit_testimony(audit, machine->stacks[i].bus) != TESTIMONY_CONFIRMS)
			stacks_unmap(machine, machine->stacks[i].bus);
}

size_t audit_descriptors(const struct audit *audit)
{
	size_t count = 0;

	for (size_t i = 0; audit && i < audit->count; i++)
		count += audit->witnesses[i].inbound.count;
	return count;
}
