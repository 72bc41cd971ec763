#include "bot/web/assets.h"

#include <glib.h>

/* Defines `name` as the file's text. The Makefile rebuilds this object when a page changes. */
#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"bot/web/pages/" file "\"\n"                \
            ".byte 0\n"                                                                            \
            ".popsection");                                                                        \
    extern const char name[] __attribute__((visibility("hidden")))

EMBED(page_index, "index.html");
EMBED(page_style, "style.css");
EMBED(page_icon, "icon.svg");
EMBED(page_address, "address.js");
EMBED(page_api, "api.js");
EMBED(page_app, "app.js");
EMBED(page_branches, "branches.js");
EMBED(page_dom, "dom.js");
EMBED(page_jobs, "jobs.js");
EMBED(page_merges, "merges.js");
EMBED(page_notices, "notices.js");
EMBED(page_parts, "parts.js");
EMBED(page_pulls, "pulls.js");
EMBED(page_queue, "queue.js");
EMBED(page_run, "run.js");
EMBED(page_run_breakdown, "run_breakdown.js");
EMBED(page_run_jobs, "run_jobs.js");
EMBED(page_run_next, "run_next.js");
EMBED(page_run_timeline, "run_timeline.js");
EMBED(page_words, "words.js");

#define SCRIPT "text/javascript; charset=utf-8"

const Asset *asset_find(const char *path)
{
    static const Asset assets[] = {
        { "/", "text/html; charset=utf-8", page_index },
        { "/style.css", "text/css; charset=utf-8", page_style },
        { "/icon.svg", "image/svg+xml", page_icon },
        { "/address.js", SCRIPT, page_address },
        { "/api.js", SCRIPT, page_api },
        { "/app.js", SCRIPT, page_app },
        { "/branches.js", SCRIPT, page_branches },
        { "/dom.js", SCRIPT, page_dom },
        { "/jobs.js", SCRIPT, page_jobs },
        { "/merges.js", SCRIPT, page_merges },
        { "/notices.js", SCRIPT, page_notices },
        { "/parts.js", SCRIPT, page_parts },
        { "/pulls.js", SCRIPT, page_pulls },
        { "/queue.js", SCRIPT, page_queue },
        { "/run.js", SCRIPT, page_run },
        { "/run_breakdown.js", SCRIPT, page_run_breakdown },
        { "/run_jobs.js", SCRIPT, page_run_jobs },
        { "/run_next.js", SCRIPT, page_run_next },
        { "/run_timeline.js", SCRIPT, page_run_timeline },
        { "/words.js", SCRIPT, page_words },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(assets); i++)
        if (g_str_equal(assets[i].path, path))
            return &assets[i];
    return NULL;
}
