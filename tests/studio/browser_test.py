"""The studio's pages, in real Chromium."""

import http.server
import json
import shutil
import threading
import unittest
from itertools import pairwise

from chromium import Browser, eventually
from selenium.webdriver import ActionChains, Keys
from server import ROOT, Server

MARKUP = "<img src=x onerror=alert(1)>'; DROP TABLE a;--"

STUDY = """name = "wave"
inputs.a.range = [0, 1]
outputs.y = {}
model = { type = "command", command = ["sh", "driver.sh"] }
design = { type = "lhs", points = 12 }
"""
# y = sin(3a). It waits at the fifth point while there is a file "hold".
DRIVER = """echo >> "$FIELDCAST_STORE/calls"
while [ -e "$FIELDCAST_STORE/../hold" ] && [ "$(wc -l < "$FIELDCAST_STORE/calls")" -gt 4 ]; do
  sleep 0.1
done
awk '/"a"/ { printf "{\\"y\\": %.17g}", sin(3 * $2) }' inputs.json > outputs.json
"""
OFFER = """[studies.wave]
file = "wave.toml"
ranks = 1
overrides = { "design.points" = [5, 20] }
"""

CELLS = {
    "horizon": 50,
    "classes": {
        "Cell": {
            "class": "Frame",
            "entry": "In",
            "exit": "Work",
            "objects": {"In": {"class": "Buffer"}, "Work": {"class": "Machine", "time": 2}},
            "links": [["In", "Work"]],
        }
    },
    "objects": {
        "Raw": {"class": "Source", "interval": 1},
        "A": {"class": "Cell"},
        "Out": {"class": "Sink"},
    },
    "links": [["Raw", "A", "Out"]],
    "outputs": {"made": "Out.entered"},
}


