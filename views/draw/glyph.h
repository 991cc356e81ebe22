/* Characters, as far as a cell needs to know them. */
#pragma once

#include <stdint.h>

/* Takes one character off UTF-8 text, whatever the locale. A malformed byte gives '?'. */
uint32_t glyph_next(const char **text);

/* In cells; 0 for a control or combining character, which is not drawn. */
int glyph_width(uint32_t glyph);

/* The ASCII character that stands in for it. */
uint32_t glyph_ascii(uint32_t glyph);
