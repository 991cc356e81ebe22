/* Draws a row of choices and handles its keys. */
#include "views/widgets/choices.h"

void draw_choices(struct canvas row, const char *const *labels, int count, int chosen)
{
	int x = 1;

	for (int i = 0; i <= chosen; i++)
		x += text_width(labels[i]) + 3;
	x = int_min(row.width - x, 0) + 1;
	for (int i = 0; i < count; i++) {
		struct line line = { 0 };

		line_printf(&line, i == chosen ? ROLE_ACTIVE : ROLE_LABEL,
			    i == chosen ? "[%s]" : " %s ", labels[i]);
		canvas_hit(canvas_part(row, x, 0, line.width, 1), ACTION_CHOICE, i);
		x = canvas_line(row, x, 0, &line) + 1;
	}
}

bool choices_act(int *chosen, int count, struct input input)
{
	if (input.action == ACTION_CHOICE)
		*chosen = input.argument % count;
	else if (input.action == ACTION_NEXT_METRIC || input.action == ACTION_PREVIOUS_METRIC)
		*chosen = (*chosen + count + (input.action == ACTION_NEXT_METRIC ? 1 : -1)) % count;
	else
		return false;
	return true;
}
