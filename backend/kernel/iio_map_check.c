#include "backend/kernel/iio_map_check.h"

#include <stdlib.h>
#include <string.h>

#include "backend/base/clock.h"
#include "backend/base/text.h"
#include "backend/kernel/raw_counter.h"
#include "backend/machine/sysfs.h"

/* Below this a device counts as idle: so many bytes can be in flight or not yet reported. */
enum { BUSY_BYTES = 16 << 20 };

/*
 * A port may carry more bytes than its drivers report (descriptors, RDMA, DPDK), so a high ratio
 * proves nothing. If it carries under a quarter of them, the mapping is wrong.
 */
#define REFUTED_BELOW 0.25
#define CONFIRMED_FROM 0.8
#define CONFIRMED_UP_TO 1.5

/* This is in bytes per second. The chipset's and the firmware's own functions send far less. */
#define EMPTY_BUS_LIMIT 50e6

/* Buses without devices are read at steps 1, 2, 4 and 8, and then this rarely. */
enum { EMPTY_BUS_STEPS = 16 };

/* One thing to check: a root port against its devices' drivers, or a whole bus with no device. */
struct checked_port {
	char *address;
	char *bus;
	int socket;
	size_t used_buses; /* for an empty bus, how many buses of its socket have devices */
	enum map_result result;
	struct probe_group inbound;
	struct os_counter *counters; /* none for a bus without devices */
	size_t counter_count;
	bool behind_switch;
	bool ticks; /* the clock of its box is running */
	uint64_t reported_at_start;
	struct probe_group_reading counted_at_start;
};

struct map_check {
	struct kernel *kernel;
	struct inbound_counters inbound;
	struct checked_port *ports;
	size_t count;
	unsigned int steps;
	struct sysfs fs;
};

/* Sums the bytes that the drivers report writing to memory. Returns false if a read fails. */
static bool read_reported(struct map_check *check, const struct checked_port *checked,
			  uint64_t *bytes)
{
	*bytes = 0;
	for (size_t i = 0; i < checked->counter_count; i++) {
		const struct os_counter *counter = &checked->counters[i];
		uint64_t value;

		if (!os_counter_parse(counter, sysfs_text(&check->fs, "%s", counter->path), &value))
			return false;
		*bytes += value * counter->scale;
	}
	return true;
}

static void start(struct map_check *check, struct checked_port *checked)
{
	if (!probe_group_read(check->kernel, &checked->inbound, &checked->counted_at_start) ||
	    !read_reported(check, checked, &checked->reported_at_start))
		probe_group_close(check->kernel, &checked->inbound);
}

