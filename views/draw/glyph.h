/* These functions decode and measure the characters that go into cells. */
#pragma once

#include <stdint.h>

/* Decodes one UTF-8 character in any locale, and advances `text`. Returns '?' for a bad byte. */
uint32_t glyph_next(const char **text);

/* Returns the width in cells, which is 0 for control and combining characters. */
int glyph_width(uint32_t glyph);

/* Returns the ASCII replacement for a glyph, or '?' if it has none. */
uint32_t glyph_ascii(uint32_t glyph);
