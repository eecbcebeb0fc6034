"""A sweep's report.html."""

import csv
import json
import shlex

from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from tests.support.browser import PageTest

# One network is right on half of the clean cues, and four on all.
BASE = "topology: mann\nscript: [{learn: ABYACXDBXEFG, cyclic: true}, {evaluate: all, cue_length: 4}]\n"
CURVES = """Chart.getChart('front').data.datasets.filter((one) => one.showLine)
  .map((one) => [one.label, one.data.map((dot) => dot.y)])"""


class SweepPage(PageTest):
    @classmethod
    def sweep(cls, name, text, *options, base=BASE, status=0):
        cls.write(f"{name}-base.yaml", base)
        cls.write(f"{name}.yaml", f"base: {name}-base.yaml\n{text}")
        return cls.tapline("sweep", f"{name}.yaml", "-o", name, *options, status=status)

    def table(self, path):
        with open(self.folder / path) as file:
            return list(csv.DictReader(file))

    def choose(self, control, text):
        Select(self.find(f"#{control}")).select_by_visible_text(text)

    def enter(self, control, text):
        self.find(f"#{control}").send_keys(Keys.CONTROL, "a", Keys.NULL, text or Keys.DELETE)

    def column(self, title):
        return self.texts(f"#table tr:not(.details) td:nth-child({self.texts('#table th').index(title) + 1})")

    def heading(self, title):
        return self.find(f"#table th:nth-child({self.texts('#table th').index(title) + 1}) button")


