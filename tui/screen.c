/* This file connects the controller to the terminal, as one output of the monitor's event loop. */
#include "tui/screen.h"

#include <errno.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "backend/monitor/loop.h"
#include "backend/procs/procs.h"
#include "tui/overlays/blame.h"
#include "tui/terminal.h"
#include "tui/ui.h"

/* prepare() adds the descriptors in this order. */
enum { WAIT_KEYS, WAIT_SIGNALS, WAIT_PROBE, WAIT_EXTERNAL_EVENTS, WAIT_BLAME };

/* Keys that arrive together cause one redraw. This limit keeps a flood from freezing the screen. */
enum { KEYS_PER_FRAME = 256 };

/* After new counts, the screen waits this long for the process scan, to draw both in one frame. */
#define SCAN_WAIT_NS (50 * NS_PER_MS)

struct screen_output {
	struct ui *ui;
	struct terminal *terminal;
	int signal_fd;
	bool stale;		       /* true if the terminal shows an outdated frame */
	bool more_keys;		       /* true if curses may hold keys that poll() cannot see */
	int64_t paint_by_ns;	       /* when a frame that waits for a scan is due, or 0 */
	const struct monitor *monitor; /* the monitor that the loop is running on */
};

static void paint(struct screen_output *screen)
{
	struct ui *ui = screen->ui;
	const struct monitor *monitor = ui->session.monitor;

	if (ui->refit) {
		terminal_fit(screen->terminal, &ui->themes.items[ui->theme], ui->settings.ascii,
			     ui->settings.mouse, &ui->surface);
		if (ui_refresh(ui))
			ui_update_metrics(ui);
	}
	ui->refit = screen->stale = false;
	screen->paint_by_ns = 0;
	footprint_update(&ui->footprint, clock_ns(CLOCK_MONOTONIC));
	if (monitor->procs && monitor->machine->origin == ORIGIN_HOST)
		footprint_count_interrupts(&ui->footprint,
					   monitor->snapshot.interrupts +
						   monitor_processes(monitor)->interrupts,
					   monitor->snapshot.monotonic_ns);
	else
		ui->footprint.interrupt_rate = 0;
	ui_draw(ui);
	terminal_paint(screen->terminal, &ui->surface);
}

/* Handles waiting keys and clicks. Returns true if more may be waiting. */
static bool read_keys(struct screen_output *screen)
{
	struct terminal_event event;

	screen->stale = true;
	screen->paint_by_ns = 0;
	for (int i = 0; i < KEYS_PER_FRAME; i++) {
		/* The loop must leave a monitor before a later key may close it. */
		if (screen->ui->session.monitor != screen->monitor)
			return true;
		if (screen->ui->quit || !terminal_read(screen->terminal, &event))
			return false;
		if (event.key) {
			ui_key(screen->ui, event.key);
		} else {
			paint(screen);
			ui_click(screen->ui, event.x, event.y);
		}
	}
	return true;
}

static void read_signals(const struct screen_output *screen)
{
	struct signalfd_siginfo signal;

	while (read(screen->signal_fd, &signal, sizeof(signal)) == sizeof(signal)) {
		if (signal.ssi_signo == SIGWINCH || signal.ssi_signo == SIGCONT)
			screen->ui->refit = true;
		else
			screen->ui->quit = true;
	}
}

static bool waits_for_scan(const struct screen_output *screen)
{
	return clock_ns(CLOCK_MONOTONIC) < screen->paint_by_ns &&
	       procs_busy(screen->monitor->procs);
}

static void prepare(void *context, struct loop_wait *wait)
{
	struct screen_output *screen = context;
	struct ui *ui = screen->ui;

	/* Painting comes first, so that reading Intel's files does not delay the first frame. */
	if (ui->refit || (screen->stale && !waits_for_scan(screen)))
		paint(screen);
	loop_wait_on(wait, terminal_fd(screen->terminal), POLLIN);
	loop_wait_on(wait, screen->signal_fd, POLLIN);
	loop_wait_on(wait, probing_fd(ui), POLLIN);
	loop_wait_on(wait, external_events_start(ui->session.monitor->external), POLLIN);
	loop_wait_on(wait, blame_screen_fd(ui), POLLIN);
	wait->deadline_ns = screen->more_keys ? 0 : timeline_due_ns(ui->session.timeline);
	if (screen->stale)
		wait->deadline_ns = MIN(wait->deadline_ns, screen->paint_by_ns);
	/* A timeline with no store reads a seekable recording itself. */
	wait->skip_source = !ui->session.own->store;
}

