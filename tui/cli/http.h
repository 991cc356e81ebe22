/* A web server for one page, /metrics. Its limits keep any client from delaying the program. */
#pragma once

#include "backend/base/text.h"
#include "backend/monitor/loop.h"

enum {
	HTTP_HEAD_LIMIT = 8192,	    /* bytes per request; a body is not allowed */
	HTTP_CONNECTION_LIMIT = 16, /* a further connection closes the oldest */
	HTTP_RATE_LIMIT = 100,	    /* requests per second */
	HTTP_DEADLINE_MS = 10000,   /* time from accepting to the end of the reply */
};

struct http_site {
	const char *listen; /* "ADDR:PORT" or "[ADDR]:PORT"; port 0 picks a free port */
	int deadline_ms;
	const struct text *(*page)(void *context);
	void *context;
};

struct http;

/* Starts listening, and ignores SIGPIPE. Returns NULL if the address is wrong or in use. */
struct http *http_open(struct http_site site, struct error *err);
void http_close(struct http *http);

/* Returns the page's URL, such as "http://127.0.0.1:9747/metrics". */
const char *http_url(const struct http *http);

/* Adds the server's descriptors and its next deadline to `wait`. */
void http_prepare(struct http *http, struct loop_wait *wait);

/* Does the work that is ready, without blocking. Returns false after SIGINT or SIGTERM. */
bool http_step(struct http *http);
