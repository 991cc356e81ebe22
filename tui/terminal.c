/* This file paints surfaces and reads keys with ncurses. */
#include "tui/terminal.h"

#include <ctype.h>
#include <curses.h>
#include <errno.h>
#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#include "backend/base/caps.h"
#include "backend/base/file.h"

enum { ESCAPE_DELAY_MS = 25, SIZE_LIMIT = 1000 };

static const int fatal_signals[] = {
	SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,  SIGILL,  SIGTRAP, SIGSYS,
	SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGXFSZ, SIGPIPE
};

struct terminal {
	SCREEN *screen;
	FILE *input;
	bool direct; /* true if the terminal takes colours as 0xrrggbb */
	enum palette palette;
	attr_t attributes[2 * ROLES]; /* per role, then per role in a selected row */
	short pairs[2 * ROLES];
	struct surface painted;
};

/* A fatal signal's handler restores the terminal from this, because it must not call curses. */
static struct {
	struct termios modes;
	char sequence[256];
	struct sigaction previous[ARRAY_SIZE(fatal_signals)];
} rescue;

static const struct {
	int code;
	int key;
} special_keys[] = {
	{ KEY_UP, PRESS_UP },	      { KEY_DOWN, PRESS_DOWN },
	{ KEY_LEFT, PRESS_LEFT },     { KEY_RIGHT, PRESS_RIGHT },
	{ KEY_PPAGE, PRESS_PAGE_UP }, { KEY_NPAGE, PRESS_PAGE_DOWN },
	{ KEY_HOME, PRESS_HOME },     { KEY_END, PRESS_END },
	{ KEY_BTAB, PRESS_BACK_TAB }, { KEY_BACKSPACE, PRESS_BACKSPACE },
	{ KEY_ENTER, PRESS_ENTER },
};

static void disarm_rescue(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++)
		sigaction(fatal_signals[i], &rescue.previous[i], NULL);
}

static void rescue_terminal(int number)
{
	file_write(STDOUT_FILENO, rescue.sequence, strlen(rescue.sequence));
	tcsetattr(STDOUT_FILENO, TCSANOW, &rescue.modes);
	disarm_rescue();
	raise(number);
}

/* Appends an escape sequence, without the padding (such as "$<2>") that terminfo may add. */
static void add_to_rescue(const char *sequence)
{
	size_t length = strlen(rescue.sequence);

	if (sequence)
		snprintf(rescue.sequence + length, sizeof(rescue.sequence) - length, "%.*s",
			 (int)strcspn(sequence, "$"), sequence);
}

static void arm_rescue(void)
{
	static const char *const capabilities[] = { "sgr0", "cnorm", "rmkx", "rmcup" };
	const struct sigaction action = { .sa_handler = rescue_terminal };

	rescue.sequence[0] = '\0';
	if (has_mouse())
		add_to_rescue("\033[?1006;1000l");
	for (size_t i = 0; i < ARRAY_SIZE(capabilities); i++)
		add_to_rescue(tigetstr(capabilities[i]));
	for (size_t i = 0; i < ARRAY_SIZE(fatal_signals); i++) {
		sigaction(fatal_signals[i], NULL, &rescue.previous[i]);
		if (rescue.previous[i].sa_handler != SIG_IGN)
			sigaction(fatal_signals[i], &action, NULL);
	}
}

static enum palette start_palette(bool no_color)
{
	const char *variable = getenv("NO_COLOR");

	if (no_color || (variable && *variable) || !has_colors() || start_color() == ERR ||
	    use_default_colors() == ERR || COLORS < 8 || COLOR_PAIRS <= ROLES + ROLE_HEAT)
		return PALETTE_NONE;
	return COLORS >= 256 ? PALETTE_FULL : PALETTE_BASIC;
}

/* We check this ourselves because newterm() accepts dumb terminals, and leaks if it fails. */
static bool can_draw(const char *name)
{
	int found;
	bool can;

	if (setupterm(name, STDOUT_FILENO, &found) == ERR)
		return false;
	can = tigetstr("cup") != NULL;
	del_curterm(cur_term);
	return can;
}

/* With file capabilities, the environment is hidden so that curses ignores the user's terminfo. */
static SCREEN *new_screen(const char *name, FILE *input)
{
	static char *const none[] = { NULL };
	char **users = environ;
	SCREEN *screen;

	if (caps_come_from_file())
		environ = (char **)none;
	screen = can_draw(name) ? newterm(name, stdout, input) : NULL;
	environ = users;
	return screen;
}

