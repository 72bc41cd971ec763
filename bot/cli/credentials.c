/* Reading the secrets and certificates that a configuration refers to. */
#include <errno.h>
#include <openssl/x509_vfy.h>
#include <stdio.h>
#include <unistd.h>

#include "bot/cli/cli.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509_STORE, X509_STORE_free)

static bool check_ca_file(const Config *config, const char *section, const char *path)
{
    if (!path)
        return true;
    g_autoptr(X509_STORE) store = X509_STORE_new();
    if (access(path, R_OK) != 0)
        fprintf(stderr,
                "%s: %s.ca_file: %s cannot be read (%s); check the path and its permissions\n",
                config->path, section, path, g_strerror(errno));
    else if (!X509_STORE_load_file(store, path))
        fprintf(stderr,
                "%s: %s.ca_file: %s holds no valid certificate; give a file in PEM format\n",
                config->path, section, path);
    else
        return true;
    return false;
}

bool cli_read_secrets_and_ca_files(Config *config)
{
    g_autoptr(GError) error = NULL;
    bool fine = config_read_secrets(config, &error);
    if (!fine)
        fprintf(stderr, "%s\n", error->message);
    fine &= check_ca_file(config, "github", config->github.route.ca_file);
    LIST_EACH (const ServerConfig, server, config->servers) {
        g_autofree char *section = g_strconcat("jenkins.", server->name, NULL);
        fine &= check_ca_file(config, section, server->route.ca_file);
    }
    return fine;
}

bool cli_read_database(Config *config)
{
    g_autoptr(GError) error = NULL;
    if (!config_read_database(config, &error))
        fprintf(stderr, "%s\n", error->message);
    return !error;
}
