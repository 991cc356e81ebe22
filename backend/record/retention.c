#include "backend/record/retention.h"

#include <errno.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "backend/record/folder.h"
#include "backend/record/thin.h"

#define THINNING_NAME ".history-thinning.tmp"

/* The thinned copy takes the file's name in one step, and only once it is on the disk. */
static void thin_file(struct retention_job *job, struct folder_file *file, int64_t step_ns)
{
	char name[FILE_NAME_SIZE];
	struct stream from = { .kind = STREAM_FILE,
			       .name = folder_file_name(name, file->sequence),
			       .fd = folder_open_file(job->folder_fd, file->sequence) };
	struct stream to = { .kind = STREAM_FILE,
			     .name = THINNING_NAME,
			     .fd = folder_create_file(job->folder_fd, THINNING_NAME) };
	int status = MIN(MIN(from.fd, to.fd), 0);
	struct error err;

	if (status < 0)
		error_fill(&err, status, "%s", strerror(-status));
	else
		status = thin(&from, &to, file->sequence, step_ns, &err);
	if (status == 0 && renameat(job->folder_fd, THINNING_NAME, job->folder_fd, name) < 0)
		status = error_set(&err, -errno, "%m");
	if (status == 0) {
		file->size = stream_end(&to);
	} else {
		unlinkat(job->folder_fd, THINNING_NAME, 0);
		error_fill(&job->failure, status, "%s is not thinned: %s", name, err.text);
	}
	if (from.fd >= 0)
		close(from.fd);
	if (to.fd >= 0)
		close(to.fd);
}

static void delete_files(struct retention_job *job, const struct folder_file *files, size_t count,
			 uint64_t newest)
{
	char name[FILE_NAME_SIZE];

	for (size_t i = 0; i < count && files[i].sequence <= newest; i++)
		if (files[i].ours &&
		    unlinkat(job->folder_fd, folder_file_name(name, files[i].sequence), 0) < 0)
			error_fill(&job->failure, -errno, "cannot delete %s: %m", name);
}

static int64_t own_bytes(const struct folder_file *files, size_t count)
{
	int64_t bytes = 0;

	for (size_t i = 0; i < count; i++)
		bytes += files[i].ours ? files[i].size : 0;
	return bytes;
}

/*
 * Returns how much the finished files may take. It leaves room for three more: one that awaits the
 * next run, the one being written, and a thinned copy.
 *
 * On a nearly full disk the folder stops growing, but it does not shrink: a program
 * that fills the disk would take the freed space too, and so erase the history.
 */
static int64_t budget_bytes(struct retention_job *job, const struct folder *folder)
{
	int64_t largest = job->file_bytes, own = own_bytes(folder->files, folder->count), spare;
	struct statvfs disk;

	for (size_t i = folder->count - MIN(folder->count, 2); i < folder->count; i++)
		largest = MAX(largest, own_bytes(&folder->files[i], 1));
	spare = fstatvfs(job->folder_fd, &disk) == 0 && disk.f_blocks > 0
			? (int64_t)(disk.f_bavail * disk.f_frsize)
			: INT64_MAX;
	if (spare >= 4 * largest)
		job->disk_bytes = 0;
	else if (job->disk_bytes == 0)
		job->disk_bytes = 1 + own + spare / 2;
	return MIN(job->retention.max_bytes - 3 * largest -
			   own_bytes(folder->others, folder->other_count),
		   job->disk_bytes ? job->disk_bytes : INT64_MAX);
}

int64_t retention_step_ns(const struct retention *retention, int64_t age_ns, int64_t bytes)
{
	/* By default the tiers start at 7 days, 2 days and 6 hours, or sooner if space is short. */
	static const struct {
		int step_seconds;
		int age;     /* in multiples of `full_rate_ns` */
		double size; /* as a share of `max_bytes` */
	} tiers[] = { { 300, 28, 0.55 }, { 60, 8, 0.4 }, { 10, 1, 0.25 } };

	for (size_t i = 0; i < ARRAY_SIZE(tiers); i++)
		if (age_ns >= tiers[i].age * retention->full_rate_ns ||
		    (double)bytes > tiers[i].size * (double)retention->max_bytes)
			return tiers[i].step_seconds * NS_PER_S;
	return 0;
}

void retention_run(void *context)
{
	struct retention_job *job = context;
	struct folder folder = { .fd = job->folder_fd };
	int64_t age_ns = 0, bytes = 0, budget;
	uint64_t expired = 0;
	bool fits;

	job->failure.code = 0;
	/* This makes the name of the file being written survive a power failure. */
	fsync(job->folder_fd);
	unlinkat(job->folder_fd, THINNING_NAME, 0);
	folder_refresh(&folder);
	budget = budget_bytes(job, &folder);
	fits = own_bytes(folder.files, folder.count) <= budget;
	for (size_t i = folder.count; i-- > 0 && !expired;) {
		struct folder_file *file = &folder.files[i];
		int64_t step_ns = retention_step_ns(&job->retention, age_ns, bytes);
		bool too_old = age_ns >= job->retention.keep_ns;

		if (file->sequence >= job->active || !file->ours)
			continue;
		if (!too_old && step_ns > file->step_ns) {
			/* A file must not be deleted for a size that thinning would have cut. */
			if (job->stop && fits)
				break;
			thin_file(job, file, step_ns);
		}
		if (too_old || (bytes > 0 && bytes + file->size > budget))
			expired = file->sequence;
		bytes += file->size;
		age_ns += file->extent.last.monotonic_ns - file->extent.first.monotonic_ns;
	}
	delete_files(job, folder.files, folder.count, expired);
	delete_files(job, folder.others, folder.other_count, expired);
	folder_clear(&folder);
}
