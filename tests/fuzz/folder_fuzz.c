/*
 * The input is a series of bare records, each after two bytes of size, which are framed here so
 * that mutations get past the checksums. A size of 0 stands for a mark, and NEXT_FILE starts a new
 * file.
 */
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "backend/record/folder.h"
#include "backend/record/range.h"
#include "backend/record/retention.h"
#include "backend/record/writer.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/recording.h"
#include "tests/support/test.h"
#include "tests/support/tree.h"

enum { SIZE_BYTES = 2, NEXT_FILE = 0xffff, FILES = 3 };

static void write_file(struct wire *input, int folder, uint64_t sequence)
{
	char name[FILE_NAME_SIZE];
	struct stream stream = stream_of_descriptor(
		folder_create_file(folder, folder_file_name(name, sequence)), name);
	ZSTD_CCtx *packer = frame_packer_new();
	struct text file = { 0 };

	for (const uint8_t *bytes; (bytes = wire_get_bytes(input, SIZE_BYTES));) {
		size_t size = bytes[0] | bytes[1] << 8;
		struct text record = { .length = MIN(size, input->left) };

		if (size == NEXT_FILE)
			break;
		record.bytes = (char *)wire_get_bytes(input, record.length);
		if (record.length == 0)
			text_add_bytes(&file, MARK, MARK_SIZE);
		else
			frame_pack(packer, &record, 0, &file);
	}
	stream_write(&stream, file.bytes, file.length);
	close(stream.fd);
	text_clear(&file);
	ZSTD_freeCCtx(packer);
}

/* Returns how many snapshots the folder gives, whose time must never fall. */
static int read_folder(const char *path)
{
	struct process_table processes = { 0 };
	struct snapshot snapshot = { 0 };
	struct warnings warnings = { 0 };
	struct error err;
	struct reader *reader = reader_open(path, &err);
	int count = 0;

	if (!reader)
		return 0;
	for (int64_t last_ns = 0; reader_next(reader, &snapshot, &err) > 0; count++) {
		fuzz_expect(snapshot.monotonic_ns >= last_ns);
		last_ns = snapshot.monotonic_ns;
		busiest_select(&processes, reader_processes(reader),
			       &(struct scan_filter){ .within = 1 });
	}
	reader_faults(reader, &warnings);
	if (range_apply(reader, "-20s", "08:23:45", &err) == 0)
		reader_next(reader, &snapshot, &err);
	reader_close(reader);
	process_table_clear(&processes);
	warnings_clear(&warnings);
	snapshot_clear(&snapshot);
	return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct retention_job job = { .retention = { 0, INT64_MAX, INT64_MAX },
				     .active = FILES + 1 };
	struct wire input = { .at = bytes, .left = size };
	struct tree *tree;
	int count;

	fuzz_expect(tree_setup((void **)&tree) == 0);
	job.folder_fd = open(tree->root, O_RDONLY | O_CLOEXEC);
	for (int i = 1; i <= FILES; i++)
		write_file(&input, job.folder_fd, i);
	count = read_folder(tree->root);
	/* Thinning syncs each file, which is slow, so most inputs skip it. */
	if (count % 8 == 1) {
		retention_run(&job);
		fuzz_expect(read_folder(tree->root) > 0);
	}
	close(job.folder_fd);
	tree_teardown((void **)&tree);
	return 0;
}

static void add_size(struct text *seed, size_t size)
{
	text_add_bytes(seed, (uint8_t[]){ size & 0xff, size >> 8 }, SIZE_BYTES);
}

/* The file starts with the run's last snapshot, if it has one. */
static void add_file(struct sample_run *run, uint64_t sequence, int count, bool finished,
		     struct text *seed)
{
	struct stream stream = stream_holding(NULL, 0);
	struct writer *writer = writer_new(&stream, NULL);
	struct cursor cursor = { .stream = &stream };
	struct process_table table = { 0 };
	struct error err;

	writer_set_sequence(writer, sequence);
	for (int pid = 2; pid >= 0; pid--) {
		struct process_row *row = process_table_add(&table, pid + 1, 0);

		row->pid = pid;
		row->values[FIELD_CPU] = value_of(pid);
		process_table_name(&table, row, "db", "db -x", "postgres", "/db.service", "");
	}
	if (run->count > 0)
		writer_add(writer, &run->snapshot, &err);
	while (count-- > 0)
		writer_add_noted(writer, sample_next(run),
				 (struct snapshot_notes){ count % 4, &table, true }, &err);
	if (finished)
		writer_finish(writer, &err);
	for (int frame; (frame = cursor_next(&cursor, NEXT_FILE - 1)) <= FRAME_MARK;) {
		add_size(seed, frame == FRAME_MARK ? 0 : cursor.record.length);
		if (frame == FRAME_RECORD)
			text_add_bytes(seed, cursor.record.bytes, cursor.record.length);
	}
	add_size(seed, NEXT_FILE);
	cursor_clear(&cursor);
	process_table_clear(&table);
	writer_free(writer);
	close(stream.fd);
}

const int fuzz_short_runs = 300;

bool fuzz_seed(size_t index, struct text *seed)
{
	struct sample_run run = { .cpus = 1 }, rebooted = { .cpus = 1 };

	if (index > 0)
		return false;
	add_file(&run, 1, 8, true, seed);
	add_file(&run, 2, 18, false, seed);
	add_file(&rebooted, 3, 7, true, seed);
	sample_clear(&run);
	sample_clear(&rebooted);
	return true;
}
