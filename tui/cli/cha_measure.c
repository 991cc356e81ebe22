/* The part of `uncoretop cha-map` that measures which CHA owns each cache line. */
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "backend/base/file.h"
#include "backend/base/output.h"
#include "backend/chamap/mapper.h"
#include "backend/chamap/rows.h"
#include "backend/chamap/solve.h"
#include "tui/cli/commands.h"
#include "tui/cli/hosts.h"

enum {
	FEW_LINES = 12,
	SPARSE_BYTES = 1 << 30,
	BAR_PERIOD_NS = 100 * NS_PER_MS,
	SLICES_PER_ROW = 5,
};

#define SPARSE_LIMIT (UINT64_C(1) << 42)

struct measure_job {
	struct cha_mapper mapper; /* first, so that its callback can cast it */
	const struct options *options;
	const char *path; /* the map file, or NULL for standard output */
	bool table;	  /* true to print a short table instead of a map */
	struct finder finder;
	struct cha_map map;
	int fd;
	struct text rows;
	sigset_t stops;
	int64_t bar_ns; /* when the bar was last drawn, or 0 */
};

static int choose_size(const struct options *options, size_t *size, struct error *err)
{
	uint64_t limit = options->sparse ? SPARSE_LIMIT : (uint64_t)MAP_LINE_LIMIT * LINE_BYTES;

	*size = options->sparse ? SPARSE_BYTES : FEW_LINES * LINE_BYTES;
	if (options->size)
		*size = options->size;
	if (*size < LINE_BYTES || *size > limit)
		return error_set(err, ERROR_USAGE, "--size takes from 64 bytes to %" PRIu64 "G",
				 limit >> 30);
	return 0;
}

static void draw_bar(struct measure_job *job)
{
	size_t count = job->map.count;
	size_t goal = job->mapper.goal > count ? job->mapper.goal : count;
	int64_t now_ns = clock_ns(CLOCK_MONOTONIC);
	char label[64];

	if (now_ns - job->bar_ns < BAR_PERIOD_NS || isatty(job->fd))
		return;
	job->bar_ns = now_ns;
	snprintf(label, sizeof(label), "%zu of %zu lines", count, goal);
	print_progress((double)count / (double)goal, label);
}

static int take_lines(struct cha_mapper *mapper, const struct found_line *lines, size_t count,
		      struct error *err)
{
	struct measure_job *job = (struct measure_job *)mapper;
	int status;

	/* The file is opened only now, so that a run that finds no line leaves it as it was. */
	if (job->fd < 0)
		job->fd = map_file_open(&job->map, job->path, job->options->force, err);
	if (job->fd < 0)
		return error_code(err);
	for (const struct found_line *line = lines; line < lines + count; line++) {
		if (job->table)
			text_printf(&job->rows,
				    "0x%-14" PRIxPTR "  0x%-12" PRIx64 "  %3d  %9.0f%%\n",
				    line->virtual, line->address, line->owner.slice,
				    100 * line->owner.confidence);
		else
			cha_map_format_line(&job->rows, line->address, line->owner.slice);
	}
	status = job->path ? map_file_add(job->fd, &job->rows)
			   : file_write(job->fd, job->rows.bytes, job->rows.length);
	job->rows.length = 0;
	if (status < 0)
		return error_set(err, status, "cannot write %s: %s",
				 job->path ? job->path : "the output", strerror(-status));
	if (!job->table)
		draw_bar(job);
	if (sigtimedwait(&job->stops, NULL, &(struct timespec){ 0 }) > 0)
		return error_set(err, -EINTR, "interrupted after %zu lines%s", job->map.count,
				 job->path ? "; the same command resumes" : "");
	return 0;
}

