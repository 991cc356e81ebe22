#include "backend/symbols/elf_file.h"

#include <dlfcn.h>
#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "backend/symbols/eh_frame.h"

enum { SECTION_LIMIT = SYMBOL_NAMES_LIMIT, SEGMENT_LIMIT = 256 };

/* clang-format off */
#define ELFUTILS_FUNCTIONS(F) \
	F(elf_version) F(elf_begin) F(elf_end) F(elf_getphdrnum) \
	F(elf_getshdrstrndx) F(elf_nextscn) F(elf_getscn) F(elf_strptr) F(elf_getdata) \
	F(gelf_getclass) F(gelf_getphdr) F(gelf_getshdr) F(gelf_update_shdr) F(gelf_getchdr) \
	F(gelf_getsym) F(dwelf_elf_gnu_build_id) F(dwelf_elf_gnu_debuglink) F(dwarf_begin_elf) \
	F(dwarf_end) F(dwarf_nextcu) F(dwarf_offdie) F(dwarf_haspc) F(dwarf_getsrc_die) \
	F(dwarf_linesrc) F(dwarf_lineno)
/* clang-format on */
#define DECLARE(function) __typeof__(function) *(function);
#define BIND(function) &&(lib.function = dlsym(library, #function))

/* This is written once, by load_elfutils(). */
static struct {
	ELFUTILS_FUNCTIONS(DECLARE)
	bool loaded;
} lib;

struct line_reader {
	Elf *elf;
	Dwarf *dwarf;
	size_t size;
};

/* libdw brings in libelf. Only its libdwfl part asks debuginfod servers, and that is never used. */
static void load_elfutils(void)
{
	void *library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);

	lib.loaded = library ELFUTILS_FUNCTIONS(BIND) && lib.elf_version(EV_CURRENT) != EV_NONE;
}

static Elf *open_elf(int fd)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;
	bool wide;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(&header, ELFMAG, SELFMAG) != 0)
		return NULL;
	/* No program has over 65,279 sections, and libelf would allocate for however many. */
	wide = header.wide.e_ident[EI_CLASS] == ELFCLASS64;
	if (wide ? header.wide.e_shoff && !header.wide.e_shnum
		 : header.narrow.e_shoff && !header.narrow.e_shnum)
		return NULL;
	pthread_once(&once, load_elfutils);
	return lib.loaded ? lib.elf_begin(fd, ELF_C_READ, NULL) : NULL;
}

/* Makes libelf and libdw treat a section as empty. This changes only the copy in memory. */
static void hide_section(Elf_Scn *section, GElf_Shdr *header)
{
	header->sh_type = SHT_NOBITS;
	header->sh_size = header->sh_flags = 0;
	lib.gelf_update_shdr(section, header);
}

/* Opens a file with its oversized sections hidden, since a sparse file can claim any size. */
static Elf *open_sections(int fd)
{
	Elf *elf = open_elf(fd);
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; elf && (section = lib.elf_nextscn(elf, section));) {
		bool is_table;

		if (!lib.gelf_getshdr(section, &header))
			continue;
		is_table = header.sh_type == SHT_STRTAB || header.sh_type == SHT_SYMTAB;
		if ((is_table && header.sh_flags & SHF_COMPRESSED) ||
		    (header.sh_type == SHT_NOTE && header.sh_size > 4096) ||
		    (header.sh_type != SHT_PROGBITS && header.sh_size > SECTION_LIMIT))
			hide_section(section, &header);
	}
	return elf;
}

struct elf_segment *elf_read_segments(int fd, size_t *count)
{
	struct elf_segment *segments = NULL;
	Elf *elf = open_elf(fd);
	GElf_Phdr header;
	size_t total;