static int start_curses(struct terminal *terminal, struct error *err)
{
	const char *name = getenv("TERM");

	if (tcgetattr(STDOUT_FILENO, &rescue.modes) < 0)
		return error_set(err, -ENOTTY, "standard output is not a terminal; try -f text");
	terminal->input = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	if (!terminal->input)
		return error_set(err, -errno, "cannot read keys from /dev/tty: %m; try -f text");
	terminal->screen = new_screen(name, terminal->input);
	if (!terminal->screen)
		return error_set(err, -ENOTSUP,
				 "cannot draw on a terminal of type '%s'; set TERM, or try -f text",
				 name ? name : "");
	/* ncurses calls write(2) for every cursor move until it has been suspended and resumed. */
	endwin();
	refresh();
	return 0;
}

static void terminal_free(struct terminal *terminal)
{
	if (terminal->screen) {
		endwin();
		delscreen(terminal->screen);
	}
	if (terminal->input && terminal->input != stdin)
		fclose(terminal->input);
	surface_clear(&terminal->painted);
	free(terminal);
}

/*
 * This is the only place that sets a locale, and it sets only the character type, so numbers have
 * the same format everywhere. In Turkish, 'I' is not the capital of 'i', which would break every
 * comparison that ignores case. Such a locale therefore gives us only its encoding.
 */
static void choose_locale(void)
{
	locale_t users = newlocale(LC_CTYPE_MASK, "", (locale_t)0);

	if (!users)
		return;
	if (tolower_l('I', users) == 'i' && toupper_l('i', users) == 'I')
		setlocale(LC_CTYPE, "");
	else if (strcmp(nl_langinfo_l(CODESET, users), "UTF-8") == 0)
		setlocale(LC_CTYPE, "C.UTF-8");
	freelocale(users);
}

struct terminal *terminal_open(bool no_color, struct error *err)
{
	struct terminal *terminal = xcalloc(1, sizeof(*terminal));

	choose_locale();
	if (start_curses(terminal, err) < 0) {
		terminal_free(terminal);
		return NULL;
	}
	terminal->palette = start_palette(no_color);
	terminal->direct = tigetflag("RGB") > 0;
	cbreak();
	noecho();
	curs_set(0);
	leaveok(stdscr, true);
	keypad(stdscr, true);
	nodelay(stdscr, true);
	typeahead(-1);
	if (!getenv("ESCDELAY"))
		set_escdelay(ESCAPE_DELAY_MS);
	mousemask(ALL_MOUSE_EVENTS, NULL); /* has_mouse() works only after this call */
	mouseinterval(0);
	arm_rescue();
	return terminal;
}

void terminal_close(struct terminal *terminal)
{
	terminal_free(terminal);
	disarm_rescue();
}

int terminal_fd(const struct terminal *terminal)
{
	return fileno(terminal->input);
}

/* Reads the next click or wheel step. One KEY_MOUSE may stand for several queued events. */
static bool read_mouse(struct terminal_event *event)
{
	MEVENT mouse;

	while (getmouse(&mouse) != ERR) {
		*event = (struct terminal_event){ .x = mouse.x, .y = mouse.y };
		if (mouse.bstate & BUTTON4_PRESSED)
			event->key = PRESS_UP;
		if (mouse.bstate & BUTTON5_PRESSED)
			event->key = PRESS_DOWN;
		if (event->key || mouse.bstate & (BUTTON1_PRESSED | BUTTON1_CLICKED))
			return true;
	}
	return false;
}

/* Converts a result of get_wch() to one of our keys. Returns 0 for a key that we do not use. */
static int translate_key(int kind, int code)
{
	if (kind != KEY_CODE_YES)
		return code == '\b' ? PRESS_BACKSPACE : code == '\r' ? PRESS_ENTER : code;
	for (size_t i = 0; i < ARRAY_SIZE(special_keys); i++)
		if (special_keys[i].code == code)
			return special_keys[i].key;
	return code > KEY_F0 && code <= KEY_F(12) ? PRESS_F(code - KEY_F0) : 0;
}

bool terminal_read(struct terminal *terminal, struct terminal_event *event)
{
	wint_t code;
	int kind;

	set_term(terminal->screen);
	if (read_mouse(event))
		return true;
	while ((kind = get_wch(&code)) != ERR) {
		if (kind == KEY_CODE_YES && code == KEY_MOUSE && read_mouse(event))
			return true;
		event->key = translate_key(kind, (int)code);
		if (event->key)
			return true;
	}
	return false;
}

static int color_number(const struct terminal *terminal, int color)
{
	if (color < COLOR_RGB)
		return color;
	/* Even with direct colour, numbers below 8 select the terminal's named colours. */
	return terminal->direct ? int_max(color - COLOR_RGB, 8) : color_quantise(color - COLOR_RGB);
}

