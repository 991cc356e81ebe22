#include "backend/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/file.h"

int output_descriptor(const char *path)
{
	const char *digits = after_prefix(path, "/dev/fd/");
	uint64_t fd;

	if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
		return STDOUT_FILENO;
	if (strcmp(path, "/dev/stderr") == 0)
		return STDERR_FILENO;
	digits = digits ? digits : after_prefix(path, "/proc/self/fd/");
	return digits && parse_u64(digits, &fd) && fd <= INT_MAX ? (int)fd : -1;
}

/* The shell has already chosen between > and >>, so its descriptor is used as it is. */
static int open_inherited(struct output *output, int fd, struct error *err)
{
	/* All of our own descriptors are close-on-exec. */
	if (fcntl(fd, F_GETFD) != 0 || (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY)
		return error_set(err, -EBADF, "%s is not open for writing", output->name);
	output->fd = fd;
	return 0;
}

/* A block device has no size here, but it has contents. */
static bool has_contents(const struct stat *status)
{
	return S_ISBLK(status->st_mode) || (S_ISREG(status->st_mode) && status->st_size > 0);
}

int output_open(struct output *output, const char *path, bool force, struct error *err)
{
	int inherited = output_descriptor(path);
	struct stat status;

	*output = (struct output){ -1, inherited == STDOUT_FILENO ? "standard output" : path,
				   OUTPUT_READY };
	if (inherited >= 0)
		return open_inherited(output, inherited, err);
	output->fd = file_open_output(path, O_WRONLY | O_EXCL, err);
	output->state = OUTPUT_CREATED;
	if (output->fd != -EEXIST || (!force && stat(path, &status) == 0 && has_contents(&status)))
		return MIN(output->fd, 0);
	output->fd = file_open_output(path, O_WRONLY, err);
	output->state = OUTPUT_READY;
	if (output->fd < 0 || fstat(output->fd, &status) < 0)
		return MIN(output->fd, 0);
	if (S_ISREG(status.st_mode))
		output->state = OUTPUT_OLD;
	if (force || !has_contents(&status))
		return 0;
	output_close(output);
	return error_set(err, -EEXIST, "%s was written while it was being opened", path);
}

static int cannot_write(const struct output *output, int cause, struct error *err)
{
	return error_set(err, cause == EPIPE ? -EPIPE : -EIO, "cannot write %s: %s", output->name,
			 strerror(cause));
}

int output_begin(struct output *output, struct error *err)
{
	if (output->state == OUTPUT_OLD && ftruncate(output->fd, 0) < 0)
		return cannot_write(output, errno, err);
	output->state = OUTPUT_READY;
	return 0;
}

int output_write(struct output *output, const void *bytes, size_t size, struct error *err)
{
	int status;

	if (output_begin(output, err) < 0)
		return error_code(err);
	status = file_write(output->fd, bytes, size);
	return status < 0 ? cannot_write(output, -status, err) : 0;
}

void output_close(struct output *output)
{
	if (output->fd >= 0 && output->state == OUTPUT_CREATED)
		file_remove_output(output->name, output->fd);
	if (output->fd > STDERR_FILENO)
		close(output->fd);
	output->fd = -1;
}
