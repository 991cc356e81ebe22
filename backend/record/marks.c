#include "backend/record/marks.h"

uint64_t marker_update(struct marker *marker, struct model *model, const struct findings *findings,
		       const struct metric_set *metrics)
{
	uint64_t marks = findings_count(findings) != marker->findings ? MARK_CHANGE : 0;
	uint64_t unavailable = 0;

	marker->findings = findings_count(findings);
	for (size_t i = 0; i < marker->findings; i++)
		marks |= findings_at(findings, i)->fresh ? MARK_CHANGE : 0;
	for (size_t i = 0; i < metrics->count && i < PEAK_BITS; i++) {
		struct value value =
			model_value(model, metrics->items[i].metric, model_machine(model)->places);
		uint64_t bit = UINT64_C(1) << (FIRST_PEAK_BIT + i);

		unavailable |= value.state == VALUE_UNAVAILABLE ? bit : 0;
		if (value_ok(value) &&
		    (!(marker->has_peak & bit) || value.number > marker->peaks[i])) {
			marker->peaks[i] = value.number;
			marker->has_peak |= bit;
			marks |= bit;
		}
	}
	marks |= unavailable != marker->unavailable ? MARK_CHANGE : 0;
	marker->unavailable = unavailable;
	return marks;
}