class Studio(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        self.server = Server(OFFER, {"wave.toml": STUDY, "driver.sh": DRIVER})
        self.addCleanup(self.server.close)

    def tearDown(self):
        # Refused calls are logged too, and a half-built model earns many.
        logged = self.browser.get_log("browser")
        self.browser.execute_script("onbeforeunload = null")
        self.browser.get("about:blank")
        self.assertEqual([each for each in logged if each["source"] != "network"], [])

    def save(self, name):
        self.browser.press("Save")
        self.browser.one(".save:not(.unsaved)")
        return json.loads((self.server.workspace / f"{name}.json").read_text())

    def run_to_the_end(self):
        self.browser.one("[aria-label=Speed]").send_keys(Keys.END)
        self.browser.press("Run")
        self.browser.await_state("finished")

    def await_figure(self, selector, value):
        """Figures show six digits."""
        rounded = float(f"{value:.6g}")
        eventually(lambda: self.browser.one(f"{selector} b").text == f"{rounded:g}")

    def shape(self, name, part="rect"):
        return self.browser.one(f"[data-object='{name}'] {part}")

    def test_a_line_built_by_dragging_gives_the_command_lines_throughput(self):
        page = self.browser
        page.visit(self.server)
        page.fill("horizon", "20500")
        page.fill("warm_up", "500")
        page.fill("ensemble.replications", "20")
        names = ["Source", "Machine", "Buffer", "Machine2", "Buffer2", "Machine3", "Sink"]
        for i, name in enumerate(names):
            kind = page.one(f"[data-class={name.rstrip('23')}]")
            page.drag(kind, page.one(".floor"), 220 * (i % 4) - 330, 200 * (i // 4) - 100)
            self.shape(name)
        for first, second in pairwise(names):
            page.drag(self.shape(first, ".port"), self.shape(second))
        eventually(lambda: len(page.all(".link")) == 6 and not page.all(".problem"))
        page.fill("Model name", "line")
        self.assertEqual(self.save("line")["links"], [names])

        self.run_to_the_end()
        one = self.server.command("simulate", "models/line.json", "--replications", "1")
        self.await_figure(".live", one["outputs"]["Sink.throughput"]["mean"])
        self.assertEqual(page.text(".bar.bottleneck > :first-child"), one["bottleneck"])

        page.press("Replicate")
        many = self.server.command("simulate", "models/line.json")["outputs"]["Sink.throughput"]
        self.await_figure(".ensemble", many["mean"])
        # From the Markov chain of three exponential machines with two places between each two.
        self.assertAlmostEqual(many["mean"], 0.734017, delta=2 * many["half_width"])

    def test_a_run_steps_pauses_and_resets(self):
        page = self.browser
        shutil.copy(ROOT / "examples/three-machines.json", self.server.workspace)
        page.visit(self.server)
        page.open_model("three-machines")
        page.press("Console")
        for events in (1, 2):
            page.press("Step")
            page.one(f".clock[data-events='{events}']")
        self.assertRegex(page.text(".events"), r"finish +M1")
        page.fill("Formula", "M1.exi" + Keys.TAB + " > 0 ? 6 * places : 0")
        eventually(lambda: page.text("[role=log]") == "M1.exited > 0 ? 6 * places : 0 = 12")

        def picture():
            return page.execute_script("return document.querySelector('.floor canvas').toDataURL()")

        page.press("Run")
        page.await_state("running")
        first = picture()
        eventually(lambda: picture() != first)
        page.press("Pause")
        page.await_state("paused")
        page.press("Reset")
        page.await_state("ready")

    def test_edits_keep_classes_and_frames_and_can_be_undone(self):
        page = self.browser
        self.server.add_model("cells", CELLS)
        page.visit(self.server)
        page.open_model("cells")
        self.run_to_the_end()
        self.await_figure(".live", 24)  # At 3, 5 and so on to 49.

        self.shape("A.Work").click()
        page.fill("time", "slowly")
        eventually(lambda: "slowly" in page.text(".properties .problem"))
        page.await_state("ready")
        page.fill("time", "5")
        self.shape("Out").click()
        page.fill("name", "Store")
        self.shape("Store").click()
        page.press("Remove")
        eventually(lambda: len(page.all(".object")) == 3)
        page.press("Undo")
        page.press("Data links")
        page.press("MQTT")
        page.fill("topic", "cell/state")

        saved = self.save("cells")
        self.assertEqual(saved["classes"], CELLS["classes"])
        self.assertEqual(saved["objects"]["A"], {"class": "Cell", "objects": {"Work": {"time": 5}}})
        self.assertEqual(saved["links"], [["Raw", "A", "Store"]])
        self.assertEqual(saved["outputs"], {"made": "Store.entered"})
        link = {"type": "mqtt", "connection": "broker", "topic": "cell/state"}
        self.assertEqual(saved["data"], {"mqtt": link})

    def test_objects_move_links_break_and_classes_are_made(self):
        page = self.browser
        self.server.add_model("cells", CELLS)
        page.visit(self.server)
        page.open_model("cells")
        for link, inherited in ((0, True), (2, False)):
            ActionChains(page).click(page.one(f"[data-link='{link}']")).perform()
            page.press("Remove")
            self.assertEqual(len(page.all(".properties .danger")), inherited)
        self.assertIn("This link is inherited", page.text("[role=log]"))
        page.drag(self.shape("A.In"), self.shape("Out"), 0, 132)  # A row, at this zoom.
        page.press("Raw")
        page.press("Make a class")

        saved = self.save("cells")
        self.assertEqual(saved["objects"]["A"]["objects"]["In"], {"position": [3, 1]})
        self.assertEqual(saved["objects"]["Raw"], {"class": "RawClass", "position": [0, 0]})
        self.assertEqual(saved["classes"]["RawClass"], CELLS["objects"]["Raw"])
        self.assertEqual(saved["links"], [["Raw", "A"]])

        page.press("JSON")
        page.fill("Document", '{"objects": {},\n"objects": {}}')
        page.press("Apply")
        eventually(lambda: "stands twice" in page.text(".source .problem"))
        page.fill("Document", json.dumps(CELLS))
        page.press("Apply")
        page.one(".unsaved")
        self.assertEqual(self.save("cells"), CELLS)

    def test_names_stay_text(self):
        page = self.browser
        objects = {
            "__proto__": {"class": "Source", "label": MARKUP},
            MARKUP: {"class": "Machine", "time": 1},
            "constructor": {"class": "Sink"},
        }
        model = {"horizon": 5, "objects": objects, "links": [list(objects)]}
        self.server.add_model("odd", model | {"outputs": {MARKUP: "wip"}})
        page.visit(self.server)
        page.open_model("odd")
        page.fill("Model name", MARKUP)
        self.assertEqual(self.save(MARKUP)["objects"], objects)
        self.run_to_the_end()
        for place in (".bar", ".tile", ".tree", ".object title", "[aria-label=Open]"):
            eventually(lambda place=place: MARKUP in page.text(place))
        page.one(".bar").click()
        page.fill("time", MARKUP)
        eventually(lambda: MARKUP in page.text(".floor .problem"))
        self.assertEqual(page.all("img"), [])

    def test_a_job_shows_its_progress_and_its_artifact_answers(self):
        page, hold = self.browser, self.server.folder / "hold"
        hold.touch()
        self.addCleanup(hold.unlink, missing_ok=True)
        page.visit(self.server)
        page.press("Jobs")
        page.one("[name='design.points']").send_keys("6.5", Keys.ENTER)
        eventually(lambda: "design.points" in page.text(".submit .problem"))
        page.one("[name='design.points']").send_keys(Keys.BACKSPACE * 3, "14", Keys.ENTER)
        eventually(lambda: "4 of 14 points" in page.text(".entry"))
        hold.unlink()
        page.switch_to.frame(page.one("iframe[sandbox='']"))
        self.assertEqual(page.one("h1").text, "wave version 1")
        page.switch_to.default_content()

        page.press("Artifacts")
        page.fill("a value", "0.25")
        expected = self.server.command("predict", "wave", "--set", "a=0.25")["outputs"]["y"]
        eventually(lambda: page.text("[data-tile=y] b") == f"{expected['mean']:.5g}")
        self.assertIn("v1 · current", page.text(".version"))
        page.one(".slider [type=range]").send_keys(Keys.END)
        eventually(lambda: "refused" in page.text(".verdict"))
        self.assertEqual(page.text("[data-tile=y] small"), "no answer")
        self.assertEqual(page.all(".stale"), [])

        # Any version of the study's field model is news to what was built without one.
        store = self.server.folder / "store/artifacts"
        shutil.copytree(store / "wave", store / "wave.model")
        page.refresh()
        eventually(lambda: "the model is now wave.model@1" in page.text(".details .problem"))

    def test_the_token_is_asked_for_and_leaves_the_address(self):
        page = self.browser
        self.server.add_model("cells", CELLS)
        page.get(self.server.url)
        page.one("[name=token]").send_keys("wrong", Keys.ENTER)
        eventually(lambda: "does not accept" in page.text(".sign-in"))
        page.one("[name=token]").send_keys(self.server.token, Keys.ENTER)
        page.open_model("cells")
        page.visit(self.server)
        eventually(lambda: self.server.token not in page.current_url)
        self.assertEqual(page.get_cookies(), [])

    def test_another_site_in_the_same_browser_cannot_drive_the_server(self):
        class Blank(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(200)
                self.send_header("Content-Type", "text/html")
                self.end_headers()
                self.wfile.write(b"<!doctype html><p>Another site</p>")

            def log_message(self, *_):
                pass

        site = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Blank)
        threading.Thread(target=site.serve_forever).start()
        self.addCleanup(site.server_close)
        self.addCleanup(site.shutdown)

        page = self.browser
        page.visit(self.server)
        studio = page.current_window_handle
        page.switch_to.new_window("tab")
        page.get(f"http://127.0.0.1:{site.server_port}/")
        # Even one that has learnt the token may not send it.
        gains = page.execute_async_script(
            """const [url, token, body, done] = arguments;
            const works = (reply) => reply.then(({ ok }) => ok, () => false);
            const save = { method: "POST", body, credentials: "include" };
            const headers = { Authorization: `Bearer ${token}` };
            const frame = Object.assign(document.createElement("iframe"), { src: url });
            Promise.all([
              works(fetch(`${url}/models`, { credentials: "include" })),
              works(fetch(`${url}/models/a`, { ...save, mode: "no-cors" })),
              works(fetch(`${url}/models/b`, { ...save, headers })),
              sessionStorage.length + localStorage.length > 0,
              new Promise((loaded) => {
                frame.onload = () => loaded(false);
                document.body.append(frame);
              }),
            ]).then(done);""",
            self.server.url,
            self.server.token,
            json.dumps({"text": json.dumps(CELLS)}),
        )
        self.assertEqual(gains, [False] * 5)
        page.switch_to.frame(page.one("iframe"))
        self.assertEqual(page.all("#root"), [])
        page.switch_to.default_content()
        self.assertEqual(self.server.ok("/models"), {"models": []})
        page.get_log("browser")  # Its own account of what it refused.
        page.close()
        page.switch_to.window(studio)


if __name__ == "__main__":
    unittest.main()
