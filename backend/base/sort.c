#include "backend/base/sort.h"

/* This is a Shell sort. It runs every interval, and qsort() allocates above 128 numbers. */
void sort_numbers(double *numbers, size_t count)
{
	size_t gap = 1;

	while (gap < count / 3)
		gap = 3 * gap + 1;
	for (; gap > 0; gap /= 3) {
		for (size_t i = gap; i < count; i++) {
			double number = numbers[i];
			size_t at = i;

			for (; at >= gap && numbers[at - gap] > number; at -= gap)
				numbers[at] = numbers[at - gap];
			numbers[at] = number;
		}
	}
}
