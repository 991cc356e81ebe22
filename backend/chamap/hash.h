/*
 * The hash maps a physical address to its CHA. John McCalpin found its form: a base sequence of
 * slices, whose index is XORed with parities of the upper address bits.
 */
#pragma once

#include "backend/base/region.h"
#include "backend/base/text.h"

enum {
	ADDRESS_BITS = 52,
	HASH_MASKS = 14,
	SLICE_LIMIT = 255, /* Every slice number is below this. */
};

struct cha_hash {
	int order; /* the base sequence has 2^order entries */
	uint64_t masks[HASH_MASKS];
	uint8_t base[1 << HASH_MASKS];
	uint64_t first, last; /* the range of addresses in which the hash is valid */
	bool simulated;
};

/* Returns the slice that owns `address`, or -ERANGE outside the hash's range. */
int cha_hash_slice(const struct cha_hash *hash, uint64_t address);

/*
 * These read and write McCalpin's two tables. The base table has one slice per line. The masks
 * table has the lowest and highest address bits that the masks cover, then 14 masks. His format
 * assumes a range that starts at 0, so any other gets a third line: "range 0x100000000
 * 0x1ffffffff".
 */
int cha_hash_load(struct cha_hash *hash, const char *base_path, const char *masks_path,
		  struct error *err);
void cha_hash_format_base(const struct cha_hash *hash, struct text *text);
void cha_hash_format_masks(const struct cha_hash *hash, struct text *text);

/* Calls cha_hash_load() on the argument of --hash, "BASE.tbl,MASKS.tbl". */
int cha_hash_load_pair(struct cha_hash *hash, const char *paths, struct error *err);
