/* How roles are spread over replicas. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "bot/policy/roster.h"

enum {
    NOW_MS = 5000
};

/* Names are single letters here: "wxy" is three roles. */
static List *letters(Pool *pool, const char *text)
{
    List *list = pool_list(pool);
    for (; *text; text++)
        list_add(list, pool_printf(pool, "%c", *text));
    return list;
}

static Roster empty(Pool *pool)
{
    return (Roster){ NOW_MS, pool_list(pool), pool_list(pool) };
}

static void join(Pool *pool, const Roster *roster, const char *name, const char *offers)
{
    Replica replica = { name, letters(pool, offers) };
    list_add(roster->replicas, POOL_COPY(pool, &replica));
}

static void hold(Pool *pool, const Roster *roster, const char *name, const char *roles,
                 int64_t term)
{
    List *names = letters(pool, roles);
    LIST_EACH (const char, role, names) {
        Holding holding = { role, name, term };
        list_add(roster->holdings, POOL_COPY(pool, &holding));
    }
}

static const char *held(Pool *pool, const Roster *roster, const char *name)
{
    return list_join(pool, roster_roles_of(pool, roster, name), "");
}

static const char *surplus(Pool *pool, const Roster *roster, const char *me, const char *idle)
{
    return list_join(pool, roster_surplus(pool, roster, me, letters(pool, idle)), "");
}

static void new_roles_are_dealt_out_evenly_and_then_stay(G_GNUC_UNUSED void **state)
{
    g_autoptr(Pool) pool = pool_new();
    Roster roster = empty(pool);
    join(pool, &roster, "A", "vwxyz");
    join(pool, &roster, "B", "vwxyz");
    assert_int_equal(roster_fill(pool, &roster, "B", NULL)->len, 5);
    assert_string_equal(held(pool, &roster, "A"), "vxz");
    assert_string_equal(held(pool, &roster, "B"), "wy");
    assert_int_equal(roster_fill(pool, &roster, "A", NULL)->len, 0);
    assert_string_equal(surplus(pool, &roster, "A", "vxz"), "");
}

static void a_dead_replicas_roles_pass_on_in_a_later_term(G_GNUC_UNUSED void **state)
{
    g_autoptr(Pool) pool = pool_new();
    Roster roster = empty(pool);
    join(pool, &roster, "A", "xyz");
    hold(pool, &roster, "A", "x", 1);
    hold(pool, &roster, "dead", "y", 1);
    hold(pool, &roster, "dead", "z", NOW_MS + 100); /* The clock has been set back since. */
    assert_int_equal(roster_fill(pool, &roster, "A", NULL)->len, 2);
    assert_string_equal(held(pool, &roster, "A"), "xyz");
    const int64_t terms[] = { 1, NOW_MS, NOW_MS + 101 };
    for (guint i = 0; i < G_N_ELEMENTS(terms); i++)
        assert_int_equal(((Holding *)list_at(roster.holdings, i))->term, terms[i]);
}

static void a_role_goes_only_to_one_that_offers_it(G_GNUC_UNUSED void **state)
{
    g_autoptr(Pool) pool = pool_new();
    Roster roster = empty(pool);
    join(pool, &roster, "A", "");
    join(pool, &roster, "B", "xy");
    hold(pool, &roster, "dead", "z", 1);
    const Holding *orphan = list_at(roster_fill(pool, &roster, "A", NULL), 0);
    assert_string_equal(orphan->role, "z");
    assert_null(orphan->holder);
    assert_false(roster_has_role(&roster, "z"));
    assert_true(roster_has_role(&roster, "x"));
    assert_string_equal(held(pool, &roster, "B"), "xy");
    assert_string_equal(surplus(pool, &roster, "B", "xy"), "");
}

static void newcomers_get_their_share_of_the_idle_roles(G_GNUC_UNUSED void **state)
{
    g_autoptr(Pool) pool = pool_new();
    Roster roster = empty(pool);
    join(pool, &roster, "A", "uvwxyz");
    join(pool, &roster, "B", "uvwxyz");
    join(pool, &roster, "C", "uvwxyz");
    hold(pool, &roster, "A", "uvwxyz", 1);
    assert_string_equal(surplus(pool, &roster, "A", "z"), "z");
    assert_string_equal(surplus(pool, &roster, "A", "uvwxyz"), "uvwx");
    assert_string_equal(surplus(pool, &roster, "dead", "uvwxyz"), "");

    assert_int_equal(roster_fill(pool, &roster, "B", letters(pool, "uvwx"))->len, 0);
    assert_int_equal(roster_fill(pool, &roster, "A", letters(pool, "uvwx"))->len, 4);
    assert_string_equal(held(pool, &roster, "A"), "yz");
    assert_string_equal(held(pool, &roster, "B"), "uw");
    assert_string_equal(held(pool, &roster, "C"), "vx");
}

static void a_repository_is_one_role_however_it_is_spelt(G_GNUC_UNUSED void **state)
{
    g_autoptr(Pool) pool = pool_new();
    assert_string_equal(role_of_repo(pool, "Owner/Name"), role_of_repo(pool, "owner/name"));
    assert_string_not_equal(role_of_server(pool, ROLE_WRITER), ROLE_WRITER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(new_roles_are_dealt_out_evenly_and_then_stay),
        cmocka_unit_test(a_dead_replicas_roles_pass_on_in_a_later_term),
        cmocka_unit_test(a_role_goes_only_to_one_that_offers_it),
        cmocka_unit_test(newcomers_get_their_share_of_the_idle_roles),
        cmocka_unit_test(a_repository_is_one_role_however_it_is_spelt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
