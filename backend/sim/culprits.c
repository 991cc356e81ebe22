/* The names are made up. Each row of the table has its own part of a program's address space. */
#include "backend/sim/culprits.h"

#include <stdlib.h>

#include "backend/base/text.h"

#define PROGRAM_START UINT64_C(0x55d0c0000000)
#define HEAP_START UINT64_C(0x7f2000000000)
#define HEAP_BYTES (UINT64_C(1) << 31)
#define DATA_SLOT_BYTES (UINT64_C(1) << 28)

/* A row's slot of code holds its function, and then its caller. */
enum { FUNCTION_BYTES = 0x200, CODE_SLOT_BYTES = 2 * FUNCTION_BYTES };

/* The two writers use neighbouring words of the second line of their variable. */
enum { SHARED_LINE = 0x40, WORD_BYTES = 8 };

/* clang-format off */
static const struct culprit culprits[] = {
	{ "mysqld", "scan_rows", "scan.cc:412", "run_query",
	  { 0.42, 0.08, 0.2, 0.74 }, "buffer_pool", 1 << 28, CULPRIT_PLAIN },
	{ "mysqld", "btree_search", "btree.cc:187", "find_row",
	  { 0.27, 0.12, 0.55, 0.22 }, "index_pages", 1 << 26, CULPRIT_PLAIN },
	{ "mysqld", "parse_statement", "parser.cc:2931", "handle_connection",
	  { 0.26, 0.79, 0.24, 0.04 }, NULL, 0, CULPRIT_PLAIN },
	{ "mysqld", "log_append", "redo_log.cc:96", "commit",
	  { 0.05, 0.01, 0.01, 0 }, "log_mutex", 40, CULPRIT_LOCKER },
	{ "envoy", "encrypt_record", "tls.cc:274", "flush_connection",
	  { 0.58, 0.1, 0.1, 0.7 }, NULL, 0, CULPRIT_PLAIN },
	{ "envoy", "match_route", "router.cc:133", "on_headers",
	  { 0.42, 0.9, 0.9, 0.3 }, "route_table", 1 << 22, CULPRIT_PLAIN },
	{ "memcached", "hash_find", "hash.c:71", "process_get",
	  { 0.62, 0.3, 0.7, 0.65 }, "hash_buckets", 1 << 27, CULPRIT_PLAIN },
	{ "memcached", "copy_item", "items.c:208", "send_reply",
	  { 0.38, 0.7, 0.3, 0.35 }, NULL, 0, CULPRIT_PLAIN },
	{ "memcached", "count_hit", "stats.c:41", "record_hit",
	  { 0 }, "cache_stats", 128, CULPRIT_FIRST_WRITER },
	{ "memcached", "count_miss", "stats.c:47", "record_miss",
	  { 0 }, "cache_stats", 128, CULPRIT_SECOND_WRITER },
	{ "java", "Postings.advance", "Postings.java:318", "Searcher.collect",
	  { 0.55, 0.2, 0.45, 0.85 }, NULL, 0, CULPRIT_PLAIN },
	{ "java", "Scorer.score", "Scorer.java:94", "Searcher.rank",
	  { 0.45, 0.8, 0.55, 0.15 }, NULL, 0, CULPRIT_PLAIN },
	{ "python3", "matrix_multiply", "gemm.c:655", "forward_pass",
	  { 0.7, 0.05, 0.05, 0.9 }, NULL, 0, CULPRIT_PLAIN },
	{ "python3", "eval_frame", "eval.c:1502", "call_function",
	  { 0.3, 0.95, 0.95, 0.1 }, NULL, 0, CULPRIT_PLAIN },
	{ "zstd", "find_match", "match.c:229", "compress_block",
	  { 1, 1, 1, 1 }, "match_table", 1 << 24, CULPRIT_PLAIN },
};
/* clang-format on */

static const struct culprit *const end = culprits + ARRAY_SIZE(culprits);

static uint64_t code_offset(const struct culprit *culprit)
{
	return (uint64_t)(culprit - culprits + 1) * CODE_SLOT_BYTES;
}

static uint64_t data_offset(const struct culprit *culprit)
{
	return (uint64_t)(culprit - culprits + (culprit->role != CULPRIT_SECOND_WRITER)) *
	       DATA_SLOT_BYTES;
}

void culprits_start_process(struct symbols *symbols, int pid, const char *program)
{
	struct defined_symbol list[3 * ARRAY_SIZE(culprits)];
	char *path = xasprintf("/usr/bin/%s", program);
	size_t count = 0;

	for (const struct culprit *culprit = culprits; culprit < end; culprit++) {
		uint64_t code = code_offset(culprit);

		if (strcmp(culprit->program, program) != 0)
			continue;
		list[count++] = (struct defined_symbol){ code, FUNCTION_BYTES, culprit->function,
							 culprit->source };
		list[count++] = (struct defined_symbol){ code + FUNCTION_BYTES, FUNCTION_BYTES,
							 culprit->caller, NULL };
		if (culprit->variable && culprit->role != CULPRIT_SECOND_WRITER)
			list[count++] = (struct defined_symbol){ data_offset(culprit),
								 culprit->variable_size,
								 culprit->variable, NULL };
	}
	symbols_define(symbols, path, list, count);
	symbols_comm(symbols, pid, program, true);
	symbols_mmap(symbols, pid,
		     &(struct mapping_record){ .start = PROGRAM_START,
					       .length = data_offset(end - 1) + DATA_SLOT_BYTES,
					       .executable = true,
					       .path = path });
	symbols_mmap(symbols, pid,
		     &(struct mapping_record){
			     .start = HEAP_START, .length = HEAP_BYTES, .path = "[heap]" });
	free(path);
}

const struct culprit *culprit_by_cost(const char *program, enum culprit_cost cost, double chance)
{
	const struct culprit *picked = NULL;

	for (const struct culprit *culprit = culprits; culprit < end && chance >= 0; culprit++) {
		if (culprit->shares[cost] > 0 && strcmp(culprit->program, program) == 0) {
			picked = culprit;
			chance -= culprit->shares[cost];
		}
	}
	return picked;
}

const struct culprit *culprit_by_role(const char *program, enum culprit_role role)
{
	for (const struct culprit *culprit = culprits; culprit < end; culprit++)
		if (culprit->role == role && strcmp(culprit->program, program) == 0)
			return culprit;
	return NULL;
}

uint64_t culprit_code(const struct culprit *culprit)
{
	return PROGRAM_START + code_offset(culprit) + FUNCTION_BYTES / 2;
}

uint64_t culprit_caller(const struct culprit *culprit)
{
	return culprit_code(culprit) + FUNCTION_BYTES;
}

uint64_t culprit_data(const struct culprit *culprit, double chance)
{
	uint64_t start = culprit->variable ? PROGRAM_START + data_offset(culprit) : HEAP_START;
	uint64_t size = culprit->variable ? culprit->variable_size : HEAP_BYTES;

	switch (culprit->role) {
	case CULPRIT_LOCKER:
		return start;
	case CULPRIT_FIRST_WRITER:
		return start + SHARED_LINE;
	case CULPRIT_SECOND_WRITER:
		return start + SHARED_LINE + WORD_BYTES;
	default:
		return start + (uint64_t)(chance * (double)size) / WORD_BYTES * WORD_BYTES;
	}
}
