/* The demo as a host: a simulated kernel, the processes on it, its CHA probe and its samples. */
#include "backend/sim/cha_probe.h"
#include "backend/sim/samples.h"
#include "backend/sim/sim.h"

static struct kernel *new_kernel(const struct host *host, const struct ini *config,
				 struct error *err)
{
	(void)config;
	return sim_kernel_new(host->spec, err);
}

static struct cha_probe *open_cha_probe(const struct cha_probe_site *site, struct error *err)
{
	FOR_EACH_PLACE(socket, site->machine->kinds[PLACE_SOCKET]) {
		struct cha_probe *probe;

		if (socket->number != site->socket)
			continue;
		probe = sim_probe_demo(places_in(site->machine, socket, PLACE_CHA).count,
				       site->size);
		probe->socket = site->socket;
		return probe;
	}
	error_fill(err, ERROR_USAGE, "this machine has no socket %d", site->socket);
	return NULL;
}

/* The second thread's simulated clock moves only at snapshots. */
static int64_t now_ns(int64_t last_snapshot_ns)
{
	return last_snapshot_ns;
}

struct host sim_host(const char *spec)
{
	return (struct host){
		.new_kernel = new_kernel,
		.now_ns = now_ns,
		.sync_clock = sim_set_time,
		.new_proc_files = proc_files_simulated,
		.open_cha_probe = open_cha_probe,
		.open_sample_host = sim_sample_host_open,
		.spec = spec,
	};
}
