#pragma once

#include "tests/support/simulated.h"

/* Returns a simulated Skylake. It is built once, as that takes far longer than any input. */
static inline const struct simulated *fuzz_server(void)
{
	static struct simulated *server;

	if (!server)
		server = simulated_new("skx");
	return server;
}