	*count = 0;
	if (!elf)
		return NULL;
	if (lib.elf_getphdrnum(elf, &total) < 0 || total > SEGMENT_LIMIT)
		total = 0;
	for (size_t i = 0; i < total; i++)
		if (lib.gelf_getphdr(elf, (int)i, &header) && header.p_type == PT_LOAD)
			*APPEND(segments, *count) = (struct elf_segment){
				.address = header.p_vaddr,
				.memory_size = header.p_memsz,
				.file_offset = header.p_offset,
				.file_size = header.p_filesz,
				.executable = header.p_flags & PF_X,
			};
	lib.elf_end(elf);
	return segments;
}

void elf_read_identity(int fd, struct debug_identity *identity)
{
	Elf *elf = open_sections(fd);
	const void *id = NULL;
	const char *link;
	ssize_t length;
	GElf_Word crc;

	*identity = (struct debug_identity){ 0 };
	if (!elf)
		return;
	length = lib.dwelf_elf_gnu_build_id(elf, &id);
	for (ssize_t i = 0; i < length && 2 * (size_t)length < sizeof(identity->build_id); i++)
		snprintf(identity->build_id + 2 * i, 3, "%02x", ((const uint8_t *)id)[i]);
	link = lib.dwelf_elf_gnu_debuglink(elf, &crc);
	if (link && !strchr(link, '/'))
		snprintf(identity->link, sizeof(identity->link), "%s", link);
	lib.elf_end(elf);
}

static void add_symbol(struct symbol_table *table, const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	int binding = GELF_ST_BIND(symbol->st_info);

	if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_OBJECT) ||
	    symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS || symbol->st_size == 0 ||
	    symbol->st_name >= table->names.length || !table->names.bytes[symbol->st_name])
		return;
	*APPEND(table->entries, table->count) = (struct symbol_entry){
		.offset = symbol->st_value,
		.size = symbol_size(symbol->st_size),
		.name = symbol->st_name,
		.binding = (binding != STB_WEAK) + (binding == STB_GLOBAL),
	};
}

bool elf_read_symbols(int fd, unsigned section_type, struct symbol_table *table)
{
	Elf *elf = open_sections(fd);
	Elf_Data *data = NULL;
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!elf)
		return false;
	for (Elf_Scn *section = NULL; !data && (section = lib.elf_nextscn(elf, section));)
		if (lib.gelf_getshdr(section, &header) && header.sh_type == section_type)
			data = lib.elf_getdata(section, NULL);
	/* The strings are read straight into the table, which saves a second copy of them. */
	if (data && lib.gelf_getshdr(lib.elf_getscn(elf, header.sh_link), &header) &&
	    header.sh_type == SHT_STRTAB) {
		char *names = text_reserve(&table->names, header.sh_size);
		ssize_t length = pread(fd, names, header.sh_size, (off_t)header.sh_offset);

		table->names.length = length > 0 ? (size_t)length : 0;
		names[table->names.length] = '\0';
		for (int i = 0; lib.gelf_getsym(data, i, &symbol); i++)
			add_symbol(table, &symbol);
	}
	lib.elf_end(elf);
	symbol_table_finish(table, KEEP_BEST_ALIAS);
	if (table->count == 0)
		symbol_table_clear(table);
	return table->count > 0;
}

/* Fills in a section's header and returns its name, which is empty if either cannot be read. */
static const char *section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
	const char *name = NULL;
	size_t names;

	if (lib.elf_getshdrstrndx(elf, &names) == 0 && lib.gelf_getshdr(section, header))
		name = lib.elf_strptr(elf, names, header->sh_name);
	return name ? name : "";
}

void elf_read_unnamed_functions(FILE *file, struct symbol_table *table)
{
	Elf *elf = open_sections(fileno(file));
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	if (!elf)
		return;
	while ((section = lib.elf_nextscn(elf, section)))
		if (strcmp(section_name(elf, section, &header), ".eh_frame") == 0)
			break;
	if (section && header.sh_type != SHT_NOBITS && header.sh_size <= SECTION_LIMIT &&
	    fseeko(file, (off_t)header.sh_offset, SEEK_SET) == 0) {
		struct eh_frame frames = {
			.file = file,
			.size = header.sh_size,
			.address = header.sh_addr,
			.pointer_size = lib.gelf_getclass(elf) == ELFCLASS64 ? 8 : 4,
		};

		eh_frame_read(&frames, table);
	}
	lib.elf_end(elf);
}

