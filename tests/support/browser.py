"""The base of tests that use a report as a person would, in headless Chromium. $TAPLINE names the program."""

import base64
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.print_page_options import PrintOptions

FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    # With this cache, Back would not load the page anew, which is the harder case.
    "--disable-features=BackForwardCache",
]


def program(name):
    path = shutil.which(name)
    if path is None:
        raise RuntimeError(f"{name} is not on PATH; see packages.txt")
    return path


class PageTest(unittest.TestCase):
    """The tests of a class share one browser and one folder."""

    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="tapline page ")))
        options = webdriver.ChromeOptions()
        options.binary_location = program("chromium")
        for flag in [*FLAGS, f"--user-data-dir={cls.folder / 'profile'}"]:
            options.add_argument(flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        cls.browser = webdriver.Chrome(service=Service(program("chromedriver")), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.assertEqual([line for line in self.browser.get_log("browser") if line["level"] == "SEVERE"], [])

    @classmethod
    def tapline(cls, *arguments, status=0):
        ran = subprocess.run(
            [os.environ["TAPLINE"], *arguments], cwd=cls.folder, capture_output=True, text=True
        )
        if ran.returncode != status:
            raise AssertionError(f"exit status {ran.returncode}: {ran.stderr}")
        return ran

    @classmethod
    def write(cls, name, text):
        (cls.folder / name).parent.mkdir(exist_ok=True)
        (cls.folder / name).write_text(text)

    def open(self, name, width=1280):
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        self.browser.get((self.folder / name).as_uri())

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def ask(self, expression, *arguments):
        """The value of some JavaScript, in which `all(selector)` is a list of elements."""
        every = "const all = (selector, root = document) => [...root.querySelectorAll(selector)];"
        return self.browser.execute_script(f"{every} return {expression}", *arguments)

    def texts(self, selector):
        return self.ask("all(arguments[0]).map((one) => one.textContent)", selector)

    def press(self, *keys):
        webdriver.ActionChains(self.browser, duration=0).send_keys(*keys).perform()

    def printed(self):
        """The text that reaches sheets of A4, line by line, printed without backgrounds as is usual."""
        paper = PrintOptions()
        paper.page_width, paper.page_height = 21, 29.7
        pdf = base64.b64decode(self.browser.print_page(paper))
        text = subprocess.run(
            [program("pdftotext"), "-raw", "-", "-"], input=pdf, capture_output=True, check=True
        )
        return text.stdout.decode()

    def assert_printed(self, texts, paper):
        """However their lines were broken."""
        self.assertTrue(texts)
        unspaced = "".join(paper.split())
        self.assertEqual([text for text in texts if "".join(text.split()) not in unspaced], [])

    def assert_fits_the_window(self):
        self.assertLessEqual(self.ask("document.documentElement.scrollWidth"), self.ask("innerWidth"))
