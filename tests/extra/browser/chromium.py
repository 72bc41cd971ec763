"""Headless Chromium, driven through Selenium."""

import os
import shutil
from pathlib import Path
from typing import Any, Callable

from selenium import webdriver
from selenium.webdriver.chrome.service import Service

from fakes.waiting import wait_for

PHONE = 375
AXE = Path(__file__).parents[3] / "node_modules/axe-core/axe.min.js"
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update", "--no-proxy-server",
         "--disable-dev-shm-usage", "--hide-scrollbars"]


def program(name: str) -> str:
    path = shutil.which(name)
    assert path, f"{name} is missing: run tests/extra/browser/prepare"
    return path


class Browser:
    """Each look at the page is one script, since the page redraws itself at any moment."""

    def __init__(self, profile: Path) -> None:
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium")
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        for flag in *FLAGS, *as_root, f"--user-data-dir={profile}":
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        self.driver = webdriver.Chrome(service=Service(program("chromedriver")), options=options)

    def emulate(self, width: int = 1280, height: int = 900, scheme: str = "light") -> None:
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": height, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def run(self, script: str, *arguments: Any) -> Any:
        return self.driver.execute_script(script, *arguments)

    def open(self, url: str, expecting: str) -> None:
        self.driver.get("about:blank")
        self.driver.get(url)
        self.wait_for_text(expecting)

    def texts(self, selector: str) -> list[str]:
        return self.run("return [...document.querySelectorAll(arguments[0])]"
                        ".map((element) => element.textContent)", selector)

    def wait_for(self, condition: Callable[[], object], what: str) -> None:
        wait_for(condition, lambda: f"{what} in {self.texts('body')[0][:3000]!r}; {self.errors()}")

    def wait_for_text(self, text: str) -> None:
        self.wait_for(lambda: text in self.texts("body")[0], repr(text))

    def click(self, selector: str, text: str) -> None:
        self.run("[...document.querySelectorAll(arguments[0])]"
                 ".find((element) => element.textContent.includes(arguments[1])).click()",
                 selector, text)

    def type(self, text: str) -> None:
        self.driver.find_element("id", "search").send_keys(text)

    def focused(self) -> str:
        return self.run("return document.activeElement.textContent")

    def in_view(self, selector: str) -> str:
        """The element's text if all of it is on the screen, and else ""."""
        return self.run("const element = document.querySelector(arguments[0]);"
                        "const { top, bottom, height } = element.getBoundingClientRect();"
                        "return height && top >= 0 && bottom <= innerHeight"
                        " ? element.textContent : ''", selector)

    def barriers(self) -> list[str]:
        """What axe-core finds in the way of accessibility, such as low contrast."""
        self.run(AXE.read_text())
        return self.driver.execute_async_script(
            "axe.run().then(({ violations }) => arguments[0](violations.flatMap("
            "({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`))))")

    def overflows(self) -> bool:
        return self.run("return document.documentElement.scrollWidth > innerWidth")

    def errors(self) -> list[str]:
        """Since the last call: exceptions, failed requests and breaches of the page's policy."""
        return [entry["message"] for entry in self.driver.get_log("browser")]
