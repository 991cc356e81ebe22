/*
 * An archive records into a folder for ever. It starts a new file every hour, and has retention.c
 * thin and delete the older ones in the background. It never appends to a file that it did not
 * create, so a restart or an upgrade needs no recovery.
 */
#pragma once

#include "backend/model/findings.h"
#include "backend/record/format.h"
#include "backend/record/retention.h"

struct archive;

/*
 * Creates the folder if it is missing, and locks it. `path` and `metrics` must outlive the archive.
 * Returns NULL if another recorder holds the folder, or if a demo and a host would share it.
 */
struct archive *archive_open(const char *path, struct retention retention,
			     const struct machine *machine, const struct metric_set *metrics,
			     struct error *err);

/*
 * Writes a snapshot. If it ended an interval, `model` and `findings` hold that; otherwise they are
 * NULL. A failure that may pass, such as a full disk, only adds a warning. The next snapshot that
 * is written then covers the time between. Returns 0, or -errno if recording cannot continue.
 */
int archive_add(struct archive *archive, const struct snapshot *snapshot, struct model *model,
		const struct findings *findings, struct snapshot_notes notes,
		struct warnings *warnings, struct error *err);

/* Waits until retention has nothing left to do. */
void archive_settle(struct archive *archive);

/* Ends the current file and frees the archive. Returns 0 or -errno. */
int archive_close(struct archive *archive, struct error *err);
