/*
 * This computes every rate from a scenario's load. Cores and devices make requests, and slices,
 * channels and links carry exactly those, so figures from different boxes add up. Sockets work in
 * pairs: what is remote to one is the other's memory.
 */
#include <math.h>

#include "backend/base/clock.h"
#include "backend/sim/workload.h"

enum { LINE_BYTES = 64, PAGE_BYTES = 4096, HOT_SLICE = 17, HOT_CHANNEL = 1 };

#define MOST_BUSY 0.99
#define MOST_LINK_USE 0.93
#define MOST_CHANNEL_USE 0.92
#define PROTOCOL_SLOTS_PER_LINE 1.5 /* A line costs this in both directions. */
#define LOOKUPS_PER_PAGE 10.3 /* xlab-uiuc measured this many IOTLB lookups per page on a NIC. */
#define IDLE_LINK_SLOTS 3e5   /* An idle link sends this per second in Intel's pcm-raw sample. */
#define HOP_NS 62
#define IO_HIT_NS 35

/* One socket's traffic, in cache lines per second. */
struct socket_load {
	const struct place *socket;
	double knobs[KNOBS];
	double busy; /* share of the time of all its CPUs */
	double reads;
	double writes;
	double hits;
	double contended; /* hits that all go to one slice */
	double io_reads;
	double io_writes;
	double nic_use; /* share of the busiest NIC's line rate */
	double queue_ns;
};

/* Returns a repeatable random number from -1 to 1 for a place and a salt, by SplitMix64's mixer. */
static double scatter(const struct place *place, uint64_t salt)
{
	uint64_t bits = (place->index + 1) * 0x9e3779b97f4a7c15 + salt * 0xd1342543de82ef95;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return (double)(int32_t)(bits >> 32) / 0x1p31;
}

/* Returns a factor near 1, made of a constant bias for the place and noise for this step. */
static double vary(const struct workload *workload, const struct place *place, double bias,
		   double noise)
{
	return 1 + bias * scatter(place, 0) +
	       noise * scatter(place, (uint64_t)workload->start_ns + 1);
}

/* Returns a factor that drifts slowly around 1, so that graphs are not flat. */
static double drift(const struct workload *workload, const struct place *place, double size)
{
	double seconds = (double)workload->start_ns / NS_PER_S + 100 * scatter(place, 0);

	return vary(workload, place, 0, size / 4) +
	       size * (0.6 * sin(seconds / 2.3) + 0.4 * sin(seconds / 7.1));
}

static double part_of(double part, double whole)
{
	return whole > 0 ? part / whole : 0;
}

static double at_most(double number, double limit)
{
	return number < limit ? number : limit;
}

static void run_device(struct workload *workload, struct socket_load *traffic,
		       const struct place *place, double load)
{
	static const double reads_per_write[DEVICE_ROLES] = { 0.3, 0.2, 6 };
	const struct device *device = &workload->machine->devices[place->item];
	enum device_role role = device_role(device);
	double busier = pci_link_capacity(device->link) * load * drift(workload, place, 0.03);
	double *rate = rates_at(workload, place);
	double pages;

	if (idset_has(&workload->changes->unplugged, (int)place->item))
		busier = 0;
	rate[Q_DMA_WRITE] = busier / fmax(1, reads_per_write[role]);
	rate[Q_DMA_READ] = rate[Q_DMA_WRITE] * reads_per_write[role];
	rate[Q_MMIO_WRITE] = busier / 900;
	rate[Q_MMIO_READ] = busier / 40000;
	pages = (rate[Q_DMA_READ] + rate[Q_DMA_WRITE]) / PAGE_BYTES;
	if (device->iommu_mode == IOMMU_PASS_THROUGH)
		pages = 0;
	rate[Q_IOTLB_MISSES] = pages * traffic->knobs[KNOB_IOTLB_MISSES];
	rate[Q_IOTLB_HITS] = pages * LOOKUPS_PER_PAGE - rate[Q_IOTLB_MISSES];
	/* Strict mode invalidates each buffer, and lazy mode a batch of 256. */
	rate[Q_INVALIDATIONS] = device->iommu_mode == IOMMU_STRICT ? pages : pages / 256;
	if (role == DEVICE_NIC) {
		/* A NIC is as fast as its link allows, in steps of 50 Gb/s. */
		rate[Q_LINE_RATE] = round(pci_link_capacity(device->link) / 7.9e9) * 50e9 / 8;
		traffic->nic_use = fmax(traffic->nic_use, part_of(busier, rate[Q_LINE_RATE]));
	}
	traffic->io_reads += rate[Q_DMA_READ] / LINE_BYTES;
	traffic->io_writes += rate[Q_DMA_WRITE] / LINE_BYTES;
}

