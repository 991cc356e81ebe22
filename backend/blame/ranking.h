/* A ranking is a result, together with the names that its rows point to. */
#pragma once

#include "backend/blame/tally.h"

struct ranking {
	struct blame_result result; /* The caller fills in the fields above `samples`. */
	void **blocks;		    /* the strings and arrays that the rows point to */
	size_t block_count;
};

/*
 * Names and sorts the heaviest `rows` of each list. `hash` gives a line's slice, or is NULL. If no
 * ranking will follow, `last` lets it free the symbols that it has used.
 */
struct ranking *ranking_new(const struct tally *tally, size_t rows, const struct cha_hash *hash,
			    bool last);
void ranking_free(struct ranking *ranking);

/* Implements blame_each_stack(). */
void ranking_each_stack(const struct tally *tally,
			void (*visit)(void *context, const struct blame_stack *stack),
			void *context);
