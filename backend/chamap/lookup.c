#include "backend/chamap/lookup.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backend/base/background.h"
#include "backend/base/clock.h"

enum { BUSY_TRIES = 10, BUSY_WAIT_NS = 30 * NS_PER_MS };

struct lookup {
	struct host host;
	struct cha_probe_site site;
	size_t offset;
	struct background job;
	struct found_line line;
	struct error err; /* The code is 0 on success. */
};

static int find(struct lookup *lookup, struct cha_probe *probe, struct error *err)
{
	struct found_line *line = &lookup->line;
	struct finder finder;
	struct error ignored;

	if (finder_start(&finder, probe, err) < 0 ||
	    finder_find(&finder, &lookup->offset, &line->owner, 1, err) < 0)
		return error_code(err);
	if (line->owner.slice < 0)
		return error_set(err, -EAGAIN, "other traffic hid the line's owner; try again");
	line->virtual = probe->start + lookup->offset;
	probe->ops->locate(probe, lookup->offset, &line->address, &ignored);
	*err = (struct error){ 0 };
	return 0;
}

static void run(void *context)
{
	struct lookup *lookup = context;
	struct kernel *kernel = lookup->host.new_kernel(&lookup->host, NULL, &lookup->err);
	struct cha_probe *probe;

	if (!kernel)
		return;
	lookup->site.platform = platform_for(lookup->site.machine);
	lookup->site.kernel = kernel;
	probe = lookup->host.open_cha_probe(&lookup->site, &lookup->err);
	if (probe) {
		for (int try = 0; try < BUSY_TRIES && find(lookup, probe, &lookup->err) == -EBUSY;
		     try++)
			probe->ops->wait(probe, BUSY_WAIT_NS);
		probe->ops->free(probe);
	}
	kernel->ops->free(kernel);
}

struct lookup *lookup_start(const struct host *host, struct machine *machine, int socket,
			    size_t offset, struct error *err)
{
	struct lookup *lookup = xcalloc(1, sizeof(*lookup));
	int status;

	*lookup = (struct lookup){
		.host = *host,
		.site = { .machine = machine_ref(machine), .socket = socket, .size = PAGE_BYTES },
		.offset = offset % PAGE_BYTES,
	};
	status = background_start(&lookup->job, run, lookup);
	if (status == 0)
		return lookup;
	machine_unref(machine);
	free(lookup);
	error_fill(err, status, "cannot start the probe: %s", strerror(-status));
	return NULL;
}

int lookup_fd(const struct lookup *lookup)
{
	return lookup->job.fd;
}

int lookup_finish(struct lookup *lookup, struct found_line *line, struct error *err)
{
	background_clear(&lookup->job);
	*line = lookup->line;
	*err = lookup->err;
	machine_unref(lookup->site.machine);
	free(lookup);
	return err->code;
}
