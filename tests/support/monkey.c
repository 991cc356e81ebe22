#include "tests/support/monkey.h"

#include "tests/support/test.h"

static int below(unsigned int *seed, int limit)
{
	return rand_r(seed) / 7 % limit;
}

static bool rewinds(const struct binding *binding)
{
	while (!binding->group && binding > bindings)
		binding--;
	return binding->group && strcmp(binding->group, "Rewind") == 0;
}

/* Picks any key that stays inside the simulator. Seeks are slow, so it picks them less often. */
static int random_key(unsigned int *seed)
{
	int count = 1;
	const struct binding *binding;

	while (bindings[count].action)
		count++;
	do
		binding = &bindings[below(seed, count)];
	while (binding->action == ACTION_DEMO || binding->action == ACTION_SLOWER ||
	       binding->action == ACTION_SAVE || binding->action == ACTION_SETUP ||
	       binding->action == ACTION_PROBE || (rewinds(binding) && below(seed, 16) > 0));
	return binding->keys[binding->numbered ? below(seed, BINDING_KEYS) : 0];
}

static void check_cells(const struct surface *surface)
{
	for (int i = 0; i < surface->width * surface->height; i++) {
		struct cell cell = surface->cells[i];

		if (cell.glyph < ' ' || (cell.style & STYLE_ROLE) >= ROLES ||
		    (surface->ascii && cell.glyph > '~'))
			fail_msg("cell %d holds U+%04X", i, cell.glyph);
	}
}

void monkey_step(struct screen *screen, unsigned int *seed)
{
	struct surface *surface = &screen->ui->surface;
	int dice = below(seed, 100);

	if (dice < 6) {
		screen_resize(screen, 1 + below(seed, 250), 1 + below(seed, 70));
	} else if (dice < 9) {
		screen_resize(screen, 1 + below(seed, 12), 1 + below(seed, 12));
		surface->ascii = !surface->ascii;
	} else if (dice < 10) {
		sim_set_online(screen->simulated->kernel, "socket1", below(seed, 2));
	} else if (dice < 14) {
		screen_wait(screen, 1);
	} else if (dice < 26) {
		/* The click avoids the key bar, which has the key that leaves the demo. */
		ui_click(screen->ui, below(seed, surface->width),
			 below(seed, surface->height + 1) - 2);
	} else if (dice < 40) {
		screen_keys(screen, (const char *[]){ "Enter", "Esc", "Tab", "Down" }[dice % 4]);
	} else {
		ui_key(screen->ui, random_key(seed));
	}
	/* Once it has quit it would take no more snapshots. */
	screen->ui->quit = false;
	if (dice % 3 == 0)
		ui_tick(screen->ui, (int64_t)(1000 + screen->ui->intervals) * NS_PER_S);
	ui_draw(screen->ui);
	check_cells(surface);
}
