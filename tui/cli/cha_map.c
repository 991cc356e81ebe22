/* `uncoretop cha-map` measures a map, solves a map for the hash, or predicts from a hash. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backend/base/output.h"
#include "backend/chamap/rows.h"
#include "backend/chamap/solve.h"
#include "tui/cli/commands.h"

#define RANGE_FORMAT "0x%" PRIx64 " to 0x%" PRIx64

static int write_tables(const struct options *options, const struct cha_hash *hash,
			struct error *err)
{
	char *base_path = xasprintf("%s.base.tbl", options->output);
	char *masks_path = xasprintf("%s.masks.tbl", options->output);
	struct text base = { 0 }, masks = { 0 };
	int status;

	cha_hash_format_base(hash, &base);
	cha_hash_format_masks(hash, &masks);
	status = write_file(options, base_path, base.bytes, err);
	/* Next to an older masks file, the new base table would give wrong predictions. */
	if (status == 0 && (status = write_file(options, masks_path, masks.bytes, err)) < 0)
		unlink(base_path);
	text_clear(&base);
	text_clear(&masks);
	free(base_path);
	free(masks_path);
	return status;
}

static void print_solution(const struct solution *solution, size_t map_lines, const char *name)
{
	const struct cha_hash *hash = &solution->hash;
	int bits = __builtin_ctzll(hash->last - hash->first + 1);

	printf("%s%zu slices, in a base sequence of %d lines\n", hash->simulated ? "DEMO: " : "",
	       solution->slice_count, 1 << hash->order);
	printf("holds for addresses " RANGE_FORMAT " (%d %s)\n", hash->first, hash->last,
	       1 << bits % 10, (const char *[]){ "MiB", "GiB", "TiB", "PiB" }[bits / 10 - 2]);
	printf("predicted %zu of %zu cache lines that were not used for fitting\n",
	       solution->held_back - solution->held_wrong, solution->held_back);
	printf("fits %zu of the map's %zu lines in that range\n", solution->lines - solution->wrong,
	       solution->lines);
	if (solution->lines < map_lines)
		printf("%zu lines lie beyond it: no pages settle address bit %d on its own\n",
		       map_lines - solution->lines, bits);
	if (solution->open_pages)
		printf("%zu %s too few informative lines to be used; --sparse chooses such lines\n",
		       solution->open_pages, solution->open_pages == 1 ? "page has" : "pages have");
	printf("wrote %s.base.tbl and %s.masks.tbl\n", name, name);
}

static int solve(const struct options *options, struct error *err)
{
	struct cha_map map = { 0 };
	struct solution solution;
	int status = 0;

	if (!options->output || output_descriptor(options->output) >= 0)
		return error_set(err, ERROR_USAGE,
				 "--solve needs -o HASH, to write HASH.base.tbl and "
				 "HASH.masks.tbl");
	if (cha_map_load(&map, options->solve, MAP_TO_READ, err) < 0 ||
	    solve_hash(&solution, &map, err) < 0 || write_tables(options, &solution.hash, err) < 0)
		status = error_code(err);
	else
		print_solution(&solution, map.count, options->output);
	cha_map_clear(&map);
	return status;
}

struct prediction {
	struct cha_hash hash;
	struct output output;
	struct text rows; /* the rows that have not been written yet */
	size_t refused;
	uint64_t first_refused;
};

static void predict_one(struct prediction *prediction, uint64_t address)
{
	int slice = cha_hash_slice(&prediction->hash, address);

	if (slice < 0) {
		if (prediction->refused++ == 0)
			prediction->first_refused = address;
		return;
	}
	cha_map_format_line(&prediction->rows, address, slice);
}

static int write_rows(struct prediction *prediction, struct error *err)
{
	size_t length = prediction->rows.length;

	prediction->rows.length = 0;
	return output_write(&prediction->output, prediction->rows.bytes, length, err);
}

/* Reads an address from the first field of each row, so a map file also works as input. */
static int predict_input(struct prediction *prediction, struct error *err)
{
	struct row_reader rows;
	int status = rows_open(&rows, "-", err);

	while (status >= 0 && (status = rows_next(&rows, err)) > 0) {
		uint64_t address;

		if (parse_u64(rows.fields[0], &address))
			predict_one(prediction, address);
		else if (strcasecmp(rows.fields[0], "address") != 0)
			status = rows_error(&rows, err, NOT_AN_ADDRESS, rows.fields[0]);
		if (status >= 0 && prediction->rows.length >= BUFSIZ)
			status = write_rows(prediction, err);
	}
	rows_close(&rows);
	return status;
}

static int predict_all(struct prediction *prediction, const struct options *options,
		       struct error *err)
{
	const struct cha_hash *hash = &prediction->hash;
	uint64_t address;

	cha_map_format_header(&prediction->rows, hash->simulated);
	for (size_t i = 0; i < options->argument_count; i++)
		if (parse_u64(options->arguments[i], &address))
			predict_one(prediction, address);
	if (!options->argument_count && predict_input(prediction, err) < 0)
		return error_code(err);
	if (write_rows(prediction, err) < 0)
		return error_code(err);
	if (!prediction->refused)
		return 0;
	return error_set(err, -ERANGE,
			 "0x%" PRIx64 " is outside the hash's range, " RANGE_FORMAT
			 "; %zu %s left out",
			 prediction->first_refused, hash->first, hash->last, prediction->refused,
			 prediction->refused == 1 ? "address was" : "addresses were");
}

static int predict(const struct options *options, struct error *err)
{
	struct prediction prediction = { 0 };
	uint64_t address;
	int status;

	for (size_t i = 0; i < options->argument_count; i++)
		if (!parse_u64(options->arguments[i], &address))
			return error_set(err, ERROR_USAGE, NOT_AN_ADDRESS, options->arguments[i]);
	status = cha_hash_load_pair(&prediction.hash, options->hash, err);
	if (status < 0)
		return status;
	if (output_open(&prediction.output, options->output ? options->output : "-", options->force,
			err) < 0)
		return error_code(err);
	status = predict_all(&prediction, options, err);
	output_close(&prediction.output);
	text_clear(&prediction.rows);
	return status;
}

static enum exit_status run_cha_map(const struct options *options)
{
	bool measures =
		options->size || options->sparse || !idset_is_empty(&options->scope.sockets);
	struct error err;
	int status;

	if (measures + !!options->solve + !!options->hash > 1)
		status = error_set(&err, ERROR_USAGE,
				   "cha-map does one of three things: measure "
				   "(--size, --sparse, -S), --solve or --hash");
	else if (options->argument_count && !options->hash)
		status = error_set(&err, ERROR_USAGE, "addresses such as '%s' go with --hash",
				   options->arguments[0]);
	else if (options->solve)
		status = solve(options, &err);
	else
		status = options->hash ? predict(options, &err) : cha_measure(options, &err);
	return exit_status_of(status, &err);
}

const struct command cha_map_command = {
	.name = "cha-map",
	.usage = "[ADDRESS...]",
	.summary = "which CHA owns which physical address",
	.options = "size sparse socket solve hash output force demo",
	.most_arguments = SIZE_MAX,
	.run = run_cha_map,
};