/* The disk writes three quarters of its data to the GPU, and the GPU reads the rest from it. */
static void run_peers(struct workload *workload, const struct place *disk, const struct place *gpu,
		      double load)
{
	const struct idset *unplugged = &workload->changes->unplugged;
	double bytes = pci_link_capacity(workload->machine->devices[disk->item].link) * load;
	double *at_disk = rates_at(workload, disk);
	double *at_gpu = rates_at(workload, gpu);

	if (idset_has(unplugged, (int)disk->item) || idset_has(unplugged, (int)gpu->item))
		bytes = 0;
	at_disk[Q_PEER_WRITE] = at_gpu[Q_WRITTEN_BY_PEERS] = 0.75 * bytes;
	at_disk[Q_READ_BY_PEERS] = at_gpu[Q_PEER_READ] = 0.25 * bytes;
}

/* The GPUs and the first NIC and disk take the load, and the others a little. */
static void run_devices(struct workload *workload, struct socket_load *traffic)
{
	const struct place *first[DEVICE_ROLES] = { NULL };

	FOR_EACH_PLACE(place, places_in(workload->machine, traffic->socket, PLACE_DEVICE)) {
		const struct device *device = &workload->machine->devices[place->item];
		enum device_role role = device_role(device);
		double share = first[role] && role != DEVICE_GPU ? 0.06 : 1;

		if (device->physical)
			continue;
		run_device(workload, traffic, place, traffic->knobs[KNOB_NIC + role] * share);
		if (!first[role])
			first[role] = place;
	}
	if (first[DEVICE_NIC]) {
		double *rate = rates_at(workload, first[DEVICE_NIC]);

		rate[Q_DROPS] = traffic->knobs[KNOB_DROPS] * drift(workload, traffic->socket, 0.2);
		rate[Q_LINK_ERRORS] = traffic->knobs[KNOB_LINK_ERRORS];
	}
	if (first[DEVICE_DISK] && first[DEVICE_GPU])
		run_peers(workload, first[DEVICE_DISK], first[DEVICE_GPU],
			  traffic->knobs[KNOB_PEER]);
}

/* As Linux does, it fills one thread of a core before it uses the other. */
static void schedule_core(struct workload *workload, struct socket_load *traffic,
			  struct place_range cpus)
{
	double busy = traffic->knobs[KNOB_BUSY];
	double variation = busy < 0.45 ? 0.45 : 0.06;
	double demand_left =
		busy * (double)cpus.count * vary(workload, cpus.first, variation, variation / 4);
	double idle = 1;

	FOR_EACH_PLACE(cpu, cpus) {
		double *rate = rates_at(workload, cpu);
		bool online = !idset_has(&workload->changes->offline, cpu->number);

		rate[Q_CPU_SECONDS] = online;
		rate[Q_BUSY_SECONDS] = online * at_most(demand_left * 0.97 + 0.001, MOST_BUSY);
		demand_left =
			demand_left > rate[Q_BUSY_SECONDS] ? demand_left - rate[Q_BUSY_SECONDS] : 0;
		idle *= 1 - rate[Q_BUSY_SECONDS];
		traffic->busy += rate[Q_BUSY_SECONDS];
	}
	FOR_EACH_PLACE(cpu, cpus) {
		double *rate = rates_at(workload, cpu);

		rate[Q_CORE_SECONDS] = 1 - idle;
		rate[Q_ALONE_SECONDS] = rate[Q_BUSY_SECONDS] * idle / (1 - rate[Q_BUSY_SECONDS]);
		rate[Q_SPLIT_SECONDS] = (rate[Q_BUSY_SECONDS] + rate[Q_ALONE_SECONDS]) / 2;
	}
}

