#include "tui/cli/commands.h"

extern const struct command watch_command;
extern const struct command record_command;
extern const struct command replay_command;
extern const struct command diff_command;
extern const struct command serve_command;
extern const struct command doctor_command;
extern const struct command calibrate_command;
extern const struct command list_command;
extern const struct command explain_command;
extern const struct command cha_map_command;

/* The first is plain `uncoretop`. */
const struct command *const commands[] = {
	&watch_command,
	&record_command,
	&replay_command,
	&diff_command,
	&serve_command,
	&doctor_command,
	&calibrate_command,
	&list_command,
	&explain_command,
	&cha_map_command,
	NULL,
};
