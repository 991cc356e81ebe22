#include "backend/record/copy.h"

int copy_recording(struct reader *reader, struct writer *writer, struct error *err)
{
	struct snapshot snapshot = { 0 };
	int status;

	while ((status = reader_wait_next(reader, &snapshot, err)) > 0) {
		struct snapshot_notes notes = reader_notes(reader);

		/* A process table holds until the next one, so it may be older than the copy. */
		if (writer_extent(writer).last.number < 0 && reader_processes(reader)->number)
			notes.processes = reader_processes(reader);
		status = writer_add_noted(writer, &snapshot, notes, err);
		if (status < 0)
			break;
	}
	snapshot_clear(&snapshot);
	return status == SOURCE_END ? writer_finish(writer, err) : status;
}
