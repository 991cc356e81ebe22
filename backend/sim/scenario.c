#include "backend/sim/scenario.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "backend/base/suggest.h"
#include "backend/base/text.h"

enum { NAME_SIZE = 64, PHASE_SECONDS = 20, FADE_SECONDS = 3 };

static const char *const knob_names[KNOBS] = {
	[KNOB_BUSY] = "busy",
	[KNOB_RETIRING] = "retiring",
	[KNOB_FRONTEND] = "frontend",
	[KNOB_BAD_SPECULATION] = "bad_speculation",
	[KNOB_MEMORY_BOUND] = "memory_bound",
	[KNOB_MEMORY] = "memory",
	[KNOB_WRITES] = "writes",
	[KNOB_REMOTE] = "remote",
	[KNOB_L3_HIT] = "l3_hit",
	[KNOB_PAGE_HIT] = "page_hit",
	[KNOB_HOT_SLICE] = "hot_slice",
	[KNOB_SF_EVICTIONS] = "sf_evictions",
	[KNOB_HOT_CHANNEL] = "hot_channel",
	[KNOB_HOT_NODE] = "hot_node",
	[KNOB_POWER_HELD] = "power_held",
	[KNOB_HEAT_HELD] = "heat_held",
	[KNOB_BOARD_HELD] = "board_held",
	[KNOB_DIMM_ERRORS] = "dimm_errors",
	[KNOB_NIC] = "nic",
	[KNOB_DISK] = "disk",
	[KNOB_GPU] = "gpu",
	[KNOB_PEER] = "peer",
	[KNOB_DDIO_MISS] = "ddio_miss",
	[KNOB_DMA_REMOTE] = "dma_remote",
	[KNOB_DROPS] = "drops",
	[KNOB_LINK_ERRORS] = "link_errors",
	[KNOB_IOTLB_MISSES] = "iotlb_misses",
};

/* A key's first number applies to the even sockets, and a second number to the odd ones. */
static void apply_load(struct phase *phase, const struct ini *ini, const char *load)
{
	char section[NAME_SIZE];
	char word[NAME_SIZE];

	snprintf(section, sizeof(section), "load %s", load);
	for (enum knob knob = 0; knob < KNOBS; knob++) {
		const char *list = ini_get(ini, section, knob_names[knob]);

		for (int odd = 0; odd < 2 && next_word(&list, word, sizeof(word)); odd++)
			parse_double(word, &phase->knobs[odd][knob]);
	}
}

static double number_of(const struct ini *ini, const char *section, const char *key)
{
	const char *text = ini_get(ini, section, key);
	double number;

	return text && parse_double(text, &number) ? number : 0;
}

static int refuse(const struct ini *ini, const char *name, struct error *err)
{
	struct suggestion suggestion = { .typed = name };

	for (size_t i = 0; i < ini->count; i++)
		if (strcmp(ini->entries[i].key, "phases") == 0)
			suggest_add_candidate(&suggestion,
					      after_prefix(ini->entries[i].section, "scenario "));
	if (suggestion.nearest[0])
		return suggest_error(&suggestion, "demo scenario", err);
	return error_set(
		err, ERROR_USAGE,
		"unknown demo scenario '%.80s'; use tour, healthy, idle, or the id of a finding, such as "
		"mem-saturated, cha-hot-slice, numa-remote or iotlb-misses",
		name);
}

int scenario_load(struct scenario *scenario, const char *name, struct error *err)
{
	struct ini ini = { 0 };
	char section[NAME_SIZE];
	char load[NAME_SIZE];
	const char *list;
	int status;

	shape_add_file(&ini, "scenarios");
	snprintf(section, sizeof(section), "scenario %s", name);
	*scenario = (struct scenario){
		.setup.iommu_mode = has_word(ini_get(&ini, section, "iommu"), "strict")
					    ? IOMMU_STRICT
					    : IOMMU_LAZY,
		.setup.edac = number_of(&ini, section, "edac") > 0,
		.setup.gpu_lanes = (int)number_of(&ini, section, "gpu_lanes"),
		.setup.gpu_gts = number_of(&ini, section, "gpu_gts"),
	};
	list = ini_get(&ini, section, "phases");
	while (next_word(&list, load, sizeof(load))) {
		struct phase *phase = APPEND(scenario->phases, scenario->phase_count);

		apply_load(phase, &ini, "ordinary");
		apply_load(phase, &ini, load);
	}
	status = scenario->phases ? 0 : refuse(&ini, name, err);
	ini_clear(&ini);
	return status;
}

void scenario_knobs(const struct scenario *scenario, int socket, double seconds,
		    double knobs[KNOBS])
{
	size_t number = (size_t)(seconds / PHASE_SECONDS);
	double left = (double)(number + 1) * PHASE_SECONDS - seconds;
	double faded = fmax(0, 1 - left / FADE_SECONDS);
	const double *now = scenario->phases[number % scenario->phase_count].knobs[socket % 2];
	const double *next =
		scenario->phases[(number + 1) % scenario->phase_count].knobs[socket % 2];

	for (enum knob knob = 0; knob < KNOBS; knob++)
		knobs[knob] = now[knob] + faded * (next[knob] - now[knob]);
}
