#include "backend/events/search.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_LIMIT = 16 };

enum rank { RANK_SAME_NAME, RANK_IN_NAME, RANK_ANYWHERE, RANK_NONE };

struct search_item {
	size_t name; /* offsets into the folded text */
	size_t meaning;
	enum rank rank;
};

struct search_query {
	char words[WORD_LIMIT][128];
	size_t count;
};

static void fold(char *text)
{
	for (; *text; text++)
		*text = (char)tolower((unsigned char)*text);
}

static size_t add_folded(struct text *folded, const char *text)
{
	size_t offset = folded->length;

	text_add_bytes(folded, text, strlen(text) + 1);
	fold(folded->bytes + offset);
	return offset;
}

void search_add(struct search *search, const char *name, const char *meaning)
{
	struct search_item *item;

	search->matches = array_grow(search->matches, search->count, sizeof(*search->matches));
	item = APPEND(search->items, search->count);
	item->name = add_folded(&search->folded, name);
	item->meaning = add_folded(&search->folded, meaning);
}

static enum rank rank_of(const char *name, const char *meaning, const struct search_query *query)
{
	enum rank rank = RANK_IN_NAME;

	for (size_t i = 0; i < query->count; i++) {
		if (strstr(name, query->words[i]))
			continue;
		if (!strstr(meaning, query->words[i]))
			return RANK_NONE;
		rank = RANK_ANYWHERE;
	}
	return query->count == 1 && strcmp(name, query->words[0]) == 0 ? RANK_SAME_NAME : rank;
}

void search_run(struct search *search, const char *query)
{
	const char *folded = search->folded.bytes;
	struct search_query words = { .count = 0 };

	while (words.count < WORD_LIMIT &&
	       next_word(&query, words.words[words.count], sizeof(words.words[0])))
		fold(words.words[words.count++]);
	for (size_t i = 0; i < search->count; i++) {
		struct search_item *item = &search->items[i];

		item->rank = rank_of(folded + item->name, folded + item->meaning, &words);
	}
	search->match_count = 0;
	for (enum rank rank = RANK_SAME_NAME; rank < RANK_NONE; rank++)
		for (size_t i = 0; i < search->count; i++)
			if (search->items[i].rank == rank)
				search->matches[search->match_count++] = i;
}

void search_clear(struct search *search)
{
	text_clear(&search->folded);
	free(search->items);
	free(search->matches);
	*search = (struct search){ 0 };
}