static int update(void *context, enum monitor_event event, struct error *err)
{
	struct screen_output *screen = context;

	(void)err;
	if (event == MONITOR_INTERVAL && !screen->stale)
		screen->paint_by_ns = clock_ns(CLOCK_MONOTONIC) + SCAN_WAIT_NS;
	ui_note_event(screen->ui, event);
	return screen->ui->quit ? LOOP_STOP : LOOP_CONTINUE;
}

static int wake(void *context, const struct loop_wait *wait, struct error *err)
{
	struct screen_output *screen = context;
	struct ui *ui = screen->ui;

	(void)err;
	ui->rows_stale |= wait->fds[WAIT_BLAME].revents != 0;
	screen->stale |= ui_apply_events(ui);
	if (wait->fds[WAIT_KEYS].revents & (POLLHUP | POLLERR | POLLNVAL))
		ui->quit = true;
	if (wait->fds[WAIT_SIGNALS].revents)
		read_signals(screen);
	if (wait->fds[WAIT_PROBE].revents)
		probing_finish(ui);
	if (wait->fds[WAIT_EXTERNAL_EVENTS].revents)
		ui_take_external_events(ui);
	screen->stale |= wait->fds[WAIT_PROBE].revents || wait->fds[WAIT_EXTERNAL_EVENTS].revents;
	if (screen->more_keys || wait->fds[WAIT_KEYS].revents)
		screen->more_keys = read_keys(screen);
	screen->stale |= ui_tick(ui, clock_ns(CLOCK_MONOTONIC));
	return ui->quit || ui->session.monitor != screen->monitor ? LOOP_STOP : LOOP_CONTINUE;
}

static int run_on_terminal(struct screen_output *screen, struct error *err)
{
	struct loop_output output = { .context = screen,
				      .prepare = prepare,
				      .update = update,
				      .wake = wake,
				      .outlives_source = true };
	struct ui *ui = screen->ui;
	int status = 0;

	screen->terminal = terminal_open(ui->options.no_color, err);
	if (!screen->terminal)
		return error_code(err);
	/* The demo key stops the loop, which then starts again on the other monitor. */
	while (status == 0 && !ui->quit) {
		screen->monitor = ui->session.monitor;
		status = loop_run(ui->session.monitor, &output, 1, err);
	}
	terminal_close(screen->terminal);
	/* As with top, -n leaves the last frame to read. */
	if (status == 0 && ui->options.count > 0 && ui->surface.cells) {
		ui_apply_events(ui);
		ui_draw(ui);
		terminal_print(&ui->surface);
	}
	return status;
}

int screen_run(const struct screen_options *options, struct monitor *monitor,
	       const struct metric_set *extra, const struct warnings *warnings, struct error *err)
{
	static const int handled[] = { SIGWINCH, SIGCONT, SIGINT, SIGTERM, SIGHUP };
	struct screen_output screen = { .ui = ui_new(options, monitor, extra, warnings, err) };
	sigset_t mask, old_mask;
	int status;

	if (!screen.ui)
		return error_code(err);
	sigemptyset(&mask);
	for (size_t i = 0; i < ARRAY_SIZE(handled); i++)
		sigaddset(&mask, handled[i]);
	screen.signal_fd = signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK);
	if (screen.signal_fd < 0) {
		status = error_set(err, -errno, "cannot watch for signals: %m");
	} else {
		pthread_sigmask(SIG_BLOCK, &mask, &old_mask);
		status = run_on_terminal(&screen, err);
		/* A signal left pending would kill the process as soon as it is unblocked. */
		read_signals(&screen);
		pthread_sigmask(SIG_SETMASK, &old_mask, NULL);
		close(screen.signal_fd);
	}
	ui_free(screen.ui);
	return status;
}
