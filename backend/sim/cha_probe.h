/* A probe of a made-up socket: a generated hash, background traffic and bursts of noise. */
#pragma once

#include "backend/chamap/probe.h"

struct sim_socket {
	struct cha_hash hash;
	size_t slice_count;
	uint64_t seed;	     /* of the noise */
	double gain;	     /* what the owner counts for each load */
	double background;   /* a slice's mean rate, as a share of the rate of the probe's loads */
	double burst_rate;   /* a second; each adds up to 4,000 counts to one slice */
	double running;	     /* the share of the time that the counters run */
	int64_t moves_at_ns; /* when every page moves to another frame, or 0 for never */
};

/*
 * A socket with noise at 20% of the signal. As in Intel's hashes, most of its lines keep their
 * slice under several constants that are no symmetry. It has 256 GiB, and `order` is 7 to 14.
 */
void sim_socket_init(struct sim_socket *socket, size_t slice_count, int order, uint64_t seed);

/* `socket` must outlast the probe, which sees changes to it. Its clock moves only by its calls. */
NEVER_NULL struct cha_probe *sim_probe_new(const struct sim_socket *socket, size_t size);

/* The probe of the demo: it has a socket of its own, the same on every run. */
NEVER_NULL struct cha_probe *sim_probe_demo(size_t slice_count, size_t size);
