/* The input is read as kallsyms, as a JIT's map, as /proc/PID/maps, .eh_frame and a name. */
#include "backend/symbols/demangle.h"
#include "backend/symbols/eh_frame.h"
#include "backend/symbols/text_tables.h"
#include "tests/fuzz/fuzz.h"

static void check_table(struct symbol_table *table)
{
	char name[128];

	for (size_t i = 0; i < table->count; i++) {
		const struct symbol_entry *entry = &table->entries[i];

		fuzz_expect(symbol_table_find(table, entry->offset) == entry);
		demangle(symbol_table_name(table, entry), name, sizeof(name));
	}
	symbol_table_clear(table);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	FILE *file = size ? fmemopen((void *)bytes, size, "r") : NULL;
	struct symbol_table table = { 0 };
	struct mapping_record record;
	struct symbols *symbols;
	struct text line = { 0 };

	if (!file)
		return 0;
	kallsyms_read(file, &table);
	check_table(&table);
	rewind(file);
	perf_map_read(file, &table);
	check_table(&table);
	/* No function without a name may displace one that has a name. */
	symbol_table_add(&table, 0x1010, 8, "named");
	rewind(file);
	eh_frame_read(&(struct eh_frame){ file, size, 0x1000, 8 }, &table);
	fuzz_expect(*symbol_table_name(&table, symbol_table_find(&table, 0x1010)) == 'n');
	check_table(&table);
	rewind(file);
	symbols = symbols_new(NULL);
	while (maps_next(file, &line, &record)) {
		symbols_mmap(symbols, 1, &record);
		fuzz_expect(object_kind(symbols_locate(symbols, 1, record.start).object) !=
			    OBJECT_UNKNOWN);
	}
	symbols_free(symbols);
	text_clear(&line);
	fclose(file);
	return 0;
}

const int fuzz_short_runs = 5000;

bool fuzz_seed(size_t index, struct text *seed)
{
	static const char *const seeds[] = {
		"ffffffff81000000 T _text\nffffffff81000100 T _etext\nffffffffc0000000 t f\t[m]\n",
		"7f0000 20 _ZN2db5Table6lookupEi\n0x7f0010 40 _RNvNtCs1234_7mycrate3foo3bar\r\n",
		"1000-9000 r-xp 00001000 fe:00 12   /bin/a (deleted)\n2000-3000 rwxp 0 00:00 0 \n"
		"8000-a000 rw-p 00000000 00:00 0    [heap]\n",
	};

	/* This is a CIE with a personality routine, and then an FDE that refers to it. */
	static const char eh_frame[] = "\x15\0\0\0\0\0\0\0\1zPLR\0\1\x78\x10\7\x9b\0\0\0\0\x1b\x1b"
				       "\x0c\0\0\0\x1d\0\0\0\xe0\xff\xff\xff\x40\0\0\0";

	if (index == ARRAY_SIZE(seeds)) {
		text_add_bytes(seed, eh_frame, sizeof(eh_frame) - 1);
		return true;
	}
	return FUZZ_SEED_FROM(seeds, index, seed);
}
