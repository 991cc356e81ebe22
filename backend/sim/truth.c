/* This gives tests each metric straight from the workload, with no event or formula in between. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/clock.h"
#include "backend/sim/server.h"

#define MISSES "local_misses remote_misses"
#define READS "local_reads remote_reads"

static const struct {
	const char *metric;
	const char *part;
	const char *whole;
} truths[] = {
	{ "cpu.busy", "busy_seconds", "cpu_seconds" },
	{ "cpu.active", "ref_cycles", "tsc" },
	{ "cpu.freq", "cycles", "busy_seconds" },
	{ "cpu.instructions", "instructions", "seconds" },
	{ "cpu.ipc", "instructions", "cycles" },
	{ "core.active", "core_seconds", "cpu_seconds" },
	{ "core.both_active", "busy_seconds alone_seconds*-1", "cpu_seconds" },
	{ "l3.hit", "l3_hits", "l3_hits " READS },
	{ "tma.frontend", "frontend", "slots" },
	{ "tma.bad_speculation", "bad_speculation", "slots" },
	{ "tma.backend", "backend", "slots" },
	{ "tma.retiring", "retiring", "slots" },
	{ "tma.backend.memory", "memory_bound", "slots" },
	{ "core.l2.in", "l3_hits*64 local_reads*64 remote_reads*64", "seconds" },
	{ "core.l2.from_l3", "l3_hits*64", "seconds" },
	{ "core.mem.read", "local_reads*64 remote_reads*64", "seconds" },
	{ "core.mem.write", "local_writes*64 remote_writes*64", "seconds" },
	{ "mem.read", "cas_reads*64", "seconds" },
	{ "mem.write", "cas_writes*64", "seconds" },
	{ "mem.util", "cas_reads*64 cas_writes*64", "dram_clock*16" },
	{ "mem.page_hit", "cas_reads cas_writes activates*-1", "cas_reads cas_writes" },
	{ "cha.requests", "hits " MISSES, "seconds" },
	{ "cha.misses", MISSES, "seconds" },
	{ "cha.sf_evictions", "sf_evictions", "seconds" },
	{ "cha.miss_latency", "miss_ns", MISSES },
	{ "numa.remote", "remote_misses", MISSES },
	{ "pcie.in.read", "dma_read", "seconds" },
	{ "pcie.in.write", "dma_write", "seconds" },
	{ "pcie.out.read", "mmio_read", "seconds" },
	{ "pcie.out.write", "mmio_write", "seconds" },
	{ "pcie.peer.read", "peer_read", "seconds" },
	{ "pcie.peer.write", "peer_write", "seconds" },
	{ "pcie.remote", "io_remote_reads io_remote_writes", "io_reads io_writes" },
	{ "pcie.write_queue", "dma_write*5e-9", "seconds" },
	{ "ddio.read_miss", "io_read_misses", "io_reads" },
	{ "ddio.write_miss", "io_write_misses", "io_writes" },
	{ "iommu.lookups", "iotlb_hits iotlb_misses", "seconds" },
	{ "iommu.iotlb_misses", "iotlb_misses", "seconds" },
	{ "iommu.iotlb_hit", "iotlb_hits", "iotlb_hits iotlb_misses" },
	{ "upi.tx", "lines_sent*64", "seconds" },
	{ "upi.rx", "lines_received*64", "seconds" },
	{ "upi.util", "data_slots protocol_slots", "link_slots" },
	{ "power.package", "package_joules", "seconds" },
	{ "power.dram", "dram_joules", "seconds" },
};

const char *sim_truth_metric(size_t index)
{
	return index < ARRAY_SIZE(truths) ? truths[index].metric : NULL;
}

void sim_start_truth(struct kernel *kernel)
{
	struct server *server = server_of(kernel);
	const struct workload *workload = &server->workload;
	double seconds;

	server_catch_up(server);
	seconds = (double)(workload->now_ns - workload->start_ns) / NS_PER_S;
	if (!server->truth_start)
		server->truth_start = xcalloc(workload->flow_count, sizeof(*server->truth_start));
	for (size_t i = 0; i < workload->flow_count; i++)
		server->truth_start[i] = workload->totals[i] + workload->rates[i] * seconds;
}

static double amount(const struct server *server, const char *text, const struct place *place)
{
	struct flow_sum flows = { 0 };
	struct quantity_sum sum;
	double total;

	quantity_sum_parse(&sum, text);
	flow_sum_add(&flows, &server->workload, &sum, place, 1);
	if (flows.count == 0)
		return NAN;
	total = flow_sum_total(&flows, &server->workload);
	if (server->truth_start)
		total -= flow_sum_over(&flows, server->truth_start);
	free(flows.terms);
	return total;
}

double sim_truth(struct kernel *kernel, const char *metric, const char *place)
{
	struct server *server = server_of(kernel);
	const struct place *where = machine_place(server->machine, place);

	server_catch_up(server);
	for (size_t i = 0; where && i < ARRAY_SIZE(truths); i++)
		if (strcmp(truths[i].metric, metric) == 0)
			return amount(server, truths[i].part, where) /
			       amount(server, truths[i].whole, where);
	return NAN;
}
