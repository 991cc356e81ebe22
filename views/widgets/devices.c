/* Names PCIe stacks, root ports and devices, and picks the metrics for their traffic. */
#include "views/widgets/devices.h"

#include <math.h>

/* A stack with no known device is listed once it moves this many bytes per second. */
#define NOTABLE_BYTES_PER_SECOND 1e6

struct dma_metrics dma_metrics_of(const struct view_context *context)
{
	if (view_has_for(context, "pcie.in.read", KIND(PLACE_STACK)))
		return (struct dma_metrics){ "pcie.in.read", "pcie.in.write", true };
	return (struct dma_metrics){ "device.read", "device.write", false };
}

static struct meter busier_direction(const struct view_context *context, const char *read,
				     const char *write, const struct place *place)
{
	bool writes = view_number(context, write, place) > view_number(context, read, place);

	return (struct meter){
		.metric = writes ? write : read,
		.ceiling = "pcie.capacity",
		.role = writes ? ROLE_WRITE : ROLE_READ,
	};
}

struct meter dma_meter(const struct view_context *context, const struct place *place)
{
	struct dma_metrics dma = dma_metrics_of(context);

	return busier_direction(context, dma.read, dma.write, place);
}

struct meter link_use_meter(const struct view_context *context, const struct place *place)
{
	if (!value_ok(view_value(context, "_pcie.to_device", place)) ||
	    !value_ok(view_value(context, "_pcie.from_device", place)))
		return dma_meter(context, place);
	return busier_direction(context, "_pcie.to_device", "_pcie.from_device", place);
}

double dma_rate(const struct view_context *context, const struct place *place)
{
	return fmax(view_number(context, dma_meter(context, place).metric, place), 0);
}

struct place_range devices_in(const struct view_context *context, const struct place *place)
{
	return places_in(context->machine, place, PLACE_DEVICE);
}

const struct device *device_at(const struct view_context *context, const struct place *device)
{
	return &context->machine->devices[device->item];
}

bool stack_is_used(const struct view_context *context, const struct place *stack)
{
	const struct machine *machine = context->machine;
	const struct stack *info = &machine->stacks[stack->item];
	double rate = dma_rate(context, stack);
	bool has_unmapped_port = false;

	/* A copy engine or a non-transparent bridge is not a listed device, yet moves data. */
	if (*info->bus)
		return devices_in(context, stack).count > 0 || rate >= NOTABLE_BYTES_PER_SECOND;
	/* This box's bus is unknown, so any unmapped port of the socket could be behind it. */
	for (size_t i = 0; i < machine->port_count; i++) {
		const struct stack *other = &machine->stacks[machine->ports[i].stack];

		has_unmapped_port |= other->socket == info->socket && other->box < 0;
	}
	return dma_metrics_of(context).from_iio &&
	       view_shows_place(context, "pcie.in.read", stack) && (has_unmapped_port || rate > 0);
}

const char *pci_short_name(const struct place *place)
{
	const char *name = place_short_name(place);
	const char *rest = after_prefix(name, place->kind == PLACE_STACK ? "pci0000:" : "0000:");

	return rest ? rest : name;
}

void line_device(struct line *line, const struct device *device, bool full)
{
	if (*device->label)
		line_printf(line, ROLE_NUMBER | STYLE_BOLD, "%s ", device->label);
	if (*device->vendor && (full || !*device->model))
		line_printf(line, ROLE_TEXT, "%s ", device->vendor);
	line_add(line, ROLE_TEXT, device->model);
}

/* A NIC or a disk identifies a stack best, and after those any device behind a root port. */
static int prominence(const struct device *device)
{
	return 2 * (*device->label != '\0') + (device->port >= 0);
}

void line_contents(struct line *line, const struct view_context *context, const struct place *place,
		   bool full)
{
	const struct device *best = NULL;
	int others = -1;

	FOR_EACH_PLACE(inside, devices_in(context, place)) {
		const struct device *device = device_at(context, inside);

		others += prominence(device) > 0;
		if (!best || prominence(device) > prominence(best))
			best = device;
	}
	if (best)
		line_device(line, best, full);
	else if (place->kind == PLACE_STACK && !*context->machine->stacks[place->item].bus)
		line_add(line, ROLE_LABEL, "unmapped");
	else
		line_add(line, ROLE_LABEL, "no known device");
	if (others > 0)
		line_printf(line, ROLE_LABEL, " +%d", others);
}

void line_link(struct line *line, const struct view_context *context, const struct place *place)
{
	const struct machine *machine = context->machine;
	bool is_device = place->kind == PLACE_DEVICE;
	struct place_range ports =
		places_in(machine, is_device ? place->parent : place, PLACE_PORT);
	bool has_port = ports.count == 1 && (!is_device || place->parent == ports.first);
	const struct port *port = has_port ? &machine->ports[ports.first->item] : NULL;
	struct pci_link link = port ? port->link : (struct pci_link){ 0 };

	if (is_device)
		link = device_at(context, place)->link;
	if (link.lanes == 0)
		return;
	if (port && findings_about(context->findings, NULL, ports.first))
		line_add(line, ROLE_ALERT, "▲");
	/* Gen1 is 2.5 GT/s and Gen2 is 5. Gen3 is 8, and each later generation doubles that. */
	line_printf(line, ROLE_LABEL, "Gen%d x%d",
		    link.gts < 8 ? 1 + (link.gts >= 5) : (int)lround(log2(link.gts)), link.lanes);
}

enum iommu_mode stack_iommu_mode(const struct view_context *context, const struct place *stack)
{
	enum iommu_mode mode = IOMMU_NONE;

	FOR_EACH_PLACE(device, devices_in(context, stack))
		if (device_at(context, device)->iommu_mode > mode)
			mode = device_at(context, device)->iommu_mode;
	return mode;
}
