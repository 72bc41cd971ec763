/* Patterns for branches and paths, which are compiled as they are read. */
#include <string.h>
#include <wctype.h>

#include "config/config.h"
#include "config/values.h"

enum {
    MAX_DOUBLE_STARS = 4
};

typedef enum {
    TOKEN_BYTE,
    TOKEN_ONE,     /* `?`: any byte but a slash. */
    TOKEN_SET,     /* `[a-z]`: one of its bytes, but no slash. */
    TOKEN_STAR,    /* Any number of bytes, but no slash. */
    TOKEN_ANY,     /* Any number of bytes. */
    TOKEN_FOLDERS, /* Any number of whole folders, each with its slash. */
} TokenKind;

typedef struct {
    uint16_t kind;
    uint16_t value; /* The byte, or the index of the set. */
} Token;

typedef struct {
    uint8_t bits[32];
} ByteSet;

typedef struct {
    bool is_negated;
    bool takes_name;   /* It takes a name that it matches whole. */
    bool takes_inside; /* It takes all that is inside a folder that it matches. */
    GArray *tokens;
    GArray *sets;
    const char *text;
} Pattern;

static void add_token(Pattern *pattern, TokenKind kind, guint value)
{
    g_array_append_vals(pattern->tokens, &(Token){ kind, value }, 1);
}

/* Reads one byte, which may be escaped. */
static guchar next_byte(const char **at)
{
    *at += **at == '\\' && (*at)[1];
    return *(*at)++;
}

/* `at` is past the `[`. Returns what follows the `]`. As in git, a malformed set takes nothing. */
static const char *compile_set(Pattern *pattern, const char *at)
{
    bool is_negated = *at == '!' || *at == '^', is_valid = true;
    ByteSet set = { 0 };
    for (const char *first = at += is_negated; *at && (at == first || *at != ']');) {
        const char *end = strchrnul(at, ']');
        guint low = 0, high = 127;
        wctype_t class = 0;
        if (g_str_has_prefix(at, "[:") && *end && end > at + 2 && end[-1] == ':') {
            g_autofree char *name = g_strndup(at + 2, end - at - 3);
            is_valid &= (class = wctype(name)) != 0;
            at = end + 1;
        } else {
            low = high = next_byte(&at);
            if (*at == '-' && at[1] && at[1] != ']') {
                at++;
                high = next_byte(&at);
            }
        }
        for (guint byte = low; byte <= MAX(low, high); byte++)
            set.bits[byte / 8] |= (!class || iswctype(byte, class)) << byte % 8;
    }
    for (size_t i = 0; i < sizeof set.bits; i++)
        set.bits[i] = !is_valid || !*at ? 0 : is_negated ? ~set.bits[i] : set.bits[i];
    add_token(pattern, TOKEN_SET, pattern->sets->len);
    g_array_append_val(pattern->sets, set);
    return at + (*at != '\0');
}

/* In a branch filter `**` crosses slashes anywhere; in .gitignore, only as a whole segment. */
static void compile(Pattern *pattern, const char *text, bool stars_always_cross)
{
    /* A backslash can only be last if it stood before a folder's slash. */
    for (const char *at = text; *at && !g_str_equal(at, "\\");) {
        size_t stars = strspn(at, "*");
        bool may_be_segment = stars > 1 && (at == text || at[-1] == '/');
        at += stars;
        if (may_be_segment && *at == '/') {
            add_token(pattern, TOKEN_FOLDERS, 0);
            at++;
        } else if (stars) {
            bool crosses =
                stars_always_cross ? stars > 1 : may_be_segment && g_str_has_prefix(at, "\\/");
            add_token(pattern, crosses ? TOKEN_ANY : TOKEN_STAR, 0);
        } else if (*at == '[') {
            at = compile_set(pattern, at + 1);
        } else {
            TokenKind kind = *at == '?' ? TOKEN_ONE : TOKEN_BYTE;
            add_token(pattern, kind, next_byte(&at));
        }
    }
}

static void compile_branch(Pattern *pattern, const char *text)
{
    pattern->takes_name = true;
    compile(pattern, text, true);
}

