/*
 * The HTML format writes one self-contained page for a run or a diff. The page has no script and
 * loads nothing, and its size does not depend on the length of the run.
 *
 * html.c is the format, and puts the sections in order. page.c escapes text and writes the frame,
 * with page.css. findings.c, machine.c and graphs.c write the sections that their names say.
 */
#pragma once

#include "backend/report/printer.h"

/* Appends markup. Each "%s" in `markup` is replaced by an argument, escaped so that it stays text.
 */
PRINTF_LIKE(2, 3) void html_add(struct text *out, const char *markup, ...);

/* Appends a table cell with a quantity, or a dash for NAN. An estimate is marked with '~'. */
void html_cell(struct text *out, double number, const char *unit, bool estimated);

/* Appends a table cell with a bar that is `share` (0 to 1) full. */
void html_bar_cell(struct text *out, double share, const char *colour);

/* Appends the local times at which a run started and ended, and its length. */
void html_period(struct text *out, const struct digest *digest);

void html_begin_page(struct text *out, const char *title, bool simulated);
void html_end_page(struct text *out);

/* These write the verdict, and a card for each finding. */
void html_findings(struct text *out, const struct digest *digest);
void html_finding_changes(struct text *out, const struct diff_report *report);

/* Writes a card with the processor, kernel, memory and IOMMU mode. */
void html_machine(struct text *out, const struct digest *digest, const char *heading);

/* Writes a table of the PCIe devices, with their links and the DMA of their stacks. */
void html_devices(struct text *out, const struct digest *digest);

/* Returns whether a run is so long that a time of day would be ambiguous. */
bool html_needs_dates(const struct trend *trend);

/* Draws an episode as a rectangle, in an SVG of this size that is as wide as the run is long. */
void html_span(struct text *out, const struct trend *trend, const struct episode *episode,
	       int width, int height);

/* Graphs one run with a line per socket, or two runs with a line each. */
void html_graphs(struct text *out, const struct digest *const *digests, size_t count);

/* These write nothing if their metrics were not measured. */
void html_heatmaps(struct text *out, const struct digest *digest);
void html_topdown(struct text *out, const struct digest *const *digests, size_t count);
