/* This includes cmocka after the headers that it needs. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

/* A failed assertion does not return, which static analysis cannot see through cmocka. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_non_null
#undef assert_int_equal
#undef fail_msg
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_int_equal(a, b) assert_true((uintmax_t)(a) == (uintmax_t)(b))
#define fail_msg(...) (print_error(__VA_ARGS__), abort())
#endif

static inline void check_near(double got, double metrics, double tolerance, const char *file,
			      int line)
{
	if (!(fabs(got - metrics) <= tolerance))
		fail_msg("%s:%d: got %.9g, want %.9g within %.3g", file, line, got, metrics,
			 tolerance);
}

static inline void check_contains(const char *text, const char *part, const char *file, int line)
{
	if (!text || !strstr(text, part))
		fail_msg("%s:%d: no \"%s\" in:\n%s", file, line, part, text ? text : "(null)");
}

#define assert_near(got, metrics, tolerance) check_near(got, metrics, tolerance, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
