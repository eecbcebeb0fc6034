"""The page that `tapline run --report` writes."""

import json
from datetime import datetime, timedelta

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.support.browser import PageTest
from tests.support.streams import gesture_stream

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
        self.assertEqual(bool(self.texts("script")), bool(self.texts("canvas")))

    def view(self):
        return self.texts(".controls output")[0]

    def click(self, text):
        self.browser.find_element(By.XPATH, f"//button[text()='{text}']").click()

    def point_at(self, step, actions=None):
        """Moves the pointer to a step of the first chart, and returns the actions to go on with."""
        canvas = self.find("canvas")
        self.ask("arguments[0].scrollIntoView({block: 'center'})", canvas)
        x = self.ask("Chart.getChart(arguments[0]).scales.x.getPixelForValue(arguments[1])", canvas, step)
        actions = actions or ActionChains(self.browser, duration=0)
        return actions.move_to_element_with_offset(canvas, round(x - canvas.size["width"] / 2), -20)

    def tooltip_at(self, step):
        self.point_at(step).perform()
        tooltip = "Chart.getChart(all('canvas')[0]).tooltip"
        WebDriverWait(self.browser, 10).until(lambda _: self.ask(f"{tooltip}.opacity"))
        return self.ask(f"[...{tooltip}.title, ...{tooltip}.body.flatMap((item) => item.lines)]")

    def test_a_dated_series_zooms_gives_values_and_jumps_to_its_anomaly(self):
        values = [0, 255, 51, 102] * 400
        values[1300:1304] = [200] * 4
        # Two days are missing, so that no time can be worked out from the first.
        hours = [row + (48 if row >= 1000 else 0) for row in range(1600)]
        times = [f"{datetime(2024, 1, 1) + timedelta(hours=hour):%Y-%m-%d %H:%M}" for hour in hours]
        self.write("wave.csv", "time,v\n" + "\n".join(map("{},{}".format, times, values)))
        script = "[{learn: {data: wave, range: 0..399}}, {evaluate: {data: wave, range: 400..}}]"
        self.report("wave", f"topology: aligner\ndata: {{wave: {{file: wave.csv}}}}\nscript: {script}")
        self.open("wave.html")
        self.assert_needs_nothing_else()
        self.assert_fits_the_window()
        self.assertEqual(self.texts(".chart b"), ["Forecast", "Novelty", "Alignment"])
        self.assertIn("mean absolute error on unseen data", self.texts(".tile span"))
        self.assertTrue(self.view().startswith(times[401]))
        ticks = self.ask(
            "Chart.getChart(all('canvas')[0]).scales.x.ticks.map((tick) => [tick.value, tick.label])"
        )
        for step, label in ticks:
            if abs(step - 598.5) > 0.5:
                self.assertEqual(times[401 + round(step)], f"{label} 00:00")
        self.assertGreater(len(ticks), 3)

        self.assertIn(self.texts(".marks button")[0][:16], times[1300:1308])
        self.click("Next")
        first, last = self.view().split(" to ")
        self.assertTrue(times[1200] < first < times[1300] < last < times[1400], self.view())
        self.assertEqual(
            sorted(self.tooltip_at(1300 - 401)), [times[1300], "forecast one step ahead: 0", "recorded: 200"]
        )

        self.point_at(910, self.point_at(880).click_and_hold()).release().perform()
        first, last = self.view().split(" to ")
        self.assertIn(first, times[401 + 880 :][:2])
        self.assertIn(last, times[401 + 909 :][:2])
        self.click("All")
        self.assertTrue(self.view().startswith(times[401]))
        self.assert_printed(self.texts(".marks tr"), self.printed())

    def test_a_stream_lists_its_hits_misses_and_false_alarms_and_has_their_curve(self):
        rows, events = gesture_stream(seed=1, events=60, labels=["<b>up", "down"])
        # One event is left unmarked, and another is marked where nothing happens.
        unmarked, _, label = events.pop(50)
        events.insert(50, (unmarked - 40, unmarked - 30, label))
        self.write("arm.csv", "\n".join(",".join(map(str, row)) for row in rows))
        self.write("arm.txt", "first,last,label\n" + "\n".join(",".join(map(str, event)) for event in events))
        script = "[{learn: {data: arm, events: 0..39}}, {evaluate: {data: arm, events: 40..}}]"
        data = "{arm: {file: arm.csv, events: arm.txt, rate: 20}}"
        result = self.report("arm", f"topology: tally\ndata: {data}\nscript: {script}")["evaluations"][0]
        self.open("arm.html")
        self.assert_needs_nothing_else()
        self.assertEqual(self.texts("option"), ["anything", "false alarm (1)", "hit (19)", "miss (1)"])
        self.assertEqual(self.texts(".tile b")[:2], ["95.0%", "1"])

        Select(self.find("select")).select_by_value("false alarm")
        self.click("Next")
        (alarm,) = [detection for detection in result["detections"] if not detection["hit"]]
        minutes, seconds = divmod(alarm["seconds"], 60)
        self.assertEqual(self.texts(".marks [aria-current] button"), [f"{minutes:.0f}:{seconds:05.2f}"])
        tooltip = self.tooltip_at(alarm["frame"] - result["stream"]["first"])
        self.assertIn(f"false alarm: {alarm['score']:.6g} ({label})", tooltip)
        Select(self.find("select")).select_by_value("miss")
        self.click("Next")
        self.assertEqual(self.texts(".marks [aria-current] td")[1:], ["miss", label])

        fitted, curve = self.ask(
            "Chart.getChart(all('.trade-off canvas')[0]).data.datasets.map((set) => set.data)"
        )
        hours = result["stream"]["frames"] / 20 / 3600
        self.assertAlmostEqual(fitted[0]["x"], 1 / hours / 2)
        self.assertEqual([point["y"] for point in curve], [point["hits"] / 20 for point in result["curve"]])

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
