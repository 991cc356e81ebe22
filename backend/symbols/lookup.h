/* These functions find the symbol and the source line at a location, and read the files for that.
 */
#pragma once

#include "backend/symbols/object.h"

/* Returns the symbol in the object's table that covers the location, or NULL. */
const struct symbol_entry *lookup_symbol(struct object_store *store, struct location location);

/* Returns "file.c:88", which lasts as long as the store, or NULL. */
const char *lookup_source(struct object_store *store, struct location location);

/* Implements symbols_trim(). */
void lookup_trim(struct object_store *store);
