"""The page that `tapline run --report` writes."""

import json

from selenium.webdriver import Keys

from tests.support.browser import PageTest

LONG = (
    "topology: mann\nset: {networks: 20}\nscript: [{learn: ABCABDABEABFABGABHABIABJABKABL}, {recall: ABCABD}]"
)


class RunPage(PageTest):
    @classmethod
    def report(cls, name, config, status=0):
        cls.write(f"{name}.yaml", config)
        return json.loads(
            cls.tapline("run", f"{name}.yaml", "--report", f"{name}.html", "--json", status=status).stdout
        )

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.long = cls.report("long", LONG)

    def assert_needs_nothing_else(self):
        addresses = self.ask(
            "all('[src], [href]').map((one) => one.getAttribute('src') ?? one.getAttribute('href'))"
        )
        self.assertEqual([address for address in addresses if not address.startswith(("#", "data:"))], [])
        self.assertEqual(self.texts("script"), [])

    def test_a_forecast_lies_over_its_series_and_novelty_peaks_at_the_anomaly(self):
        values = [0, 255, 51, 102] * 400
        values[1300:1304] = [200] * 4
        self.write("wave.csv", "v\n" + "\n".join(map(str, values)))
        script = "[{learn: {data: wave, range: 0..399}}, {evaluate: {data: wave, range: 400..}}]"
        self.report("wave", f"topology: aligner\ndata: {{wave: {{file: wave.csv}}}}\nscript: {script}")
        self.open("wave.html")
        self.assert_needs_nothing_else()
        self.assert_fits_the_window()
        titles = ["Forecast", "Novelty", "Alignment", "Forecast, where novelty is highest"]
        self.assertEqual(self.texts(".chart b"), titles)
        self.assertEqual(self.texts(".levels span")[:2], ["255", "0"])
        paths = self.ask("all('.chart path').map((path) => path.getAttribute('d'))")
        self.assertEqual(paths[0][:1000], paths[1][:1000])
        self.assertNotEqual(paths[0], paths[1])
        ticks = [int(tick.replace(",", "")) for tick in self.texts(".chart .ticks span")]
        self.assertEqual([ticks[0], ticks[4]], [401, 1600])
        self.assertAlmostEqual(ticks[-3], 1302, delta=12)
        self.assertIn("mean absolute error on unseen data", self.texts(".tile span"))

    def test_a_confusion_matrix_keeps_labels_as_text(self):
        self.write("train.csv", "<b>up,0,2,4,9\ndown,9,4,2,0\n")
        self.write("test.csv", "<b>up,0,3,4,8\ndown,8,4,3,0\ndown,1,2,5,9\n")
        data = "{a: {file: train.csv, label: 1}, b: {file: test.csv, label: 1}}"
        script = "[{learn: {data: a}}, {evaluate: {data: b}}]"
        self.report("labels", f"topology: aligner\ndata: {data}\nscript: {script}")
        self.open("labels.html")
        self.assertEqual(self.texts(".confusion tbody th"), ["<b>up", "down"])
        self.assertEqual(self.texts(".confusion td"), ["1", "·", "1", "1"])
        self.assertEqual(self.texts(".chart b")[1], "Alignment of test.csv:3: down, answered <b>up")
        self.assertIn("the frames of train.csv:1", self.texts(".chart p")[1])
        cells = self.texts("article td")
        self.assertEqual(cells[cells.index("test.csv:3") :][:3], ["test.csv:3", "down", "<b>up"])

    def test_it_shows_the_netlist_frames_votes_timeline_and_cost(self):
        self.write("data.csv", "9,0,0,1\n0,200,0,2\n0,0,255,3\n")
        script = "script: [{learn: [0, 1, 2]}, {recall: [0], expect: [1, 0]}]"
        result = self.report("small", f"topology: mann\npatterns: {{file: data.csv}}\n{script}", status=1)
        self.open("small.html")
        self.assert_needs_nothing_else()
        self.assert_fits_the_window()
        self.assertIn("net_3", self.texts("#netlist svg text"))
        recall = "article:last-child"
        self.assertEqual(self.texts(f"{recall} figcaption"), ["0", "1", "2", "1", "0"])
        pixels = self.ask(
            """all(arguments[0]).map((image) => {
              const size = [image.naturalWidth, image.naturalHeight];
              const context = new OffscreenCanvas(...size).getContext("2d");
              context.drawImage(image, 0, 0);
              return [...context.getImageData(0, 0, ...size).data].filter((_, at) => at % 4 == 0);
            })""",
            f"{recall} img",
        )
        rows = [[9, 0, 0, 1], [0, 200, 0, 2], [0, 0, 255, 3]]
        self.assertEqual(pixels, [rows[row] for row in [0, 1, 2, 1, 0]])
        self.assertEqual(self.texts(".wrong figcaption"), ["2"])
        self.assertEqual(self.texts(".badge"), ["unmet: output 2 is 2, but 0 was expected"])
        self.assertEqual(
            self.texts(f"{recall} tr:nth-child(3) td"), ["3", "", "1 → {2}", "0 → {2}", "·", "2, 2/2", "2"]
        )
        # The script and eight modules over the whole run, and the modules again in its slowest step.
        self.assertEqual(
            self.ask("all('#timeline svg').map((lane) => lane.getBBox().width > 0)"), [True] * 17
        )
        self.assertIn(f"{result['total']['stored_bits']:,}", self.texts("#cost tfoot td"))

    def test_names_stay_text(self):
        names = [
            "a",
            "<script>document.title='run'</script>",
            '"><img src=x>',
            "=1+1",
            "\x1b[31mred",
            "a\n^>1 b",
        ]
        script = f"script: [{{learn: {json.dumps(names)}}}, {{recall: a, steps: 5}}]"
        self.report("<b>'x\"", f"topology: mann\npatterns: {{random: {{size: 64, active: 8}}}}\n{script}")
        self.open("<b>'x\".html")
        self.assertEqual(self.browser.title, "<b>'x\" · tapline run")
        self.assertEqual(self.texts("h1"), ["<b>'x\""])
        self.assert_needs_nothing_else()
        shown = ["a", names[1], "'\"><img src=x>'", "=1+1", "\\x1b[31mred", "'a\\x0a^>1 b'"]
        self.assertEqual(self.texts("article:last-child figcaption"), shown)

    def test_the_timeline_keeps_the_busiest_and_names_the_bottleneck(self):
        self.open("long.html")
        busy = {name: module["busy_cycles"] for name, module in self.long["modules"].items()}
        lanes = self.texts(".lanes:first-of-type > span:not(.note)")[1:]
        left_out = busy.keys() - lanes
        self.assertEqual((len(lanes), len(left_out)), (40, 2))
        self.assertLessEqual(max(busy[name] for name in left_out), min(busy[name] for name in lanes))
        self.assertEqual(max(busy, key=busy.get), "vote")
        share = busy["vote"] / self.long["cycles"]
        self.assertEqual(
            self.texts("#bottleneck"), [f"The bottleneck is vote, which is busy for {share:.1%} of the run."]
        )

    def test_the_keyboard_opens_steps_and_back_returns_from_a_link(self):
        self.open("long.html")
        self.press(Keys.TAB, Keys.TAB, Keys.ENTER)
        self.assertGreater(self.ask("scrollY"), 0)
        self.press(Keys.TAB, Keys.ENTER)
        self.assertTrue(self.find("details").get_property("open"))
        self.browser.back()
        self.assertEqual(self.ask("location.hash"), "")

    def test_every_row_and_column_is_printed(self):
        self.open("long.html")
        self.assertFalse(self.find("details").get_property("open"))
        # A strip's gap is drawn by the style, and is no part of its text.
        texts = [text.replace("…", "") for text in self.texts("tr, .key, .strip, .ticks")]
        self.assert_printed(texts, self.printed().replace("…", ""))

    def test_a_phone_shows_whole_strips_and_separate_labels(self):
        self.open("long.html", width=390)
        self.assert_fits_the_window()
        self.assertLess(max(self.ask("all('figure').map((one) => one.getBoundingClientRect().right)")), 390)
        for axis in self.ask(
            "all('.ticks').map((axis) => all('span', axis).map((one) => one.getBoundingClientRect()))"
        ):
            labels = [box for box in axis if box["width"] > 0]
            self.assertGreater(
                min(b["left"] - a["right"] for a, b in zip(labels, labels[1:], strict=False)), 8
            )
