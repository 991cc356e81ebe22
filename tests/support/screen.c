#include "tests/support/screen.h"

#include <limits.h>
#include <locale.h>
#include <poll.h>
#include <stdio.h>
#include <wchar.h>

#include "backend/base/file.h"
#include "tests/support/test.h"
#include "tui/cli/hosts.h"
#include "tui/cli/launch.h"
#include "views/draw/glyph.h"

static int source_take(struct snapshot_source *source, struct snapshot *snapshot, struct error *err)
{
	struct screen *screen = (struct screen *)source;

	(void)err;
	if (!screen->due)
		return 0;
	screen->due = false;
	sim_start_truth(screen->simulated->kernel);
	simulated_step(screen->simulated);
	snapshot_copy(snapshot, &screen->simulated->snapshot);
	return 1;
}

static void source_ask(struct snapshot_source *source, struct request *request,
		       struct timing timing)
{
	collector_set_request(((struct screen *)source)->simulated->collector, request, timing);
}

static void source_free(struct snapshot_source *source)
{
	(void)source;
}

struct screen *screen_on(struct simulated *simulated, const struct options *options, int width,
			 int height)
{
	static const struct source_ops ops = { .take = source_take,
					       .set_request = source_ask,
					       .free = source_free };
	struct screen *screen = xcalloc(1, sizeof(*screen));
	struct warnings warnings = { 0 };
	struct metric_set extra = { 0 };
	struct screen_options screen_options;
	struct monitor *monitor;
	struct error err;

	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	screen->source = (struct snapshot_source){ .ops = &ops, .fd = -1 };
	screen->simulated = simulated;
	if (options)
		screen->options = *options;
	monitor = launch_source(&screen->options, &screen->source, simulated->machine, &warnings);
	if (launch_metrics(&screen->options, monitor, NULL, KINDS_FREE, &extra, &err) < 0)
		fail_msg("%s", err.text);
	monitor->host = host_named(screen->options.demo ? screen->options.demo : "");
	monitor->procs =
		procs_new(&monitor->host, monitor->platform, monitor->machine, &monitor->scope);
	screen_options = launch_screen_options(&screen->options);
	screen->ui = ui_new(&screen_options, monitor, &extra, &warnings, &err);
	if (!screen->ui)
		fail_msg("%s", err.text);
	metric_set_clear(&extra);
	warnings_clear(&warnings);
	screen_resize(screen, width, height);
	return screen;
}

struct screen *screen_new(const char *spec, int width, int height)
{
	return screen_on(simulated_new(spec), NULL, width, height);
}

void screen_free(struct screen *screen)
{
	ui_free(screen->ui);
	simulated_free(screen->simulated);
	text_clear(&screen->text);
	free(screen);
}

void screen_resize(struct screen *screen, int width, int height)
{
	surface_resize(&screen->ui->surface, width, height);
	if (ui_refresh(screen->ui))
		ui_update_metrics(screen->ui);
}

static int key_called(const char *name)
{
	for (int key = 1; key <= PRESS_F(12); key = key == PRESS_BACKSPACE ? PRESS_UP : key + 1)
		if (strcmp(key_label(key).text, name) == 0)
			return key;
	return 0;
}

static void await_procs(struct ui *ui)
{
	struct procs *procs = ui->session.monitor->procs;

	while (procs_busy(procs)) {
		poll(&(struct pollfd){ .fd = procs_fd(procs), .events = POLLIN }, 1, 100);
		if (procs_take(procs))
			ui_note_event(ui, MONITOR_PROCESSES);
		ui_apply_events(ui);
	}
}

static void press(struct screen *screen, int key)
{
	ui_draw(screen->ui);
	ui_key(screen->ui, key);
	await_procs(screen->ui);
}

void screen_keys(struct screen *screen, const char *keys)
{
	char word[64];

	while (next_word(&keys, word, sizeof(word))) {
		if (key_called(word))
			press(screen, key_called(word));
		else
			for (const char *typed = word; *typed;)
				press(screen, (int)glyph_next(&typed));
	}
}

void screen_click(struct screen *screen, const char *text)
{
	const struct surface *surface = &screen->ui->surface;

	ui_draw(screen->ui);
	for (int y = 0; y < surface->height; y++) {
		char *found = strstr(surface_text(surface, y, 1, &screen->text), text);

		if (found) {
			*found = '\0';
			ui_click(screen->ui, text_width(screen->text.bytes), y);
			await_procs(screen->ui);
			return;
		}
	}
	fail_msg("no \"%s\" to click in:\n%s", text, screen_text(screen));
}

void screen_wait(struct screen *screen, int intervals)
{
	struct ui *ui = screen->ui;
	uint64_t end = ui->intervals + intervals;
	struct error err;

	/* An interval may follow the snapshot that starts its plan. */
	for (int left = 4 * intervals; left > 0 && ui->intervals < end; left--) {
		int event;

		screen->due = true;
		event = monitor_next(ui->session.monitor, &err);
		if (event < 0)
			fail_msg("%s", err.text);
		if (event != MONITOR_NOTHING)
			ui_note_event(ui, event);
		ui_apply_events(ui);
		screen->due = false;
		await_procs(ui);
	}
}

const char *surface_text(const struct surface *surface, int first, int count, struct text *text)
{
	text->length = 0;
	text_add(text, "");
	for (int y = first; y < first + count; y++) {
		const struct cell *row = &surface->cells[y * surface->width];
		int width = surface->width;

		while (width > 0 && row[width - 1].glyph == ' ')
			width--;
		for (int x = 0; x < width; x++)
			if (row[x].glyph)
				text_printf(text, "%lc", (wint_t)row[x].glyph);
		text_add(text, "\n");
	}
	return text->bytes;
}

const char *screen_text(struct screen *screen)
{
	ui_draw(screen->ui);
	return surface_text(&screen->ui->surface, 0, screen->ui->surface.height, &screen->text);
}

const char *screen_row(struct screen *screen, const char *part)
{
	ui_draw(screen->ui);
	for (int y = 0; y < screen->ui->surface.height; y++)
		if (strstr(surface_text(&screen->ui->surface, y, 1, &screen->text), part))
			return screen->text.bytes;
	fail_msg("no \"%s\" in:\n%s", part, screen_text(screen));
	return "";
}

void screen_expect(struct screen *screen, const char *name)
{
	const struct surface *surface = &screen->ui->surface;
	struct text expected = { 0 };
	char path[PATH_MAX];
	struct error err;
	const char *drawn;

	snprintf(path, sizeof(path), "tests/views/screens/%s.txt", name);
	ui_draw(screen->ui);
	drawn = surface_text(surface, 2, ui_context(screen->ui).height, &screen->text);
	if (getenv("UPDATE_SCREENS")) {
		FILE *file = fopen(path, "we");

		assert_non_null(file);
		fputs(drawn, file);
		assert_int_equal(fclose(file), 0);
	}
	if (file_load(path, 1 << 20, &expected, &err) < 0)
		fail_msg("%s", err.text);
	if (strcmp(drawn, expected.bytes) != 0) {
		fprintf(stderr, "expected:\n%sdrawn:\n%s", expected.bytes, drawn);
		fail_msg("%s differs; if that is meant, run the tests with UPDATE_SCREENS=1", path);
	}
	text_clear(&expected);
}