class Controls(SweepPage):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        designs = "one_of: [{networks: [1, 4, 12]}, {delays: [[1, 2, 5], [1, 2, 5, 12], [1, 2, 5, 8, 12]]}]"
        cls.sweep("out", f"accuracy: 50%\nvary: {{{designs}, noise: [0, 0.01, 0.24], seed: 1..3}}")

    def setUp(self):
        self.open("out/report.html")

    def test_the_keyboard_reaches_a_row_and_copies_its_command(self):
        self.find("#table th:last-child button").send_keys(Keys.TAB)
        self.assertEqual(self.browser.switch_to.active_element, self.find("#table tbody tr"))
        self.ask("addEventListener('keydown', (event) => (window.cancelled = event.defaultPrevented))")
        for key in ["f", Keys.ARROW_DOWN, Keys.ESCAPE]:
            self.press(key)
            self.assertIs(self.ask("window.cancelled"), False)
        # Open the row, tick it, and press its Copy button.
        self.press(Keys.ENTER, Keys.TAB, Keys.SPACE, Keys.TAB, Keys.ENTER)
        self.assertEqual(self.texts("#compared th"), ["", "networks=1 noise=0"])
        self.find("#filter").send_keys(Keys.CONTROL, "v")
        self.assertEqual(
            self.find("#filter").get_property("value"), self.table("out/results.csv")[0]["command"]
        )

    def test_a_rows_command_gives_what_the_page_says(self):
        self.enter("filter", "networks=4 noise=0.24")
        self.find("#table tbody tr").click()
        ran = self.tapline(*shlex.split(self.find(".details code").text)[1:], "--json")
        share = json.loads(ran.stdout)["evaluations"][0]["right"] * 10000 // 12 / 100
        self.assertNotIn(f"{share:.2f}", self.column("accuracy")[0])
        expected = f"That is the mean of 3 seeds. This runs seed=1 alone, which gives {share:.2f}%:"
        self.assertEqual(self.texts(".details p"), [expected])

    def test_the_middle_of_the_winners_ring_leads_to_the_winner(self):
        # Here the winner's dots under the two conditions lie less than a pixel apart.
        self.tapline("examples", "sweep-networks")
        self.tapline("sweep", "sweep-networks.yaml", "-o", "ring")
        self.open("ring/report.html")
        canvas = self.find("#front")
        x, y = self.ask(
            "((chart, { x, y }) => [x - chart.width / 2, y - chart.height / 2])"
            "(Chart.getChart('front'), Chart.getChart('front').getDatasetMeta(0).data[0])"
        )
        for aside in [-2, 0, 2]:
            self.ask("arguments[0].scrollIntoView({block: 'center'})", canvas)
            ActionChains(self.browser, duration=0).move_to_element_with_offset(
                canvas, x + aside, y
            ).click().perform()
            # Chart.js handles a click at the next frame.
            self.browser.execute_async_script("requestAnimationFrame(() => setTimeout(arguments[0]))")
            self.assertIn("cheapest overall", self.browser.switch_to.active_element.text)
            self.assertEqual(self.texts(".details code"), self.texts(".answer code"))

    def test_back_restores_the_controls_and_the_results_together(self):
        def state():
            controls = self.ask("all('.controls select, .controls input').map((control) => control.value)")
            axis = self.ask("Chart.getChart('front').options.scales.x.title.text")
            return controls, axis, self.texts(".answer"), self.texts("#table tr")

        self.choose("cost", "adds")
        self.choose("condition", "noise=0.01")
        self.enter("target", "75")
        self.enter("filter", "delays")
        before = state()
        self.assertIn("Cheapest in adds for 75% accuracy at noise=0.01", before[2][0])
        self.write("elsewhere.html", "<p>Elsewhere")
        self.open("elsewhere.html")
        self.browser.back()
        self.assertEqual(state(), before)

    def test_the_filter_finds_just_what_is_named(self):
        self.choose("condition", "noise=0")
        four = "[1, 2, 5, 12]"
        for typed, designs in {
            f"delays={four}": [four],
            "[1,2,5,12]": [four],
            "Delays = [1, 2,5]": ["[1, 2, 5]"],
            "networks=1": ["1"],
            "networks=1 networks=12": ["1", "12"],
            f"networks=4 or {four}": ["4", four],
            "networks=4 noise=0.24": [],
            "cheapest": ["1"],
        }.items():
            self.enter("filter", typed)
            found = [a + b for a, b in zip(self.column("networks"), self.column("delays"), strict=True)]
            self.assertEqual(found, designs, typed)

    def test_two_designs_can_be_compared(self):
        for typed in ["networks=1 noise=0", "networks=4 noise=0"]:
            self.enter("filter", typed)
            self.find("#table input").click()
        one, four = (int(row["stored_bits"]) for row in self.table("out/means.csv")[0:4:3])
        self.assertIn(f"stored bits{one:,}{four:,} ({four / one:.3g}×)", self.texts("#compared tr"))
        self.assertIn("accuracy50.00%100.00%", self.texts("#compared tr"))

    def test_every_row_column_and_legend_is_printed(self):
        keys = "".join(f", {key}: [8]" for key in ["net.lanes", "net.weight_bits", "script.2.cue_length"])
        noises = [number / 1000 for number in range(1, 9)]
        self.sweep("wide", f"vary: {{delays: [1..12, 1..2], noise: {noises}{keys}, seed: 1..2}}")
        for name in ["out", "wide"]:
            self.open(f"{name}/report.html")
            self.choose("rows", "every point")
            # From the status on, each row has the same cells on the screen as on paper.
            status = self.texts("#table th").index("status")
            ends = """all("#table tr").map((row) =>
              [...row.cells].slice(arguments[0]).map((cell) => cell.textContent))"""
            rows = self.ask(ends, status)
            paper = self.printed()
            self.assertIn("1 to 25 of", self.find("#shown").text)
            while self.find("#next").is_enabled():
                self.find("#next").click()
                rows += self.ask(ends, status)[1:]
            self.assertEqual(len(rows) - 1, len(self.table(f"{name}/results.csv")))
            self.assert_printed(["".join(row) for row in rows] + self.texts(".key"), paper)

    def test_a_phone_has_room_for_every_label(self):
        self.sweep("dense", "vary: {networks: 1..16, net.lanes: [8]}")
        gaps = """all("canvas").map((canvas) => Chart.getChart(canvas)).flatMap(({ ctx, scales: { x } }) => {
          ctx.font = `${Chart.defaults.font.size}px ${Chart.defaults.font.family}`;
          const width = ({ label }) => x.labelRotation > 0 ? 12 : ctx.measureText(label).width;
          const place = ({ value }) => x.getPixelForValue(value);
          const gap = (left, right) => place(right) - place(left) - (width(left) + width(right)) / 2;
          return x.ticks.slice(1).map((tick, number) => gap(x.ticks[number], tick));
        })"""
        for name in ["out", "dense"]:
            self.open(f"{name}/report.html", width=390)
            self.assert_fits_the_window()
            self.assertGreater(min(self.ask(gaps)), 4)
            self.find("#logarithmic").click()
            self.assertGreater(min(self.ask(gaps)), 4)

    def test_it_charts_and_sorts_and_keeps_text_as_text(self):
        hostile = "</script><img src=x onerror=hacked=1>\"'.yaml"
        self.write(hostile, "add: 1")
        self.write("plain.yaml", "add: 2")
        vary = f"accuracy: 1\nvary:\n  energy: [plain.yaml, {json.dumps(hostile)}]\n  seed: 1..4\n"
        self.sweep("odd", vary + "  networks: [1, 10, 4]")
        # The last design is never run.
        self.sweep("odd", vary + "  networks: [1, 10, 4, 2]", "--collect", status=1)
        self.open("odd/report.html")
        self.assertEqual(self.find(".answer b").text, "energy=plain.yaml networks=4")
        self.assertIn("8 pending", self.find("#failures").text)
        self.assertEqual(self.texts("figcaption"), ["energy", "seed", "networks"])
        painted = "(canvas) => canvas.getContext('2d').getImageData(0, 0, 300, 200).data.some(Boolean)"
        self.assertEqual(self.ask(f"all('canvas').map({painted})"), [True] * 6)
        front = self.ask(
            "Chart.getChart('front').data.datasets.find((one) => one.showLine).data.map((dot) => dot.y)"
        )
        self.assertEqual(front, [0.5, 0.5, 1, 1])
        for title, order in [("networks", "1 2 4 10"), ("networks", "10 4 2 1"), ("stored bits", "1 4 10 2")]:
            self.heading(title).click()
            self.assertEqual(self.column("networks")[::2], order.split())
        self.choose("cost", "energy estimate (pJ)")
        self.assertEqual(self.find(".answer b").text, f"energy={hostile} networks=4")
        self.choose("rows", "every point")
        self.enter("filter", "networks=1")
        self.assertEqual(self.column("energy")[-1], hostile)
        self.find("#table tbody tr:last-child").click()
        self.assertEqual(self.find(".details code").text, self.table("odd/results.csv")[28]["command"])
        self.assertEqual(self.ask("document.images.length"), 0)