/* The simulated cores are all alike, so each has the same number of CPUs. */
static struct place_range cpus_of_core(struct place_range all, size_t cores, size_t core)
{
	size_t threads = all.count / cores;

	return (struct place_range){ all.first + core * threads, threads };
}

/* Sets what the socket's cores and devices would like to move, before the links limit it. */
static void demand(struct workload *workload, struct socket_load *traffic)
{
	const struct hardware *hardware = &workload->hardware;
	struct place_range cpus = places_in(workload->machine, traffic->socket, PLACE_CPU);
	size_t cores = places_in(workload->machine, traffic->socket, PLACE_CORE).count;
	double peak = hardware->channel_count * hardware->dram_hz * 16 / LINE_BYTES;
	double *knobs = traffic->knobs;
	double timing = drift(workload, traffic->socket, 0.045);
	double lines;

	scenario_knobs(workload->scenario, traffic->socket->number,
		       (double)workload->start_ns / NS_PER_S, knobs);
	knobs[KNOB_BUSY] *= 1 + (timing - 1) / 2;
	for (size_t core = 0; core < cores; core++)
		schedule_core(workload, traffic, cpus_of_core(cpus, cores, core));
	traffic->busy /= (double)cpus.count;
	lines = traffic->busy > 0 ? peak * knobs[KNOB_MEMORY] * timing : 0;
	traffic->writes = lines * knobs[KNOB_WRITES];
	traffic->reads = lines - traffic->writes;
	run_devices(workload, traffic);
}

static double remote(const struct socket_load *traffic, double lines)
{
	return lines * traffic->knobs[KNOB_REMOTE];
}

static double remote_dma(const struct socket_load *traffic, double lines)
{
	return lines * traffic->knobs[KNOB_DMA_REMOTE];
}

static double lines_sent(const struct socket_load *from, const struct socket_load *to)
{
	return remote(from, from->writes) + remote(to, to->reads) +
	       remote_dma(from, from->io_writes) + remote_dma(to, to->io_reads);
}

static double protocol_slots(const struct socket_load *a, const struct socket_load *b)
{
	return PROTOCOL_SLOTS_PER_LINE * (lines_sent(a, b) + lines_sent(b, a));
}

static size_t connected_links(const struct workload *workload, const struct place *socket)
{
	size_t count = 0;

	FOR_EACH_PLACE(link, places_in(workload->machine, socket, PLACE_UPI))
		count += !idset_has(&workload->hardware.unconnected_links, link->number);
	return count;
}

/* Scales the cores' traffic down to what the links between the sockets can carry. */
static void throttle(const struct workload *workload, struct socket_load pair[2])
{
	const struct hardware *hardware = &workload->hardware;
	size_t links = connected_links(workload, pair[0].socket);
	double lines = fmax(lines_sent(&pair[0], &pair[1]), lines_sent(&pair[1], &pair[0]));
	double use = (lines * hardware->slots_per_line + protocol_slots(&pair[0], &pair[1])) /
		     (hardware->link_slots * (double)links);
	double most = MOST_LINK_USE * drift(workload, pair[0].socket, 0.02);

	for (struct socket_load *traffic = pair; traffic < pair + 2; traffic++) {
		size_t slices = places_in(workload->machine, traffic->socket, PLACE_CHA).count;
		double l3_hit = traffic->knobs[KNOB_L3_HIT];

		if (use > most) {
			traffic->reads *= most / use;
			traffic->writes *= most / use;
		}
		traffic->hits = traffic->reads * l3_hit / (1 - l3_hit);
		traffic->contended = (traffic->hits + traffic->reads) / (double)slices *
				     traffic->knobs[KNOB_HOT_SLICE];
	}
}

static void run_links(struct workload *workload, const struct socket_load *own,
		      const struct socket_load *other)
{
	double links = (double)connected_links(workload, own->socket);
	double from_middle = (links - 1) / 2;

	FOR_EACH_PLACE(link, places_in(workload->machine, own->socket, PLACE_UPI)) {
		double *rate = rates_at(workload, link);
		double share;

		rate[Q_LINK_CLOCK] = workload->hardware.link_hz;
		if (idset_has(&workload->hardware.unconnected_links, link->number))
			continue;
		share = (1 + 0.012 * from_middle--) / links;
		rate[Q_LINK_SLOTS] = workload->hardware.link_slots;
		rate[Q_LINES_SENT] = lines_sent(own, other) * share;
		rate[Q_LINES_RECEIVED] = lines_sent(other, own) * share;
		rate[Q_DATA_SLOTS] = rate[Q_LINES_SENT] * workload->hardware.slots_per_line;
		rate[Q_PROTOCOL_SLOTS] = protocol_slots(own, other) * share + IDLE_LINK_SLOTS;
	}
}

