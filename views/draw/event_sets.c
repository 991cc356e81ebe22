/* This file defines which metrics belong to each event set. */
#include "views/draw/event_sets.h"

#include "backend/base/text.h"
#include "backend/metrics/catalog.h"

const struct event_set event_sets[SETS] = {
	[SET_CHA] = { "CHA", "cha. numa.remote ddio. uncore." },
	[SET_MEMORY] = { "memory", "mem. core.mem. mbm. hbm. pmem. cxl. errors.mem" },
	[SET_PCIE] = { "PCIe", "pcie. iommu.misses_per_page" },
	[SET_IOMMU] = { "IOMMU", "iommu." },
	[SET_CORES] = { "cores",
			"cpu.active cpu.freq cpu.instructions cpu.ipc core. l2. l3. tma. stall." },
	[SET_LINKS] = { "links", "upi." },
	[SET_POWER] = { "power", "power. throttle. thermal. cstate. firmware." },
};

static bool set_holds(int set, const struct metric *metric)
{
	char prefix[32];

	if (metric->parent)
		return set == SET_CORES;
	for (const char *list = event_sets[set].prefixes; next_word(&list, prefix, sizeof(prefix));)
		if (after_prefix(metric->name, prefix))
			return true;
	return false;
}

int event_set_disabling(unsigned int sets_off, const struct metric *metric)
{
	int found = -1;

	if (!sets_off || !metric)
		return -1;
	for (int set = 0; set < SETS; set++)
		if (sets_off >> set & 1 && set_holds(set, metric))
			return set;
	for (size_t i = 0; found < 0 && !metric->unavailable && i < metric->formula->input_count;
	     i++)
		found = event_set_disabling(sets_off, metric->operands[i].metric);
	return found;
}
