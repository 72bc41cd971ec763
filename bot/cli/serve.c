/* `autotester serve` */
#include <signal.h>

#include "base/log.h"
#include "bot/cli/cli.h"
#include "bot/engine/engine.h"
#include "bot/web/dashboard.h"
#include "bot/web/public.h"

static int serve(const Config *config, const sigset_t *signals)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Store) store = store_open(config->state_dir, &error);
    if (!store)
        return cli_fail(EXIT_FAILED, "%s", error->message);

    g_autoptr(Health) health = health_new();

    Site site = SITE_INIT(store, health, config);
    PublicWeb *web = public_web_start(&site, &error);
    if (!web)
        return cli_fail(EXIT_FAILED, "%s", error->message);
    Dashboard *dashboard = dashboard_start(&site, &error);
    if (!dashboard) {
        public_web_stop(web);
        return cli_fail(EXIT_FAILED, "%s", error->message);
    }
    Engine *engine = engine_start(config, store, health, false);

    int received = 0;
    while (sigwait(signals, &received) == 0 && received == SIGHUP)
        log_warning("SIGHUP ignored: restart to read the configuration again");
    log_info("stopping; builds go on, and are picked up at the next start");
    dashboard_stop(dashboard);
    public_web_stop(web);
    engine_stop(engine);
    return EXIT_FINE;
}

int cli_serve(int argc, char **argv)
{
    static const CliUsage usage = { .summary = "Runs the bot until SIGTERM." };
    if (!cli_parse(&usage, &argc, &argv))
        return EXIT_USAGE;

    /* Blocked before any thread exists, so that only sigwait gets them. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);

    g_autoptr(Config) config = cli_load_config();
    if (!config || !cli_read_secrets_and_ca_files(config))
        return EXIT_USAGE;
    return serve(config, &signals);
}