static double io_read_miss(const struct socket_load *traffic)
{
	return at_most(1.5 * traffic->knobs[KNOB_DDIO_MISS], 0.9);
}

static double channel_weight(const struct workload *workload, const struct socket_load *traffic,
			     const struct place *channel)
{
	double extra = 0;

	if (!idset_has(&workload->hardware.channels, channel->number))
		return 0;
	if (channel->node == places_in(workload->machine, traffic->socket, PLACE_NODE).first)
		extra = traffic->knobs[KNOB_HOT_NODE];
	return vary(workload, channel, 0.012, 0.006) + extra +
	       (channel->number == HOT_CHANNEL ? traffic->knobs[KNOB_HOT_CHANNEL] : 0);
}

/* Returns the share of the socket's peak that is used. */
static double run_channels(struct workload *workload, struct socket_load *own,
			   const struct socket_load *other)
{
	struct place_range channels = places_in(workload->machine, own->socket, PLACE_IMC);
	double hz = workload->hardware.dram_hz;
	double reads = own->reads - remote(own, own->reads) + remote(other, other->reads) +
		       (own->io_reads - remote_dma(own, own->io_reads)) * io_read_miss(own) +
		       remote_dma(other, other->io_reads);
	double writes =
		own->writes - remote(own, own->writes) + remote(other, other->writes) +
		(own->io_writes - remote_dma(own, own->io_writes)) * own->knobs[KNOB_DDIO_MISS] +
		remote_dma(other, other->io_writes);
	double *far = rates_at(workload, own->socket);
	double weights = 0;

	far[Q_FAR_READS] = reads * workload->hardware.far_share;
	far[Q_FAR_WRITES] = writes * workload->hardware.far_share;
	reads -= far[Q_FAR_READS];
	writes -= far[Q_FAR_WRITES];
	FOR_EACH_PLACE(channel, channels)
		weights += channel_weight(workload, own, channel);
	FOR_EACH_PLACE(channel, channels) {
		double share = channel_weight(workload, own, channel) / weights;
		double use = at_most((reads + writes) * share * 4 / hz, MOST_CHANNEL_USE);
		double queue_ns = 14 + 13 * use / (1 - use);
		double *rate = rates_at(workload, channel);

		rate[Q_DRAM_CLOCK] = share > 0 ? hz : 0;
		rate[Q_CAS_READS] = reads * share;
		rate[Q_CAS_WRITES] = writes * share;
		rate[Q_ACTIVATES] = (reads + writes) * share * (1 - own->knobs[KNOB_PAGE_HIT]) *
				    vary(workload, channel, 0.03, 0.02);
		rate[Q_QUEUE_WAIT] = rate[Q_CAS_READS] * queue_ns * hz / 1e9;
		own->queue_ns += queue_ns * share;
	}
	return (reads + writes) * 4 / hz / workload->hardware.channel_count;
}

/* The address hash alone gives some slices a fifth less than others. */
static double slice_weight(const struct workload *workload, const struct place *slice)
{
	return vary(workload, slice, 0.04, 0.02) - (slice->number % 11 == 9 ? 0.17 : 0);
}

