#include "backend/chamap/mapper.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "backend/chamap/solve.h"

enum {
	FRAME_BYTES = 4096, /* A frame is the smallest piece that is physically contiguous. */
	FRAME_LINES = FRAME_BYTES / LINE_BYTES,
	PASSES = 2, /* The second pass retries the lines that noise hid in the first. */
	RECHECKED_LINES = 16,
	LEAST_PROBES = 32,
	SURE_LEAD = 4,
	CHECKED_PAGES = 8,
};

/* A spot is the start of a page or frame, as an offset in the probe and as a physical address. */
struct spot {
	size_t offset;
	uint64_t address;
};

static int locate(const struct cha_mapper *mapper, struct spot *spot, struct error *err)
{
	struct cha_probe *probe = mapper->finder->probe;

	return probe->ops->locate(probe, spot->offset, &spot->address, err);
}

static struct spot spot_after(struct spot spot, size_t bytes)
{
	return (struct spot){ .offset = spot.offset + bytes, .address = spot.address + bytes };
}

static int check_unmoved(const struct cha_mapper *mapper, struct spot spot, struct error *err)
{
	struct spot now = spot;

	if (locate(mapper, &now, err) < 0)
		return error_code(err);
	if (now.address == spot.address)
		return 0;
	return error_set(err, -ESTALE,
			 "a page moved while it was measured, from 0x%" PRIx64 " to 0x%" PRIx64
			 ", so its last lines were dropped; run the command again",
			 spot.address, now.address);
}

static void sort_map(struct cha_mapper *mapper)
{
	cha_map_sort(mapper->map);
	mapper->sorted = mapper->map->count;
}

/* Returns lines that the map had at the last sort_map(). Adding a line invalidates the result. */
static struct line_run known(const struct cha_mapper *mapper, uint64_t address, uint64_t size)
{
	const struct cha_map sorted = { .lines = mapper->map->lines, .count = mapper->sorted };

	return cha_map_within(&sorted, address, size);
}

/* Measures lines of one frame, and reports those whose owner was found. */
static int measure(struct cha_mapper *mapper, struct spot frame, const size_t *offsets,
		   size_t count, struct error *err)
{
	struct owner owners[FRAME_LINES];
	struct found_line lines[FRAME_LINES];
	size_t found = 0;

	if (check_unmoved(mapper, frame, err) < 0 ||
	    finder_find(mapper->finder, offsets, owners, count, err) < 0 ||
	    check_unmoved(mapper, frame, err) < 0)
		return error_code(err);
	for (size_t i = 0; i < count; i++) {
		if (owners[i].slice < 0)
			continue;
		lines[found] = (struct found_line){
			.virtual = mapper->finder->probe->start + offsets[i],
			.address = frame.address + (offsets[i] - frame.offset),
			.owner = owners[i],
		};
		cha_map_add(mapper->map, lines[found++].address, owners[i].slice);
	}
	return mapper->found(mapper, lines, found, err);
}

/* Measures at most `limit` lines of a frame that the map lacks. */
static int fill_frame(struct cha_mapper *mapper, struct spot frame, size_t limit, struct error *err)
{
	size_t offsets[FRAME_LINES];
	size_t count = 0;

	for (size_t at = 0; at < FRAME_BYTES && count < limit; at += LINE_BYTES)
		if (frame.offset + at < mapper->finder->probe->size &&
		    !known(mapper, frame.address + at, LINE_BYTES).count)
			offsets[count++] = frame.offset + at;
	return count ? measure(mapper, frame, offsets, count, err) : 0;
}

/* Returns true if the probe has the whole page, and it is physically contiguous and aligned. */
static bool is_whole(const struct cha_mapper *mapper, struct spot page)
{
	struct error ignored;

	if (page.address % PAGE_BYTES || page.offset + PAGE_BYTES > mapper->finder->probe->size)
		return false;
	for (size_t at = FRAME_BYTES; at < PAGE_BYTES; at += FRAME_BYTES)
		if (check_unmoved(mapper, spot_after(page, at), &ignored) < 0)
			return false;
	return true;
}

/* Completes the whole page with the most known lines. Returns 1, 0 if there is none, or -errno. */
static int fill_reference(struct cha_mapper *mapper, struct error *err)
{
	struct spot best = { 0 };
	size_t missing = PAGE_LINES + 1;

	if (cha_map_has_page(mapper->map, PAGE_LINES))
		return 1;
	for (struct spot page = { 0 }; page.offset < mapper->finder->probe->size;
	     page.offset += PAGE_BYTES) {
		size_t lacks;

		if (locate(mapper, &page, err) < 0)
			return error_code(err);
		lacks = PAGE_LINES - known(mapper, page.address, PAGE_BYTES).count;
		if (lacks < missing && is_whole(mapper, page)) {
			best = page;
			missing = lacks;
		}
	}
	if (missing > PAGE_LINES)
		return 0;
	if (mapper->goal < mapper->map->count + missing)
		mapper->goal = mapper->map->count + missing;
	for (int pass = 0; pass < PASSES; pass++) {
		for (size_t at = 0; at < PAGE_BYTES; at += FRAME_BYTES)
			if (fill_frame(mapper, spot_after(best, at), FRAME_LINES, err) < 0)
				return error_code(err);
		sort_map(mapper);
	}
	return 1;
}

