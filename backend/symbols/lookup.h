/* These functions find the symbol and the source line at a location, and read the files for that.
 */
#pragma once

#include "backend/symbols/object.h"

/*
 * Returns the symbol that covers a location. A function that only .eh_frame lists has a size but no
 * name. If nothing covers the location, the result is all zero.
 */
struct defined_symbol lookup_symbol(struct object_store *store, struct location location);

/* Returns "file.c:88", which lasts until the next lookup_expire(), or NULL. */
const char *lookup_source(struct object_store *store, struct location location);

/* Implements symbols_trim(). */
void lookup_trim(struct object_store *store);

/* Frees what has not been needed since several calls ago. */
void lookup_expire(struct object_store *store);
