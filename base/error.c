#include "base/error.h"

GQuark error_quark(void)
{
    return g_quark_from_static_string("autotester");
}

bool error_set(GError **error, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(AT_ERROR, (int)code, format, arguments));
    va_end(arguments);
    return false;
}

bool error_is(const GError *error, ErrorCode code)
{
    return g_error_matches(error, AT_ERROR, (int)code);
}

bool error_is_final(const GError *error)
{
    return error_is(error, ERROR_NOT_FOUND) || error_is(error, ERROR_DENIED) ||
           error_is(error, ERROR_REFUSED);
}
