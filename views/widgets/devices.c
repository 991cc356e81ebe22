#include "views/widgets/devices.h"

#include <math.h>

#define NOTABLE_BYTES_A_SECOND 1e6

struct traffic traffic_source(const struct view_context *context)
{
	if (view_has_for(context, "pcie.in.read", KIND(PLACE_STACK)))
		return (struct traffic){ "pcie.in.read", "pcie.in.write", true };
	return (struct traffic){ "device.read", "device.write", false };
}

struct gauge traffic_busier(const struct view_context *context, const struct place *place)
{
	struct traffic traffic = traffic_source(context);
	bool writes = value_number(view_value(context, traffic.write, place)) >
		      value_number(view_value(context, traffic.read, place));

	return (struct gauge){
		.metric = writes ? traffic.write : traffic.read,
		.ceiling = "pcie.capacity",
		.role = writes ? ROLE_WRITE : ROLE_READ,
	};
}

double traffic_busier_rate(const struct view_context *context, const struct place *place)
{
	return fmax(value_number(view_value(context, traffic_busier(context, place).metric, place)),
		    0);
}

struct place_range devices_in(const struct view_context *context, const struct place *place)
{
	return places_in(context->machine, place, PLACE_DEVICE);
}

const struct device *device_at(const struct view_context *context, const struct place *device)
{
	return &context->machine->devices[device->item];
}

/* Whether the socket has a root port on a bus that no box is known to serve. */
static bool has_unmapped_port(const struct machine *machine, int socket)
{
	for (size_t i = 0; i < machine->port_count; i++) {
		const struct stack *stack = &machine->stacks[machine->ports[i].stack];

		if (stack->socket == socket && stack->box < 0)
			return true;
	}
	return false;
}

bool stack_is_used(const struct view_context *context, const struct place *stack)
{
	const struct stack *facts = &context->machine->stacks[stack->item];
	double rate = traffic_busier_rate(context, stack);

	/* A copy engine or a non-transparent bridge is not a listed device, yet moves data. */
	if (*facts->bus)
		return devices_in(context, stack).count > 0 || rate >= NOTABLE_BYTES_A_SECOND;
	/* What lies behind a box whose bus is not known cannot be seen, only counted. */
	return traffic_source(context).counted && view_lists(context, "pcie.in.read", stack) &&
	       (has_unmapped_port(context->machine, facts->socket) || rate > 0);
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

/* One with an interface or a disk says most, and then one behind a root port. */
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

static int generation_of(struct pci_link link)
{
	return link.gts < 8 ? 1 + (link.gts >= 5) : (int)lround(log2(link.gts));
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
	line_printf(line, ROLE_LABEL, "Gen%d x%d", generation_of(link), link.lanes);
}

enum iommu_mode stack_iommu_mode(const struct view_context *context, const struct place *stack)
{
	enum iommu_mode mode = IOMMU_NONE;

	FOR_EACH_PLACE(device, devices_in(context, stack))
		if (device_at(context, device)->iommu_mode > mode)
			mode = device_at(context, device)->iommu_mode;
	return mode;
}
