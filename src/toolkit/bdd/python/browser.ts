/** uat_browser.py: starts and stops Chromium, and holds a scenario's tabs, frames and dialogs. */
export const BROWSER = String.raw`"""The browser of a scenario. Settings: BASE_URL, STORAGE_STATE, HEADED, UAT_BROWSER_PATH, UAT_TIMEOUT_MS."""

import atexit
import functools
import os
import re
import shutil
import time
from urllib.parse import unquote, urlsplit

from playwright.sync_api import Error, sync_playwright
from uat_elements import Element, loosely, single_spaced
from uat_steps import World

TIMEOUT_MS = int(os.environ.get("UAT_TIMEOUT_MS") or 10000)
PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "microsoft-edge")
STREAMS = ("eventsource", "websocket", "media")
STATUS = "performance.getEntriesByType('navigation')[0]?.responseStatus || 200"
NAVIGATING = re.compile("context was destroyed|detached|Cannot find context|Timeout|Failed to find frame", re.I)


@functools.lru_cache(maxsize=None)
def browser():
    """One browser serves the whole run. Each scenario has a session of its own in it."""
    playwright = sync_playwright().start()
    atexit.register(playwright.stop)
    path = os.environ.get("UAT_BROWSER_PATH") or next(filter(None, map(shutil.which, PROGRAMS)), None)
    started = playwright.chromium.launch(executable_path=path, headless=os.environ.get("HEADED", "") in ("", "0"))
    atexit.register(started.close)
    return started


def route(url):
    """An address without its origin and query."""
    parts = urlsplit(url)
    inner = "#" + parts.fragment.partition("?")[0] if parts.fragment[:1] in ("/", "!") else ""
    return unquote(parts.path.rstrip("/") + inner).rstrip("/")


class App(World):
    """The app under test. Playwright's own objects are page, and scope, which is the current frame."""

    def __init__(self):
        super().__init__()
        self.session = None
        self.start()

    def start(self, state=None):
        """A new session, with a saved sign-in. STORAGE_STATE takes the place of the one that a step names."""
        if self.session:
            self.close()
        self.session = browser().new_context(storage_state=os.environ.get("STORAGE_STATE") or state)
        self.session.set_default_timeout(TIMEOUT_MS)
        self.tabs, self.frames, self.downloads, self.requests = [], [], [], set()
        self.home = self.answer = self.dialog = self.surprise = None
        self.session.on("page", lambda page: self.tabs.append(page) or page.on("download", lambda one: self.downloads.append(one)))
        self.session.on("dialog", lambda dialog: self._answer(dialog))
        self.session.on("request", lambda request: request.resource_type in STREAMS or self.requests.add(request))
        for end in ("requestfinished", "requestfailed"):
            self.session.on(end, lambda request: self.requests.discard(request))
        self.page = self.session.new_page()

    def close(self):
        self.session.close()

    def after_step(self):
        assert self.surprise is None, f"A dialog opened that no step expected: {self.surprise!r}."

    @property
    def scope(self):
        return functools.reduce(lambda outer, frame: outer.frame_locator(frame), self.frames, self.page)

    def element(self, locator):
        return Element(self, f"the element {locator}", [lambda scope: scope.locator(locator)])

    def find(self, kind, name, exact=True):
        if recorded := self.locators.get(f"{kind}: {name.lower()}"):
            return Element(self, f'the "{name}" {kind}', [lambda scope: scope.locator(recorded)])
        return Element.called(self, kind, name, exact)

    def pause(self, milliseconds):
        # Playwright hears of events only while it is being called.
        page = next(iter(self.session.pages), None)
        try:
            page.wait_for_timeout(milliseconds) if page else time.sleep(milliseconds / 1000)
        except Error:
            if not page.is_closed():
                raise

    def until(self, probe, fault):
        """Asks until the probe gives something, or fails with what fault says."""
        deadline = time.monotonic() + TIMEOUT_MS / 1000
        while True:
            try:
                if found := probe():
                    return found
            except Error as error:
                if not NAVIGATING.search(str(error)):
                    raise
            if time.monotonic() > deadline:
                raise AssertionError(fault())
            self.pause(50)

    def settle(self):
        """Waits for the requests that an action has started. Those that stay open are given up on."""
        deadline, quiet = time.monotonic() + 3, 0
        while quiet < 2 and time.monotonic() < deadline:
            self.pause(50)
            quiet = 0 if self.requests else quiet + 1
        self.requests.clear()

    def open(self, url, status=None):
        """BASE_URL is the start of a path, and takes the place of the first origin that is opened."""
        base, parts = os.environ.get("BASE_URL", ""), urlsplit(url)
        # Vite and Vitest set BASE_URL to a bare path, for a purpose of their own.
        base = "" if base.startswith("/") else base
        assert not base or "://" in base, f"BASE_URL is {base}. Start it with http:// or https://."
        if parts.scheme in ("http", "https"):
            origin = f"{parts.scheme}://{parts.netloc}"
            self.home = self.home or origin
            if base and origin == self.home:
                url = "{0.scheme}://{0.netloc}".format(urlsplit(base)) + url[len(origin) :]
        elif parts.scheme not in ("file", "about", "data"):
            assert base or self.home, f"Set BASE_URL to the app's address, to open {url}."
            url = (base or self.home).rstrip("/") + "/" + url.lstrip("/")
        self.frames = []
        self.page.goto(url)
        self.settle()
        self._should_load(status)

    def _should_load(self, wanted):
        status = self.until(lambda: self.page.evaluate(STATUS), lambda: "The page did not load.")
        assert status == wanted if wanted else status < 400, f"{self.page.url} answered with HTTP {status}."

    def should_be_at(self, url, status=None):
        """The origin does not count, nor does the query unless one is given. A * is any one part of a path."""
        pattern = "/?" + "[^/]+".join(map(re.escape, route(url).lstrip("/").split("*")))
        query = set(filter(None, urlsplit(url).query.split("&")))

        def holds():
            return re.fullmatch(pattern, route(self.page.url)) and query <= set(urlsplit(self.page.url).query.split("&"))

        self.until(holds, lambda: f"Expected to be on {url}, and am on {self.page.url}.")
        self._should_load(status)

    def should_be_on(self, name):
        """The end of the page's path, its title or its main heading has this name."""
        pattern = re.compile(rf"(?<![^\W_]){loosely(name)}(?![^\W_])", re.I)

        def holds():
            last = route(self.page.url).rpartition("/")[2] or "home"
            return any(map(pattern.search, [last, self.page.title(), *self.page.locator("h1").all_inner_texts()]))

        self.until(holds, lambda: f"Expected to be on the {name} page, and am on {self.page.url}.")
        self._should_load(None)

    def open_page(self, name):
        self.open("/" if name.lower() in ("home", "main", "start") else "-".join(name.lower().split()))

    def be_on(self, place, named=False):
        """After Then this is a check. Otherwise it goes there."""
        check, go = (self.should_be_on, self.open_page) if named else (self.should_be_at, self.open)
        (check if self.kind == "then" else go)(place)

    def should_see(self, text, wanted=True):
        """Whole words count: 3 items is not found in 13 items."""
        words, seen = single_spaced(text), [""]
        assert words, "There is no text to look for."
        before = r"(?<!\w)" if re.match(r"\w", words, re.A) else ""
        after = r"(?!\w)" if re.search(r"\w$", words, re.A) else ""

        def holds():
            seen[0] = single_spaced(self.scope.locator("body").first.inner_text())
            # The texts of elements that stand side by side run together in that of the page.
            holders = self.scope.get_by_text(words).locator("visible=true").all_inner_texts() if words in seen[0] else []
            texts = [seen[0], *map(single_spaced, holders)]
            return any(re.search(before + re.escape(words) + after, one, re.A) for one in texts) == wanted

        self.until(holds, lambda: f"Expected {'' if wanted else 'not '}to see {text!r}. The page says {seen[0][:500]!r}.")

    def should_see_all(self):
        """Each cell of the step's table, or its doc string. The one row above a table's columns is their heading."""
        rows = self.table or [[self.text or ""]]
        for row in rows[1:] if len(rows) > 1 and len(rows[0]) > 1 else rows:
            for cell in filter(None, row) if self.table else row:
                self.should_see(self.fill_in(cell))

    def should_have_title(self, text, whole=True):
        self.until(
            lambda: self.page.title() == text if whole else text in self.page.title(),
            lambda: f"Expected the title {text!r}, and saw {self.page.title()!r}.",
        )

    def fill_form(self):
        """The step's table has a row for each field, or a row of names above one of values."""
        first, *rest = self.table
        if len(first) == 2:
            pairs = rest if first[1].lower() == "value" else self.table
            is_heading = len(rest) == 1 and pairs is self.table and not self._has_input(rest[0][0], first[0])
        else:
            assert len(rest) == 1, "Give a row for each field, or one row of names and one of values."
            is_heading = True
        for name, value in zip(first, rest[0]) if is_heading else pairs:
            self.find("input", name, exact=False).set(self.fill_in(value))

    def _has_input(self, name, beside):
        self.find("input", beside, exact=False).one()
        return bool(self.find("input", name, exact=False).visible())

    def press(self, key):
        self.page.keyboard.press(key)
        self.settle()

    def should_have_downloaded(self, name):
        """A * in the name is any text."""
        download = self.until(lambda: self.downloads and self.downloads.pop(0), lambda: "Nothing was downloaded.")
        got, pattern = download.suggested_filename, ".+".join(map(re.escape, name.split("*")))
        assert re.fullmatch(pattern, got), f"Expected the download {name!r}, and got {got!r}."
        assert not download.failure(), f"The download of {got!r} failed."

    def switch_to_frame(self, selector):
        selector = self.locators.get("frame: " + selector, selector)
        self.element(selector).one()
        self.frames.append(selector)

    def switch_to_tab(self, number=None):
        """Tabs count from 1, in the order of opening. With no number it is one that opened after this one."""
        number = number or max(len(self.tabs), self.tabs.index(self.page) + 2)
        self.until(lambda: len(self.tabs) >= number, lambda: f"Tab {number} was not opened.")
        self.page, self.frames = self.tabs[number - 1], []

    def open_tab(self):
        self.page, self.frames = self.session.new_page(), []

    def expect_dialog(self, accept, text=None):
        self.answer, self.dialog = (accept, text), None

    def _answer(self, dialog):
        if dialog.type == "beforeunload":
            return dialog.accept()
        if not self.answer:
            self.surprise = dialog.message
        (accept, text), self.answer, self.dialog = self.answer or (False, None), None, dialog.message
        dialog.accept(dialog.default_value if text is None else text) if accept else dialog.dismiss()

    def should_have_shown_dialog(self, text=""):
        self.until(
            lambda: self.dialog is not None and text in self.dialog,
            lambda: "No dialog opened." if self.dialog is None else f"The dialog said {self.dialog!r}.",
        )
`;
