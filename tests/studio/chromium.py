"""Real Chromium, and the gestures of a user of the studio."""

import shutil
from functools import partial

import server
from selenium import webdriver
from selenium.common.exceptions import NoSuchElementException, StaleElementReferenceException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement

eventually = partial(
    server.eventually, passing=(NoSuchElementException, StaleElementReferenceException)
)


class Browser(webdriver.Chrome):
    """It can reach nothing but loopback, so whatever works in it works offline."""

    def __init__(self) -> None:
        options = webdriver.ChromeOptions()
        for option in (
            "--headless=new",
            "--no-sandbox",  # Which cannot be had as root in a container.
            "--disable-dev-shm-usage",
            "--disable-gpu",
            "--disable-background-networking",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--window-size=1500,1000",
        ):
            options.add_argument(option)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        super().__init__(service=Service(shutil.which("chromedriver") or ""), options=options)

    def visit(self, host: server.Server) -> None:
        self.get(f"{host.url}/#token={host.token}")
        self.one(".library")

    def all(self, selector: str) -> list[WebElement]:
        return self.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector: str) -> WebElement:
        return eventually(lambda: self.find_element(By.CSS_SELECTOR, selector))

    def text(self, selector: str) -> str:
        return " ".join(each.get_property("textContent") for each in self.all(selector))

    def press(self, label: str) -> None:
        path = f"//button[normalize-space() = '{label}' or @aria-label = '{label}']"
        eventually(lambda: self.find_element(By.XPATH, path)).click()

    def fill(self, label: str, text: str) -> None:
        field = self.one(f"[aria-label='{label}']")
        field.send_keys(Keys.CONTROL, "a")
        field.send_keys(text, Keys.ENTER)

    def drag(self, source: WebElement, target: WebElement, x: int = 0, y: int = 0) -> None:
        """To that offset from the target's centre."""
        actions = ActionChains(self, duration=0).click_and_hold(source).move_by_offset(8, 8)
        actions.move_to_element_with_offset(target, x, y).release().perform()

    def open_model(self, name: str) -> None:
        self.one(f"[aria-label=Open] [value='{name}']").click()
        self.one(".object")

    def await_state(self, state: str) -> None:
        self.one(f".clock[data-state={state}]")
