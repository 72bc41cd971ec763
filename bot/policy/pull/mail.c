#include "bot/policy/pull/mail.h"

#include <glib.h>
#include <string.h>

enum {
    SEARCHED_LINES = 1000,           /* All that follows them may be mail. */
    SEARCHED_BYTES_OF_A_LINE = 1000, /* At each of its ends. */
    LINES_IN_A_HEADER = 12,
};

typedef enum {
    SHAPE_ADDRESS,
    SHAPE_DATE, /* With a time of day. */
    SHAPE_YEAR,
    SHAPE_FIELD,       /* "From: ...", "**Von:** ...", "发件人：...", "| From | ... |" */
    SHAPE_SUBJECT,     /* "Objet : Re: ...", or one that names a repository or a pull request. */
    SHAPE_ATTRIBUTION, /* "On Monday, someone wrote:" */
    SHAPE_BANNER,      /* "-----Original Message-----" */
    SHAPE_OPENING,     /* What GitHub puts above a comment in the mail that it sends, */
    SHAPE_FOOTER,      /* and what it puts under it. */
    SHAPE_MARKED,      /* A quote that Markdown knows of. */
    SHAPE_FENCE,
    SHAPE_COUNT,  /* Of those with a pattern. */
    SHAPE_HIDDEN, /* An address as GitHub shows it in mail, and only there. */
} Shape;

static const char *const patterns[SHAPE_COUNT] = {
    [SHAPE_ADDRESS] = "[\\w*]@([\\w*-]++\\.)++[\\pL*]",
    [SHAPE_DATE] =
        "\\d[:：.h]\\d\\d.*\\b(19|20)\\d\\d(?!\\d)|(?<!\\d)(19|20)\\d\\d(?!\\d).*\\d[:：.h]"
        "\\d\\d|\\d[/.-]\\d\\d?[/.-]\\d.*\\d:\\d\\d",
    [SHAPE_YEAR] = "(?<![0-9A-Za-z])20\\d\\d(?![0-9]|\\.\\d)",
    [SHAPE_FIELD] = "^[\\s\\p{Cf}*_]*+\\pL[\\pL\\pM\\p{Cf}\\h.'-]{0,30}[*_]*+[:：](?!//)"
                    "|^\\|\\h*+\\pL[\\pL\\pM\\h]{0,30}\\|",
    [SHAPE_SUBJECT] =
        "[:：][\\h*_]*+(\\pL{1,4}\\h?[:：]\\h|\\[\\S+/\\S+\\])|\\((PR )?#\\d++\\)\\s*+$",
    [SHAPE_ATTRIBUTION] = "[:：][\\s\\p{Cf}*_]*+$",
    [SHAPE_BANNER] = "^\\s*+[-_=]{3,}+\\h*+[^-_=|\\s].*[-_=]{3}\\s*+$",
    [SHAPE_OPENING] = " left a comment \\(\\S+#\\d++\\)",
    [SHAPE_FOOTER] =
        "/notifications/unsubscribe|(^|[.>] ?)Message ID: |Reply to this email directly",
    [SHAPE_MARKED] = "^ {0,3}>",
    [SHAPE_FENCE] = "^ {0,3}(```++[^`]*+$|~~~)",
};

typedef struct {
    size_t start;
    unsigned shapes; /* A bit for each Shape. */
} Line;

static bool has(unsigned shapes, Shape shape)
{
    return shapes & 1U << shape;
}

static unsigned shapes_of(const char *text, size_t size)
{
    static GRegex *regexes[SHAPE_COUNT];
    static gsize are_compiled;
    if (g_once_init_enter(&are_compiled)) {
        for (int shape = 0; shape < SHAPE_COUNT; shape++)
            regexes[shape] = g_regex_new(patterns[shape], 0, 0, NULL);
        g_once_init_leave(&are_compiled, 1);
    }
    /* Some programs glue their header to the end of the reply. */
    size_t head = MIN(size, SEARCHED_BYTES_OF_A_LINE);
    size_t tail = MIN(size - head, SEARCHED_BYTES_OF_A_LINE);
    g_autofree char *ends =
        g_strdup_printf("%.*s%.*s", (int)head, text, (int)tail, text + size - tail);
    g_autofree char *line = g_utf8_make_valid(ends, -1);
    unsigned shapes = (unsigned)!!g_strstr_len(text, (gssize)size, "***@***.***") << SHAPE_HIDDEN;
    for (int shape = 0; shape < SHAPE_COUNT; shape++)
        shapes |= (unsigned)g_regex_match(regexes[shape], line, 0, NULL) << shape;
    return shapes;
}