class Verdicts(SweepPage):
    def verdict(self, name, cost, target, status=0):
        """Sets the open page's controls, and checks it against the terminal and means.csv."""
        Select(self.find("#cost")).select_by_value(cost)
        self.enter("target", target)
        title = self.find("#cost option:checked").text
        shown = " ".join(self.texts(".answer > :is(b, span), .answer p, .answer code"))
        ran = self.tapline(
            "sweep", "-o", name, "--collect", "--cost", cost, "--accuracy", f"{target}%", status=status
        )
        said = ran.stdout.split("\n\n")[-1].replace(f" {cost}", f" {title}", 1).replace("+/-", "±")
        self.assertEqual(shown.split(), said.split())
        flags = [row["cheapest"] == "1" for row in self.table(f"{name}/means.csv")]
        marks = self.column("status")
        for flag, mark in zip(flags, marks, strict=False):
            if mark != "cheapest overall":
                self.assertEqual(flag, mark == "cheapest")
        return " ".join(said.split())

    def test_for_any_cost_and_target(self):
        self.sweep("grid", "vary: {networks: 1..4, net.lanes: [4, 32], noise: [0, 0.24], seed: 1..3}")
        self.open("grid/report.html")
        self.assertIn("Enter an accuracy target", self.find(".answer").text)
        said = [
            self.verdict("grid", cost, target)
            for cost in ["stored_bits", "cycles_per_step"]
            for target in ["40", "62.5", "100"]
        ]
        for words in ["at its worst", "add seeds to be sure", "This runs seed=1 alone"]:
            self.assertIn(words, " ".join(said))

    def test_with_many_conditions_and_no_design_good_in_all(self):
        self.sweep("many", "accuracy: 0.9\nvary: {networks: [1, 4], noise: {from: 0, to: 0.5, step: 0.05}}")
        self.open("many/report.html")
        self.assertEqual(self.find(".answer").text.split("\n")[0], "No design")
        self.assertEqual(
            self.verdict("many", "stored_bits", "90"), "No design reaches 90% accuracy under every condition."
        )

    def test_with_points_missing(self):
        self.sweep("part", "vary: {networks: [1]}")
        self.sweep("part", "vary: {networks: [1, 4]}", "--collect", status=1)
        self.open("part/report.html")
        self.assertIn("No design with all its results", self.verdict("part", "stored_bits", "90", status=1))

    def test_a_cost_that_tells_no_designs_apart(self):
        self.sweep("free", "set: {networks: 4}\nvary: {net.lanes: [4, 32]}")
        self.assertEqual([row["multiplies"] for row in self.table("free/results.csv")], ["0", "0"])
        self.open("free/report.html")
        self.assertIn("No design is the cheapest", self.verdict("free", "multiplies", "50"))
        self.assertNotIn("cheapest", self.column("status"))
        self.assertIn("only wins the tie", self.verdict("free", "modules", "50"))

    def test_requirements_are_marked_and_explained(self):
        coded = "{topology: coded, core: tracker, core.vote.counter_lanes: 1, dictionary.lanes: [1, 8, 16]}"
        vary = f"vary: {{one_of: [{{topology: tracker}}, {coded}]}}"
        self.sweep("needs", f"target: ice40-hx1k\n{vary}")
        rows = self.table("needs/results.csv")
        rate = round(2 * float(rows[1]["steps_per_second"]))
        self.sweep("needs", f"target: ice40-hx1k\nrequire: {{fits: true, steps_per_second: {rate}}}\n{vary}")
        self.open("needs/report.html")
        self.assertIn("Estimated on ice40-hx1k", self.verdict("needs", "area", "100"))
        self.assertRegex(self.column("status")[0], "does not fit$")
        self.assertRegex(self.column("status")[1], "^misses steps_per_second")
        self.find("#table tbody tr").click()
        self.assertIn("logic cells of 1,280", self.find(".details").text)
        dots = "Chart.getChart(arguments[0]).data.datasets.find((one) => one.label === 'does not fit').data"
        for chart in ["front", "speed"]:
            self.assertEqual(self.ask(f"{dots}.map((dot) => dot.x)", chart)[0], float(rows[0]["area"]))
        self.find("#table input").click()
        parts = self.ask("Chart.getChart('areas').data.datasets.map((one) => [one.label, ...one.data])")
        self.assertEqual({name for name, _ in parts}, {"gate", "line", "net", "vote", "stream"})
        self.assertEqual(sum(area for _, area in parts), float(rows[0]["area"]))

    def test_declining_wins_under_no_choice_of_cost(self):
        values = [step % 30 * 8 + (3 if step >= 30 and step % 30 > 5 else 0) for step in range(60)]
        self.write("series.csv", "".join(f"{value}\n" for value in ["value", *values]))
        script = "[learn: {data: series, range: 0..29}, evaluate: {data: series, range: 30..}]"
        base = f"topology: mann\ndata: {{series: {{file: series.csv}}}}\nscript: {script}"
        exact = "{networks: 1, net.similarity: manhattan, net.recall_threshold: 1}"
        self.sweep("error", f"vary: {{one_of: [{exact}, {{topology: aligner}}]}}", base=base)
        self.open("error/report.html")
        self.assertIn("topology=aligner", self.verdict("error", "mean_absolute_error", "0"))
        self.assertEqual(self.column("status"), ["misses answer_rate", "cheapest"])

    def test_areas_in_different_units_never_share_an_axis(self):
        self.sweep("units", "accuracy: 1\nvary: {target: [xc7a200t, osu018], networks: [4, 5]}")
        self.open("units/report.html")
        self.assertEqual(self.texts("#condition option"), ["target=xc7a200t", "target=osu018"])
        for target, unit in [("xc7a200t", "logic cells, with RAM"), ("osu018", "µm²")]:
            self.choose("condition", f"target={target}")
            areas = {float(row["area"]) for row in self.table("units/results.csv") if row["target"] == target}
            for chart in ["front", "speed"]:
                dots = "Chart.getChart(arguments[0]).data.datasets.flatMap((one) => one.data).map(({x}) => x)"
                self.assertEqual(set(self.ask(dots, chart)), areas)
                title = self.ask("Chart.getChart(arguments[0]).options.scales.x.title.text", chart)
                self.assertEqual(title, f"area ({unit})")

    def test_a_curve_for_each_value_of_a_key(self):
        self.sweep("curves", "curves: net.lanes\nvary: {networks: [1, 4, 5], net.lanes: [32, 4]}")
        self.open("curves/report.html")
        # Five networks are larger than four, and no more accurate.
        self.assertEqual(self.ask(CURVES), [["net.lanes=4", [0.5, 1]], ["net.lanes=32", [0.5, 1]]])
        self.choose("curves", "networks")
        self.assertEqual([label for label, _ in self.ask(CURVES)], ["networks=1", "networks=4", "networks=5"])

    def test_the_shipped_figure_has_a_rising_curve_for_each_number_of_networks(self):
        self.tapline("examples", "sweep-tally")
        self.tapline("sweep", "sweep-tally.yaml", "-o", "figure")
        self.open("figure/report.html")
        curves = self.ask(CURVES)
        self.assertEqual([label for label, _ in curves], ["networks=1", "networks=2", "networks=4"])
        for _, accuracies in curves:
            self.assertGreater(accuracies[-1] - accuracies[0], 0.2)

    def test_a_search_claims_only_what_it_measured(self):
        self.write("job.yaml", BASE)
        ran = self.tapline("search", "job.yaml", "--target", "ice40-hx1k", "--rate", "400000", "-o", "found")
        self.browser.get((self.folder / "found/report.html").as_uri() + "#cost=power_mw&target=10")
        shown = " ".join(self.texts(".answer > :is(b, span), .answer p, .answer code"))
        self.assertEqual(shown.split(), ran.stdout[ran.stdout.index("Smallest found") :].split())
        for control in ["#cost", "#target", "#keys"]:
            self.assertFalse(self.find(control).is_displayed())
        statuses = set()
        for _ in range(0, len(self.table("found/results.csv")), 25):
            statuses |= set(self.column("status"))
            self.find("#next").click()
        self.assertLessEqual({"cheapest", "larger than the winner", "misses steps_per_second"}, statuses)
        self.assertFalse({"ok", "front"} & statuses)

    def test_a_search_in_which_nothing_fits(self):
        self.write("job.yaml", BASE)
        asked = ["--target", "ice40-hx1k", "--set", "topology=mann", "-o", "none"]
        ran = self.tapline("search", "job.yaml", *asked, status=1)
        self.open("none/report.html")
        reason = self.texts("#topologies td")[-1]
        self.assertIn("logic cells of 1,280", reason)
        self.assertIn(reason, " ".join(ran.stdout.split()))
        self.assertNotIn("evaluate", self.find("main").text)

    def test_a_run_that_does_not_fit_says_so_first(self):
        self.write("job.yaml", BASE)
        self.tapline("run", "job.yaml", "--set", "target=ice40-hx1k", "--report", "run.html")
        self.open("run.html")
        self.assertRegex(self.texts(".tile")[0], "^does not fit.*logic cells of 1,280")

    def test_warnings(self):
        self.write("twins.csv", "0,255,0,0\n0,255,0,0\n255,0,0,0\n0,0,255,0\n0,0,0,255\n")
        base = (
            "topology: mann\npatterns: {file: twins.csv}\nscript: [{learn: [0, 1, 2, 3, 4]}, {evaluate: all}]"
        )
        ran = self.sweep("warn", "vary: {net.capacity: [1, 100]}", base=base)
        before = [
            line.removeprefix("warning: ") for line in ran.stderr.splitlines() if line.startswith("warning: ")
        ]
        during = [
            f"1 point with a warning: {row['message']}"
            for row in self.table("warn/results.csv")
            if row["message"]
        ]
        self.assertTrue(before and during)
        self.tapline("sweep", "-o", "warn", "--collect")
        self.open("warn/report.html")
        self.assertEqual(self.texts("main > .warning:not([hidden])"), before + during)
