/* The demo's sample host fills ring buffers with the records that a kernel would write. */
#pragma once

#include "backend/blame/sample_host.h"

/* Opens it on a server that has run for `age_ns`, as host.open_sample_host. */
struct sample_host *sim_sample_host_open(const struct host *host, int64_t age_ns,
					 struct error *err);
