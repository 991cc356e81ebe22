/* A user's events, terms, metrics and findings: whatever loads must be safe to plan. */
#include "backend/model/findings.h"
#include "backend/plan/planner.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/server.h"

static void plan_from(const struct catalog *catalog, size_t first)
{
	static const struct scope scope;
	struct planner planner = { .platform = fuzz_server()->platform,
				   .machine = fuzz_server()->machine,
				   .scope = &scope };
	struct metric_set metrics = { 0 };
	struct request *request;

	for (size_t id = first; id < catalog_count(catalog); id++)
		metric_set_add(&metrics, catalog_at(catalog, id), KINDS_ALL);
	request = metric_set_request(&metrics, catalog, planner.platform, planner.machine);
	plan_unref(planner_plan(&planner, request));
	request_free(request);
	metric_set_clear(&metrics);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct catalog *catalog = catalog_new(fuzz_server()->platform, fuzz_server()->machine);
	struct findings *findings = findings_new(catalog);
	size_t built_in = catalog_count(catalog);
	char *text = fuzz_string(bytes, size);
	struct warnings warnings = { 0 };
	struct ini ini = { 0 };

	ini_add_text(&ini, "metrics", text, &warnings);
	catalog_load(catalog, &ini, METRIC_USER, &warnings);
	findings_load(findings, &ini, &warnings);
	plan_from(catalog, built_in);
	findings_free(findings);
	catalog_free(catalog);
	warnings_clear(&warnings);
	ini_clear(&ini);
	free(text);
	return 0;
}

const int fuzz_short_runs = 200;

bool fuzz_seed(size_t index, struct text *seed)
{
	static const char *const seeds[] = {
		"[events uncore_cha]\nMINE = event=0x35,umask=0x31 | Requests\n"
		"[terms]\ntwice = 2 * MINE\n"
		"[metric my.a]\nformula = twice / socket(cha.requests)\n  + my.b\nunit = share\n"
		"places = socket cha\nvalid = MINE > 0\nthreshold = my.a > 1\nheadline = yes\n"
		"[metric my.b]\nformula = \"cha/event=1/\"\nadd_up = cha\nparent = my.a\n"
		"[finding mine]\nwhen = my.b > 1\nwhile = my.b\nseconds = 2\nplaces = socket\n"
		"text = {place} has {my.b}\nview = cha\nmetric = my.b\n",
	};

	return FUZZ_SEED_FROM(seeds, index, seed);
}