/* Measures a few of the map's lines again. Returns 1 if most agree, 0 if not, or -errno. */
static int recheck(struct cha_mapper *mapper, struct error *err)
{
	size_t checked = 0;
	size_t wrong = 0;

	for (struct spot frame = { 0 }; mapper->sorted && checked < RECHECKED_LINES &&
					frame.offset < mapper->finder->probe->size;
	     frame.offset += FRAME_BYTES) {
		struct line_run run;

		if (locate(mapper, &frame, err) < 0)
			return error_code(err);
		run = known(mapper, frame.address, FRAME_BYTES);
		for (size_t i = 0; i < run.count && checked < RECHECKED_LINES; i++, checked++) {
			size_t offset = frame.offset + line_address(run.lines[i]) % FRAME_BYTES;
			struct owner owner;

			if (finder_find(mapper->finder, &offset, &owner, 1, err) < 0)
				return error_code(err);
			wrong += owner.slice >= 0 && owner.slice != (int)run.lines[i].slice;
		}
	}
	return 2 * wrong <= checked;
}

static int start(struct cha_mapper *mapper, size_t goal, struct error *err)
{
	const struct cha_probe *probe = mapper->finder->probe;
	const struct cha_map *map = mapper->map;
	bool present[SLICE_LIMIT] = { 0 };
	int agrees;

	mapper->goal = goal;
	mapper->sorted = map->count;
	agrees = recheck(mapper, err);
	if (agrees < 0)
		return agrees;
	for (size_t i = 0; i < probe->slice_count; i++)
		present[probe->slices[i]] = true;
	for (size_t i = 0; i < map->count; i++)
		agrees &= present[map->lines[i].slice];
	if (!agrees || map->simulated != probe->simulated)
		return error_set(err, -EEXIST,
				 "the map to resume is of another machine; name a new file");
	return 0;
}

int mapper_run(struct cha_mapper *mapper, struct error *err)
{
	size_t goal = (mapper->finder->probe->size + LINE_BYTES - 1) / LINE_BYTES;
	const struct cha_map *map = mapper->map;
	int status = start(mapper, goal, err);

	if (status == 0)
		status = fill_reference(mapper, err);
	for (int pass = 0; pass < PASSES && status >= 0; pass++) {
		for (struct spot frame = { 0 };
		     status >= 0 && map->count < goal && frame.offset < mapper->finder->probe->size;
		     frame.offset += FRAME_BYTES) {
			status = locate(mapper, &frame, err);
			if (status >= 0)
				status = fill_frame(mapper, frame, goal - map->count, err);
		}
		sort_map(mapper);
	}
	sort_map(mapper);
	return status < 0 ? status : 0;
}

static bool is_sure(const struct shifts *shifts)
{
	return shifts->lines >= LEAST_PROBES && shifts_lead(shifts) >= SURE_LEAD;
}

/* Probes the lines that best tell a page's possible shifts apart, until one is clearly right. */
static int probe_page(struct cha_mapper *mapper, struct pattern *pattern, struct spot page,
		      struct error *err)
{
	struct line_run run = known(mapper, page.address, PAGE_BYTES);
	struct shifts *shifts = shifts_new(pattern);
	struct cha_map *map = mapper->map;
	bool taken[PAGE_LINES] = { 0 };
	int status = 0;

	shifts_narrow(shifts, run);
	for (size_t i = 0; i < run.count; i++)
		taken[run.lines[i].number % PAGE_LINES] = true;
	for (size_t probes = run.count;
	     probes < PAGE_PROBE_LIMIT && status == 0 && !is_sure(shifts); probes++) {
		size_t line = shifts_choose_line(shifts, taken);
		size_t offset = page.offset + line * LINE_BYTES;
		size_t before = map->count;

		taken[line] = true;
		status = measure(mapper, spot_after(page, line / FRAME_LINES * FRAME_BYTES),
				 &offset, 1, err);
		shifts_narrow(shifts,
			      (struct line_run){ map->lines + before, map->count - before });
	}
	if (is_sure(shifts))
		pattern_add_page(pattern, page.address, shifts->left[0].value);
	free(shifts);
	return status;
}

/* Probes each page that the pattern does not cover yet, and a few that it does, as a check. */
static int probe_pages(struct cha_mapper *mapper, struct pattern *pattern, struct error *err)
{
	size_t count = mapper->finder->probe->size / PAGE_BYTES;

	for (size_t i = 0; i < count; i++) {
		struct spot page = { .offset = i * PAGE_BYTES };
		bool is_check = (count - 1 - i) % (count / CHECKED_PAGES + 1) == 0;

		if (locate(mapper, &page, err) < 0)
			return error_code(err);
		if ((is_check || !pattern_covers(pattern, page.address)) &&
		    is_whole(mapper, page) && probe_page(mapper, pattern, page, err) < 0)
			return error_code(err);
	}
	return 0;
}

int mapper_run_sparse(struct cha_mapper *mapper, struct error *err)
{
	struct pattern pattern;
	int status = start(mapper, PAGE_LINES, err);

	if (status == 0)
		status = fill_reference(mapper, err);
	if (status == 0)
		status = error_set(
			err, -ENOMEM,
			"no 2 MiB huge page is available; --size must be 2M or more, and " HUGE_PAGE_ADVICE);
	if (status > 0)
		status = solve_pattern(&pattern, mapper->map, err);
	if (status == 0)
		status = probe_pages(mapper, &pattern, err);
	sort_map(mapper);
	return status;
}
