/* This file sorts without allocating memory. */
#pragma once

#include <stddef.h>

/* Sorts into ascending order. No number may be NAN. */
void sort_numbers(double *numbers, size_t count);
