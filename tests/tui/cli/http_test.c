#include "tui/cli/http.h"

#include <errno.h>
#include <netinet/in.h>
#include <signal.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "backend/base/clock.h"
#include "tests/support/test.h"

#define SCRAPE "GET /metrics HTTP/1.1\r\nHost: x\r\n\r\n"

/* The server and its clients share one thread. A 1 ms timer ends each wait. */
struct bench {
	struct http *http;
	struct text page;
	struct text reply;
	int timer;
};

static const struct text *page(void *bench)
{
	return &((struct bench *)bench)->page;
}

static void start(struct bench *bench, int deadline_ms)
{
	struct itimerspec often = { timespec_from_ns(NS_PER_MS), timespec_from_ns(NS_PER_MS) };
	struct error err;

	*bench = (struct bench){ .timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK) };
	timerfd_settime(bench->timer, 0, &often, NULL);
	text_add(&bench->page, "figure 1\n");
	bench->http =
		http_open((struct http_site){ "127.0.0.1:0", deadline_ms, page, bench }, &err);
	assert_non_null(bench->http);
}

static void finish(struct bench *bench)
{
	http_close(bench->http);
	text_clear(&bench->page);
	text_clear(&bench->reply);
	close(bench->timer);
}

/* Runs the server once. Returns true if the timer has ticked. */
static bool step(struct bench *bench)
{
	struct pollfd fds[LOOP_MAX_FDS];
	struct loop_wait wait = { fds, .capacity = LOOP_MAX_FDS, .deadline_ns = INT64_MAX };
	uint64_t ticks;

	loop_wait_on(&wait, bench->timer, POLLIN);
	http_prepare(bench->http, &wait);
	poll(fds, wait.count, wait.deadline_ns == 0 ? 0 : -1);
	assert_true(http_step(bench->http));
	return read(bench->timer, &ticks, sizeof(ticks)) > 0;
}

static int open_connection(struct bench *bench, const char *request)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port =
			htons((uint16_t)strtol(strrchr(http_url(bench->http), ':') + 1, NULL, 10)),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	assert_int_equal(connect(fd, (struct sockaddr *)&address, sizeof(address)), 0);
	assert_int_equal(send(fd, request, strlen(request), 0), strlen(request));
	return fd;
}

/* Returns all that the server sends before it closes. With `drip`, it keeps sending bytes. */
static const char *read_reply(struct bench *bench, int fd, bool drip)
{
	int64_t give_up_ns = clock_ns(CLOCK_MONOTONIC) + 30 * NS_PER_S;
	char chunk[1 << 16];
	ssize_t got;

	bench->reply.length = 0;
	text_add(&bench->reply, "");
	while ((got = recv(fd, chunk, sizeof(chunk), MSG_DONTWAIT)) > 0 ||
	       (got < 0 && errno == EAGAIN)) {
		assert_true(clock_ns(CLOCK_MONOTONIC) < give_up_ns);
		if (got > 0)
			text_add_bytes(&bench->reply, chunk, (size_t)got);
		else if (step(bench) && drip)
			send(fd, "x", 1, MSG_NOSIGNAL);
	}
	close(fd);
	return bench->reply.bytes;
}

static const char *request_page(struct bench *bench, const char *request)
{
	return read_reply(bench, open_connection(bench, request), false);
}

static void test_only_the_page_is_served(void **state)
{
	char *large = xasprintf("GET /metrics HTTP/1.1\r\nX: %0*d\r\n\r\n", HTTP_HEAD_LIMIT, 0);
	struct bench bench;

	(void)state;
	start(&bench, 60000);
	assert_contains(request_page(&bench, SCRAPE), "\r\n\r\nfigure 1\n");
	assert_contains(bench.reply.bytes, "text/plain; version=0.0.4");
	assert_contains(request_page(&bench, "GET /metrics?x=1 HTTP/1.0\r\n\r\n"), "figure 1\n");
	assert_null(strstr(request_page(&bench, "HEAD /metrics HTTP/1.1\r\n\r\n"), "figure"));
	assert_contains(request_page(&bench, "GET / HTTP/1.1\r\n\r\n"), " 404 ");
	assert_contains(request_page(&bench, "DELETE /metrics HTTP/1.1\r\n\r\n"), " 501 ");
	assert_contains(request_page(&bench, "nonsense\r\n\r\n"), " 400 ");
	assert_contains(request_page(&bench, "GET /metrics HTTP/1.1\r\nContent-Length: 9\r\n\r\n"),
			" 413 ");
	assert_contains(request_page(&bench, large), " 400 ");
	free(large);
	finish(&bench);
}

