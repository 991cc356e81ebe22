/* This runs the program on a pseudo-terminal. Each wait fails the test after 30 s. */
#pragma once

#include <sys/types.h>
#include <termios.h>

#include "backend/base/text.h"

struct pty {
	pid_t pid;
	int master;
	int slave;
	struct termios modes; /* before the program started */
	struct text output;
	size_t seen; /* the bytes of output that pty_expect() has consumed */
};

/*
 * Runs a line of sh on an 80x24 xterm-256color, in UTF-8. It should end with `exec "$UNCORETOP"`,
 * so that signals reach the program.
 */
struct pty *pty_start(const char *command);
void pty_free(struct pty *pty);

void pty_send(struct pty *pty, const char *bytes);
void pty_resize(struct pty *pty, int width, int height);

/* Adds what comes next to `output`. False if nothing came within the time. */
bool pty_take(struct pty *pty, int timeout_ms);

/* Waits for these bytes to come after the last ones expected. Only changed cells are sent. */
void pty_expect(struct pty *pty, const char *bytes);

/* Asks for repaints until one holds the text, in one style. */
void pty_expect_shown(struct pty *pty, const char *text);

/* Closes the terminal under the program. */
void pty_hang_up(struct pty *pty);

/* Waits for the program to end, and returns its exit status, or 128 plus the signal. */
int pty_finish(struct pty *pty);

/* Whether the modes, the cursor, the mouse and the screen are as they were. */
bool pty_is_restored(const struct pty *pty);
