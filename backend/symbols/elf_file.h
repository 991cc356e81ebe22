/*
 * This reads ELF files with elfutils, which is loaded when first needed. Without it, every function
 * here finds nothing. Files are read and never mapped, because a mapped file that its owner
 * truncates would raise SIGBUS.
 */
#pragma once

#include <stdio.h>

#include "backend/symbols/symbol_table.h"

/* This is a PT_LOAD program header. */
struct elf_segment {
	uint64_t address, memory_size;
	uint64_t file_offset, file_size;
	bool executable;
};

/* These are what identifies a file's separate debug file. Either may be empty. */
struct debug_identity {
	char build_id[129]; /* in hexadecimal */
	char link[256];	    /* the file name in .gnu_debuglink */
};

/* Returns the loadable segments, which the caller frees, or NULL if this is no ELF file. */
struct elf_segment *elf_read_segments(int fd, size_t *count);

void elf_read_identity(int fd, struct debug_identity *identity);

/* Fills an empty table from the SHT_SYMTAB or SHT_DYNSYM section. Returns false if it has none. */
bool elf_read_symbols(int fd, unsigned section_type, struct symbol_table *table);

/* Adds the functions that .eh_frame lists and the table lacks, each with an empty name. */
void elf_read_unnamed_functions(FILE *file, struct symbol_table *table);

struct line_reader;

/* Reads a file's line tables. Returns NULL if it has none, or over 256 MiB of DWARF. */
struct line_reader *line_reader_open(int fd);
void line_reader_close(struct line_reader *reader);

/* Returns the bytes of DWARF that the reader holds in memory. */
size_t line_reader_size(const struct line_reader *reader);

/* Returns "file.c:88", which the caller frees, or NULL. */
char *line_reader_find(struct line_reader *reader, uint64_t address);
