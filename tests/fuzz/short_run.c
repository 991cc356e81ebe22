/* Runs a target on seeded mutations, with any compiler. Given a folder, writes its seeds there. */
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "backend/base/file.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/test.h"

enum { MOST_EDITS = 4, LONGEST_SPLICE = 64 };

static void mutate(struct text *input, unsigned short *random)
{
	static const char edges[] = { 0, 1, 0x7f, (char)0x80, (char)0xff, '0', '9', '-', '"', '(' };
	size_t at = nrand48(random) % input->length;
	size_t from = nrand48(random) % input->length;
	size_t size = nrand48(random) % MIN(LONGEST_SPLICE, input->length - MAX(at, from));

	switch (nrand48(random) % 8) {
	case 0:
		input->length = at + 1;
		break;
	case 1:
		memmove(input->bytes + at, input->bytes + from, size);
		break;
	case 2:
	case 3:
		input->bytes[at] = edges[nrand48(random) % ARRAY_SIZE(edges)];
		break;
	default:
		input->bytes[at] ^= 1 << nrand48(random) % 8;
	}
}

/* The input is copied to a block of its exact size, so a sanitizer sees any read past it. */
static void run(const struct text *input)
{
	uint8_t *bytes = xmemdup(input->bytes, input->length);

	assert_int_equal(LLVMFuzzerTestOneInput(bytes, input->length), 0);
	free(bytes);
}

static void survives_mutated_input(void **state)
{
	unsigned short random[3] = { 1, 2, 3 };
	struct text seed = { 0 }, input = { 0 };
	size_t index = 0;

	(void)state;
	for (; fuzz_seed(index, &seed); index++, seed.length = 0) {
		run(&seed);
		for (int i = 0; i < fuzz_short_runs && seed.length > 0; i++) {
			input.length = 0;
			text_add_bytes(&input, seed.bytes, seed.length);
			for (int edits = 0; edits <= i % MOST_EDITS; edits++)
				mutate(&input, random);
			run(&input);
		}
	}
	assert_true(index > 0);
	text_clear(&seed);
	text_clear(&input);
}

static int write_seeds(const char *folder)
{
	struct text seed = { 0 };
	int status = 0;

	for (size_t index = 0; status == 0 && fuzz_seed(index, &seed); index++, seed.length = 0) {
		char *path = xasprintf("%s/seed%zu", folder, index);
		int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

		status = fd < 0 ? -1 : file_write(fd, seed.bytes, seed.length);
		if (fd >= 0)
			close(fd);
		free(path);
	}
	text_clear(&seed);
	return status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(survives_mutated_input) };

	return argc > 1 ? write_seeds(argv[1]) : cmocka_run_group_tests(tests, NULL, NULL);
}
