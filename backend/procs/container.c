/* Names containers from their cgroups and their runtimes' files, without calling any daemon. */
#include <jansson.h>
#include <string.h>

#include "backend/procs/process_cache.h"

enum { ID_LENGTH = 64, SHORT_ID_LENGTH = 12, FILE_LIMIT = 4 << 20 };

static const char *string_at(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

static char *docker_name(const json_t *config, const char *id)
{
	const char *name = string_at(config, "Name");

	(void)id;
	return name ? xstrdup(name + (*name == '/')) : NULL;
}

/* Reads the annotations of containerd or CRI-O. A pod's sandbox has no container name. */
static char *pod_name(const json_t *config, const char *id)
{
	const json_t *annotations = json_object_get(config, "annotations");
	const char *pod = string_at(annotations, "io.kubernetes.cri.sandbox-name");
	const char *name = string_at(annotations, pod ? "io.kubernetes.cri.container-name"
						      : "io.kubernetes.container.name");

	(void)id;
	if (!pod)
		pod = string_at(annotations, "io.kubernetes.pod.name");
	return pod ? xasprintf("%s%s%s", pod, name ? "/" : "", name ? name : "") : NULL;
}

static char *podman_name(const json_t *containers, const char *id)
{
	for (size_t i = 0; i < json_array_size(containers); i++) {
		const json_t *container = json_array_get(containers, i);
		const char *own = string_at(container, "id");
		const char *name =
			json_string_value(json_array_get(json_object_get(container, "names"), 0));

		if (own && name && strcmp(own, id) == 0)
			return xstrdup(name);
	}
	return NULL;
}

static const struct {
	const char *folder;
	const char *file; /* the path after the id; NULL if one file lists all the containers */
	char *(*name)(const json_t *json, const char *id);
} runtimes[] = {
	{ "/var/lib/docker/containers/", "/config.v2.json", docker_name },
	{ "/run/containerd/io.containerd.runtime.v2.task/k8s.io/", "/config.json", pod_name },
	{ "/run/k3s/containerd/io.containerd.runtime.v2.task/k8s.io/", "/config.json", pod_name },
	{ "/run/containers/storage/overlay-containers/", "/userdata/config.json", pod_name },
	{ "/var/lib/containers/storage/overlay-containers/containers.json", NULL, podman_name },
};

static char *name_by_id(struct proc_reader *reader, const char *id)
{
	char *name = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(runtimes) && !name; i++) {
		const char *file = runtimes[i].file;
		const char *text = proc_read(reader, FILE_LIMIT, "%s%s%s", runtimes[i].folder,
					     file ? id : "", file ? file : "");
		json_t *json = text ? json_loads(text, JSON_DECODE_INT_AS_REAL, NULL) : NULL;

		name = runtimes[i].name(json, id);
		json_decref(json);
	}
	return name ? name : xstrndup(id, SHORT_ID_LENGTH);
}

/* The id stands alone, or is wrapped as in "docker-ID.scope" and "pod.slice:cri-containerd:ID". */
char *container_name(struct proc_reader *reader, const char *part)
{
	const char *lxc = after_prefix(part, "lxc.payload.");
	char id[ID_LENGTH + 1] = "";

	if (lxc)
		return xstrdup(lxc);
	if (strstr(part, "-conmon-"))
		return NULL;
	while (*part) {
		size_t length = strspn(part, "0123456789abcdef");

		if (length == ID_LENGTH)
			return name_by_id(reader, memcpy(id, part, ID_LENGTH));
		part += length ? length : 1;
	}
	return NULL;
}
