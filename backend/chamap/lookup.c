#include "backend/chamap/lookup.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/base/thread.h"

enum { BUSY_TRIES = 10, BUSY_WAIT_NS = 30 * NS_PER_MS };

struct lookup {
	struct cha_probe_site site;
	size_t offset;
	pthread_t thread;
	int done_fd;
	struct found_line line;
	struct error err; /* its code is 0 on success */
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

static void *run(void *argument)
{
	struct lookup *lookup = argument;
	struct platform *platform = platform_for(lookup->site.machine);
	struct kernel *kernel = host_kernel_new(NULL);
	struct cha_probe *probe;

	lookup->site.platform = platform;
	lookup->site.kernel = kernel;
	probe = cha_probe_open(&lookup->site, &lookup->err);
	if (probe) {
		for (int try = 0; try < BUSY_TRIES && find(lookup, probe, &lookup->err) == -EBUSY;
		     try++)
			probe->ops->wait(probe, BUSY_WAIT_NS);
		probe->ops->free(probe);
	}
	kernel->ops->free(kernel);
	platform_free(platform);
	eventfd_write(lookup->done_fd, 1);
	return NULL;
}

static void lookup_free(struct lookup *lookup)
{
	if (lookup->done_fd >= 0)
		close(lookup->done_fd);
	machine_unref(lookup->site.machine);
	free(lookup);
}

struct lookup *lookup_start(struct machine *machine, int socket, size_t offset, struct error *err)
{
	struct lookup *lookup = xcalloc(1, sizeof(*lookup));
	int code;

	lookup->site = (struct cha_probe_site){
		.machine = machine_ref(machine),
		.socket = socket,
		.size = PAGE_BYTES,
	};
	lookup->offset = offset % PAGE_BYTES;
	lookup->done_fd = eventfd(0, EFD_CLOEXEC);
	code = lookup->done_fd < 0 ? errno : -thread_start(&lookup->thread, run, lookup);
	if (code == 0)
		return lookup;
	lookup_free(lookup);
	error_fill(err, -code, "cannot start the probe: %s", strerror(code));
	return NULL;
}

int lookup_fd(const struct lookup *lookup)
{
	return lookup->done_fd;
}

int lookup_finish(struct lookup *lookup, struct found_line *line, struct error *err)
{
	pthread_join(lookup->thread, NULL);
	*line = lookup->line;
	*err = lookup->err;
	lookup_free(lookup);
	return err->code;
}