static void define_look(struct terminal *terminal, int slot, struct look look)
{
	terminal->attributes[slot] = (look.attributes & LOOK_BOLD ? A_BOLD : 0) |
				     (look.attributes & LOOK_DIM ? A_DIM : 0) |
				     (look.attributes & LOOK_REVERSE ? A_REVERSE : 0) |
				     (look.attributes & LOOK_UNDERLINE ? A_UNDERLINE : 0);
	/* With only 64 pairs, heatmaps and graphs keep their own colours in a selected row. */
	if (slot >= ROLES && slot + 1 >= COLOR_PAIRS) {
		terminal->pairs[slot] = terminal->pairs[slot - ROLES];
		return;
	}
	/* Default colours use pair 0, because any other pair sends a reset after each word. */
	terminal->pairs[slot] =
		(short)(look.foreground == COLOR_DEFAULT && look.background == COLOR_DEFAULT
				? 0
				: slot + 1);
	if (terminal->pairs[slot])
		init_extended_pair(slot + 1, color_number(terminal, look.foreground),
				   color_number(terminal, look.background));
}

/* If the theme's selection has a background, text keeps its colour. Otherwise it is restyled. */
static struct look selected_look(struct look look, struct look selection)
{
	if (selection.background == COLOR_DEFAULT)
		return selection;
	if (look.background != COLOR_DEFAULT)
		return look;
	if (selection.foreground != COLOR_DEFAULT)
		look.foreground = selection.foreground;
	look.background = selection.background;
	look.attributes |= selection.attributes;
	return look;
}

void terminal_fit(struct terminal *terminal, const struct theme *theme, bool ascii, bool mouse,
		  struct surface *surface)
{
	const struct look *looks = theme->looks[terminal->palette];
	struct winsize size;

	if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col)
		resize_term(int_min(size.ws_row, SIZE_LIMIT), int_min(size.ws_col, SIZE_LIMIT));
	for (int role = 0; role < ROLES; role++) {
		define_look(terminal, role, looks[role]);
		define_look(terminal, ROLES + role,
			    selected_look(looks[role], looks[ROLE_SELECTION]));
	}
	surface_resize(surface, COLS, LINES);
	/* With a narrower mask, an event outside the mask would block the next read. */
	mousemask(mouse ? ALL_MOUSE_EVENTS : 0, NULL);
	surface->ascii = ascii || strcmp(nl_langinfo(CODESET), "UTF-8") != 0;
	surface->fills = looks[THEME_ROLES - 1].background != COLOR_DEFAULT;
	surface->colored = looks[ROLE_READ].foreground != looks[ROLE_WRITE].foreground;
	surface_resize(&terminal->painted, COLS, LINES);
	surface_begin(&terminal->painted);
	clear();
}

static wchar_t glyph_of(struct cell cell)
{
	return wcwidth((wchar_t)cell.glyph) < 1 ? '?' : (wchar_t)cell.glyph;
}

static void paint_cell(const struct terminal *terminal, int x, int y, struct cell cell)
{
	int slot = (int)(cell.style & STYLE_ROLE) + (cell.style & STYLE_SELECTED ? ROLES : 0);
	attr_t attributes = terminal->attributes[slot] | (cell.style & STYLE_BOLD ? A_BOLD : 0);
	wchar_t glyph[] = { glyph_of(cell), 0 };
	cchar_t character;

	if (cell.style & STYLE_DIM)
		attributes |= A_DIM;
	if (cell.style & STYLE_REVERSE)
		attributes ^= A_REVERSE;
	setcchar(&character, glyph, attributes, terminal->pairs[slot], NULL);
	mvadd_wch(y, x, &character);
}

void terminal_paint(struct terminal *terminal, const struct surface *surface)
{
	const struct cell *cell = surface->cells;
	struct cell *painted = terminal->painted.cells;

	for (int y = 0; y < surface->height; y++) {
		for (int x = 0; x < surface->width; x++, cell++, painted++) {
			if (cell->glyph && memcmp(cell, painted, sizeof(*cell)) != 0)
				paint_cell(terminal, x, y, *cell);
			*painted = *cell;
		}
	}
	refresh();
}

void terminal_print(const struct surface *surface)
{
	for (int y = 0; y < surface->height; y++) {
		const struct cell *row = surface->cells + (size_t)y * (size_t)surface->width;
		int width = surface->width;

		while (width > 0 && row[width - 1].glyph == ' ')
			width--;
		for (int x = 0; x < width; x++)
			if (row[x].glyph)
				printf("%lc", (wint_t)glyph_of(row[x]));
		putchar('\n');
	}
}