/* Without the blank ones, which some programs put between the fields. */
static GArray *lines_of(const char *comment)
{
    GArray *lines = g_array_new(TRUE, FALSE, sizeof(Line)); /* It ends in one with no shape. */
    for (const char *at = comment; *at && lines->len <= SEARCHED_LINES; at += strspn(at, "\r\n")) {
        size_t size = strcspn(at, "\r\n");
        if (strspn(at, " \t") < size) {
            Line line = { (size_t)(at - comment), shapes_of(at, size) };
            g_array_append_val(lines, line);
        }
        at += size;
    }
    return lines;
}

typedef enum {
    MAIL_NO,
    MAIL_PERHAPS,
    MAIL_YES,
} Likeness;

/* Fields, one of which has an address, a date or a subject. A long field may take a second line. */
static Likeness is_header(const Line *line, guint count)
{
    unsigned shapes = 0;
    int fields = 0;
    for (guint i = 0; i < MIN(count, LINES_IN_A_HEADER); i++) {
        bool is_field = has(line[i].shapes, SHAPE_FIELD);
        if (!is_field && (!i || !has(line[i + 1].shapes, SHAPE_FIELD)))
            break;
        fields += is_field;
        shapes |= line[i].shapes;
    }
    bool has_address = has(shapes, SHAPE_ADDRESS);
    bool has_detail =
        has(shapes, SHAPE_HIDDEN) || has(shapes, SHAPE_DATE) || has(shapes, SHAPE_SUBJECT);
    if (fields >= 3 && has_address && has_detail)
        return MAIL_YES;
    if (fields >= 3 && has(shapes, SHAPE_YEAR))
        return MAIL_PERHAPS;
    return fields >= 2 && (has_address || has_detail) ? MAIL_PERHAPS : MAIL_NO;
}

/* Whether `>` marks the mail under this line down to its footer, so that Markdown sees where it
 * ends. Otherwise the `>` may be part of an unmarked mail. */
static bool heads_marked_mail(const Line *line)
{
    line += has(line[1].shapes, SHAPE_ATTRIBUTION) && !has(line[1].shapes, SHAPE_MARKED);
    while (has((++line)->shapes, SHAPE_MARKED))
        if (has(line->shapes, SHAPE_FOOTER))
            return true;
    return false;
}

/* It may have been broken over two lines. */
static Likeness is_attribution(const Line *line, unsigned shapes_before)
{
    unsigned shapes = line->shapes | (has(shapes_before, SHAPE_MARKED) ? 0 : shapes_before);
    bool has_address = has(shapes, SHAPE_ADDRESS), has_date = has(shapes, SHAPE_DATE);
    if (heads_marked_mail(line))
        return MAIL_NO;
    if (has(line[1].shapes, SHAPE_MARKED))
        return has_address ? MAIL_PERHAPS : MAIL_NO;
    if (has(line->shapes, SHAPE_ATTRIBUTION) && (has_address || has_date))
        return has_address && has_date ? MAIL_YES : MAIL_PERHAPS;
    /* Some languages and programs end it with no colon. */
    bool is_dated = has(line->shapes, SHAPE_ADDRESS) && has(line->shapes, SHAPE_DATE);
    return is_dated || has(line->shapes, SHAPE_HIDDEN) ? MAIL_PERHAPS : MAIL_NO;
}

static Likeness begins_mail(const Line *lines, guint at, guint count)
{
    const Line *line = &lines[at];
    Likeness banner = has(line->shapes, SHAPE_BANNER) || has(line->shapes, SHAPE_OPENING)
                          ? MAIL_PERHAPS
                          : MAIL_NO;
    Likeness header = is_header(line, count - at);
    Likeness attribution = is_attribution(line, at ? line[-1].shapes : 0);
    return MAX(banner, MAX(header, attribution));
}

QuotedMail mail_find_quoted(const char *comment)
{
    g_autoptr(GArray) array = lines_of(comment);
    const Line *lines = (const Line *)array->data;
    QuotedMail mail = { array->len > SEARCHED_LINES ? lines[SEARCHED_LINES].start
                                                    : strlen(comment) };
    bool is_found = false, is_fenced = false;
    for (guint i = 0; i < array->len; i++) {
        if (has(lines[i].shapes, SHAPE_MARKED))
            continue;
        /* GitHub's mail is in here, and what looked like its header may be part of it. */
        if (has(lines[i].shapes, SHAPE_FOOTER))
            return (QuotedMail){ is_found ? MIN(mail.start, lines[1].start) : 0 };
        is_fenced ^= has(lines[i].shapes, SHAPE_FENCE);
        Likeness likeness = is_fenced ? MAIL_NO : begins_mail(lines, i, array->len);
        if (likeness != MAIL_NO && !is_found)
            mail.start = lines[i].start;
        is_found |= likeness != MAIL_NO;
        if (likeness == MAIL_YES)
            return (QuotedMail){ mail.start, true };
    }
    return mail;
}
