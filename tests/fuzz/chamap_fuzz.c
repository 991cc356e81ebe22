/* The input is read as a map, and then, split at its first '@', as a hash's two tables. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "backend/chamap/map.h"
#include "tests/fuzz/fuzz.h"

struct held {
	int fd;
	char path[32];
};

static struct held hold(const uint8_t *bytes, size_t size)
{
	struct held file = { .fd = memfd_create("input", MFD_CLOEXEC) };

	fuzz_expect(file_write(file.fd, bytes, size) == 0);
	snprintf(file.path, sizeof(file.path), "/proc/self/fd/%d", file.fd);
	return file;
}

static void read_map(const char *path, enum map_use use)
{
	struct cha_map map = { 0 };
	struct line_run page = { 0 };
	struct error err;
	size_t lines = 0;

	if (cha_map_load(&map, path, use, &err) == 0) {
		while (cha_map_next_page(&map, &page))
			lines += page.count;
		fuzz_expect(lines == map.count);
	}
	cha_map_clear(&map);
}

static void read_hash(const char *base, const char *masks)
{
	struct cha_hash hash;
	struct error err;

	if (cha_hash_load(&hash, base, masks, &err) < 0)
		return;
	fuzz_expect((unsigned int)cha_hash_slice(&hash, hash.first) < SLICE_LIMIT);
	fuzz_expect((unsigned int)cha_hash_slice(&hash, hash.last) < SLICE_LIMIT);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const uint8_t *part = memchr(bytes, '@', size);
	struct held first = hold(bytes, part ? (size_t)(part - bytes) : size);

	read_map(first.path, MAP_TO_READ);
	read_map(first.path, MAP_TO_RESUME);
	if (part) {
		struct held second = hold(part + 1, size - (size_t)(part + 1 - bytes));

		read_hash(first.path, second.path);
		close(second.fd);
	}
	close(first.fd);
	return 0;
}

const int fuzz_short_runs = 2000;

bool fuzz_seed(size_t index, struct text *seed)
{
	static const char *const seeds[] = {
		"# DEMO: simulated data\naddress,cha\n0x12345680,17\n0x40,3\r\n\n0x123456c0,1",
		"\xef\xbb\xbf\"CHA\";\"Address\"\r\n17;0x12345680\r\n",
		"7\n5\n3\n1\n@8 11\n0x300 0xa00 0 0 0 0 0 0 0 0 0 0 0 0\nrange 0x1000 0x1fff\n",
	};

	return FUZZ_SEED_FROM(seeds, index, seed);
}
