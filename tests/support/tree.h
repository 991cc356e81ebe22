/* This builds a /sys and /proc in a temporary folder. Paths are printf formats from its root. */
#pragma once

#include <stdint.h>

#include "backend/base/alloc.h"
#include "backend/machine/machine.h"

struct tree {
	char *root;
};

/* cmocka's setup and teardown: the state is an empty struct tree. */
int tree_setup(void **state);
int tree_teardown(void **state);
#define tree_test(test) cmocka_unit_test_setup_teardown(test, tree_setup, tree_teardown)

/* These make the folders on the way. A link's target is a path from the root too. */
PRINTF_LIKE(3, 4)
void tree_text(const struct tree *tree, const char *text, const char *format, ...);
PRINTF_LIKE(3, 4)
void tree_number(const struct tree *tree, int64_t number, const char *format, ...);
PRINTF_LIKE(3, 4)
void tree_link(const struct tree *tree, const char *target, const char *format, ...);
void tree_bytes(const struct tree *tree, const char *path, long offset, const void *bytes,
		size_t size);
void tree_remove(const struct tree *tree, const char *path);

void tree_cpu(const struct tree *tree, int id, int socket, int die, int core);

/* Adds an Intel CPU of family 6, with CPUs 0 and 1 in socket 0, and CPUs 2 and 3 in socket 1. */
void tree_server(const struct tree *tree, int model);

/* Adds that server with a node for each CPU, and with 4 slices and some channels per socket. */
void tree_clustered_server(const struct tree *tree, int model, int channels);

/* Adds a PMU with `event` and `umask` formats. `cpumask` may be NULL. */
void tree_pmu(const struct tree *tree, const char *name, int type, const char *cpumask);

/* Adds a root bus such as "0000:30", near these CPUs. */
void tree_bus(const struct tree *tree, const char *bus, const char *cpus);

/* Adds a PCI function at a path such as "pci0000:30/0000:30:02.0". `id` is 0xVVVVDDDD. */
void tree_function(const struct tree *tree, const char *path, uint32_t id, uint32_t class_code);
void tree_register(const struct tree *tree, const char *address, long offset, uint32_t value);

/* Adds a root port at `slot` of `bus`, and behind it, on bus `below`, an idle NIC. */
void tree_nic(const struct tree *tree, const char *bus, int slot, int below, const char *name);

enum { TREE_FREE_RUNNING_TYPE = 40 }; /* of box 0's free-running PMU */

/* Adds an Ice Lake stack that only its register maps, and the PMUs of its IIO box. */
void tree_register_stack(const struct tree *tree, const char *bus, int number, int box);

/* Builds an Ice Lake with uncore_iio_1, and on its bus a NIC whose name is not UTF-8. */
void tree_small_xeon(const struct tree *tree);

/* Returns the machine that the host kernel finds there, indexed. `config` may be NULL. */
struct machine *tree_machine(const struct tree *tree, const char *config);
