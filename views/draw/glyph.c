/* This file decodes UTF-8, and maps the program's symbols to ASCII. */
#include "views/draw/glyph.h"

#include <wchar.h>

#include "backend/base/format.h"

/* Each symbol that the program draws is followed by its ASCII replacement. */
static const wchar_t twins[] = L"─-│|·.■#□=▪-╭+╮+╰+╯+├+┤+└`┬+┴+┼+▁_▂_▃.▄-▅-▆=▇#█#░.▒:▓*"
			       L"▲!△^▼v▾-▸+≡%×x…~›>‹<↑^↓v←<→>●*○o◆*µuΔd±~≥>≤<–-—-";

uint32_t glyph_next(const char **text)
{
	unsigned char byte = (unsigned char)**text;
	uint32_t glyph = byte;
	size_t length = byte < 0x80 ? 1 : printable_character(*text, &glyph);

	*text += length ? length : 1;
	return length ? glyph : '?';
}

int glyph_width(uint32_t glyph)
{
	int width;

	if (glyph < 0x80)
		return glyph >= ' ' && glyph < 0x7f;
	width = wcwidth((wchar_t)glyph);
	return width < 0 ? 1 : width;
}

uint32_t glyph_ascii(uint32_t glyph)
{
	const wchar_t *twin;

	if (glyph < 0x80)
		return glyph;
	twin = wcschr(twins, (wchar_t)glyph);
	return twin ? (uint32_t)twin[1] : '?';
}
