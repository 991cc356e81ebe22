#include "backend/record/marks.h"

static uint64_t rule_bit(const struct findings *findings, const struct finding *finding)
{
	size_t index = 0;

	while (findings_rule_at(findings, index) != finding->rule)
		index++;
	return UINT64_C(1) << index % 64;
}

uint64_t marker_update(struct marker *marker, struct model *model, const struct findings *findings,
		       const struct metric_set *metrics)
{
	uint64_t marks = findings_count(findings) != marker->findings ? MARK_CHANGE : 0;
	struct marker_file *file = &marker->file;
	uint64_t unavailable = 0;

	marker->findings = findings_count(findings);
	for (size_t i = 0; i < marker->findings; i++) {
		const struct finding *finding = findings_at(findings, i);

		if (!finding->fresh)
			continue;
		marks |=
			MARK_CHANGE | (file->raised & rule_bit(findings, finding) ? 0 : MARK_FIRST);
		file->raised |= rule_bit(findings, finding);
	}
	for (size_t i = 0; i < metrics->count && i < PEAK_BITS; i++) {
		struct value value =
			model_value(model, metrics->items[i].metric, model_machine(model)->places);
		uint64_t bit = UINT64_C(1) << (FIRST_PEAK_BIT + i);

		unavailable |= value.state == VALUE_UNAVAILABLE ? bit : 0;
		if (value_ok(value) && (!(file->has_peak & bit) || value.number > file->peaks[i])) {
			file->peaks[i] = value.number;
			file->has_peak |= bit;
			marks |= bit;
		}
	}
	marks |= unavailable != marker->unavailable ? MARK_CHANGE : 0;
	marks |= unavailable & ~marker->unavailable & ~file->lost ? MARK_FIRST : 0;
	file->lost |= unavailable & ~marker->unavailable;
	marker->unavailable = unavailable;
	return marks;
}
