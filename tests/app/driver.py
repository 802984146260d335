"""Works the real window with the mouse and the keys, and reads what it shows from its state file."""

import json
import os
import subprocess
import time

PATIENCE_S = 120
SCALE = int(os.environ.get("LUCERNA_SCREEN_SCALE", "1"))


class Window:
    def __init__(self, exe, folder, display, *arguments, size="1000x640"):
        self.folder = folder
        self.state_file = folder / "state.json"
        self.state_file.unlink(missing_ok=True)
        self.env = {**os.environ, "DISPLAY": display, "XDG_CONFIG_HOME": str(folder / "config")}
        self.env.pop("WAYLAND_DISPLAY", None)
        size = "x".join(str(SCALE * int(side)) for side in size.split("x"))
        command = [exe, "view", *arguments, "--size", size, "--scale", str(SCALE), "--state-file", self.state_file]
        self.process = subprocess.Popen(command, cwd=folder, env=self.env, stdout=subprocess.DEVNULL)
        self.id = None

    def attach(self):
        self.wait(lambda state: state["frames"] > 2)
        self.id = self.xdotool("search", "--onlyvisible", "--pid", self.process.pid).split()[0]
        self.xdotool("windowfocus", "--sync", self.id)

    def close(self):
        self.process.kill()
        self.process.wait()

    def xdotool(self, *words):
        command = ["xdotool", *map(str, words)]
        return subprocess.run(command, env=self.env, check=True, capture_output=True, text=True, timeout=60).stdout

    @property
    def state(self):
        return json.loads(self.state_file.read_text())

    def wait(self, condition):
        """Returns the first state that meets the condition."""
        deadline = time.monotonic() + PATIENCE_S
        state = None
        while time.monotonic() < deadline:
            assert self.process.poll() is None, "the window closed"
            state = self.state if self.state_file.exists() else None
            if state and condition(state):
                return state
            time.sleep(0.02)
        self.look(f"stuck-{self.folder.name}")
        raise AssertionError(f"the window never got there: {state}")

    def settle(self):
        """Waits until the input so far has been acted on, and what follows has been laid out."""
        return self.wait(lambda state: state["answered"])

    def wait_for_run(self, number):
        return self.wait(lambda state: state["runs"] >= number and not state["work"])

    def place(self, control, across=0.5, down=0.5):
        left, top, right, bottom = self.wait(lambda s: s["answered"] and control in s["controls"])["controls"][control]
        return round(left + across * (right - left)), round(top + down * (bottom - top))

    def move(self, x, y):
        self.xdotool("mousemove", "--window", self.id, x, y)
        self.wait(lambda state: state["mouse"] == [x, y] and state["answered"])

    def act(self, *words):
        inputs = self.state["inputs"]
        self.xdotool(*words)
        return self.wait(lambda state: state["inputs"] > inputs and state["answered"])

    def click_at(self, x, y, button=1):
        self.move(x, y)
        self.act("mousedown", button)
        self.act("mouseup", button)

    def right_click_at(self, x, y):
        self.click_at(x, y, 3)

    def reveal(self, control):
        """Scrolls its panel until it is in sight."""
        while self.place(control) and (panel := self.state["controls"].get(f"panel of {control}")):
            self.move(round(panel[2]) - 3, round((panel[1] + panel[3]) / 2))
            self.act("click", 5 if self.place(control)[1] > panel[1] else 4)

    def look(self, name):
        """Keeps a picture of the window in the folder that LUCERNA_SCREENS names, if any, for a person to judge."""
        if self.id and (folder := os.environ.get("LUCERNA_SCREENS")):
            time.sleep(2)
            grab = ["-f", "x11grab", "-window_id", self.id, "-i", self.env["DISPLAY"], "-frames:v", "1"]
            subprocess.run(["ffmpeg", "-loglevel", "error", "-y", *grab, f"{folder}/{name}.png"], check=True)

    def click(self, *controls):
        for control in controls:
            self.reveal(control)
            self.click_at(*self.place(control))

    def ctrl_click_at(self, x, y):
        self.act("keydown", "ctrl")
        self.click_at(x, y)
        self.act("keyup", "ctrl")

    def drag(self, start, end):
        self.move(*start)
        self.act("mousedown", 1)
        self.move((start[0] + end[0]) // 2, (start[1] + end[1]) // 2)
        self.move(*end)
        self.act("mouseup", 1)

    def key(self, keys):
        self.act("key", keys)

    def type(self, text):
        """Into the field that has the keyboard, in place of what it holds."""
        self.wait(lambda state: state["typing"])
        self.act("type", "--delay", 0, "--", text)
        self.key("Return")

    def fill(self, control, text):
        self.click(control)
        self.type(text)

    def choose_file(self, name):
        self.place("file name")
        self.type(name)

    def press(self, place):
        """A click that does not wait for the window to settle, which it never does while results arrive."""
        self.xdotool("mousemove", "--window", self.id, *place)
        self.wait(lambda state: state["mouse"] == list(place))
        for action in ("mousedown", "mouseup"):
            inputs = self.state["inputs"]
            self.xdotool(action, 1)
            self.wait(lambda state, inputs=inputs: state["inputs"] > inputs)

    def accumulate(self, events):
        """Adds up at least so many events, stops, and returns their sum."""
        stop = self.place("Stop")
        self.click("mode")
        self.press(self.place("Accumulate"))
        self.wait(lambda state: state["event"]["events"] >= events)
        self.press(stop)
        return self.wait(lambda state: state["answered"] and not state["work"])["event"]
