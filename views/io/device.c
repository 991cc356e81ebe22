/* Describes the selected device in words: its traffic, its link and its interrupts. */
#include "views/io/device.h"

#include "views/draw/frame.h"
#include "views/widgets/devices.h"

enum { LABEL_WIDTH = 12 };

#define NOTABLE_LINK_SHARE 0.1

static const char *const mode_phrases[] = {
	[IOMMU_NONE] = "no IOMMU",
	[IOMMU_PASS_THROUGH] = "IOMMU in pass-through",
	[IOMMU_LAZY] = "lazy IOMMU",
	[IOMMU_STRICT] = "strict IOMMU",
	[IOMMU_UNMANAGED] = "IOMMU used by VFIO or a guest",
};

void device_add_metrics(const struct view_context *context, struct metric_set *metrics,
			bool with_panel)
{
	view_add_metrics(context, metrics, "device.util,device.line_rate,device.drops,errors.pcie",
			 KINDS_FREE | KIND(PLACE_PORT) | KIND(PLACE_DEVICE));
	view_add_metrics(context, metrics, "dsa.*,iaa.*", KINDS_COARSE);
	if (dma_metrics_of(context).from_iio)
		view_add_metrics(context, metrics, "iommu.misses_per_page", KINDS_FREE);
	if (with_panel)
		view_add_metrics(context, metrics, "device.packets,cpu.softirq",
				 KINDS_FREE | KIND(PLACE_DEVICE));
}

/* Network speeds are given in bits. */
static void line_bits(struct line *line, const struct view_context *context, const char *metric,
		      const struct place *place, const char *suffix)
{
	struct value value = view_value(context, metric, place);

	value.number *= 8;
	line_value(line, value, "b/s", FORM_FULL);
	line_add(line, ROLE_LABEL, suffix);
}

static bool has_value_at(const struct view_context *context, const char *metric,
			 const struct place *place)
{
	return view_has(context, metric) &&
	       view_value(context, metric, place).state != VALUE_ABSENT;
}

static void line_traffic(struct line *line, const struct view_context *context,
			 const struct place *place, const struct place *counted)
{
	struct meter meter;

	if (place->kind == PLACE_DEVICE && has_value_at(context, "device.line_rate", place)) {
		bool sends = view_number(context, "device.read", place) >
			     view_number(context, "device.write", place);

		line_bits(line, context, sends ? "device.read" : "device.write", place,
			  sends ? " out of " : " in of ");
		line_bits(line, context, "device.line_rate", place, ", ");
		return;
	}
	if (!counted)
		return;
	meter = dma_meter(context, counted);
	if (!has_value_at(context, meter.metric, counted))
		return;
	line_metric(line, context, meter.metric, counted, FORM_FULL | FORM_UNMARKED);
	line_add(line, ROLE_LABEL, meter.role == ROLE_WRITE ? " to memory, " : " from memory, ");
}

/* The columns have only DMA to and from memory, which may be a small part of the link's use. */
static void line_other_traffic(struct line *line, const struct view_context *context,
			       const struct place *counted)
{
	double memory = view_number(context, dma_meter(context, counted).metric, counted) /
			view_number(context, "pcie.capacity", counted);

	if (!(view_number(context, "pcie.util", counted) > memory + NOTABLE_LINK_SHARE))
		return;
	line_add(line, ROLE_LABEL, "link ");
	line_metric(line, context, "pcie.util", counted, FORM_PERCENT | FORM_UNMARKED);
	line_add(line, ROLE_LABEL, " used with peer DMA and MMIO, ");
}

void draw_device_headline(struct canvas row, const struct view_context *context,
			  const struct place *place, const struct place *counted)
{
	const struct device *device =
		place->kind == PLACE_DEVICE ? device_at(context, place) : NULL;
	enum iommu_mode mode = stack_iommu_mode(context, place);
	const struct place *stack = place;
	struct line line = { 0 };

	while (stack->kind != PLACE_STACK)
		stack = stack->parent;
	line_printf(&line, ROLE_TITLE, "%s: ",
		    !device	     ? place_short_name(place)
		    : *device->label ? device->label
				     : device->model);
	line_traffic(&line, context, place, counted);
	if (counted)
		line_other_traffic(&line, context, counted);
	line_add(&line, ROLE_TEXT,
		 devices_in(context, place).count > 0 ? mode_phrases[mode] : "no known device");
	if (mode > IOMMU_PASS_THROUGH &&
	    value_ok(view_value(context, "iommu.misses_per_page", stack))) {
		line_add(&line, ROLE_LABEL, ", ");
		line_metric(&line, context, "iommu.misses_per_page", stack, FORM_FULL);
		line_add(&line, ROLE_LABEL,
			 counted == stack ? " misses per page" : " misses per page on its stack");
	}
	canvas_line(row, 1, 0, &line);
}

