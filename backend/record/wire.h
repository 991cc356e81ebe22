/* Encodes numbers as LEB128 varints, and strings with a terminating NUL. */
#pragma once

#include "backend/base/text.h"

/* Small numbers of either sign become small unsigned ones: 0, -1, 1, -2 become 0, 1, 2, 3. */
static inline uint64_t zigzag(uint64_t number)
{
	return (number << 1) ^ -(number >> 63);
}

static inline uint64_t unzigzag(uint64_t code)
{
	return (code >> 1) ^ -(code & 1);
}

void wire_put(struct text *out, uint64_t number);
void wire_put_signed(struct text *out, int64_t number);

/* NULL is stored as "". */
void wire_put_string(struct text *out, const char *string);

/*
 * This is the unread part of a record. A read past the end or above its limit sets `bad`, and all
 * later reads return 0 or "". A caller therefore needs to check only once, after a whole item.
 */
struct wire {
	const uint8_t *at;
	size_t left;
	bool bad;
};

static inline struct wire wire_over(const struct text *text)
{
	return (struct wire){ .at = (const uint8_t *)text->bytes, .left = text->length };
}

uint64_t wire_get(struct wire *wire, uint64_t most);
int64_t wire_get_signed(struct wire *wire);

/* Reads a count of items. Each takes at least a byte, so a count above the bytes left is bad. */
size_t wire_get_count(struct wire *wire, size_t most);

/* These return pointers into the record. wire_get_bytes() returns NULL if too few are left. */
const uint8_t *wire_get_bytes(struct wire *wire, size_t size);
const char *wire_get_string(struct wire *wire);