/* One line of a .gitignore file, past any `!`. */
static void compile_path(Pattern *pattern, const char *text)
{
    pattern->takes_inside = true;
    pattern->takes_name = !g_str_has_suffix(text, "/");
    g_autofree char *rule = g_strndup(text, strlen(text) - !pattern->takes_name);
    if (!strchr(rule, '/'))
        add_token(pattern, TOKEN_FOLDERS, 0);
    compile(pattern, rule + (*rule == '/'), false);
}

static bool token_takes_byte(const Pattern *pattern, Token token, guchar byte)
{
    if (token.kind == TOKEN_BYTE)
        return byte == token.value;
    return byte != '/' &&
           (token.kind == TOKEN_ONE ||
            g_array_index(pattern->sets, ByteSet, token.value).bits[byte / 8] >> byte % 8 & 1);
}

/* A match under way. Nothing is tried twice, so no name can make it slow. */
typedef struct {
    const char *name;
    size_t size;
    bool *ends;  /* Whether the tokens so far match the first n bytes of the name. */
    size_t last; /* The largest such n. */
} Match;

/* Adds one token, and returns whether any match is left. */
static bool advance(const Pattern *pattern, Token token, Match *match)
{
    const char *name = match->name;
    bool *ends = match->ends, any = false, ended_before = false;
    bool repeats =
        token.kind == TOKEN_STAR || token.kind == TOKEN_ANY || token.kind == TOKEN_FOLDERS;
    size_t reach = repeats ? match->size : MIN(match->last + 1, match->size);
    for (size_t n = 0; n <= reach; n++) {
        bool ended = ends[n];
        if (!repeats)
            ends[n] = ended_before && token_takes_byte(pattern, token, name[n - 1]);
        else if (token.kind == TOKEN_STAR)
            ends[n] |= any && ends[n - 1] && name[n - 1] != '/';
        else
            ends[n] |= any && (token.kind == TOKEN_ANY || name[n - 1] == '/');
        ended_before = ended;
        any |= ends[n];
        match->last = ends[n] ? n : match->last;
    }
    return any;
}

static bool pattern_takes(const Pattern *pattern, const char *name)
{
    size_t size = strlen(name);
    g_autofree bool *ends = g_new0(bool, size + 1);
    ends[0] = true;
    Match match = { name, size, ends };
    for (guint i = 0; i < pattern->tokens->len; i++)
        if (!advance(pattern, g_array_index(pattern->tokens, Token, i), &match))
            return false;
    for (size_t n = 0; pattern->takes_inside && n < size; n++)
        if (ends[n] && name[n] == '/')
            return true;
    return pattern->takes_name && ends[size];
}

bool config_covers_path(const List *patterns, const char *path)
{
    for (guint i = list_size(patterns); i-- > 0;) {
        const Pattern *pattern = list_at(patterns, i);
        if (pattern_takes(pattern, path))
            return !pattern->is_negated;
    }
    return list_size(patterns) == 0;
}

bool config_covers_branch(const List *patterns, const char *branch)
{
    return config_covers_path(patterns, branch); /* They differ only in how they were compiled. */
}

const char *config_pattern_text(const void *pattern)
{
    return ((const Pattern *)pattern)->text;
}

