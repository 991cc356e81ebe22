/*
 * This file lists the views and overlays. A new one needs a declaration and an entry here. Only the
 * Blame overlay is not listed, because tui/overlays/blame.c opens it.
 */
#include "views/view.h"

#include <strings.h>

#include "backend/base/suggest.h"
#include "backend/base/text.h"

extern const struct view_ops overview_view;
extern const struct view_ops cha_view;
extern const struct view_ops memory_view;
extern const struct view_ops io_view;
extern const struct view_ops topdown_view;
extern const struct view_ops cores_view;
extern const struct view_ops procs_view;
extern const struct view_ops links_view;
extern const struct view_ops events_view;
extern const struct view_ops explanation_overlay;
extern const struct view_ops picker_overlay;
extern const struct view_ops setup_overlay;
extern const struct view_ops findings_overlay;
extern const struct view_ops help_overlay;

/* clang-format off */
const struct view_ops *const views[] = {
	&overview_view,
	&cha_view,
	&memory_view,
	&io_view,
	&topdown_view,
	&cores_view,
	&procs_view,
	&links_view,
	&events_view,
	NULL,
};

const struct view_ops *const overlays[] = {
	&explanation_overlay,
	&picker_overlay,
	&setup_overlay,
	&findings_overlay,
	&help_overlay,
	NULL,
};
/* clang-format on */

int view_find(const char *name, struct error *err)
{
	struct suggestion suggestion = { .typed = name };
	uint64_t number;
	bool by_number = parse_u64(name, &number);

	for (int i = 0; views[i]; i++) {
		if (by_number ? (uint64_t)views[i]->number == number
			      : strcasecmp(views[i]->name, name) == 0)
			return i;
		suggest_add_candidate(&suggestion, views[i]->name);
	}
	return suggest_error(&suggestion, "view", err);
}

void view_add_metrics(const struct view_context *context, struct metric_set *metrics,
		      const char *globs, unsigned int kinds)
{
	struct error ignored;
	char glob[128];

	while (next_word(&globs, glob, sizeof(glob)))
		metric_set_add_globs(metrics, model_catalog(context->model), glob, kinds, &ignored);
}
