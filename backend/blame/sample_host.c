/* Implements `struct sample_host` for Linux. */
#include "backend/blame/sample_host.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backend/machine/host.h"

/* Memory is hot-plugged in blocks of at least 128 MiB, and there are never more than this. */
enum { BLOCK_LIMIT = 1 << 22 };

struct linux_sample_host {
	struct sample_host host;
	int epoll_fd; /* watches every ring buffer */
	bool blocks_read;
	uint64_t block_bytes;
	short *block_nodes; /* for each block of memory, its node plus 1, or else 0 */
	size_t block_count;
};

static struct linux_sample_host *linux_of(struct sample_host *host)
{
	return (struct linux_sample_host *)host;
}

static uint64_t read_number(struct sample_host *host, const char *path, int base)
{
	struct proc_reader reader = { .files = host->files };
	const char *text = proc_read(&reader, 32, "%s", path);
	uint64_t number = text ? strtoull(text, NULL, base) : 0;

	text_clear(&reader.text);
	return number;
}

static int map_ring(struct sample_host *host, int fd, size_t size,
		    struct perf_event_mmap_page **page)
{
	/* The event of a thread that has ended stays readable, so only changes may wake us. */
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };
	void *start =
		mmap(NULL, size + (size_t)getpagesize(), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (start == MAP_FAILED)
		return -errno;
	*page = start;
	epoll_ctl(linux_of(host)->epoll_fd, EPOLL_CTL_ADD, fd, &event);
	return 0;
}

static void unmap_ring(struct sample_host *host, struct perf_event_mmap_page *page)
{
	(void)host;
	munmap(page, page->data_offset + page->data_size);
}

static int redirect(struct sample_host *host, int fd, int owner)
{
	(void)host;
	return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, owner) < 0 ? -errno : 0;
}

static void wait_for_records(struct sample_host *host, int stop_fd, int timeout_ms)
{
	struct pollfd fds[] = { { linux_of(host)->epoll_fd, POLLIN, 0 }, { stop_fd, POLLIN, 0 } };
	struct epoll_event events[64];

	if (poll(fds, ARRAY_SIZE(fds), timeout_ms) > 0 && fds[0].revents)
		epoll_wait(fds[0].fd, events, ARRAY_SIZE(events), 0);
}

/* As perf c2c does, this takes the node of each block of memory from the links in sysfs. */
static void read_blocks(struct linux_sample_host *self)
{
	glob_t links;

	self->blocks_read = true;
	self->block_bytes =
		read_number(&self->host, "/sys/devices/system/memory/block_size_bytes", 16);
	if (glob(SYSFS_NODES "/node*/memory[0-9]*", GLOB_NOSORT, NULL, &links) != 0)
		return;
	for (size_t i = 0; i < links.gl_pathc; i++) {
		char *rest;
		long node = strtol(links.gl_pathv[i] + strlen(SYSFS_NODES "/node"), &rest, 10);
		size_t block = strtoull(rest + strlen("/memory"), NULL, 10);

		if (block >= BLOCK_LIMIT)
			continue;
		while (self->block_count <= block)
			*APPEND(self->block_nodes, self->block_count) = 0;
		self->block_nodes[block] = (short)(node + 1);
	}
	globfree(&links);
}

static int node_of(struct sample_host *host, uint64_t address)
{
	struct linux_sample_host *self = linux_of(host);

	if (!self->blocks_read)
		read_blocks(self);
	if (self->block_bytes == 0 || address / self->block_bytes >= self->block_count)
		return -1;
	return self->block_nodes[address / self->block_bytes] - 1;
}

static void free_host(struct sample_host *host)
{
	symbols_free(host->symbols);
	host->files->ops->free(host->files);
	host->kernel->ops->free(host->kernel);
	close(linux_of(host)->epoll_fd);
	free(linux_of(host)->block_nodes);
	free(host);
}

struct sample_host *sample_host_open(const struct host *host, int64_t age_ns, struct error *err)
{
	static const struct sample_host_ops ops = {
		.map = map_ring,
		.unmap = unmap_ring,
		.redirect = redirect,
		.wait = wait_for_records,
		.node_of = node_of,
		.free = free_host,
	};
	int epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	struct linux_sample_host *self;
	uint64_t max_hz;

	(void)host, (void)age_ns;
	if (epoll_fd < 0) {
		error_fill(err, -errno, "cannot start to sample: %m");
		return NULL;
	}
	self = xcalloc(1, sizeof(*self));
	self->epoll_fd = epoll_fd;
	self->host = (struct sample_host){
		.ops = &ops,
		.kernel = host_kernel_new(NULL),
		.files = proc_files_below(""),
		.symbols = symbols_new("/proc"),
	};
	max_hz = read_number(&self->host, "/proc/sys/kernel/perf_event_max_sample_rate", 10);
	self->host.max_hz = max_hz > 0 && max_hz < INT_MAX ? (int)max_hz : INT_MAX;
	return &self->host;
}
