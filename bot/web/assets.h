/* The files of bot/web/pages, built into the program. Private to bot/web. */
#pragma once

typedef struct {
    const char *path;
    const char *type;
    const char *text;
} Asset;

/* NULL if there is none at this path. */
const Asset *asset_find(const char *path);
