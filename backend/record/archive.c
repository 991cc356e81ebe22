#include "backend/record/archive.h"

#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "backend/base/background.h"
#include "backend/base/file.h"
#include "backend/record/folder.h"
#include "backend/record/marks.h"
#include "backend/record/reader.h"
#include "backend/record/writer.h"

/*
 * Each file opens with a description of the machine. These are the least sizes of a file and of the
 * folder, in multiples of that opening.
 */
enum { FILE_OPENINGS = 3, FOLDER_OPENINGS = 24 };

struct archive {
	const char *path;
	bool created; /* The folder did not exist before. */
	const struct metric_set *metrics;
	int64_t file_ns;    /* the time after which a new file starts */
	int64_t file_bytes; /* the size at which a new file starts */
	struct marker marker;
	struct snapshot written; /* the last snapshot that reached a file */
	bool failing;		 /* The last snapshot did not. */

	uint64_t sequence;     /* the number of the current file, or else of the next */
	struct writer *writer; /* NULL between files */
	struct stream stream;
	char name[FILE_NAME_SIZE];
	int64_t started_ns;
	int64_t size; /* up to the end of the last snapshot that is new in this file */

	struct retention_job job; /* Only its `stop` may be written while it runs. */
	struct background thread;
	bool job_due;
	struct error reported; /* the last failure of the job that the user was told of */
};

/* Finds the next file's number, and checks that simulated and real history will not be mixed. */
static int read_folder(struct archive *archive, const struct machine *machine, struct error *err)
{
	struct folder folder = { .fd = archive->job.folder_fd };
	int status = folder_refresh(&folder);
	struct stream all = { .kind = STREAM_FOLDER, .name = archive->path, .folder = &folder };
	struct reader *reader = reader_open_stream(&all, err);

	if (status < 0)
		error_fill(err, status, "cannot read %s: %s", archive->path, strerror(-status));
	else if (reader && reader_machine(reader)->origin != machine->origin)
		status =
			error_set(err, -EEXIST, "%s holds the history of %s; choose another folder",
				  archive->path,
				  machine->origin == ORIGIN_HOST ? "the demo" : "a real machine");
	archive->sequence =
		1 + MAX(folder.count ? folder.files[folder.count - 1].sequence : 0,
			folder.other_count ? folder.others[folder.other_count - 1].sequence : 0);
	reader_close(reader);
	folder_clear(&folder);
	return status;
}

struct archive *archive_open(const char *path, struct retention retention,
			     const struct machine *machine, const struct metric_set *metrics,
			     struct error *err)
{
	bool missing = access(path, F_OK) < 0;
	int fd = file_open_output_folder(path, err);
	struct archive *archive;
	struct statvfs disk;

	if (fd < 0)
		return NULL;
	archive = xcalloc(1, sizeof(*archive));
	archive->path = path;
	archive->created = missing;
	archive->metrics = metrics;
	archive->file_ns = MIN(retention.full_rate_ns / 6, retention.keep_ns / LEAST_FILES);
	archive->job.retention = retention;
	archive->job.folder_fd = fd;
	archive->file_bytes = retention.max_bytes;
	if (fstatvfs(fd, &disk) == 0 && disk.f_blocks > 0)
		archive->file_bytes =
			MIN(retention.max_bytes, (int64_t)(disk.f_blocks * disk.f_frsize));
	archive->file_bytes /= LEAST_FILES;
	if (flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK)
		error_fill(err, -EBUSY, "another recorder is writing to %s", path);
	else if (read_folder(archive, machine, err) == 0)
		return archive;
	close(fd);
	free(archive);
	return NULL;
}

/* A file that holds nothing new is removed. After a failed write, a partial record is cut off. */
static int end_file(struct archive *archive, bool failed, struct error *err)
{
	int status = 0;

	if (!archive->writer)
		return 0;
	if (archive->size == 0) {
		unlinkat(archive->job.folder_fd, archive->name, 0);
	} else {
		status = failed ? 0 : writer_finish(archive->writer, err);
		if ((failed || status < 0) && ftruncate(archive->stream.fd, archive->size) == 0)
			fdatasync(archive->stream.fd);
		archive->sequence++;
		archive->job_due = true;
	}
	writer_free(archive->writer);
	archive->writer = NULL;
	close(archive->stream.fd);
	return status;
}

/* A file repeats the last snapshot written, so that it holds the interval across the join. */
static int start_file(struct archive *archive, const struct snapshot *snapshot, struct error *err)
{
	int fd;

	while ((fd = folder_create_file(archive->job.folder_fd,
					folder_file_name(archive->name, archive->sequence))) ==
	       -EEXIST)
		archive->sequence++;
	if (fd < 0)
		return error_set(err, fd, "cannot create %s: %s", archive->name, strerror(-fd));
	archive->stream = stream_of_descriptor(fd, archive->name);
	archive->writer = writer_new(&archive->stream, archive->metrics);
	writer_set_sequence(archive->writer, archive->sequence);
	archive->started_ns = snapshot->monotonic_ns;
	archive->size = 0;
	archive->marker.file = (struct marker_file){ 0 };
	return archive->written.plan ? writer_add(archive->writer, &archive->written, err) : 0;
}

