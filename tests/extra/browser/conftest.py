import pytest
from chromium import Browser


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.driver.quit()


@pytest.fixture
def browser(chromium, idle_bot):
    """Leaves the page before the bot stops."""
    chromium.emulate()
    yield chromium
    chromium.driver.get("about:blank")
    assert chromium.errors() == []
