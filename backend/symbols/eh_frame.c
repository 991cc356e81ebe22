/*
 * The section is a list of records. A common information entry (CIE) says how the FDEs that refer
 * to it encode their addresses. libdw leaves that decoding to its caller, so it is not used here.
 */
#include "backend/symbols/eh_frame.h"

#include <dwarf.h>
#include <stdlib.h>

enum { FORMAT_BITS = 0x0f };

/* A read that fails sets `bad` and returns 0, so one check after the last read is enough. */
struct fields {
	const struct eh_frame *section;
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
		number |= (uint64_t)fields->section->bytes[fields->at++] << 8 * i;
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
	const char *letters = (const char *)fields->section->bytes + fields->at;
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
	uint64_t start = base == DW_EH_PE_pcrel ? fields->section->address + fields->at : 0;
	uint64_t size;

	start += get_encoded(fields, encoding);
	size = get_encoded(fields, encoding);
	if (!fields->bad && (base == DW_EH_PE_pcrel || base == DW_EH_PE_absptr) &&
	    size <= INT32_MAX && start + size > start)
		symbol_table_add(table, start, size, "");
}

static int compare_cies(const void *left, const void *right)
{
	const struct cie *a = left, *b = right;

	return (a->offset > b->offset) - (a->offset < b->offset);
}

void eh_frame_read(const struct eh_frame *section, struct symbol_table *table)
{
	struct cie *cies = NULL;
	size_t count = 0;

	for (size_t at = 0; at < section->size;) {
		struct fields fields = { section, at, section->size, false };
		size_t length = get_unsigned(&fields, 4);
		struct cie wanted = { .offset = fields.at };
		const struct cie *cie;
		size_t distance; /* from this field back to an FDE's CIE, or 0 in a CIE */

		if (length == 0 || length > fields.end - fields.at)
			break;
		fields.end = fields.at + length;
		distance = get_unsigned(&fields, 4);
		wanted.offset -= distance;
		cie = count ? bsearch(&wanted, cies, count, sizeof(*cies), compare_cies) : NULL;
		if (distance == 0)
			*APPEND(cies, count) = (struct cie){ at, read_cie(&fields) };
		else if (cie)
			read_fde(&fields, cie->encoding, table);
		at = fields.end;
	}
	free(cies);
	symbol_table_finish(table, KEEP_BEST_ALIAS);
}
