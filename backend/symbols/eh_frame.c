/*
 * The section is a list of records. A common information entry (CIE) says how the FDEs that refer
 * to it encode their addresses. libdw leaves that decoding to its caller, and needs the whole
 * section in memory, which takes megabytes for a large library. This reads a record at a time.
 */
#include "backend/symbols/eh_frame.h"

#include <dwarf.h>
#include <stdlib.h>
#include <sys/param.h>

enum { LENGTH_SIZE = 4, FORMAT_BITS = 0x0f };

/*
 * This is the start of a record, after its length. A read that fails sets `bad` and returns 0, so
 * one check after the last read is enough.
 */
struct fields {
	const struct eh_frame *section;
	size_t offset; /* of `bytes` in the section */
	uint8_t bytes[64];
	size_t at, end;
	bool bad;
};

struct cie {
	size_t offset;
	unsigned int encoding; /* a DW_EH_PE_ value */
};

static uint64_t get_unsigned(struct fields *fields, size_t size)
{
	uint64_t number = 0;

	fields->bad |= size > fields->end - fields->at;
	for (size_t i = 0; i < size && !fields->bad; i++)
		number |= (uint64_t)fields->bytes[fields->at++] << 8 * i;
	return number;
}

static void skip_leb128(struct fields *fields)
{
	while (get_unsigned(fields, 1) & 0x80)
		continue;
}

/* Reads a number in the format that the low bits of `encoding` give. */
static uint64_t get_encoded(struct fields *fields, unsigned int encoding)
{
	switch (encoding & FORMAT_BITS) {
	case DW_EH_PE_absptr:
		return get_unsigned(fields, fields->section->pointer_size);
	case DW_EH_PE_udata4:
		return get_unsigned(fields, 4);
	case DW_EH_PE_sdata4:
		return (uint64_t)(int32_t)get_unsigned(fields, 4);
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		return get_unsigned(fields, 8);
	default:
		fields->bad = true;
		return 0;
	}
}

/* Returns the encoding that a CIE gives its FDEs, or DW_EH_PE_omit if it is not understood. */
static unsigned int read_cie(struct fields *fields)
{
	uint64_t version = get_unsigned(fields, 1);
	const char *letters = (const char *)fields->bytes + fields->at;
	unsigned int encoding;

	while (get_unsigned(fields, 1))
		continue;
	if (fields->bad || (version != 1 && version != 3) || (*letters && *letters != 'z'))
		return DW_EH_PE_omit;
	skip_leb128(fields); /* the alignment of code */
	skip_leb128(fields); /* the alignment of data */
	if (version == 1)    /* the register that holds the return address */
		get_unsigned(fields, 1);
	else
		skip_leb128(fields);
	/* Each letter of the augmentation string announces a field, and 'R' is the encoding. */
	for (; *letters && *letters != 'R'; letters++) {
		if (*letters == 'z')
			skip_leb128(fields);
		else if (*letters == 'L')
			get_unsigned(fields, 1);
		else if (*letters == 'P')
			get_encoded(fields, (unsigned int)get_unsigned(fields, 1));
		else
			fields->bad = true;
	}
	encoding = *letters ? (unsigned int)get_unsigned(fields, 1) : DW_EH_PE_absptr;
	return fields->bad ? DW_EH_PE_omit : encoding;
}

static void read_fde(struct fields *fields, unsigned int encoding, struct symbol_table *table)
{
	unsigned int base = encoding & ~FORMAT_BITS;
	uint64_t here = fields->section->address + fields->offset + fields->at;
	uint64_t start = (base == DW_EH_PE_pcrel ? here : 0) + get_encoded(fields, encoding);
	uint64_t size = get_encoded(fields, encoding);

	if (!fields->bad && (base == DW_EH_PE_pcrel || base == DW_EH_PE_absptr) &&
	    size <= INT32_MAX && start + size > start)
		symbol_table_add(table, start, size, "");
}

static int compare_cies(const void *left, const void *right)
{
	const struct cie *a = left, *b = right;

	return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Reads `size` bytes and keeps the first. fseek() would skip the rest with a system call. */
static bool load(struct fields *fields, size_t size)
{
	FILE *file = fields->section->file;
	uint8_t skipped[256];
	size_t got;

	fields->at = 0;
	fields->end = fread_unlocked(fields->bytes, 1, MIN(size, sizeof(fields->bytes)), file);
	for (size -= fields->end; size > 0; size -= got)
		if (!(got = fread_unlocked(skipped, 1, MIN(size, sizeof(skipped)), file)))
			return false;
	return true;
}

void eh_frame_read(const struct eh_frame *section, struct symbol_table *table)
{
	struct cie *cies = NULL;
	size_t count = 0;

	for (size_t at = 0, length; at + LENGTH_SIZE < section->size; at += LENGTH_SIZE + length) {
		struct fields fields = { .section = section, .offset = at + LENGTH_SIZE };
		const struct cie *cie;
		struct cie wanted;

		length = load(&fields, LENGTH_SIZE) ? get_unsigned(&fields, LENGTH_SIZE) : 0;
		if (length == 0 || length > section->size - fields.offset || !load(&fields, length))
			break;
		/* The first field is the distance back to an FDE's CIE. It is 0 in a CIE. */
		wanted.offset = fields.offset - get_unsigned(&fields, 4);
		cie = count ? bsearch(&wanted, cies, count, sizeof(*cies), compare_cies) : NULL;
		if (wanted.offset == fields.offset)
			*APPEND(cies, count) = (struct cie){ at, read_cie(&fields) };
		else if (cie)
			read_fde(&fields, cie->encoding, table);
	}
	free(cies);
	symbol_table_finish(table, KEEP_BEST_ALIAS);
}
