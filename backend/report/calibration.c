#include "backend/report/calibration.h"

#include <math.h>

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
