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
EMBED(page_app, "app.js");
EMBED(page_parts, "parts.js");
EMBED(page_lists, "lists.js");
EMBED(page_run, "run.js");

#define SCRIPT "text/javascript; charset=utf-8"

const Asset *asset_find(const char *path)
{
    static const Asset assets[] = {
        { "/", "text/html; charset=utf-8", page_index },
        { "/style.css", "text/css; charset=utf-8", page_style },
        { "/icon.svg", "image/svg+xml", page_icon },
        { "/app.js", SCRIPT, page_app },
        { "/parts.js", SCRIPT, page_parts },
        { "/lists.js", SCRIPT, page_lists },
        { "/run.js", SCRIPT, page_run },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(assets); i++)
        if (g_str_equal(assets[i].path, path))
            return &assets[i];
    return NULL;
}
