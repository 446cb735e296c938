"""Working the report's and the app's screens as a user does, in Chromium or in Firefox."""

import shutil
import subprocess
import unicodedata
from contextlib import contextmanager

import pytest
from firefox import firefox_page

BROWSERS = ["chromium", "firefox"]
LAPTOP = {"width": 1366, "height": 650}

# Text whose contrast with its background is under the 4.5 of WCAG 2, level AA.
FAINT = """() => {
  const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const luminance = (colour) => channels(colour).slice(0, 3)
    .map((it) => (it /= 255) <= 0.04045 ? it / 12.92 : ((it + 0.055) / 1.055) ** 2.4)
    .reduce((sum, it, place) => sum + it * [0.2126, 0.7152, 0.0722][place], 0);
  const behind = (element) => {
    if (!element) return "rgb(255, 255, 255)";
    const colour = getComputedStyle(element).backgroundColor;
    return channels(colour)[3] === 0 ? behind(element.parentElement) : colour;
  };
  return [...document.querySelectorAll("body *")].filter((it) => {
    const hasText = [...it.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
    if (!hasText || !it.checkVisibility() || it.closest(":disabled")) return false;
    const ink = getComputedStyle(it)[it.ownerSVGElement ? "fill" : "color"];
    const both = [luminance(ink) + 0.05, luminance(behind(it)) + 0.05];
    return Math.max(...both) / Math.min(...both) < 4.5;
  }).map((it) => it.textContent);
}"""

_SHOWN = "[...document.querySelectorAll(selector)].filter((it) => it.checkVisibility())"


class Screen:
    """Selectors find only what is shown."""

    def __init__(self, page):
        self.page = page

    def open(self, address, then=".tiles a"):
        self.page.goto("about:blank")
        self.page.goto(address)
        self.wait_for(then)

    def each(self, selector, expression):
        function = f"(selector) => {_SHOWN}.map((it) => {expression})"
        return self.page.evaluate(function, selector)

    def texts(self, selector):
        return self.each(selector, "it.textContent")

    def text(self, selector):
        return self.texts(selector)[0]

    def box(self, selector):
        return self.each(selector, "it.getBoundingClientRect().toJSON()")[0]

    def wait_for(self, selector, text=""):
        found = f"([selector, text]) => {_SHOWN}.some((it) => it.textContent.includes(text))"
        self.page.wait_for_function(found, arg=[selector, text])

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.type(text)

    def tab_to(self, text, key="Tab"):
        """Move the focus by keyboard to the control with this label or text."""
        named = "() => document.activeElement.ariaLabel ?? document.activeElement.textContent"
        for _ in range(60):
            self.press(key)
            if self.page.evaluate(named) == text:
                return
        pytest.fail(f"The keyboard does not reach {text!r}.")

    def click(self, selector, text=""):
        self.wait_for(selector, text)
        middle = f"""([selector, text]) => {{
          const element = {_SHOWN}.find((it) => it.textContent.includes(text));
          element.scrollIntoView({{ block: "center" }});
          const {{ x, y, width, height }} = element.getClientRects()[0];
          return [x + width / 2, y + height / 2];
        }}"""
        self.page.mouse.click(*self.page.evaluate(middle, [selector, text]))

    def choose(self, label, words):
        """Take an option of a menu, whose list no driver can click in both browsers."""
        choose = f"""([selector, words]) => {{
          const [menu] = {_SHOWN};
          menu.value = [...menu.options].find((it) => it.text === words).value;
          menu.dispatchEvent(new Event("change", {{ bubbles: true }}));
        }}"""
        self.page.evaluate(choose, [f"select[aria-label='{label}']", words])

    def chosen(self, label):
        return self.each(f"select[aria-label='{label}']", "it.selectedOptions[0].text")[0]

    def drawn(self):
        """The id of the particle that is shown, once its spectrum is."""
        self.wait_for(".plot[data-state=drawn]")
        return self.text(".title h2")

    def listed(self):
        """How many particles the list holds."""
        self.wait_for(".position")
        return int(self.each(".grid", "it.ariaRowCount")[0]) - 1

    def printed(self, form="-layout"):
        """The text of the A4 pages."""
        if not shutil.which("pdftotext"):
            pytest.skip("needs pdftotext on PATH")
        command, pdf = ["pdftotext", form, "-", "-"], self.page.pdf(format="A4")
        text = subprocess.run(command, input=pdf, capture_output=True, check=True).stdout.decode()
        return unicodedata.normalize("NFKC", text)  # Firefox prints "fi" as one letter.


@contextmanager
def screen_in(name, request, tmp_path_factory):
    """In Chromium, the pages must also raise no error and reach no other machine."""
    if name == "firefox":
        if not (executable := shutil.which("firefox-esr") or shutil.which("firefox")):
            pytest.skip("needs firefox on PATH")
        with firefox_page(executable, tmp_path_factory.mktemp("firefox")) as page:
            page.set_viewport_size(LAPTOP)
            yield Screen(page)
        return
    page, mishaps = request.getfixturevalue("browser").new_page(viewport=LAPTOP), []
    own = ("file:", "data:", "blob:", "http://127.0.0.1:", "http://localhost:")
    page.on("pageerror", lambda error: mishaps.append(error))
    page.on("request", lambda it: it.url.startswith(own) or mishaps.append(it.url))
    yield Screen(page)
    page.close()
    assert not mishaps
