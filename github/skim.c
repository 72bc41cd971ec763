/* Most of what GitHub sends is never read, and jansson spends 30 ns on each byte of it. This checks
 * the grammar and drops those parts unparsed. It decodes nothing: jansson reads what is left. */
#include "github/private.h"

enum {
    DEEPEST = 64
};

/* Each `take_` function moves past its part and copies it to `out`, unless that is NULL. */
typedef struct {
    const char *at;
    const char *end;
    const char *fields;
} Skim;

static bool take_value(Skim *skim, GString *out, int depth);

static bool pass(Skim *skim, char wanted)
{
    bool is_there = skim->at < skim->end && *skim->at == wanted;
    skim->at += is_there;
    return is_there;
}

static void pass_space(Skim *skim)
{
    while (pass(skim, ' ') || pass(skim, '\n') || pass(skim, '\r') || pass(skim, '\t'))
        continue;
}

static bool pass_mark(Skim *skim, char mark)
{
    pass_space(skim);
    return pass(skim, mark);
}

static bool pass_word(Skim *skim, const char *word)
{
    size_t length = strlen(word);
    bool is_there = (size_t)(skim->end - skim->at) >= length && !memcmp(skim->at, word, length);
    skim->at += is_there ? length : 0;
    return is_there;
}

static bool pass_digits(Skim *skim)
{
    const char *start = skim->at;
    while (skim->at < skim->end && g_ascii_isdigit(*skim->at))
        skim->at++;
    return skim->at > start;
}

static bool pass_number(Skim *skim)
{
    pass(skim, '-');
    if (!(pass(skim, '0') || pass_digits(skim)) || (pass(skim, '.') && !pass_digits(skim)))
        return false;
    if (!pass(skim, 'e') && !pass(skim, 'E'))
        return true;
    if (!pass(skim, '+'))
        pass(skim, '-');
    return pass_digits(skim);
}

static bool pass_escape(Skim *skim)
{
    if (!pass(skim, 'u'))
        return skim->at < skim->end && *skim->at && strchr("\"\\/bfnrt", *skim->at++);
    for (int i = 0; i < 4; i++)
        if (skim->at == skim->end || !g_ascii_isxdigit(*skim->at++))
            return false;
    return true;
}

/* From behind the opening quote. */
static bool pass_string(Skim *skim)
{
    do {
        const char *at = skim->at;
        while (at < skim->end && (unsigned char)*at >= ' ' && *at != '"' && *at != '\\')
            at++;
        skim->at = at;
        if (pass(skim, '"'))
            return true;
    } while (pass(skim, '\\') && pass_escape(skim));
    return false;
}

/* A name with an escape could spell anything. */
static bool may_be_wanted(const char *fields, const char *name, size_t length)
{
    if (!length || memchr(name, '\\', length))
        return length > 0;
    for (const char *at = fields; (at = strchr(at, *name)); at++)
        if ((at == fields || strchr(" .", at[-1])) && strncmp(at, name, length) == 0 &&
            strchr(" .", at[length]))
            return true;
    return false;
}

static void put(GString *out, char mark)
{
    if (out)
        g_string_append_c(out, mark);
}

static void put_comma_unless_first(GString *out)
{
    if (out && !strchr("[{", out->str[out->len - 1]))
        put(out, ',');
}

static bool take_member(Skim *skim, GString *out, int depth)
{
    if (!pass_mark(skim, '"'))
        return false;
    const char *name = skim->at;
    if (!pass_string(skim))
        return false;
    size_t length = (size_t)(skim->at - name) - 1;
    if (out && may_be_wanted(skim->fields, name, length)) {
        put_comma_unless_first(out);
        g_string_append_len(out, name - 1, (gssize)length + 2);
        put(out, ':');
    } else {
        out = NULL;
    }
    return pass_mark(skim, ':') && take_value(skim, out, depth);
}

static bool take_item(Skim *skim, GString *out, int depth)
{
    put_comma_unless_first(out);
    return take_value(skim, out, depth);
}

/* From behind the first of `brackets`. */
static bool take_container(Skim *skim, GString *out, int depth, const char *brackets,
                           bool (*take_part)(Skim *, GString *, int))
{
    put(out, brackets[0]);
    if (!pass_mark(skim, brackets[1])) {
        do {
            if (depth == DEEPEST || !take_part(skim, out, depth + 1))
                return false;
        } while (pass_mark(skim, ','));
        if (!pass(skim, brackets[1]))
            return false;
    }
    put(out, brackets[1]);
    return true;
}

static bool take_value(Skim *skim, GString *out, int depth)
{
    if (pass_mark(skim, '{'))
        return take_container(skim, out, depth, "{}", take_member);
    if (pass(skim, '['))
        return take_container(skim, out, depth, "[]", take_item);
    const char *start = skim->at;
    bool is_good = pass(skim, '"') ? pass_string(skim)
                                   : pass_word(skim, "null") || pass_word(skim, "true") ||
                                         pass_word(skim, "false") || pass_number(skim);
    if (is_good && out)
        g_string_append_len(out, start, skim->at - start);
    return is_good;
}

GString *github_skim(const char *bytes, size_t size, const char *fields)
{
    Skim skim = { bytes, bytes + size, fields };
    g_autoptr(GString) out = g_string_new(NULL);
    if (!size || !g_utf8_validate_len(bytes, size, NULL) || !take_value(&skim, out, 0))
        return NULL;
    pass_space(&skim);
    return skim.at == skim.end ? g_steal_pointer(&out) : NULL;
}
