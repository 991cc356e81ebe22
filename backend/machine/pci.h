/* This file parses PCI addresses, and reads names and config registers through libpci. */
#pragma once

#include "backend/machine/machine.h"

struct pci_access;

struct pci_address {
	unsigned int segment; /* from 0x10000 up behind a Volume Management Device */
	unsigned int bus;
	unsigned int slot;
	unsigned int function;
};

enum { PCI_NAME_SIZE = 24 }; /* holds an address or a bus as text */

/* Parses an address such as "0000:30:02.0". Returns false unless the whole text is one. */
bool pci_parse_address(const char *text, struct pci_address *address);

/* Parses a root bus in any of the usual forms: "0000:3a", "pci0000:3A" or "3a". */
bool pci_parse_bus(const char *text, struct pci_address *address);

/* Writes "0000:3a" into PCI_NAME_SIZE bytes. */
void pci_format_bus(char *text, struct pci_address address);

/* Opens libpci, for reading only, on the sysfs below `root`. */
struct pci_access *pci_open(const char *root);
void pci_close(struct pci_access *access);

/* Returns false if the register cannot be read. Offsets from 64 up need CAP_SYS_ADMIN. */
bool pci_read_register(struct pci_access *access, struct pci_address address, int offset,
		       uint32_t *value);

/* Sets the device's `vendor` and `model`. A model that pci.ids lacks is named by its class. */
void pci_name_device(struct pci_access *access, struct device *device, int vendor_id,
		     int device_id);

/* These shorten a name from pci.ids to the one that people use. The caller frees the result. */
char *pci_short_vendor(const char *name);
char *pci_short_model(const char *name);
