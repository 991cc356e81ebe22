/* Describes the machine, so that a reader who has never seen it can judge the figures. */
#include <string.h>

#include "backend/report/html/page.h"

enum { DEVICE_LIMIT = 64 };

static const char *const iommu_modes[] = { [IOMMU_NONE] = "off",
					   [IOMMU_PASS_THROUGH] = "pass-through",
					   [IOMMU_LAZY] = "lazy",
					   [IOMMU_STRICT] = "strict",
					   [IOMMU_UNMANAGED] = "VFIO" };

static const struct metric *metric_named(const struct digest *digest, const char *name)
{
	return catalog_metric(digest->monitor->catalog, name);
}

/* Empty channels and unconnected links have PMUs too, so this counts those that had a value. */
static size_t count_active(const struct digest *digest, const char *metric, enum place_kind kind)
{
	struct model *model = digest->monitor->model;
	size_t count = 0;

	FOR_EACH_PLACE(place, model_machine(model)->kinds[kind])
		count += value_ok(model_value(model, metric_named(digest, metric), place));
	return count;
}

static void add_iommu(struct text *out, const struct machine *machine)
{
	size_t counts[ARRAY_SIZE(iommu_modes)] = { 0 };
	const char *before = "<dt>IOMMU<dd>";

	for (size_t i = 0; i < machine->device_count; i++)
		counts[machine->devices[i].iommu_mode]++;
	for (size_t mode = 0; mode < ARRAY_SIZE(counts); mode++) {
		if (counts[mode] == 0)
			continue;
		text_printf(out, "%s%s for %zu device%s", before, iommu_modes[mode], counts[mode],
			    plural(counts[mode]));
		before = ", ";
	}
}

void html_machine(struct text *out, const struct digest *digest, const char *heading)
{
	const struct machine *machine = model_machine(digest->monitor->model);
	size_t sockets = machine->kinds[PLACE_SOCKET].count,
	       cores = machine->kinds[PLACE_CORE].count;
	size_t channels = count_active(digest, "mem.read", PLACE_IMC);
	size_t links = count_active(digest, "upi.tx", PLACE_UPI);

	html_add(out,
		 "<div class='card pair'><dl><dt>%s<dd><b>%s</b>%s<dt>Processor<dd>%s"
		 "<dt>Kernel<dd>%s",
		 heading, machine->host_name, machine->guest ? " (a virtual machine)" : "",
		 machine->model_name, machine->kernel_release);
	text_printf(out, "<dt>Topology<dd>%zu socket%s, %zu core%s, %zu CPU%s, %zu NUMA node%s",
		    sockets, plural(sockets), cores, plural(cores), machine->cpu_count,
		    plural(machine->cpu_count), machine->node_count, plural(machine->node_count));
	html_add(out, "</dl><dl><dt>Counted<dd>%s<dt>DIMMs<dd>", digest->scope);
	if (machine->dimm_mts > 0) {
		html_add(out, "%s ", machine->dimm_type);
		text_printf(out, "at %d MT/s", machine->dimm_mts);
	} else {
		text_add(out, "speed unknown");
	}
	if (channels > 0)
		text_printf(out, ", on %zu active channel%s", channels, plural(channels));
	if (links > 0)
		text_printf(out, "<dt>Socket links<dd>%zu active port%s", links, plural(links));
	add_iommu(out, machine);
	text_add(out, "</dl></div>\n");
}

static void add_link(struct text *out, const struct port *port)
{
	text_add(out, "<td>");
	if (port->link.lanes > 0)
		text_printf(out, "%g GT/s x%d", port->link.gts, port->link.lanes);
	if (port->link.lanes > 0 && pci_link_capacity(port->link) < pci_link_capacity(port->best))
		text_printf(out, " <b>of %g GT/s x%d</b>", port->best.gts, port->best.lanes);
}

void html_devices(struct text *out, const struct digest *digest)
{
	static const char *const metrics[] = { "pcie.in.read", "pcie.in.write" };
	const struct machine *machine = model_machine(digest->monitor->model);
	const struct place *last_stack = NULL;
	size_t count = 0;

	FOR_EACH_PLACE(port, machine->kinds[PLACE_PORT]) {
		struct place_range devices = places_in(machine, port, PLACE_DEVICE);
		const struct device *device;

		if (devices.count == 0 || count++ >= DEVICE_LIMIT)
			continue;
		if (count == 1)
			text_add(out, "<div class=card><table><tr><th class=text>Device"
				      "<th class=text>Stack<th>Link<th>IOMMU<th>Stack's DMA reads"
				      "<th>Stack's DMA writes\n");
		device = &machine->devices[devices.first->item];
		html_add(out, "<tr><td class=text><b>%s</b> %s %s", device->label, device->vendor,
			 device->model);
		if (devices.count > 1)
			text_printf(out, " <small>and %zu more</small>", devices.count - 1);
		html_add(out, "<td class=text><code>%s</code>", port->parent->name);
		add_link(out, &machine->ports[port->item]);
		html_add(out, "<td>%s", iommu_modes[device->iommu_mode]);
		for (size_t i = 0; i < ARRAY_SIZE(metrics); i++) {
			struct statistics dma = printer_statistics(
				digest->summary, metric_named(digest, metrics[i]), port->parent);

			if (port->parent == last_stack)
				text_add(out, "<td class=dim>as above");
			else
				html_cell(out, dma.mean.number, "B/s", value_estimated(dma.mean));
		}
		last_stack = port->parent;
		text_add(out, "\n");
	}
	if (count > DEVICE_LIMIT)
		text_printf(out, "<tr><td class=text>and %zu more ports", count - DEVICE_LIMIT);
	if (count > 0)
		text_add(out, "</table></div>\n");
}
