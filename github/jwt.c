/* The JSON Web Token with which an App proves who it is. */
#include <openssl/err.h>
#include <openssl/pem.h>

#include "github/private.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(BIO, BIO_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_PKEY, EVP_PKEY_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EVP_MD_CTX, EVP_MD_CTX_free)

/* GitHub allows 10 minutes; a minute on either side is for clocks that differ. */
enum {
    BACKDATED_S = 60,
    LIFE_S = 9 * 60,
};

static const char *base64url(Pool *pool, const void *bytes, size_t size)
{
    char *text = g_base64_encode(bytes, size);
    text[strcspn(text, "=")] = '\0';
    return pool_take(pool, g_strdelimit(g_strdelimit(text, "+", '-'), "/", '_'));
}

static const char *signature_of(Pool *pool, const char *pem, const char *text)
{
    char no_passphrase[] = ""; /* With NULL, an encrypted key would prompt on the terminal. */
    g_autoptr(BIO) source = BIO_new_mem_buf(pem, -1);
    g_autoptr(EVP_PKEY) key = PEM_read_bio_PrivateKey(source, NULL, NULL, no_passphrase);
    if (!key || !EVP_PKEY_is_a(key, "RSA"))
        return NULL;

    size_t size = (size_t)EVP_PKEY_get_size(key);
    g_autofree unsigned char *signature = g_malloc(size);
    g_autoptr(EVP_MD_CTX) context = EVP_MD_CTX_new();
    if (EVP_DigestSignInit(context, NULL, EVP_sha256(), NULL, key) != 1 ||
        EVP_DigestSign(context, signature, &size, (const unsigned char *)text, strlen(text)) != 1)
        return NULL;
    return base64url(pool, signature, size);
}

const char *github_jwt(Pool *pool, const char *app_id, const char *key, int64_t now_s,
                       GError **error)
{
    static const char header[] = "{\"alg\":\"RS256\",\"typ\":\"JWT\"}";
    gint64 number = 0;
    bool is_number = g_ascii_string_to_signed(app_id, 10, 1, INT64_MAX, &number, NULL);
    g_autoptr(json_t) claims = json_pack("{sIsIso}", "iat", (json_int_t)now_s - BACKDATED_S, "exp",
                                         (json_int_t)now_s + LIFE_S, "iss",
                                         is_number ? json_integer(number) : json_string(app_id));
    const char *payload = json_print(pool, claims);
    const char *text = pool_printf(pool, "%s.%s", base64url(pool, header, strlen(header)),
                                   base64url(pool, payload, strlen(payload)));
    const char *signature = signature_of(pool, key, text);
    if (signature)
        return pool_printf(pool, "%s.%s", text, signature);
    ERR_clear_error(); /* Or this thread's next TLS call would find it. */
    error_set(error, ERROR_INVALID,
              "github.app.key is not an RSA private key; use the .pem file as GitHub gave it");
    return NULL;
}
