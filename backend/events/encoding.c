#include "backend/events/encoding.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "backend/base/suggest.h"
#include "backend/events/syntax.h"

struct encoding encoding_of_family(const char *family)
{
	struct encoding encoding = { .box = -1 };

	snprintf(encoding.family, sizeof(encoding.family), "%s", family);
	return encoding;
}

bool encoding_is_os(const struct encoding *encoding)
{
	return after_prefix(encoding->family, "os.") != NULL;
}

bool encoding_equal(const struct encoding *a, const struct encoding *b)
{
	return memcmp(a->config, b->config, sizeof(a->config)) == 0 && a->box == b->box &&
	       a->type == b->type && a->exclude == b->exclude && strcmp(a->family, b->family) == 0;
}

/* The value fills the field's bits from the lowest up. The bits need not be contiguous. */
bool encoding_set(struct encoding *encoding, const struct pmu_format *format, uint64_t value)
{
	uint64_t word = encoding->config[format->word] & ~format->mask;

	for (uint64_t rest = format->mask; rest && value; rest &= rest - 1, value >>= 1)
		if (value & 1)
			word |= rest & -rest;
	if (value)
		return false;
	encoding->config[format->word] = word;
	return true;
}

uint64_t encoding_get(const struct encoding *encoding, const struct pmu_format *format)
{
	uint64_t value = 0;

	for (uint64_t rest = format->mask, bit = 1; rest; rest &= rest - 1, bit <<= 1)
		if (encoding->config[format->word] & rest & -rest)
			value |= bit;
	return value;
}

/* This holds the state while one list of terms is applied to an encoding. */
struct encoding_builder {
	struct encoding *encoding;
	const struct pmu_family *family;
	uint64_t spelled[3]; /* the bits of every field that the list has set so far */
};

static int unknown_term(const struct pmu_family *family, const char *name, struct error *err)
{
	struct suggestion suggestion = { .typed = name };
	char kind[80];

	for (size_t i = 0; i < family->format_count; i++)
		suggest_add_candidate(&suggestion, family->formats[i].name);
	for (size_t i = 0; i < family->alias_count; i++)
		suggest_add_candidate(&suggestion, family->aliases[i].name);
	snprintf(kind, sizeof(kind), "%s term", family->name);
	return suggest_error(&suggestion, kind, err);
}

/*
 * A term replaces whatever its field held before this list. Within the list, overlapping fields
 * are ORed together.
 */
static int add_field(struct encoding_builder *builder, const struct term *term, struct error *err)
{
	static const char *const words[] = { "config", "config1", "config2" };
	const struct pmu_format *format = family_format(builder->family, term->name);
	struct pmu_format field = format ? *format : (struct pmu_format){ .mask = UINT64_MAX };
	uint64_t *config = builder->encoding->config;
	uint64_t value, kept;

	while (!format && strcasecmp(term->name, words[field.word]) != 0)
		if (++field.word == ARRAY_SIZE(words))
			return unknown_term(builder->family, term->name, err);
	if (term_number(term, &value, err) < 0)
		return error_code(err);
	kept = config[field.word] & builder->spelled[field.word];
	if (!encoding_set(builder->encoding, &field, value))
		return error_set(err, ERROR_USAGE,
				 "%s=%s does not fit the %d bits that %s has for it", term->name,
				 term->value, __builtin_popcountll(field.mask),
				 builder->family->name);
	config[field.word] |= kept;
	builder->spelled[field.word] |= field.mask;
	return 0;
}

/* A field that the list sets explicitly overrides the alias, whichever of them comes first. */
static int add_alias(struct encoding_builder *builder, const struct pmu_alias *alias,
		     struct error *err)
{
	struct encoding bits = { 0 };
	struct encoding_builder inner = { .encoding = &bits, .family = builder->family };
	const char *terms = alias->terms;
	struct term term;
	int status;

	while ((status = term_next(&terms, &term, err)) > 0)
		if (!term_is_inert(&term) && add_field(&inner, &term, err) < 0)
			return error_code(err);
	for (size_t i = 0; i < ARRAY_SIZE(bits.config); i++)
		builder->encoding->config[i] |= bits.config[i] & ~builder->spelled[i];
	builder->encoding->is_gauge = alias->is_gauge;
	return status;
}

int encoding_add_terms(struct encoding *encoding, const struct pmu_family *family,
		       const char *terms, struct error *err)
{
	struct encoding_builder builder = { .encoding = encoding, .family = family };
	struct term term;
	int status;

	while ((status = term_next(&terms, &term, err)) > 0) {
		/* perf takes an alias either alone or as in "event=instructions". */
		const struct pmu_alias *alias = !term.value[0] ? family_alias(family, term.name)
						: strcmp(term.name, "event") == 0
							? family_alias(family, term.value)
							: NULL;

		if (term_is_inert(&term))
			continue;
		status = alias ? add_alias(&builder, alias, err) : add_field(&builder, &term, err);
		if (status < 0)
			break;
	}
	return status;
}

struct perf_event_attr encoding_attr(const struct encoding *encoding,
				     const struct pmu_family *family, const struct pmu *pmu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = pmu->type,
		.config = encoding->config[0],
		.config1 = encoding->config[1],
		.config2 = encoding->config[2],
		.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
			       PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_user = !!(encoding->exclude & EXCLUDE_USER),
		.exclude_kernel = !!(encoding->exclude & EXCLUDE_KERNEL),
		.exclude_hv = !!(encoding->exclude & EXCLUDE_HYPERVISOR),
		.exclude_idle = !!(encoding->exclude & EXCLUDE_IDLE),
		.exclude_host = !!(encoding->exclude & EXCLUDE_HOST),
		.exclude_guest = !!(encoding->exclude & EXCLUDE_GUEST),
	};

	if (encoding->type == ENCODING_RAW)
		return attr;
	attr.type = encoding->type == ENCODING_CACHE ? PERF_TYPE_HW_CACHE : PERF_TYPE_HARDWARE;
	/* On a hybrid CPU, the upper half of config selects the core PMU. */
	if (family->pmu_count > 1)
		attr.config |= (uint64_t)pmu->type << 32;
	return attr;
}

unsigned int encoding_splits(const struct pmu_limits *limits, const struct pmu_family *family,
			     const struct encoding *encoding)
{
	const struct pmu_format *ports =
		limits->all_ports ? family_format(family, "ch_mask") : NULL;
	const struct pmu_format *by_device = family_format(family, "filter_requester_id_en");

	if (by_device && family_format(family, "filter_requester_id"))
		return encoding_get(encoding, by_device) ? 0 : KIND(PLACE_DEVICE);
	return ports && encoding_get(encoding, ports) == limits->all_ports ? KIND(PLACE_PORT) : 0;
}
