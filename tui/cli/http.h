/* Serves one page at /metrics with libevent's evhttp, within limits that no client can stretch. */
#pragma once

#include "backend/base/error.h"
#include "backend/base/text.h"

enum {
	HTTP_HEAD_LIMIT = 8192,	    /* bytes of a request, which may have no body */
	HTTP_CONNECTION_LIMIT = 16, /* one more ends the oldest */
	HTTP_RATE_LIMIT = 100,	    /* requests in a second */
	HTTP_DEADLINE_MS = 10000,   /* from a connection's start to the end of its one reply */
};

struct http_site {
	const char *listen; /* "ADDR:PORT" or "[ADDR]:PORT"; port 0 takes any that is free */
	int deadline_ms;
	const struct text *(*page)(void *context);
	void *context;
	int wake_fd; /* a step ends when this is readable */
};

struct http;

/* NULL, with the cause, if the address is wrong or cannot be had. SIGPIPE is then ignored. */
struct http *http_open(struct http_site site, struct error *err);
void http_close(struct http *http);

/* "http://127.0.0.1:9747/metrics" */
const char *http_url(const struct http *http);

/* Sleeps until there is something to do, and does it. False once SIGINT or SIGTERM has come. */
bool http_step(struct http *http);