static void draw_fact(struct canvas *canvas, const char *label, const struct line *line)
{
	struct canvas row = canvas_take_top(canvas, line->width > 0);

	canvas_text(row, 0, 0, ROLE_LABEL, label);
	canvas_line(row, LABEL_WIDTH, 0, line);
}

/* A link has two ends, so the errors shown are those of everything below the root port. */
static void line_pcie(struct line *line, const struct view_context *context,
		      const struct place *place)
{
	const struct device *device =
		place->kind == PLACE_DEVICE ? device_at(context, place) : NULL;

	line_link(line, context, place);
	if (device && device->switch_lanes > 0) {
		line_separate(line);
		line_printf(line, ROLE_TEXT, "a switch link at x%d of x%d", device->switch_lanes,
			    device->switch_best_lanes);
	}
	if (device && device->port >= 0) {
		line_separate(line);
		line_printf(line, ROLE_LABEL, "root port %s", pci_short_name(place->parent));
		place = place->parent;
	}
	if (has_value_at(context, "errors.pcie", place))
		line_item(line, context, "corrected errors ", "errors.pcie", place, FORM_FULL);
}

static void line_network(struct line *line, const struct view_context *context,
			 const struct place *place)
{
	if (!has_value_at(context, "device.drops", place))
		return;
	if (has_value_at(context, "device.line_rate", place)) {
		line_bits(line, context, "device.write", place, " in, ");
		line_bits(line, context, "device.read", place, " out");
	}
	line_item(line, context, "packets ", "device.packets", place, FORM_FULL);
	line_item(line, context, "drops ", "device.drops", place, FORM_FULL);
}

/* The CPUs are those of the machine's description, so a later move by irqbalance is not seen. */
static void line_interrupts(struct line *line, const struct view_context *context,
			    const struct place *place)
{
	const char *list = device_at(context, place)->irq_cpus;
	const struct place *busiest = NULL;
	bool is_split = false;
	struct idset cpus;

	if (!list || idset_parse(&cpus, list) < 0)
		return;
	FOR_EACH_PLACE(cpu, context->machine->kinds[PLACE_CPU]) {
		if (!idset_has(&cpus, cpu->number))
			continue;
		is_split |= busiest && busiest->socket != cpu->socket;
		if (!busiest || view_number(context, "cpu.softirq", cpu) >
					view_number(context, "cpu.softirq", busiest))
			busiest = cpu;
	}
	if (!busiest)
		return;
	line_add(line, ROLE_LABEL, "softirq up to ");
	line_metric(line, context, "cpu.softirq", busiest, FORM_PERCENT);
	line_separate(line);
	line_add(line, ROLE_LABEL, "at start on ");
	line_add(line, ROLE_TEXT, is_split ? "several sockets" : busiest->socket->name);
	if (!is_split && place->socket && place->socket != busiest->socket)
		line_add(line, ROLE_NUMBER | STYLE_BOLD, " (remote)");
	line_add(line, ROLE_LABEL, ", CPUs ");
	line_add(line, ROLE_TEXT, list);
}

void draw_device_panel(struct canvas frame, const struct view_context *context,
		       const struct place *place)
{
	struct line title = { 0 };
	struct line note = { 0 };
	struct line pcie = { 0 };
	struct line network = { 0 };
	struct line interrupts = { 0 };
	struct canvas inside;

	line_contents(&title, context, place, true);
	if (place->kind == PLACE_DEVICE) {
		line_add(&note, ROLE_LABEL, device_at(context, place)->address);
		if (*device_at(context, place)->driver) {
			line_separate(&note);
			line_add(&note, ROLE_LABEL, device_at(context, place)->driver);
		}
		line_interrupts(&interrupts, context, place);
	} else {
		line_add(&note, ROLE_LABEL, place->name);
	}
	line_pcie(&pcie, context, place);
	line_network(&network, context, place);
	if (pcie.width == 0)
		line_add(&pcie, ROLE_LABEL, "no link is reported");
	inside = draw_frame(frame, &title, &note);
	draw_fact(&inside, "network", &network);
	draw_fact(&inside, "interrupts", &interrupts);
	draw_fact(&inside, "PCIe", &pcie);
}

bool line_accelerators(struct line *line, const struct view_context *context)
{
	const struct place *system = context->machine->places;

	line_item(line, context, "DSA reads ", "dsa.read", system, FORM_FULL);
	line_item(line, context, "DSA writes ", "dsa.write", system, FORM_FULL);
	line_item(line, context, "IAA reads ", "iaa.read", system, FORM_FULL);
	return line->width > 0;
}
