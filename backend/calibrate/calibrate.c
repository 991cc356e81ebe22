/* Compares each metric with the bytes that the loads moved. */
#include "backend/calibrate/calibrate.h"

#include <stdlib.h>

static const struct {
	const char *metric;
	bool reads;
	bool writes;
} metrics[CALIBRATED_METRICS] = {
	[CALIBRATE_CONTROLLER_READ] = { "mem.read", true, false },
	[CALIBRATE_CONTROLLER_WRITE] = { "mem.write", false, true },
	[CALIBRATE_CORE_FETCHED] = { "core.mem.fetched", true, false },
	[CALIBRATE_CORE_READ] = { "core.mem.read", true, false },
	[CALIBRATE_CORE_WRITE] = { "core.mem.write", false, true },
	[CALIBRATE_MBM] = { "mbm.total", true, true },
};

const char *calibrated_metric_name(enum calibrated_metric which)
{
	return metrics[which].metric;
}

double traffic_touched(const struct socket_traffic *traffic)
{
	double touched = 0;

	for (size_t i = 0; i < traffic->thread_count; i++)
		touched += traffic->threads[i].touched;
	return touched;
}

static struct value error_of(enum calibrated_metric which, enum load load, double touched,
			     struct value counted, struct value idle)
{
	const struct load_info *info = load_info(load);
	int trips = (metrics[which].reads && info->reads) + (metrics[which].writes && info->writes);
	double excess;

	/* An estimate built on a ratio is VALUE_IDLE when there is no traffic, which means 0 B/s.
	 */
	if (idle.state == VALUE_IDLE)
		idle = value_of(0);
	if (touched <= 0)
		return value_none(VALUE_IDLE, CAUSE_NONE);
	excess = counted.number - idle.number - trips * touched;
	return value_from(excess / (touched * (trips ? trips : 1)), counted, idle);
}

static struct load_result compare_load(enum load load, const struct socket_traffic *busy,
				       const struct socket_traffic *idle)
{
	struct load_result result = { .ran = true };
	double touched = traffic_touched(busy);

	result.read = load_info(load)->reads ? touched : 0;
	result.written = load_info(load)->writes ? touched : 0;
	for (enum calibrated_metric which = 0; which < CALIBRATED_METRICS; which++)
		result.errors[which] =
			error_of(which, load, touched, busy->metrics[which], idle->metrics[which]);
	for (size_t i = 0; i < busy->thread_count && i < idle->thread_count; i++) {
		struct value error = error_of(CALIBRATE_MBM, load, busy->threads[i].touched,
					      busy->threads[i].mbm, idle->threads[i].mbm);
		bool first = !value_ok(result.least_core_error);

		if (value_ok(error) && (first || error.number < result.least_core_error.number))
			result.least_core_error = error;
		if (value_ok(error) && (first || error.number > result.most_core_error.number))
			result.most_core_error = error;
	}
	return result;
}

int calibrate_socket(struct bench *bench, const struct place *socket,
		     struct calibration *calibration, struct error *err)
{
	struct socket_traffic idle = { 0 }, busy;
	struct thread_traffic *idle_threads = NULL;
	int status = bench->open(bench, socket, err);

	*calibration = (struct calibration){ 0 };
	if (status < 0)
		return status;
	status = bench->measure(bench, &idle, err);
	if (status == 0)
		idle.threads = idle_threads =
			xmemdup(idle.threads, idle.thread_count * sizeof(*idle.threads));
	value_add(&calibration->idle, idle.metrics[CALIBRATE_CONTROLLER_READ]);
	value_add(&calibration->idle, idle.metrics[CALIBRATE_CONTROLLER_WRITE]);
	for (enum load load = 0; load < LOADS && status == 0; load++) {
		if (!load_info(load)->built)
			continue;
		bench->run(bench, load);
		status = bench->measure(bench, &busy, err);
		if (status == 0)
			calibration->results[load] = compare_load(load, &busy, &idle);
	}
	free(idle_threads);
	bench->close(bench);
	return status;
}