/* DMA to the other socket's memory always misses this socket's cache. */
static void run_slice_dma(double *rate, const struct socket_load *own, double share,
			  double local_ns, double remote_ns)
{
	double far = own->knobs[KNOB_DMA_REMOTE];
	double read_miss = (1 - far) * io_read_miss(own);
	double write_miss = (1 - far) * own->knobs[KNOB_DDIO_MISS];
	double clocks_per_ns = rate[Q_CHA_CLOCK] / 1e9;

	rate[Q_IO_READS] = own->io_reads * share;
	rate[Q_IO_REMOTE_READS] = rate[Q_IO_READS] * far;
	rate[Q_IO_READ_MISSES] = rate[Q_IO_READS] * (far + read_miss);
	rate[Q_IO_READ_WAIT] = rate[Q_IO_READS] * clocks_per_ns *
			       (IO_HIT_NS + read_miss * local_ns + far * remote_ns);
	rate[Q_IO_WRITES] = own->io_writes * share;
	rate[Q_IO_REMOTE_WRITES] = rate[Q_IO_WRITES] * far;
	rate[Q_IO_WRITE_MISSES] = rate[Q_IO_WRITES] * (far + write_miss);
	rate[Q_IO_WRITE_WAIT] = rate[Q_IO_WRITES] * clocks_per_ns *
				(IO_HIT_NS + write_miss * local_ns + far * remote_ns);
}

static void run_slices(struct workload *workload, const struct socket_load *own,
		       const struct socket_load *other)
{
	struct place_range slices = places_in(workload->machine, own->socket, PLACE_CHA);
	double hz = rates_at(workload, own->socket)[Q_UNCORE_CLOCK];
	double weights = 0;

	FOR_EACH_PLACE(slice, slices)
		weights += slice_weight(workload, slice);
	FOR_EACH_PLACE(slice, slices) {
		bool hot = (size_t)slice->number == HOT_SLICE % slices.count;
		double weight = slice_weight(workload, slice);
		double share = weight / weights;
		double local_ns = 58 * (1 + (weight - 1) / 3) + own->queue_ns +
				  hot * 12 * own->knobs[KNOB_HOT_SLICE];
		double remote_ns = local_ns - own->queue_ns + HOP_NS + other->queue_ns;
		double *rate = rates_at(workload, slice);

		rate[Q_CHA_CLOCK] = hz;
		rate[Q_HITS] = own->hits * share + hot * own->contended;
		rate[Q_REMOTE_MISSES] = remote(own, own->reads) * share;
		rate[Q_LOCAL_MISSES] = own->reads * share - rate[Q_REMOTE_MISSES];
		rate[Q_LOCAL_WAIT] = rate[Q_LOCAL_MISSES] * local_ns * hz / 1e9;
		rate[Q_REMOTE_WAIT] = rate[Q_REMOTE_MISSES] * remote_ns * hz / 1e9;
		rate[Q_MISS_NS] =
			rate[Q_LOCAL_MISSES] * local_ns + rate[Q_REMOTE_MISSES] * remote_ns;
		rate[Q_SF_EVICTIONS] =
			(own->hits + own->reads) * share * own->knobs[KNOB_SF_EVICTIONS];
		rate[Q_VISITING_READS] = remote(other, other->reads) * share;
		rate[Q_HOME_WRITES] = (own->writes - remote(own, own->writes)) * share;
		rate[Q_VISITING_WRITES] = remote(other, other->writes) * share;
		run_slice_dma(rate, own, share, local_ns, remote_ns);
	}
}

/* `luck` is near 1, and says how well this core's code runs. */
static void run_pipeline(double *rate, const struct socket_load *traffic, double width, double luck)
{
	const double *knobs = traffic->knobs;
	double retiring = knobs[KNOB_RETIRING] * luck;
	double backend = 1 - retiring - knobs[KNOB_FRONTEND] - knobs[KNOB_BAD_SPECULATION];
	double memory_stalls = rate[Q_CYCLES] * backend * knobs[KNOB_MEMORY_BOUND];
	double slots = rate[Q_SPLIT_CYCLES] * width;
	double recovering = 0.4 * knobs[KNOB_BAD_SPECULATION];

	rate[Q_SLOTS] = slots;
	rate[Q_RETIRING] = slots * retiring;
	rate[Q_FRONTEND] = slots * knobs[KNOB_FRONTEND];
	rate[Q_BAD_SPECULATION] = slots * knobs[KNOB_BAD_SPECULATION];
	rate[Q_BACKEND] = slots * backend;
	rate[Q_MEMORY_BOUND] = rate[Q_BACKEND] * knobs[KNOB_MEMORY_BOUND];
	rate[Q_INSTRUCTIONS] = rate[Q_RETIRING] / 1.1;
	rate[Q_STARVED_CYCLES] = 0.6 * rate[Q_FRONTEND] / width;
	rate[Q_RECOVERY_CYCLES] = recovering * rate[Q_SPLIT_CYCLES];
	rate[Q_CORE_RECOVERY_CYCLES] = recovering * rate[Q_CORE_CYCLES];
	rate[Q_EXECUTION_STALLS] = rate[Q_CYCLES] * backend - memory_stalls;
	rate[Q_DRAM_STALLS] = memory_stalls * 0.85 * (1 - knobs[KNOB_L3_HIT]);
	rate[Q_CACHE_STALLS] = memory_stalls - rate[Q_DRAM_STALLS];
}

