/* A map holds lines with known slices. Its file is CSV: "address,cha", then "0x12345680,17". */
#pragma once

#include "backend/chamap/hash.h"

enum { MAP_LINE_LIMIT = 1 << 26 }; /* This maps 4 GiB of memory, and takes 512 MiB to store. */

#define NOT_AN_ADDRESS "'%s' is not a physical address such as 0x12345680"

struct mapped_line {
	uint64_t number : 56; /* the physical address divided by LINE_BYTES */
	uint64_t slice : 8;
};

/* A zeroed map is empty. */
struct cha_map {
	struct mapped_line *lines;
	size_t count;
	bool simulated;
	bool rearranged;   /* The file has other columns than ours, so rows cannot be appended. */
	size_t unfinished; /* the length of a truncated last row, which resuming ignores */
};

/* A run is a range of consecutive entries in a sorted map. */
struct line_run {
	const struct mapped_line *lines;
	size_t count;
};

void cha_map_add(struct cha_map *map, uint64_t address, int slice);
void cha_map_clear(struct cha_map *map);

/* Sorts by address and removes duplicates. A line with two different slices keeps both entries. */
void cha_map_sort(struct cha_map *map);

/* Returns the lines of a sorted map that lie in the `size` bytes from `address`. */
struct line_run cha_map_within(const struct cha_map *map, uint64_t address, uint64_t size);

/* Advances `page`, zeroed at first, to the next page of a sorted map. Returns false at the end. */
bool cha_map_next_page(const struct cha_map *map, struct line_run *page);

/* Returns true if some page of a sorted map has at least this many lines. */
bool cha_map_has_page(const struct cha_map *map, size_t lines);

/* MAP_TO_RESUME ignores a last row that has no newline, as it may have been truncated. */
enum map_use { MAP_TO_READ, MAP_TO_RESUME };

/* Fills an empty map from a file, or from standard input for "-", and sorts it. */
int cha_map_load(struct cha_map *map, const char *path, enum map_use use, struct error *err);

void cha_map_format_header(struct text *text, bool simulated);
void cha_map_format_line(struct text *text, uint64_t address, int slice);

/* Loads `path` into an empty map if the file exists, so that a run can resume it. */
int map_file_recall(struct cha_map *map, const char *path, struct error *err);

/* Opens the map's file for appending, or truncates it if `anew`. Returns a descriptor or -errno. */
int map_file_open(const struct cha_map *map, const char *path, bool anew, struct error *err);

/* Appends all of `rows`, or none of them if the disk is full. Returns 0 or -errno. */
int map_file_add(int fd, const struct text *rows);

static inline uint64_t line_address(struct mapped_line line)
{
	return (uint64_t)line.number << LINE_BITS;
}

/* Returns the address of the page that holds the first line of a run. */
static inline uint64_t run_page(struct line_run run)
{
	return line_address(run.lines[0]) & ~(uint64_t)(PAGE_BYTES - 1);
}