static void print_summary(const struct measure_job *job, FILE *out)
{
	const struct finder_totals *totals = &job->finder.totals;
	const struct cha_probe *probe = job->finder.probe;
	size_t lines[SLICE_LIMIT] = { 0 };

	for (size_t i = 0; i < job->map.count; i++)
		lines[job->map.lines[i].slice]++;
	fprintf(out, "%s%zu lines are mapped\n", probe->simulated ? "DEMO: " : "", job->map.count);
	if (totals->lines)
		fprintf(out,
			"this run, on socket %d: %" PRIu64 " lines found, %" PRIu64
			" hidden by noise\n"
			"%.2f reads of each counter per line, %.1f%% of rounds retried\n",
			probe->socket, totals->lines, totals->missed,
			(double)totals->reads / (double)totals->lines,
			100.0 * (double)totals->retries / (double)totals->rounds);
	fputs("\nlines per slice\n", out);
	for (size_t i = 0; i < probe->slice_count; i++)
		fprintf(out, "  cha%-3d %7zu%s", probe->slices[i], lines[probe->slices[i]],
			(i + 1) % SLICES_PER_ROW && i + 1 < probe->slice_count ? "" : "\n");
}

static int run_mapper(struct measure_job *job, struct cha_probe *probe, struct error *err)
{
	int status;

	if (probe->doubt)
		print_notice("caution: %s", probe->doubt);
	if (finder_start(&job->finder, probe, err) < 0)
		return error_code(err);
	job->fd = job->path ? -1 : STDOUT_FILENO;
	if (job->table)
		text_printf(&job->rows, "%s%-16s  %-14s  cha  confidence\n",
			    job->map.simulated ? SIMULATED_ROW : "", "virtual", "physical");
	else if (!job->path)
		cha_map_format_header(&job->rows, job->map.simulated);
	if (job->map.count)
		print_notice("resuming %s, which has %zu lines", job->path, job->map.count);

	/* From here on, a signal stops the measurement only between writes, so rows stay whole. */
	sigemptyset(&job->stops);
	sigaddset(&job->stops, SIGINT);
	sigaddset(&job->stops, SIGTERM);
	sigprocmask(SIG_BLOCK, &job->stops, NULL);
	job->mapper = (struct cha_mapper){ .finder = &job->finder,
					   .map = &job->map,
					   .found = take_lines };
	status = (job->options->sparse ? mapper_run_sparse : mapper_run)(&job->mapper, err);
	if (job->bar_ns)
		print_progress_end();
	if (job->path && job->fd >= 0)
		close(job->fd);
	if (status == 0 && !job->table)
		print_summary(job, job->path ? stdout : stderr);
	if (status == 0 && probe->size >= PAGE_BYTES &&
	    !cha_map_has_page(&job->map, FULL_PAGE_LINES))
		print_notice(
			"--solve needs a full 2 MiB page, and this map has none; " HUGE_PAGE_ADVICE);
	return status;
}

static int run_on_kernel(struct measure_job *job, const struct host *host,
			 struct cha_probe_site *site, struct error *err)
{
	struct cha_probe *probe;
	int status;

	site->machine = site->kernel->ops->describe(site->kernel, err);
	if (!site->machine)
		return error_code(err);
	machine_index_places(site->machine);
	site->platform = platform_for(site->machine);
	if (site->socket < 0)
		site->socket = site->machine->cpus[0].socket;
	probe = host->open_cha_probe(site, err);
	status = probe ? run_mapper(job, probe, err) : error_code(err);
	if (probe)
		probe->ops->free(probe);
	machine_unref(site->machine);
	return status;
}

int cha_measure(const struct options *options, struct error *err)
{
	bool to_file = options->output && output_descriptor(options->output) != STDOUT_FILENO;
	struct measure_job job = {
		.options = options,
		.path = to_file ? options->output : NULL,
		.table = !options->output && !options->size && !options->sparse,
		.map.simulated = options->demo != NULL,
	};
	struct cha_probe_site site = { .socket = idset_next(&options->scope.sockets, 0),
				       .physical = true };
	const struct host host = host_named(options->demo);
	int status;

	if (idset_next(&options->scope.sockets, site.socket + 1) >= 0)
		return error_set(err, ERROR_USAGE, "cha-map measures one socket at a time");
	if (choose_size(options, &site.size, err) == 0 &&
	    (!job.path || options->force || map_file_recall(&job.map, job.path, err) >= 0))
		site.kernel = host.new_kernel(&host, NULL, err);
	status = site.kernel ? run_on_kernel(&job, &host, &site, err) : error_code(err);
	if (site.kernel)
		site.kernel->ops->free(site.kernel);
	cha_map_clear(&job.map);
	text_clear(&job.rows);
	return status;
}
