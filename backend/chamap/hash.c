#include "backend/chamap/hash.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "backend/chamap/rows.h"

int cha_hash_slice(const struct cha_hash *hash, uint64_t address)
{
	uint64_t index = address >> LINE_BITS;

	if (address < hash->first || address > hash->last)
		return -ERANGE;
	for (int i = 0; i < hash->order; i++)
		index ^= (uint64_t)__builtin_parityll(address & hash->masks[i]) << i;
	return hash->base[index & ((1U << hash->order) - 1)];
}

/* These are the positions of the numbers in the masks table. */
enum {
	LOW_BIT,
	HIGH_BIT,
	FIRST_MASK,
	FIRST_ADDRESS = FIRST_MASK + HASH_MASKS,
	LAST_ADDRESS,
	MASK_NUMBERS
};

/* Reads at most `limit` numbers, however they are laid out. Returns how many, or -errno. */
static int load_numbers(const char *path, uint64_t *numbers, int limit, bool *simulated,
			struct error *err)
{
	struct row_reader rows;
	int count = 0;
	int status = rows_open(&rows, path, err);

	while (status >= 0 && (status = rows_next(&rows, err)) > 0) {
		for (size_t i = 0; i < rows.field_count && status >= 0; i++) {
			if (count == FIRST_ADDRESS && strcasecmp(rows.fields[i], "range") == 0)
				continue;
			if (count == limit)
				status = rows_error(
					&rows, err,
					"more than %d numbers; the base table comes first, then the masks",
					limit);
			else if (!parse_u64(rows.fields[i], &numbers[count++]))
				status = rows_error(&rows, err, "'%s' is not a number",
						    rows.fields[i]);
		}
	}
	*simulated |= rows.simulated;
	rows_close(&rows);
	return status < 0 ? status : count;
}

static int load_masks(struct cha_hash *hash, const char *path, struct error *err)
{
	uint64_t numbers[MASK_NUMBERS] = { 0 };
	int count = load_numbers(path, numbers, MASK_NUMBERS, &hash->simulated, err);
	uint64_t low = numbers[LOW_BIT];
	uint64_t high = numbers[HIGH_BIT];

	if (count < 0)
		return count;
	if ((count != FIRST_ADDRESS && count != MASK_NUMBERS) || low < LINE_BITS ||
	    low > LINE_BITS + HASH_MASKS || high < low || high >= ADDRESS_BITS)
		return error_set(err, -EBADMSG,
				 "%s is not a masks table: it must hold the lowest and highest "
				 "address bits, such as \"20 37\", then %d masks",
				 path, HASH_MASKS);
	hash->order = (int)low - LINE_BITS;
	hash->first = numbers[FIRST_ADDRESS];
	hash->last = count == MASK_NUMBERS ? numbers[LAST_ADDRESS] : (UINT64_C(2) << high) - 1;
	if (hash->last < hash->first)
		return error_set(err, -EBADMSG, "%s: the range ends before it starts", path);
	for (int i = 0; i < HASH_MASKS; i++) {
		hash->masks[i] = numbers[FIRST_MASK + i];
		if (i >= hash->order && hash->masks[i])
			return error_set(err, -EBADMSG,
					 "%s: mask %d must be 0, as the lowest bit is %" PRIu64,
					 path, i, low);
	}
	return 0;
}

static int load_base(struct cha_hash *hash, const char *path, struct error *err)
{
	uint64_t *numbers = xcalloc(sizeof(hash->base), sizeof(*numbers));
	int count = load_numbers(path, numbers, sizeof(hash->base), &hash->simulated, err);

	if (count >= 0 && count != 1 << hash->order)
		count = error_set(err, -EBADMSG, "%s has %d entries, but its masks require %d",
				  path, count, 1 << hash->order);
	for (int i = 0; i < count; i++) {
		hash->base[i] = (uint8_t)numbers[i];
		if (numbers[i] >= SLICE_LIMIT)
			count = error_set(err, -EBADMSG, "%s: slice %" PRIu64 " is not below %d",
					  path, numbers[i], SLICE_LIMIT);
	}
	free(numbers);
	return count < 0 ? count : 0;
}

int cha_hash_load(struct cha_hash *hash, const char *base_path, const char *masks_path,
		  struct error *err)
{
	int status;

	*hash = (struct cha_hash){ 0 };
	status = load_masks(hash, masks_path, err);
	return status < 0 ? status : load_base(hash, base_path, err);
}

int cha_hash_load_pair(struct cha_hash *hash, const char *paths, struct error *err)
{
	const char *comma = strchr(paths, ',');
	char *base;
	int status;

	if (!comma || comma == paths || !comma[1])
		return error_set(err, ERROR_USAGE, "--hash takes two files: BASE.tbl,MASKS.tbl");
	base = xstrndup(paths, (size_t)(comma - paths));
	status = cha_hash_load(hash, base, comma + 1, err);
	free(base);
	return status;
}

void cha_hash_format_base(const struct cha_hash *hash, struct text *text)
{
	for (int i = 0; i < 1 << hash->order; i++)
		text_printf(text, "%d\n", hash->base[i]);
}

void cha_hash_format_masks(const struct cha_hash *hash, struct text *text)
{
	text_printf(text, "%d %d\n", LINE_BITS + hash->order, 63 - __builtin_clzll(hash->last));
	for (int i = 0; i < HASH_MASKS; i++)
		text_printf(text, "0x%" PRIx64 "%c", hash->masks[i],
			    i + 1 < HASH_MASKS ? ' ' : '\n');
	if (hash->first)
		text_printf(text, "range 0x%" PRIx64 " 0x%" PRIx64 "\n", hash->first, hash->last);
	if (hash->simulated)
		text_add(text, SIMULATED_ROW);
}
