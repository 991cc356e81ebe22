#include "backend/chamap/map.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/chamap/rows.h"

void cha_map_add(struct cha_map *map, uint64_t address, int slice)
{
	*APPEND(map->lines, map->count) =
		(struct mapped_line){ .number = address >> LINE_BITS, .slice = (uint8_t)slice };
}

void cha_map_clear(struct cha_map *map)
{
	free(map->lines);
	*map = (struct cha_map){ 0 };
}

static int compare_lines(const void *left, const void *right)
{
	const struct mapped_line *a = left;
	const struct mapped_line *b = right;

	if (a->number != b->number)
		return a->number < b->number ? -1 : 1;
	return (int)a->slice - (int)b->slice;
}

void cha_map_sort(struct cha_map *map)
{
	size_t kept = 1;

	if (!map->count)
		return;
	qsort(map->lines, map->count, sizeof(*map->lines), compare_lines);
	for (size_t i = 1; i < map->count; i++)
		if (compare_lines(&map->lines[kept - 1], &map->lines[i]) != 0)
			map->lines[kept++] = map->lines[i];
	map->count = kept;
}

static size_t count_below(const struct cha_map *map, uint64_t address)
{
	size_t low = 0;

	for (size_t high = map->count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (line_address(map->lines[middle]) < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct line_run cha_map_within(const struct cha_map *map, uint64_t address, uint64_t size)
{
	size_t first = count_below(map, address);
	size_t count = count_below(map, address + size) - first;

	return (struct line_run){ .lines = count ? map->lines + first : NULL, .count = count };
}

bool cha_map_next_page(const struct cha_map *map, struct line_run *page)
{
	size_t done = page->lines ? (size_t)(page->lines - map->lines) + page->count : 0;

	if (done == map->count)
		return false;
	page->lines = map->lines + done;
	*page = cha_map_within(map, run_page(*page), PAGE_BYTES);
	return true;
}

bool cha_map_has_page(const struct cha_map *map, size_t lines)
{
	for (struct line_run page = { 0 }; cha_map_next_page(map, &page);)
		if (page.count >= lines)
			return true;
	return false;
}

struct map_columns {
	size_t address;
	size_t slice;
	size_t count; /* This is 0 until a header or a first data row has been read. */
};

static size_t find_column(const struct row_reader *rows, const char *names)
{
	size_t i = 0;

	while (i < rows->field_count && !has_word(names, rows->fields[i]))
		i++;
	return i;
}

static int take_line(struct cha_map *map, const struct row_reader *rows,
		     const struct map_columns *columns, struct error *err)
{
	uint64_t address;
	double slice; /* pandas and R may write 17 as 17.0. */
	/* Extra columns may hold any text, as long as they come last. */
	bool has_notes = columns->count > 2 && columns->address + columns->slice == 1;

	if (has_notes ? rows->field_count < 2 : rows->field_count != columns->count)
		return rows_error(rows, err, "expected %zu fields but found %zu", columns->count,
				  rows->field_count);
	if (!parse_u64(rows->fields[columns->address], &address) || address >> ADDRESS_BITS)
		return rows_error(rows, err, NOT_AN_ADDRESS, rows->fields[columns->address]);
	if (!parse_double(rows->fields[columns->slice], &slice) || slice < 0 ||
	    slice >= SLICE_LIMIT || slice != (int)slice)
		return rows_error(rows, err, "'%s' is not a CHA number from 0 to %d",
				  rows->fields[columns->slice], SLICE_LIMIT - 1);
	if (map->count == MAP_LINE_LIMIT)
		return rows_error(rows, err, "the map exceeds the limit of %d lines",
				  MAP_LINE_LIMIT);
	cha_map_add(map, address, (int)slice);
	return 0;
}

static int take_rows(struct cha_map *map, struct row_reader *rows, enum map_use use,
		     struct error *err)
{
	struct map_columns columns = { 0 };
	bool titled = false;
	int status;

	while ((status = rows_next(rows, err)) > 0) {
		bool is_line = after_prefix(rows->fields[0], "0x");

		/* Maps that were joined with cat have several headers. */
		if (!is_line) {
			struct map_columns header = { find_column(rows, "address physical"),
						      find_column(rows, "cha slice"),
						      rows->field_count };

			if (header.address < header.count && header.slice < header.count) {
				columns = header;
				continue;
			}
		}
		if (!columns.count && is_line)
			columns = (struct map_columns){ .address = 0, .slice = 1, .count = 2 };
		if (!columns.count)
			titled = true;
		else if (use == MAP_TO_RESUME && rows->unfinished)
			map->unfinished = rows->unfinished;
		else if (take_line(map, rows, &columns, err) < 0)
			return error_code(err);
	}
	if (status == 0 && titled && !columns.count)
		return error_set(err, -EBADMSG, "%s is not a map: it has no header \"address,cha\"",
				 rows->name);
	map->rearranged = columns.address != 0 || columns.count > 2;
	return status;
}

int cha_map_load(struct cha_map *map, const char *path, enum map_use use, struct error *err)
{
	struct row_reader rows;
	int status = rows_open(&rows, path, err);

	if (status == 0)
		status = take_rows(map, &rows, use, err);
	map->simulated = rows.simulated;
	rows_close(&rows);
	cha_map_sort(map);
	return status;
}

void cha_map_format_header(struct text *text, bool simulated)
{
	text_printf(text, "address,cha\n%s", simulated ? SIMULATED_ROW : "");
}

void cha_map_format_line(struct text *text, uint64_t address, int slice)
{
	text_printf(text, "0x%" PRIx64 ",%d\n", address, slice);
}

int map_file_recall(struct cha_map *map, const char *path, struct error *err)
{
	struct stat info;

	if (stat(path, &info) < 0 || !S_ISREG(info.st_mode) || !info.st_size)
		return 0;
	if (cha_map_load(map, path, MAP_TO_RESUME, err) < 0)
		return error_set(err, err->code,
				 "%s; it cannot be resumed, but --force replaces it", err->text);
	if (map->rearranged)
		return error_set(err, -EBADMSG,
				 "cannot resume %s: its columns are not \"address,cha\"", path);
	return 0;
}

int map_file_add(int fd, const struct text *rows)
{
	off_t end = lseek(fd, 0, SEEK_CUR);
	int status = file_write(fd, rows->bytes, rows->length);

	if (status < 0 && end >= 0 && ftruncate(fd, end) == 0)
		lseek(fd, end, SEEK_SET);
	return status;
}

int map_file_open(const struct cha_map *map, const char *path, bool anew, struct error *err)
{
	int fd = file_open_output(path, O_RDWR | (anew ? O_TRUNC : 0), err);
	struct text text = { 0 };
	char row[ROW_LIMIT] = "";
	off_t size;
	int status;

	if (fd < 0)
		return fd;
	size = lseek(fd, 0, SEEK_END);
	if (size <= 0) {
		cha_map_format_header(&text, map->simulated);
	} else if (map->unfinished &&
		   pread(fd, row, map->unfinished, size - (off_t)map->unfinished) > 0) {
		/* A truncated row may have lost a digit, so it is turned into a comment. */
		lseek(fd, -(off_t)map->unfinished, SEEK_END);
		text_printf(&text, "# cut short: %s\n", row);
	} else if (pread(fd, row, 1, size - 1) == 1 && row[0] != '\n') {
		text_add(&text, "\n");
	}
	status = file_write(fd, text.bytes, text.length);
	text_clear(&text);
	if (status == 0)
		return fd;
	close(fd);
	return error_set(err, status, "cannot write %s: %s", path, strerror(-status));
}
