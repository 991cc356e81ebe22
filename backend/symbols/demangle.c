#include "backend/symbols/demangle.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#define HAVE_DECL_BASENAME 1
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h>
#endif

struct demangled {
	char *name;
	size_t size, length;
	jmp_buf full;
};

/* Back references let a short symbol expand exponentially, so this stops once `name` is full. */
static void add_piece(const char *piece, size_t length, void *context)
{
	struct demangled *out = context;
	size_t room = out->size - 1 - out->length;
	size_t taken = length < room ? length : room;

	if (taken > 0)
		memcpy(out->name + out->length, piece, taken);
	out->length += taken;
	out->name[out->length] = '\0';
	if (length > room)
		longjmp(out->full, 1);
}

void demangle(const char *symbol, char *name, size_t size)
{
	struct demangled out = { .name = name, .size = size };

	if (setjmp(out.full))
		return;
	/* Rust's older names are also valid C++ names, but would then keep their hash. */
	if (rust_demangle_callback(symbol, DMGL_NO_OPTS, add_piece, &out) && out.length)
		return;
	out.length = 0;
	if (!cplus_demangle_v3_callback(symbol, DMGL_NO_OPTS, add_piece, &out) || !out.length)
		snprintf(name, size, "%s", symbol);
}