static void run_cpus(struct workload *workload, const struct socket_load *traffic)
{
	const struct hardware *hardware = &workload->hardware;
	struct place_range cpus = places_in(workload->machine, traffic->socket, PLACE_CPU);
	double hz =
		hardware->turbo_hz - (hardware->turbo_hz - hardware->tsc_hz) * traffic->busy / 2;
	double to_share = part_of(1, traffic->busy * (double)cpus.count);
	int contending[2];

	hz *= 1 - 0.35 * (traffic->knobs[KNOB_POWER_HELD] + traffic->knobs[KNOB_HEAT_HELD]) -
	      0.7 * traffic->knobs[KNOB_BOARD_HELD];
	contending_cpus(workload->machine, contending);
	FOR_EACH_PLACE(cpu, cpus) {
		double *rate = rates_at(workload, cpu);
		double share = rate[Q_BUSY_SECONDS] * to_share;

		if (cpu->number < cpus.first->number + IRQ_CPUS)
			rate[Q_SOFTIRQ_SECONDS] =
				rate[Q_BUSY_SECONDS] * 0.9 * at_most(traffic->nic_use, 1);
		rate[Q_TSC] = rate[Q_CPU_SECONDS] * hardware->tsc_hz;
		rate[Q_REF_CYCLES] = rate[Q_BUSY_SECONDS] * hardware->tsc_hz;
		rate[Q_CORE_REF_CYCLES] = rate[Q_CORE_SECONDS] * hardware->tsc_hz;
		rate[Q_CYCLES] = rate[Q_BUSY_SECONDS] * hz;
		rate[Q_CORE_CYCLES] = rate[Q_CORE_SECONDS] * hz;
		rate[Q_SPLIT_CYCLES] = rate[Q_SPLIT_SECONDS] * hz;
		run_pipeline(rate, traffic, hardware->width,
			     vary(workload, cpu->parent, 0.15, 0.03));
		rate[Q_L3_HITS] = (traffic->hits + traffic->contended) * share;
		rate[Q_HITM_LOADS] = 0.001 * traffic->hits * share;
		if (cpu->number == contending[0] || cpu->number == contending[1])
			rate[Q_HITM_LOADS] += traffic->contended / 8;
		rate[Q_REMOTE_READS] = remote(traffic, traffic->reads) * share;
		rate[Q_LOCAL_READS] = traffic->reads * share - rate[Q_REMOTE_READS];
		rate[Q_REMOTE_WRITES] = remote(traffic, traffic->writes) * share;
		rate[Q_LOCAL_WRITES] = traffic->writes * share - rate[Q_REMOTE_WRITES];
	}
}

void workload_set_rates(struct workload *workload)
{
	struct place_range sockets = workload->machine->kinds[PLACE_SOCKET];

	rates_at(workload, workload->machine->places)[Q_SECONDS] = 1;
	for (size_t even = 0; even + 1 < sockets.count; even += 2) {
		struct socket_load pair[2] = { { .socket = &sockets.first[even] },
					       { .socket = &sockets.first[even + 1] } };

		demand(workload, &pair[0]);
		demand(workload, &pair[1]);
		throttle(workload, pair);
		for (int i = 0; i < 2; i++)
			workload_set_package(workload, pair[i].socket, pair[i].knobs, pair[i].busy,
					     run_channels(workload, &pair[i], &pair[!i]));
		for (int i = 0; i < 2; i++) {
			run_cpus(workload, &pair[i]);
			run_slices(workload, &pair[i], &pair[!i]);
			run_links(workload, &pair[i], &pair[!i]);
		}
	}
}
