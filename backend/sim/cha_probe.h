/* The demo's CHA probe measures a socket with a generated hash, background traffic and noise. */
#pragma once

#include "backend/chamap/probe.h"

struct sim_socket {
	struct cha_hash hash;
	size_t slice_count;
	uint64_t seed;	     /* the seed of the noise */
	double gain;	     /* what the owner counts for each load */
	double background;   /* a slice's mean rate, as a share of the rate of the probe's loads */
	double burst_rate;   /* bursts per second; each adds up to 4,000 counts to one slice */
	double running;	     /* the share of the time that the counters run */
	int64_t moves_at_ns; /* when every page moves to another frame, or 0 for never */
};

/*
 * Describes a socket with 256 GiB and noise at 20% of the signal. Its hash has a base sequence of
 * 2^order entries, for an `order` of 7 to 14. Like Intel's hashes, it has near-symmetries: XOR
 * masks that keep most lines, but not all, in their slice.
 */
void sim_socket_init(struct sim_socket *socket, size_t slice_count, int order, uint64_t seed);

/* `socket` must outlive the probe. Simulated time passes only while the probe is being used. */
NEVER_NULL struct cha_probe *sim_probe_new(const struct sim_socket *socket, size_t size);

/* Describes the demo's socket, which is the same on every run. */
void sim_socket_demo(struct sim_socket *socket, size_t slice_count);

/* Returns a probe of that socket. */
NEVER_NULL struct cha_probe *sim_probe_demo(size_t slice_count, size_t size);
