/* The Overview and the IO screen use these to name and meter stacks, root ports and devices. */
#pragma once

#include "views/widgets/meter.h"

/* The pair of metrics that gives the devices' DMA on this machine. */
struct dma_metrics {
	const char *read;
	const char *write;
	bool from_iio; /* false if they are the drivers' byte counts instead of the IIO boxes' */
};

struct dma_metrics dma_metrics_of(const struct view_context *context);

/* Returns a meter of DMA in the busier direction; PCIe is full duplex, so the two do not add. */
struct meter dma_meter(const struct view_context *context, const struct place *place);

/* Returns dma_meter() with peer-to-peer DMA added, as in pcie.util, where that is counted. */
struct meter link_use_meter(const struct view_context *context, const struct place *place);

/* Returns the value of dma_meter() in bytes per second, or 0 if it has none. */
double dma_rate(const struct view_context *context, const struct place *place);

/* Returns the devices in a stack or behind a port; for a device, it returns that device. */
struct place_range devices_in(const struct view_context *context, const struct place *place);

const struct device *device_at(const struct view_context *context, const struct place *device);

/* Returns false for a stack that has no device in it and no traffic. */
bool stack_is_used(const struct view_context *context, const struct place *stack);

/* Returns "30" for bus 0000:30 and "31:00.0" for a device. Only domain 0000 is left out. */
const char *pci_short_name(const struct place *place);

/* Adds a device's name, such as "ens1np0 ConnectX-6 Dx", with the vendor if `full`. */
void line_device(struct line *line, const struct device *device, bool full);

/* Adds the main device of a stack or port and the number of others: "nvme0 PM9A3 +1". */
void line_contents(struct line *line, const struct view_context *context, const struct place *place,
		   bool full);

/* Adds "Gen4 x16" for a port, a device or a one-port stack, with ▲ if the port has a finding. */
void line_link(struct line *line, const struct view_context *context, const struct place *place);

/* Returns the IOMMU mode of the stack's devices, or the strictest one if they differ. */
enum iommu_mode stack_iommu_mode(const struct view_context *context, const struct place *stack);
