"""`autotester check` against a real Gitea."""


def test_check_reads_a_gitea_repository(gitea_bot):
    result = gitea_bot.run("check")
    assert result.returncode == 0, result.stdout
    for words in ["signed in as autotester", "can write", "git can fetch", "it is active",
                  "has no label", "0 problems, 1 warning"]:
        assert words in result.stdout, result.stdout
