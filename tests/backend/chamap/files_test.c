/* These tests read and write the hash's tables and map files. */
#include "tests/support/test.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>

#include "backend/base/file.h"
#include "backend/chamap/map.h"
#include "backend/sim/cha_probe.h"

#define NO_MASKS "0x0 0x0 0x0 0x0 0x0 0x0 0x0 0x0 0x0 0x0 0x0 0x0"

struct path {
	char text[32];
};

static struct path file_of(const char *text)
{
	int fd = memfd_create("table", 0);
	struct path path;

	assert_int_equal(file_write(fd, text, strlen(text)), 0);
	snprintf(path.text, sizeof(path.text), "/proc/self/fd/%d", fd);
	return path;
}

static int load_hash(struct cha_hash *hash, const char *base, const char *masks, struct error *err)
{
	struct path base_path = file_of(base);
	struct path masks_path = file_of(masks);

	return cha_hash_load(hash, base_path.text, masks_path.text, err);
}

static int load_map(struct cha_map *map, const char *text, struct error *err)
{
	struct path path = file_of(text);

	return cha_map_load(map, path.text, MAP_TO_READ, err);
}

static void predicts_by_the_formula_within_the_range(void **state)
{
	struct cha_hash hash;
	struct error err;

	(void)state;
	assert_int_equal(
		load_hash(&hash, "7\n5\n3\n1\n", "8 11\n0x300 0xa00 " NO_MASKS " \n", &err), 0);
	assert_int_equal(cha_hash_slice(&hash, 0x07f), 5); /* index 1 */
	assert_int_equal(cha_hash_slice(&hash, 0x140), 7); /* 1 ^ 1 */
	assert_int_equal(cha_hash_slice(&hash, 0x200), 1); /* 0 ^ 3 */
	assert_int_equal(cha_hash_slice(&hash, 0xfff), 1); /* 3 ^ 0 */
	assert_int_equal(cha_hash_slice(&hash, 0x1000), -ERANGE);
}

static void tables_keep_the_range_and_the_demo_label(void **state)
{
	struct text base = { 0 };
	struct text masks = { 0 };
	struct sim_socket socket;
	struct cha_hash loaded;
	struct error err;

	(void)state;
	sim_socket_init(&socket, 28, 14, 1);
	socket.hash.first = 0x200000000;
	socket.hash.last = 0x2ffffffff;
	socket.hash.simulated = true;
	cha_hash_format_base(&socket.hash, &base);
	cha_hash_format_masks(&socket.hash, &masks);
	assert_memory_equal(masks.bytes, "20 33\n0x", 8);
	assert_int_equal(load_hash(&loaded, base.bytes, masks.bytes, &err), 0);
	assert_true(loaded.simulated);
	assert_memory_equal(loaded.base, socket.hash.base, sizeof(loaded.base));
	assert_memory_equal(loaded.masks, socket.hash.masks, sizeof(loaded.masks));
	assert_int_equal(cha_hash_slice(&loaded, 0x1ffffffff), -ERANGE);
	assert_true(cha_hash_slice(&loaded, 0x200000000) >= 0);
	assert_int_equal(cha_hash_slice(&loaded, 0x300000000), -ERANGE);
	text_clear(&base);
	text_clear(&masks);
}

static void bad_tables_name_the_cause(void **state)
{
	static const char *const cases[][3] = {
		{ "0\n1\n2\n", "8 11\n0x0 0x0 " NO_MASKS, "has 3 entries" },
		{ "0\n255\n", "7 11\n0x0 0x0 " NO_MASKS, "slice 255" },
		{ "0\none\n", "7 11\n0x0 0x0 " NO_MASKS, ":2: 'one' is not a number" },
		{ "0\n1\n", "7 11\n0x0 0x100 " NO_MASKS, "mask 1 must be 0" },
		{ "0\n1\n", "7 11\n0x0", "not a masks table" },
		{ "0\n1\n", "21 37\n0x0 0x0 " NO_MASKS, "not a masks table" },
		{ "0\n1\n", NO_MASKS " " NO_MASKS, "more than 18 numbers" },
		{ "1\n", "6 11 0 0 " NO_MASKS " range 0x1000 0x1f", "ends before it starts" },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct cha_hash hash;
		struct error err;

		assert_int_equal(load_hash(&hash, cases[i][0], cases[i][1], &err), -EBADMSG);
		assert_contains(err.text, cases[i][2]);
	}
}

static void maps_read_the_same_however_they_were_saved(void **state)
{
	static const char *const texts[] = {
		"address,cha\n0x1c0,17\n0x40,3\n",
		"\xef\xbb\xbf\"Address\";\"CHA\"\r\n\r\n0X1C0;17\r\n;\r\n0x40;3",
		"My map\n\naddress\tcha\n448\t17\n64\t3 # checked\n",
		"0x1c0, 17.0\r0x7f, 3\r",
		"address,cha\n0x1c0,17\naddress,cha\n0x1c0,17\n0x40,3\n",
		"address,cha,note\n0x1c0,17,the lock\n0x40,3,\n",
		"cha,address\n17,0x1c0\n3,0x40\n",
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		struct cha_map map = { 0 };
		struct error err;

		assert_int_equal(load_map(&map, texts[i], &err), 0);
		assert_int_equal(map.count, 2);
		assert_int_equal(line_address(map.lines[0]), 0x40);
		assert_int_equal(map.lines[0].slice, 3);
		assert_int_equal(line_address(map.lines[1]), 0x1c0);
		assert_int_equal(map.lines[1].slice, 17);
		assert_int_equal(map.rearranged, i >= ARRAY_SIZE(texts) - 2);
		cha_map_clear(&map);
	}
}

static void bad_maps_name_the_line(void **state)
{
	char long_row[2000] = "";
	const char *const cases[][2] = {
		{ "address,cha\r\n0x40,1\r\n0x80\r\n", ":3: expected 2 fields but found 1" },
		{ "address,cha\n1.2E+09,1\n", ":2: '1.2E+09' is not a physical address" },
		{ "address,cha\n0xffff888000000000,1\n", "is not a physical address" },
		{ "address,cha\n0x40,-1\n", ":2: '-1' is not a CHA number" },
		{ "Dear reader,\n", "is not a map" },
		{ memset(long_row, 'x', sizeof(long_row) - 1), "under 1024 bytes" },
	};
	struct cha_map map = { 0 };
	struct error err;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		assert_int_equal(load_map(&map, cases[i][0], &err), -EBADMSG);
		assert_contains(err.text, cases[i][1]);
		cha_map_clear(&map);
	}
	assert_int_equal(cha_map_load(&map, "/nonexistent", MAP_TO_READ, &err), -ENOENT);
	assert_int_equal(cha_map_load(&map, "/", MAP_TO_READ, &err), -EISDIR);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(predicts_by_the_formula_within_the_range),
		cmocka_unit_test(tables_keep_the_range_and_the_demo_label),
		cmocka_unit_test(bad_tables_name_the_cause),
		cmocka_unit_test(maps_read_the_same_however_they_were_saved),
		cmocka_unit_test(bad_maps_name_the_line),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
