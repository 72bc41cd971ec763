/* Building GitHub's URLs, and deciding which of those that it sends may be followed. */
#include "github/private.h"

const char *github_segment(Pool *pool, const char *text)
{
    /* Left as they are, these two would name another resource. */
    if (strcmp(text, ".") == 0)
        return "%2E";
    if (strcmp(text, "..") == 0)
        return "%2E%2E";
    return http_escape(pool, text);
}

const char *github_repo_path(Pool *pool, const char *repo, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *rest = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    const char *slash = strchrnul(repo, '/');
    g_autofree char *owner = g_strndup(repo, slash - repo);
    return pool_printf(pool, "/repos/%s/%s%s", github_segment(pool, owner),
                       github_segment(pool, *slash ? slash + 1 : ""), rest);
}

const char *github_url_follow(Pool *pool, const char *url, const char *reference)
{
    const GUriFlags flags = G_URI_FLAGS_ENCODED | G_URI_FLAGS_SCHEME_NORMALIZE;
    g_autoptr(GUri) from = g_uri_parse(url, flags, NULL);
    g_autoptr(GUri) to = from ? g_uri_parse_relative(from, reference, flags, NULL) : NULL;
    if (!to || !g_uri_get_host(from) || !g_uri_get_host(to) || g_uri_get_userinfo(to))
        return NULL;
    bool same_origin = strcmp(g_uri_get_scheme(from), g_uri_get_scheme(to)) == 0 &&
                       g_ascii_strcasecmp(g_uri_get_host(from), g_uri_get_host(to)) == 0 &&
                       g_uri_get_port(from) == g_uri_get_port(to);
    return same_origin ? pool_take(pool, g_uri_to_string(to)) : NULL;
}

const char *github_link_next(Pool *pool, const char *header)
{
    if (!header)
        return NULL;
    g_autoptr(GRegex) next = g_regex_new(
        "<([^<>]*)>[^<]*?;\\s*rel\\s*=\\s*(\"([^\"<]*\\s)?next[\\s\"]|next\\s*([;,]|$))",
        G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(next, header, 0, &match))
        return NULL;
    return pool_take(pool, g_match_info_fetch(match, 1));
}
