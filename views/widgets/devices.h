/* How stacks, root ports and devices are named and metered, on any screen. */
#pragma once

#include "views/widgets/gauge.h"

/* Where the bytes that devices move are known from. */
struct traffic {
	const char *read;
	const char *write;
	bool counted; /* by the IIO boxes; else these are the devices' own counts */
};

struct traffic traffic_source(const struct view_context *context);

/* Its ceiling is the link's capacity, as PCIe is full duplex. */
struct gauge traffic_busier(const struct view_context *context, const struct place *place);

/* Its figure; 0 if there is none. */
double traffic_busier_rate(const struct view_context *context, const struct place *place);

/* The devices in a stack or behind a port, or the device itself. */
struct place_range devices_in(const struct view_context *context, const struct place *place);

const struct device *device_at(const struct view_context *context, const struct place *device);

/* False for a stack with no device in it and no traffic. */
bool stack_is_used(const struct view_context *context, const struct place *stack);

/* "30" for bus 0000:30, and "31:00.0" for a device; other domains keep their number. */
const char *pci_short_name(const struct place *place);

/* "ens1np0 ConnectX-6 Dx", with the vendor if `full`. */
void line_device(struct line *line, const struct device *device, bool full);

/* What is in a stack or behind a port, in a few words: "nvme0 PM9A3 +1". */
void line_contents(struct line *line, const struct view_context *context, const struct place *place,
		   bool full);

/* The link of a port, a device or a stack with one port, marked if a finding is about it. */
void line_link(struct line *line, const struct view_context *context, const struct place *place);

/* That of the stack's devices; the strictest, if they differ. */
enum iommu_mode stack_iommu_mode(const struct view_context *context, const struct place *stack);
