#include "tui/screen.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "tui/terminal.h"
#include "tui/ui.h"

enum { WATCH_KEYS, WATCH_SOURCE, WATCH_SIGNALS, WATCH_PROBE, WATCH_LIBRARY, WATCH_PROCS, WATCHES };

/* Keys that arrive together are drawn once; a flood of them must not hide the rest for long. */
enum { KEYS_AT_ONCE = 256 };

static void paint(struct ui *ui, struct terminal *terminal)
{
	if (ui->refit) {
		terminal_use(terminal, ui->settings.ascii, ui->settings.mouse);
		terminal_fit(terminal, &ui->themes.items[ui->theme], &ui->surface);
		if (ui_refresh(ui))
			ui_update_metrics(ui);
	}
	ui->refit = false;
	footprint_update(&ui->footprint, clock_ns(CLOCK_MONOTONIC));
	ui_draw(ui);
	terminal_paint(terminal, &ui->surface);
}

/* True if there may be more, which curses would then hold where poll cannot see them. */
static bool take_keys(struct ui *ui, struct terminal *terminal)
{
	struct terminal_event event;

	for (int i = 0; i < KEYS_AT_ONCE; i++) {
		if (ui->quit || !terminal_read(terminal, &event))
			return false;
		if (event.key) {
			ui_key(ui, event.key);
		} else {
			paint(ui, terminal);
			ui_click(ui, event.x, event.y);
		}
	}
	return true;
}

static void take_signals(struct ui *ui, int signals)
{
	struct signalfd_siginfo signal;

	while (read(signals, &signal, sizeof(signal)) == sizeof(signal)) {
		if (signal.ssi_signo == SIGWINCH || signal.ssi_signo == SIGCONT)
			ui->refit = true;
		else
			ui->quit = true;
	}
}

static int wait_ms(const struct ui *ui)
{
	int64_t left_ns = ui_due_ns(ui) - clock_ns(CLOCK_MONOTONIC);

	if (left_ns / NS_PER_MS >= INT_MAX)
		return -1;
	return left_ns <= 0 ? 0 : (int)(left_ns / NS_PER_MS) + 1;
}

static int run_loop(struct ui *ui, struct terminal *terminal, int signals, struct error *err)
{
	bool more_keys = false;
	bool stale = false;

	/* Before Intel's files start to be read, which would compete with it. */
	paint(ui, terminal);
	while (!ui->quit) {
		struct pollfd watches[WATCHES] = {
			[WATCH_KEYS] = { .fd = terminal_fd(terminal), .events = POLLIN },
			[WATCH_SOURCE] = { .fd = ui_source_fd(ui), .events = POLLIN },
			[WATCH_PROBE] = { .fd = probing_fd(ui), .events = POLLIN },
			[WATCH_LIBRARY] = { .fd = external_events_start(
						    ui->session.monitor->external),
					    .events = POLLIN },
			[WATCH_PROCS] = { .fd = procs_fd(ui->session.procs), .events = POLLIN },
			[WATCH_SIGNALS] = { .fd = signals, .events = POLLIN },
		};
		int result = 0;

		if (stale || ui->refit)
			paint(ui, terminal);
		if (poll(watches, WATCHES, more_keys ? 0 : wait_ms(ui)) < 0 && errno != EINTR)
			return error_set(err, -errno, "cannot wait for input: %m");
		if (watches[WATCH_KEYS].revents & (POLLHUP | POLLERR | POLLNVAL))
			break;
		if (watches[WATCH_SOURCE].revents && (result = ui_take(ui, err)) < 0)
			return result;
		if (watches[WATCH_PROCS].revents)
			result |= ui_take_procs(ui);
		if (watches[WATCH_SIGNALS].revents)
			take_signals(ui, signals);
		if (watches[WATCH_PROBE].revents)
			probing_finish(ui);
		if (watches[WATCH_LIBRARY].revents)
			ui_take_external_events(ui);
		stale = result || watches[WATCH_PROBE].revents || watches[WATCH_LIBRARY].revents ||
			more_keys || watches[WATCH_KEYS].revents;
		if (more_keys || watches[WATCH_KEYS].revents)
			more_keys = take_keys(ui, terminal);
		stale |= ui_tick(ui, clock_ns(CLOCK_MONOTONIC));
	}
	return 0;
}

static int run_on_terminal(struct ui *ui, int signals, struct error *err)
{
	struct terminal *terminal = terminal_open(ui->options->no_color, err);
	int status;

	if (!terminal)
		return error_code(err);
	status = run_loop(ui, terminal, signals, err);
	terminal_close(terminal);
	return status;
}

static int run_with_signals(struct ui *ui, struct error *err)
{
	static const int taken[] = { SIGWINCH, SIGCONT, SIGINT, SIGTERM, SIGHUP };
	sigset_t before;
	sigset_t mask;
	int signals;
	int status;

	sigemptyset(&mask);
	for (size_t i = 0; i < ARRAY_SIZE(taken); i++)
		sigaddset(&mask, taken[i]);
	signals = signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK);
	if (signals < 0)
		return error_set(err, -errno, "cannot watch for signals: %m");
	pthread_sigmask(SIG_BLOCK, &mask, &before);
	status = run_on_terminal(ui, signals, err);
	take_signals(ui, signals);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	close(signals);
	return status;
}

int screen_run(const struct options *options, struct monitor *monitor,
	       const struct metric_set *extra, const struct warnings *warnings, struct error *err)
{
	struct ui *ui = ui_new(options, monitor, extra, warnings, err);
	int status;

	if (!ui)
		return error_code(err);
	status = run_with_signals(ui, err);
	ui_free(ui);
	return status;
}