static const char *ask_and_half_close(struct bench *bench, const char *request)
{
	int fd = open_connection(bench, request);

	assert_int_equal(shutdown(fd, SHUT_WR), 0);
	return read_reply(bench, fd, false);
}

static void test_a_client_that_half_closes_gets_the_whole_reply(void **state)
{
	struct bench bench;

	(void)state;
	start(&bench, 60000);
	assert_contains(ask_and_half_close(&bench, "GET / HTTP/1.1\r\n\r\n"), "serves /metrics\n");
	assert_contains(ask_and_half_close(&bench, "DELETE /metrics HTTP/1.1\r\n\r\n"), " 501 ");
	assert_string_equal(ask_and_half_close(&bench, ""), "");
	text_printf(&bench.page, "%*s", 1 << 20, "last\n");
	assert_contains(ask_and_half_close(&bench, SCRAPE), " last\n");
	finish(&bench);
}

static void test_a_slow_client_is_cut_off(void **state)
{
	enum { LARGE = 16 << 20 };
	struct bench bench;
	int deaf;

	(void)state;
	start(&bench, 100);
	assert_string_equal(read_reply(&bench, open_connection(&bench, "GET /metrics"), true), "");
	text_printf(&bench.page, "%*s", LARGE, "");
	deaf = open_connection(&bench, SCRAPE);
	assert_string_equal(request_page(&bench, ""), "");
	assert_true(strlen(read_reply(&bench, deaf, false)) < LARGE);
	finish(&bench);
}

static void test_idle_clients_cannot_keep_a_scrape_out(void **state)
{
	int idle[2 * HTTP_CONNECTION_LIMIT];
	struct bench bench;
	char byte;

	(void)state;
	start(&bench, 60000);
	for (size_t i = 0; i < ARRAY_SIZE(idle); i++)
		idle[i] = open_connection(&bench, "GET ");
	assert_contains(request_page(&bench, SCRAPE), "figure 1\n");
	for (size_t i = 0; i <= HTTP_CONNECTION_LIMIT; i++)
		assert_string_equal(read_reply(&bench, idle[i], false), "");
	for (size_t i = HTTP_CONNECTION_LIMIT + 1; i < ARRAY_SIZE(idle); i++) {
		assert_true(recv(idle[i], &byte, 1, MSG_DONTWAIT) < 0 && errno == EAGAIN);
		close(idle[i]);
	}
	finish(&bench);
}

static void test_a_flood_is_refused(void **state)
{
	struct bench bench;
	int served = 0;

	(void)state;
	start(&bench, 60000);
	while (strstr(request_page(&bench, SCRAPE), " 200 "))
		assert_true(++served < 30 * HTTP_RATE_LIMIT);
	assert_contains(bench.reply.bytes, " 429 ");
	assert_true(served >= HTTP_RATE_LIMIT);
	raise(SIGTERM);
	while (http_step(bench.http))
		continue;
	finish(&bench);
}

static void test_a_wrong_or_taken_address_is_named(void **state)
{
	static const char *const wrong[] = {
		"",	      "97470",		 ":9747",	 "127.0.0.1",
		"127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:-1", "::1:9747"
	};
	struct bench bench;
	struct error err;
	char *taken;

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
		assert_null(http_open((struct http_site){ .listen = wrong[i] }, &err));
		assert_contains(err.text, "--listen takes ADDR:PORT");
	}
	start(&bench, 60000);
	taken = xstrdup(after_prefix(http_url(bench.http), "http://"));
	*strchrnul(taken, '/') = '\0';
	assert_null(http_open((struct http_site){ .listen = taken }, &err));
	assert_contains(err.text, strerror(EADDRINUSE));
	free(taken);
	finish(&bench);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_only_the_page_is_served),
		cmocka_unit_test(test_a_client_that_half_closes_gets_the_whole_reply),
		cmocka_unit_test(test_a_slow_client_is_cut_off),
		cmocka_unit_test(test_idle_clients_cannot_keep_a_scrape_out),
		cmocka_unit_test(test_a_flood_is_refused),
		cmocka_unit_test(test_a_wrong_or_taken_address_is_named),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
