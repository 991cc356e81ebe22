#include "backend/base/format.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "backend/base/alloc.h"
#include "backend/base/clock.h"

const char *format_quantity(char text[FORMAT_SIZE], double number, const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P" };
	size_t prefix = 0;
	int decimals;

	if (strcmp(unit, "share") == 0) {
		snprintf(text, FORMAT_SIZE, "%.1f%%", 100 * number);
		return text;
	}
	while (fabs(number) >= 999.5 && prefix + 1 < ARRAY_SIZE(prefixes) &&
	       strcmp(unit, "ns") != 0) {
		number /= 1000;
		prefix++;
	}
	decimals = number == 0 || fabs(number) >= 99.95 ? 0 : fabs(number) >= 9.995 ? 1 : 2;
	snprintf(text, FORMAT_SIZE, "%.*f%s%s%s", decimals, number, *unit || prefix ? " " : "",
		 prefixes[prefix], unit + (strcmp(unit, "1/s") == 0));
	return text;
}

const char *format_clock(char text[FORMAT_SIZE], int64_t realtime_ns, bool dated)
{
	time_t seconds = realtime_ns / NS_PER_S;
	struct tm local;

	*text = '\0';
	if (localtime_r(&seconds, &local))
		strftime(text, FORMAT_SIZE, dated ? "%F %T" : "%T", &local);
	return text;
}

const char *format_duration(char text[FORMAT_SIZE], double seconds)
{
	if (seconds < 120)
		snprintf(text, FORMAT_SIZE, seconds < 9.95 ? "%.2g s" : "%.0f s", seconds);
	else if (seconds < 2 * 3600)
		snprintf(text, FORMAT_SIZE, "%.0f min", seconds / 60);
	else if (seconds < 48 * 3600)
		snprintf(text, FORMAT_SIZE, "%.1f h", seconds / 3600);
	else
		snprintf(text, FORMAT_SIZE, "%.1f days", seconds / (24 * 3600));
	return text;
}

/* mbrtowc() is not used because it follows the locale, and reports are UTF-8 in every locale. */
size_t printable_character(const char *text, uint32_t *character)
{
	const unsigned char *bytes = (const unsigned char *)text;
	static const uint32_t least[] = { 0, 0x20, 0xa0, 0x800, 0x10000 };
	size_t length = *bytes < 0x80 ? 1 : (size_t)__builtin_clz(~((uint32_t)*bytes << 24));
	uint32_t code = *bytes;

	if (length > 4 || (length == 1 && code >= 0x7f))
		return 0;
	if (length > 1)
		code &= 0x7fU >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
		return 0;
	*character = code;
	return length;
}

size_t printable_length(const char *text)
{
	size_t length = 0;
	size_t next;
	uint32_t character;

	while (text[length] >= ' ' && text[length] <= '~')
		length++;
	while (text[length] && (next = printable_character(text + length, &character)) > 0)
		length += next;
	return length;
}

char *make_printable(char *text)
{
	for (char *bad = text + printable_length(text); *bad; bad += printable_length(bad))
		*bad = '?';
	return text;
}

/* pow() and log10() would page in their tables, which the screen needs for nothing else. */
double decade_of(double number)
{
	double power = 1;

	while (isfinite(power) && (number < 1 ? number * power < 1 : number >= 10 * power))
		power *= 10;
	return number < 1 ? 1 / power : power;
}
