#include "backend/machine/pci.h"

#include <endian.h>
#include <pci/pci.h>
#include <stdio.h>
#include <stdlib.h>

#include "backend/base/text.h"

enum { NAME_SIZE = 256 };

/* A vendor's name is cut at the first company word, and filler words are dropped from a model. */
static const char company_words[] = "inc inc. corp corp. corporation co co. co.,ltd ltd ltd. llc "
				    "limited gmbh ag technologies technology electronics "
				    "semiconductor systems communications networks group /";
static const char filler_words[] = "controller adapter connection device family series chipset "
				   "pci express pci-express";

/* Consumes up to `most` hexadecimal digits, which must be followed by the character `next`. */
static bool take_hex(const char **text, size_t most, char next, unsigned int *number)
{
	size_t count = strspn(*text, "0123456789abcdefABCDEF");

	if (count == 0 || count > most || (*text)[count] != next)
		return false;
	*number = (unsigned int)strtoul(*text, NULL, 16);
	*text += count + 1;
	return true;
}

bool pci_parse_address(const char *text, struct pci_address *address)
{
	return take_hex(&text, 8, ':', &address->segment) &&
	       take_hex(&text, 2, ':', &address->bus) && take_hex(&text, 2, '.', &address->slot) &&
	       take_hex(&text, 1, '\0', &address->function);
}

bool pci_parse_bus(const char *text, struct pci_address *address)
{
	const char *bare = after_prefix(text, "pci");

	if (bare)
		text = bare;
	*address = (struct pci_address){ 0 };
	if (strchr(text, ':') && !take_hex(&text, 8, ':', &address->segment))
		return false;
	return take_hex(&text, 2, '\0', &address->bus);
}

void pci_format_bus(char *text, struct pci_address address)
{
	snprintf(text, PCI_NAME_SIZE, "%04x:%02x", address.segment, address.bus);
}

/* This discards libpci's warnings, which would otherwise be written over the screen. */
static void stay_silent(char *format, ...)
{
	(void)format;
}

struct pci_access *pci_open(const char *root)
{
	struct pci_access *access = pci_alloc();
	char *path = xasprintf("%s/sys/bus/pci", root);
	char parameter[] = "sysfs.path";

	access->method = PCI_ACCESS_SYS_BUS_PCI;
	access->warning = stay_silent;
	pci_set_param(access, parameter, path);
	pci_init(access);
	free(path);
	return access;
}

void pci_close(struct pci_access *access)
{
	pci_cleanup(access);
}

bool pci_read_register(struct pci_access *access, struct pci_address address, int offset,
		       uint32_t *value)
{
	struct pci_dev *function = pci_get_dev(access, (int)address.segment, (int)address.bus,
					       (int)address.slot, (int)address.function);
	uint32_t raw = 0;
	bool read = pci_read_block(function, offset, (u8 *)&raw, sizeof(raw));

	pci_free_dev(function);
	*value = le32toh(raw);
	return read;
}

char *pci_short_vendor(const char *name)
{
	const char *bracket = strchr(name, '[');
	struct text kept = { 0 };
	char word[NAME_SIZE];

	/* Brackets hold the short name, as in "Advanced Micro Devices, Inc. [AMD/ATI]". */
	if (bracket)
		return xstrndup(bracket + 1, strcspn(bracket + 1, "/]"));
	while (next_word(&name, word, sizeof(word))) {
		if (kept.length > 0 && has_word(company_words, word))
			break;
		text_add_item(&kept, " ", word);
	}
	return text_take(&kept);
}

char *pci_short_model(const char *name)
{
	const char *bracket = strchr(name, '[');
	char *before = xstrndup(name, strcspn(name, "[("));
	const char *rest = before;
	struct text kept = { 0 };
	char word[NAME_SIZE];

	while (next_word(&rest, word, sizeof(word)))
		if (!has_word(filler_words, word))
			text_add_item(&kept, " ", word);
	free(before);
	if (kept.length > 0 && (!bracket || strchr(kept.bytes, ' ')))
		return text_take(&kept);
	text_clear(&kept);
	/* Brackets after a chip's code hold the product, as in "MT2892 Family [ConnectX-6 Dx]". */
	return bracket ? xstrndup(bracket + 1, strcspn(bracket + 1, "]")) : xstrdup(name);
}

void pci_name_device(struct pci_access *access, struct device *device, int vendor_id, int device_id)
{
	char buffer[NAME_SIZE];
	const char *name = pci_lookup_name(access, buffer, sizeof(buffer),
					   PCI_LOOKUP_VENDOR | PCI_LOOKUP_NO_NUMBERS, vendor_id);

	device->vendor = name ? pci_short_vendor(name) : xasprintf("%04x", vendor_id);
	name = pci_lookup_name(access, buffer, sizeof(buffer),
			       PCI_LOOKUP_DEVICE | PCI_LOOKUP_NO_NUMBERS, vendor_id, device_id);
	if (name) {
		device->model = pci_short_model(name);
		return;
	}
	name = pci_lookup_name(access, buffer, sizeof(buffer),
			       PCI_LOOKUP_CLASS | PCI_LOOKUP_NO_NUMBERS,
			       (int)device->class_code >> 8);
	device->model = xasprintf("%s %04x", name ? name : "device", device_id);
}
