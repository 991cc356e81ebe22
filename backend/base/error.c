#include "backend/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void error_fill(struct error *err, int code, const char *format, ...)
{
	struct error filled = { .code = code };
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(filled.text, sizeof(filled.text), format, arguments);
	va_end(arguments);
	*err = filled;
}

void warnings_add(struct warnings *warnings, const char *format, ...)
{
	struct error warning;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(warning.text, sizeof(warning.text), format, arguments);
	va_end(arguments);
	*APPEND(warnings->texts, warnings->count) = xstrdup(warning.text);
}

void warnings_clear(struct warnings *warnings)
{
	for (size_t i = 0; i < warnings->count; i++)
		free(warnings->texts[i]);
	free(warnings->texts);
	*warnings = (struct warnings){ 0 };
}