/*
 * Hides every section that a line lookup does not need, and returns the size of the rest. libdw
 * would read them all, and would open whatever path .gnu_debugaltlink names.
 */
static size_t keep_line_sections(Elf *elf)
{
	static const char *const needed =
		"info abbrev line line_str str str_offsets addr ranges rnglists";
	size_t total = 0;
	size_t names;

	if (lib.elf_getshdrstrndx(elf, &names) < 0)
		return 0;
	for (Elf_Scn *section = NULL; (section = lib.elf_nextscn(elf, section));) {
		GElf_Chdr compressed;
		GElf_Shdr header;
		const char *name;
		uint64_t size;

		if (!lib.gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS ||
		    section == lib.elf_getscn(elf, names))
			continue;
		name = after_prefix(section_name(elf, section, &header), ".debug_");
		if (!name || !has_word(needed, name)) {
			hide_section(section, &header);
			continue;
		}
		size = header.sh_size;
		if (size <= SECTION_LIMIT && lib.gelf_getchdr(section, &compressed) &&
		    compressed.ch_size > size)
			size = compressed.ch_size;
		if (size > SECTION_LIMIT - total)
			return 0;
		total += size;
	}
	return total;
}

/* libdw 0.188 reads past the end of a string section that does not end in a NUL. */
static bool strings_are_terminated(Elf *elf)
{
	for (Elf_Scn *section = NULL; (section = lib.elf_nextscn(elf, section));) {
		const Elf_Data *data;
		GElf_Shdr header;

		if (!has_word(".debug_str .debug_line_str", section_name(elf, section, &header)))
			continue;
		data = lib.elf_getdata(section, NULL);
		if (data && data->d_buf && data->d_size && ((char *)data->d_buf)[data->d_size - 1])
			return false;
	}
	return true;
}

struct line_reader *line_reader_open(int fd)
{
	struct line_reader reader = { .elf = open_sections(fd) };

	if (!reader.elf)
		return NULL;
	reader.size = keep_line_sections(reader.elf);
	if (reader.size)
		reader.dwarf = lib.dwarf_begin_elf(reader.elf, DWARF_C_READ, NULL);
	if (reader.dwarf && strings_are_terminated(reader.elf))
		return xmemdup(&reader, sizeof(reader));
	lib.dwarf_end(reader.dwarf);
	lib.elf_end(reader.elf);
	return NULL;
}

void line_reader_close(struct line_reader *reader)
{
	if (!reader)
		return;
	lib.dwarf_end(reader->dwarf);
	lib.elf_end(reader->elf);
	free(reader);
}

size_t line_reader_size(const struct line_reader *reader)
{
	return reader->size;
}

char *line_reader_find(struct line_reader *reader, uint64_t address)
{
	size_t header_size;
	Dwarf_Off next;

	/* This asks each unit, because clang writes no .debug_aranges. */
	for (Dwarf_Off at = 0;
	     lib.dwarf_nextcu(reader->dwarf, at, &next, &header_size, NULL, NULL, NULL) == 0;
	     at = next) {
		Dwarf_Line *line;
		const char *path;
		Dwarf_Die unit;
		int number;

		if (!lib.dwarf_offdie(reader->dwarf, at + header_size, &unit) ||
		    lib.dwarf_haspc(&unit, address) <= 0)
			continue;
		line = lib.dwarf_getsrc_die(&unit, address);
		path = line ? lib.dwarf_linesrc(line, NULL, NULL) : NULL;
		if (path && lib.dwarf_lineno(line, &number) == 0 && number > 0)
			return xasprintf("%s:%d", basename(path), number);
	}
	return NULL;
}
