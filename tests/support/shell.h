/* Runs the program under test from a shell script, in a struct tree's folder. */
#pragma once

#include "tests/support/tree.h"

/*
 * In `script`, `uncoretop` is the binary under test. Gives both of its outputs together, which the
 * caller frees. Any other exit status than `status` fails the test.
 */
char *shell_run(const struct tree *tree, const char *script, int status);

/* Runs a script as shell_run() does, and checks that `part` is in the output. */
void assert_shell(const struct tree *tree, const char *script, int status, const char *part);