/* Each of these would match nothing, and so turn a job off without a word. */
static bool check_path_pattern(Reader *reader, const char *pattern, Position at)
{
    static const NameRule rules[] = {
        { ".{1,1024}", "keep it to 1024 characters" },
        { "(?!!?#|!!).*", "put a backslash before a # or ! that starts a file's name" },
        { "(?!!?/?$|! ).*", "name a file or folder, right after any !; \"**\" takes all" },
        { "(?!!?(.*/)?\\.\\.?(/|$)|.*//).*",
          "leave out ./, ../ and //; a leading / starts at the repository's root" },
        { "(?!.*(\\{.*,.*\\}|, )).*", "write one pattern to an item; {a,b} is not expanded" },
        { "([^\\\\]|\\\\[^A-Za-z0-9])*", "separate folders with /" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (!check_name(reader, &rules[i], "this path pattern", pattern, at))
            return false;
    return true;
}

static bool check_branch_pattern(Reader *reader, const char *pattern, Position at)
{
    static const NameRule rules[] = {
        { ".{1,255}", "keep it to 255 characters" },
        { "(?!!?refs/heads/).*", "leave out refs/heads/" },
        { "(?!.*(\\?|\\]\\+|\\*\\*\\*)).*", "use *, ** and [a-z]; ? and + do not repeat here" },
        { "!?(?!/)(?!.*//)([^][\\s~^:\\\\]|\\[[A-Za-z0-9._-]+\\])+(?<![/!,])",
          "write one branch name or pattern, such as release-*; several go in a list, [a, b]" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++)
        if (!check_name(reader, &rules[i], "this branch pattern", pattern, at))
            return false;
    g_auto(GStrv) pieces = g_strsplit(pattern, "**", -1);
    return g_strv_length(pieces) <= MAX_DOUBLE_STARS + 1 ||
           problem_at(reader->problems, at, "this branch pattern has more than %d `**`; use fewer",
                      MAX_DOUBLE_STARS);
}

typedef bool CheckPattern(Reader *reader, const char *pattern, Position at);
typedef void CompilePattern(Pattern *pattern, const char *text);

static GArray *array_of(Pool *pool, guint item_size)
{
    return pool_own(pool, g_array_new(FALSE, FALSE, item_size), (GDestroyNotify)g_array_unref);
}

static List *read_patterns(Reader *reader, const Field *field, const Node *node,
                           CheckPattern *check, CompilePattern *compile_text)
{
    List *patterns = pool_list(reader->pool);
    const List *items = reader_items(reader, node);
    guint negated = 0;
    LIST_EACH (const Node, item, items) {
        const char *text = reader_text(reader, field->name, item);
        if (!text || !check(reader, text, item->at))
            continue;
        Pattern pattern = { *text == '!', .tokens = array_of(reader->pool, sizeof(Token)),
                            .sets = array_of(reader->pool, sizeof(ByteSet)), .text = text };
        compile_text(&pattern, text + pattern.is_negated);
        list_add(patterns, POOL_COPY(reader->pool, &pattern));
        negated += pattern.is_negated;
    }
    if (negated && negated == list_size(items))
        problem_at(reader->problems, node->at,
                   "`%s` only excludes, so it takes nothing; put \"**\" first", field->name);
    return patterns;
}

void read_branch_patterns(Reader *reader, const Field *field, const Node *node, void *target)
{
    *(List **)target = read_patterns(reader, field, node, check_branch_pattern, compile_branch);
}

void read_path_patterns(Reader *reader, const Field *field, const Node *node, void *target)
{
    *(List **)target = read_patterns(reader, field, node, check_path_pattern, compile_path);
}

static bool check_job_pattern(Reader *reader, const char *pattern, Position at)
{
    static const NameRule rule = {
        "(?=.{1,255}$)(?!.*(\\*\\*\\*|//))!?[^][/:\\\\!][^][:\\\\]*(?<!/)",
        "write a Jenkins job's full name or a pattern with * and **, such as folder/**"
    };
    return check_name(reader, &rule, "this pattern", pattern, at);
}

/* As Java compares names without case, which Jenkins does. */
static char *fold_job_name(const char *name)
{
    GString *folded = g_string_new(NULL);
    for (const char *at = name; *at; at = g_utf8_next_char(at))
        g_string_append_unichar(folded, g_unichar_tolower(g_unichar_toupper(g_utf8_get_char(at))));
    return g_string_free(folded, FALSE);
}

/* What is ruled out may be a folder or a multibranch project, with jobs inside. */
static void compile_job(Pattern *pattern, const char *text)
{
    g_autofree char *folded = fold_job_name(text);
    compile_branch(pattern, folded);
    pattern->takes_inside = pattern->is_negated;
}

bool patterns_take_job(const List *patterns, const char *job)
{
    g_autofree char *folded = fold_job_name(job);
    return list_size(patterns) && config_covers_path(patterns, folded);
}

void read_job_patterns(Reader *reader, const Field *field, const Node *node, void *target)
{
    *(List **)target = read_patterns(reader, field, node, check_job_pattern, compile_job);
}
