#include "backend/base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/file.h"

int output_open(struct output *output, const char *path, bool force, struct error *err)
{
	struct stat status;
	bool is_stream =
		stat(path, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode));

	*output = (struct output){ file_open_output(path, O_WRONLY | O_EXCL, err), path,
				   OUTPUT_CREATED };
	if (output->fd == -EEXIST && (force || is_stream)) {
		output->fd = file_open_output(path, O_WRONLY, err);
		output->state = fstat(output->fd, &status) == 0 && S_ISREG(status.st_mode)
					? OUTPUT_OLD
					: OUTPUT_READY;
	}
	if (output->state != OUTPUT_OLD || force)
		return output->fd < 0 ? output->fd : 0;
	output_close(output);
	return error_set(err, -EEXIST, "%s became a file while it was being opened", path);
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