/* Each file has one offset between the two clocks, so that a time of day can be found in it. */
static bool is_file_over(const struct archive *archive, const struct snapshot *snapshot)
{
	const struct snapshot *last = &archive->written;
	int64_t stepped_ns = snapshot->realtime_ns - last->realtime_ns -
			     (snapshot->monotonic_ns - last->monotonic_ns);
	struct stat file;

	return archive->size >= archive->file_bytes ||
	       snapshot->monotonic_ns - archive->started_ns >= archive->file_ns ||
	       llabs(stepped_ns) > NS_PER_S / 2 ||
	       (fstat(archive->stream.fd, &file) == 0 && file.st_nlink == 0);
}

/* Only the first write shows how large this machine's description is. */
static int fit_to_opening(struct archive *archive, struct error *err)
{
	int64_t opening = stream_end(&archive->stream), least = FOLDER_OPENINGS * opening;

	archive->file_bytes = MAX(archive->file_bytes, FILE_OPENINGS * opening);
	if (archive->job.retention.max_bytes >= least)
		return 0;
	/* The advice has a margin, because the size varies a little from run to run. */
	return error_set(err, ERROR_USAGE,
			 "--max-size is too small for this machine and these metrics; give at "
			 "least %" PRId64 "K",
			 (least + least / 8) / 1024 + 1);
}

static void prepare_job(struct archive *archive)
{
	archive->job.active = archive->sequence;
	archive->job.file_bytes = archive->file_bytes;
}

/* Waits for the job, if one was started, and reports a failure that is new. */
static void await_job(struct archive *archive, struct warnings *warnings)
{
	const struct error *failure = &archive->job.failure;

	background_clear(&archive->thread);
	if (failure->code && strcmp(failure->text, archive->reported.text) != 0) {
		archive->reported = *failure;
		warnings_add(warnings, "%s: %s", archive->path, failure->text);
	}
}

static void tend_job(struct archive *archive, struct warnings *warnings)
{
	if (archive->thread.run) {
		if (poll(&(struct pollfd){ archive->thread.fd, POLLIN, 0 }, 1, 0) <= 0)
			return;
		await_job(archive, warnings);
	}
	if (!archive->job_due)
		return;
	prepare_job(archive);
	archive->job_due = background_start(&archive->thread, retention_run, &archive->job) < 0;
}

static bool may_pass(const struct archive *archive, int status)
{
	if (status == -ENOSPC || status == -EDQUOT)
		return true;
	return archive->written.plan && status != -ENOENT && status != -E2BIG;
}

int archive_add(struct archive *archive, const struct snapshot *snapshot, struct model *model,
		const struct findings *findings, struct snapshot_notes notes,
		struct warnings *warnings, struct error *err)
{
	int status;

	if (archive->writer && is_file_over(archive, snapshot) && end_file(archive, false, err) < 0)
		warnings_add(warnings, "%s: %s", archive->path, err->text);
	/* A write that fails in an older file, as at a limit on its size, may work in a new one. */
	for (bool retry = true; retry;) {
		retry = archive->writer != NULL;
		/* If retention fell more than one file behind, the folder would outgrow its limit.
		 */
		if (!archive->writer && archive->job.active != archive->sequence)
			await_job(archive, warnings);
		status = archive->writer ? 0 : start_file(archive, snapshot, err);
		if (status == 0 && model)
			notes.marks |=
				marker_update(&archive->marker, model, findings, archive->metrics);
		if (status == 0)
			status = writer_add_noted(archive->writer, snapshot, notes, err);
		if (status == 0)
			break;
		end_file(archive, true, NULL);
	}
	if (status == 0 && !archive->written.plan && fit_to_opening(archive, err) < 0)
		return error_code(err);
	if (status < 0 && !may_pass(archive, status))
		return error_set(err, status, "%s: %s", archive->path, err->text);
	if (status < 0 && !archive->failing)
		warnings_add(warnings, "%s: %s; counting continues, and writing is retried",
			     archive->path, err->text);
	if (status == 0 && archive->failing)
		warnings_add(warnings, "%s: writing works again", archive->path);
	archive->job_due |= archive->failing != (status < 0) || (status == 0 && archive->size == 0);
	archive->failing = status < 0;
	if (status == 0) {
		archive->size = stream_end(&archive->stream);
		snapshot_copy(&archive->written, snapshot);
	}
	tend_job(archive, warnings);
	return 0;
}

void archive_settle(struct archive *archive)
{
	background_clear(&archive->thread);
	prepare_job(archive);
	if (archive->job_due)
		retention_run(&archive->job);
	archive->job_due = false;
}

int archive_close(struct archive *archive, struct error *err)
{
	int status;

	archive->job.stop = true;
	archive_settle(archive);
	status = end_file(archive, false, err);
	if (archive->created && !archive->written.plan)
		rmdir(archive->path);
	snapshot_clear(&archive->written);
	close(archive->job.folder_fd);
	free(archive);
	return status;
}