static void gather_counters(struct checked_port *checked, const struct machine *machine,
			    size_t port)
{
	for (size_t i = 0; i < machine->os_counter_count; i++) {
		const struct os_counter *counter = &machine->os_counters[i];

		if (strcmp(counter->name, "os.device_write") != 0)
			continue;
		for (size_t j = 0; j < machine->device_count; j++)
			if (machine->devices[j].port == (int)port &&
			    strcmp(basename(counter->place), machine->devices[j].address) == 0)
				*APPEND(checked->counters, checked->counter_count) =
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

static struct checked_port *add_port(struct map_check *check, const char *bus, const char *address,
				     const struct map_check *earlier)
{
	struct checked_port *checked = APPEND(check->ports, check->count);

	checked->address = xstrdup(address);
	checked->bus = xstrdup(bus);
	for (size_t i = 0; earlier && i < earlier->count; i++)
		if (strcmp(earlier->ports[i].address, address) == 0)
			checked->result = earlier->ports[i].result;
	return checked;
}

static bool has_devices(const struct machine *machine, const char *bus)
{
	for (size_t i = 0; i < machine->device_count; i++)
		if (strcmp(machine->stacks[machine->devices[i].stack].bus, bus) == 0)
			return true;
	return false;
}

static void watch_stack(struct map_check *check, const struct machine *machine,
			const struct stack_entry *entry, const struct map_check *earlier)
{
	struct checked_port *checked;

	if (!has_devices(machine, entry->bus)) {
		checked = add_port(check, entry->bus, entry->bus, earlier);
		checked->socket = entry->socket;
		for (size_t i = 0; i < machine->stack_count; i++)
			checked->used_buses += machine->stacks[i].socket == entry->socket &&
					       has_devices(machine, machine->stacks[i].bus);
		if (checked->result == MAP_UNCHECKED)
			probe_open_inbound(check->kernel, &checked->inbound, machine, entry, 0,
					   check->inbound.parts);
		start(check, checked);
	}
	for (size_t i = 0; i < machine->port_count; i++) {
		const struct port *port = &machine->ports[i];

		if (port->part < 0 || strcmp(machine->stacks[port->stack].bus, entry->bus) != 0)
			continue;
		checked = add_port(check, entry->bus, port->address, earlier);
		checked->behind_switch = has_switch(machine, i);
		gather_counters(checked, machine, i);
		if (checked->result != MAP_CONFIRMED && checked->counter_count > 0)
			probe_open_inbound(check->kernel, &checked->inbound, machine, entry,
					   port->part, 1);
		checked->ticks = checked->inbound.count > 0 &&
				 probe_iio_ticks(check->kernel, machine, entry);
		start(check, checked);
	}
}

struct map_check *map_check_new(struct kernel *kernel, const struct machine *machine,
				const struct ini *platform, const struct stack_table *table,
				struct map_check *earlier)
{
	struct map_check *check = xcalloc(1, sizeof(*check));

	check->kernel = kernel;
	check->inbound = stacks_inbound_counters(platform);
	check->fs.root = "";
	for (size_t i = 0; check->inbound.bytes_per_count > 0 && i < table->count; i++)
		watch_stack(check, machine, &table->items[i], earlier);
	map_check_free(earlier);
	return check;
}

void map_check_free(struct map_check *check)
{
	if (!check)
		return;
	for (size_t i = 0; i < check->count; i++) {
		struct checked_port *checked = &check->ports[i];

		probe_group_close(check->kernel, &checked->inbound);
		for (size_t j = 0; j < checked->counter_count; j++) {
			free(checked->counters[j].path);
			free(checked->counters[j].key);
		}
		free(checked->counters);
		free(checked->address);
		free(checked->bus);
	}
	sysfs_clear(&check->fs);
	free(check->ports);
	free(check);
}

/*
 * A refuted port is still watched. Some NICs update their counts only every second or two, so
 * their first step can hold bytes from before the start, and only later traffic shows that.
 */
static void check_port(struct map_check *check, struct checked_port *checked)
{
	const struct probe_group_reading *first = &checked->counted_at_start;
	struct probe_group_reading counted;
	uint64_t reported;
	double ratio;

	if (!read_reported(check, checked, &reported))
		return;
	if (reported < checked->reported_at_start) { /* The driver has reset its counts. */
		start(check, checked);
		return;
	}
	reported -= checked->reported_at_start;
	if (reported < BUSY_BYTES ||
	    !probe_group_read(check->kernel, &checked->inbound, &counted) ||
	    counted.running_ns == first->running_ns)
		return;
	/* A dead box counts nothing whichever bus it serves. */
	if (!checked->ticks && counted.total == first->total)
		return;
	ratio = (double)(counted.total - first->total) * check->inbound.bytes_per_count /
		(double)reported;
	/* Peer-to-peer DMA within a switch, as from a disk to a GPU, bypasses the root port. */
	if (ratio < REFUTED_BELOW && !checked->behind_switch) {
		checked->result = MAP_REFUTED;
	} else if (ratio >= CONFIRMED_FROM && ratio <= CONFIRMED_UP_TO) {
		checked->result = MAP_CONFIRMED;
		probe_group_close(check->kernel, &checked->inbound);
	}
}

/* Heavy traffic on a bus with no device shows that the box belongs to another bus. */
static void check_empty_bus(struct map_check *check, struct checked_port *checked)
{
	struct probe_group_reading *last = &checked->counted_at_start;
	struct probe_group_reading now;
	double bytes;

	if (!probe_group_read(check->kernel, &checked->inbound, &now) || now.total < last->total)
		return;
	bytes = (double)(now.total - last->total) * check->inbound.bytes_per_count;
	if (bytes < BUSY_BYTES)
		return;
	if (bytes * NS_PER_S > EMPTY_BUS_LIMIT * (double)(now.running_ns - last->running_ns)) {
		checked->result = MAP_REFUTED;
		probe_group_close(check->kernel, &checked->inbound);
	}
	*last = now;
}

static bool is_busy_empty_bus(const struct checked_port *checked)
{
	return checked->counter_count == 0 && checked->result == MAP_REFUTED;
}

enum map_result map_check_result(const struct map_check *check, const char *bus)
{
	enum map_result highest = MAP_UNCHECKED;

	for (size_t i = 0; i < check->count; i++) {
		const struct checked_port *checked = &check->ports[i];
		size_t busy = 0;

		/*
		 * A wrong table moves each used bus's traffic to one other bus. If more empty buses
		 * are busy than that explains, unlisted devices are the senders.
		 */
		for (size_t j = 0; is_busy_empty_bus(checked) && j < check->count; j++)
			busy += is_busy_empty_bus(&check->ports[j]) &&
				check->ports[j].socket == checked->socket;
		if (busy > checked->used_buses)
			continue;
		if ((!bus || strcmp(checked->bus, bus) == 0) && checked->result > highest)
			highest = checked->result;
	}
	return highest;
}

static bool is_refuted(const struct map_check *check)
{
	return map_check_result(check, NULL) == MAP_REFUTED;
}

bool map_check_step(struct map_check *check)
{
	bool was_refuted = is_refuted(check);
	unsigned int step = ++check->steps;
	bool empty_buses_due = step % EMPTY_BUS_STEPS == 0 || (step & (step - 1)) == 0;
	bool changed = false;

	for (size_t i = 0; i < check->count; i++) {
		struct checked_port *checked = &check->ports[i];
		enum map_result before = checked->result;

		if (checked->inbound.count == 0)
			continue;
		if (checked->counter_count > 0)
			check_port(check, checked);
		else if (empty_buses_due)
			check_empty_bus(check, checked);
		changed |= checked->result != before;
	}
	return changed && (was_refuted || is_refuted(check));
}

void map_check_apply(const struct map_check *check, struct machine *machine)
{
	if (!is_refuted(check))
		return;
	for (size_t i = 0; i < machine->stack_count; i++)
		if ((machine->stacks[i].mapping == MAPPING_REGISTERS ||
		     machine->stacks[i].mapping == MAPPING_PAIRED) &&
		    map_check_result(check, machine->stacks[i].bus) != MAP_CONFIRMED)
			stacks_unmap(machine, machine->stacks[i].bus);
}

size_t map_check_descriptors(const struct map_check *check)
{
	size_t count = 0;

	for (size_t i = 0; check && i < check->count; i++)
		count += check->ports[i].inbound.count;
	return count;
}
