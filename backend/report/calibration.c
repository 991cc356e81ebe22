#include "backend/report/calibration.h"

#include <math.h>
#include <stdlib.h>

void calibration_add_heading(struct text *out)
{
	text_add(
		out,
		"                  moved, GB/s      controllers   cores   core estimate     MBM\n"
		"         load     read  write     read   write fetched    read   write   total\n");
}

static void add_error(struct text *out, struct value error)
{
	if (!value_ok(error))
		text_printf(out, " %7s", "n/a");
	else
		text_printf(out, " %+6.*f%%", fabs(error.number) < 9.995 ? 1 : 0,
			    100 * error.number);
}

static void add_result(struct text *out, const struct load_result *result)
{
	if (!result->ran) {
		text_add(out, "  not run: uncoretop has no such load for this architecture\n");
		return;
	}
	text_printf(out, " %6.1f %6.1f ", result->read / 1e9, result->written / 1e9);
	for (enum calibrated_metric metric = 0; metric < CALIBRATED_METRICS; metric++)
		add_error(out, result->errors[metric]);
	text_add(out, "\n");
	if (!value_ok(result->least_core_error))
		return;
	text_printf(out, "%59s", "MBM core by core, from");
	add_error(out, result->least_core_error);
	text_add(out, " to");
	add_error(out, result->most_core_error);
	text_add(out, "\n");
}

void calibration_add_socket(struct text *out, int socket, const struct calibration *calibration)
{
	for (enum load load = 0; load < LOADS; load++) {
		text_printf(out, "socket%-2d %-6s", socket, load_info(load)->name);
		add_result(out, &calibration->results[load]);
	}
}

static void add_line(struct text *out, const struct box_nodes *boxes)
{
	char *line = cluster_map_format(&boxes->map, boxes->family);

	text_printf(out, "%s\n", line);
	free(line);
}

void calibration_add_nodes(struct text *out, const struct node_calibration *nodes, const char *path)
{
	static const char *const verdicts[] = {
		[TABLE_NONE] = "measured; uncoretop has no table for this machine",
		[TABLE_AGREES] = "measured, and uncoretop's table agrees",
		[TABLE_DIFFERS] = "measured, and uncoretop's table is wrong for this machine",
	};
	const struct box_nodes *end = nodes->kinds + nodes->count;
	size_t measured = 0;
	size_t lines = 0;

	for (const struct box_nodes *boxes = nodes->kinds; boxes < end; boxes++) {
		text_printf(out, "%sNodes of the %s: ", boxes == nodes->kinds ? "\n" : "",
			    boxes->name);
		if (boxes->map.count == 0)
			text_printf(out, "no result, because %s.\n", boxes->failure.text);
		else
			text_printf(out, "%s.\n", verdicts[boxes->table]);
		measured += boxes->map.count > 0;
	}
	for (const struct box_nodes *boxes = nodes->kinds; boxes < end; boxes++) {
		if (boxes->map.count == 0 || boxes->already_applied)
			continue;
		if (lines++ == 0)
			text_printf(out,
				    "To use the result, put these lines in %s:\n\n[clusters]\n",
				    path);
		add_line(out, boxes);
	}
	if (measured > 0 && lines == 0)
		text_add(
			out,
			"uncoretop already uses what was measured, so the config needs no change.\n");
}
