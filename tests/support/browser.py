"""Drives headless Chromium over its debugging pipe, with the events of a keyboard and a mouse."""

import base64
import json
import os
import select
import signal
import subprocess
import time
from pathlib import Path

from support.screen import PATIENCE_SECONDS

FLAGS = [
    "--headless",
    "--remote-debugging-pipe",
    # Containers seldom allow the sandbox, and only the tests' own files are opened.
    "--no-sandbox",
    "--disable-gpu",
    "--in-process-gpu",
    "--disable-software-rasterizer",
    "--disable-features=SpareRendererForSitePerProcess,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--no-startup-window",
    "--disable-extensions",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
MODIFIERS = {"Alt": 1, "Ctrl": 2, "Shift": 8}
# By their names in a table of actions: the browser's name, and Windows' number.
NAMED_KEYS = {
    "Enter": ("Enter", 13),
    "Tab": ("Tab", 9),
    "Esc": ("Escape", 27),
    "Space": (" ", 32),
    "Backspace": ("Backspace", 8),
    "End": ("End", 35),
    "Home": ("Home", 36),
    "Left": ("ArrowLeft", 37),
    "Up": ("ArrowUp", 38),
    "Right": ("ArrowRight", 39),
    "Down": ("ArrowDown", 40),
}


class Browser:
    def __init__(self, folder):
        theirs_in, self.commands = os.pipe()
        self.replies, theirs_out = os.pipe()
        # Chromium wants the pipes at 3 and 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", *FLAGS]
            + [f"--user-data-dir={folder}/profile"],
            stdin=theirs_in,
            stdout=theirs_out,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            env={"PATH": os.environ["PATH"], "HOME": str(folder), "LANG": "C.UTF-8"},
        )
        os.close(theirs_in)
        os.close(theirs_out)
        self.unread, self.count, self.events = b"", 0, []

    def send(self, method, session=None, **params):
        self.count += 1
        message = {"id": self.count, "method": method, "params": params}
        with open(self.commands, "wb", closefd=False) as pipe:
            pipe.write(json.dumps(message | ({"sessionId": session} if session else {})).encode() + b"\0")
        return self.count

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.replies], [], [], 2 * PATIENCE_SECONDS)[0], "Chromium does not answer"
            chunk = os.read(self.replies, 1 << 20)
            assert chunk, "Chromium has ended"
            self.unread += chunk
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        if message.get("method") == "Page.javascriptDialogOpening":
            self.send("Page.handleJavaScriptDialog", message["sessionId"], accept=True)
        return message

    def call(self, method, session=None, **params):
        number = self.send(method, session, **params)
        while (message := self.receive()).get("id") != number:
            pass
        assert "error" not in message, message
        return message["result"]

    def wait_for_event(self, method, since, **params):
        while True:
            for event in self.events[since:]:
                if event["method"] == method and params.items() <= event["params"].items():
                    return event["params"]
            self.receive()

    def close(self, kills=False):
        if kills:
            # Its helpers too, one of which writes the storage.
            os.killpg(self.process.pid, signal.SIGKILL)
        else:
            self.send("Browser.close")
        self.process.wait(PATIENCE_SECONDS)
        os.close(self.commands)
        os.close(self.replies)


class Computer:
    """A browser's storage and downloads, apart from every other's. Only the profile's own is on the disk."""

    def __init__(self, browser, downloads, uses_profile=False):
        self.browser, self.downloads, self.tabs = browser, Path(downloads), []
        self.context = {} if uses_profile else browser.call("Target.createBrowserContext")
        browser.call(
            "Browser.setDownloadBehavior",
            behavior="allowAndName",
            downloadPath=str(downloads),
            eventsEnabled=True,
            **self.context,
        )

    def open(self, path, **options):
        self.tabs.append(Tab(self, Path(path), **options))
        return self.tabs[-1]

    def close(self):
        self.browser.call("Target.disposeBrowserContext", **self.context)


class Tab:
    def __init__(self, computer, path, size=(1280, 720), before=""):
        """`before` is a script that runs ahead of the page's."""
        self.computer, self.browser, self.url = computer, computer.browser, path.as_uri()
        target = self.browser.call("Target.createTarget", url="about:blank", **computer.context)
        self.session = self.browser.call("Target.attachToTarget", flatten=True, **target)["sessionId"]
        for domain in ("Page", "Runtime", "Network", "Log"):
            self.call(f"{domain}.enable")
        self.call("Page.addScriptToEvaluateOnNewDocument", source=before)
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)
        self.resize(*size)
        self.load("Page.navigate", url=self.url)

    def call(self, method, **params):
        return self.browser.call(method, self.session, **params)

    def load(self, method="Page.reload", **params):
        self.wait_until_kept()
        since = len(self.browser.events)
        self.call(method, **params)
        self.browser.wait_for_event("Page.loadEventFired", since)
        self.wait_until("document.getElementById('stage')")

    def wait_until(self, condition):
        self.evaluate(
            f"new Promise(function check(done) {{ ({condition}) ? done() : setTimeout(check, 5, done); }})"
        )

    def wait_until_kept(self):
        """Or until the browser has refused."""
        self.wait_until("!document.querySelector('[data-saving]')")

    def resize(self, width, height):
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def events(self, method):
        mine = [event for event in self.browser.events if event.get("sessionId") == self.session]
        return [event["params"] for event in mine if event["method"] == method]

    def faults(self):
        """Exceptions, what the content security policy refused, and requests for anything but the page."""
        requests = [event["request"]["url"] for event in self.events("Network.requestWillBeSent")]
        logged = [event["entry"] for event in self.events("Log.entryAdded")]
        return (
            self.events("Runtime.exceptionThrown")
            + [
                entry["text"]
                for entry in logged
                if entry["level"] == "error" and entry["source"] != "intervention"
            ]
            + [url for url in requests if url != self.url]
        )

    def evaluate(self, script):
        reply = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def text(self, selector="body"):
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).innerText")

    def wait_for(self, text, selector="body"):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while text not in (shown := self.text(selector)):
            assert time.monotonic() < deadline, f"no {text!r} in:\n{shown}"
            time.sleep(0.02)

    def key(self, key, code="", number=0, modifiers=0, **more):
        event = {"key": key, "code": code, "windowsVirtualKeyCode": number, "modifiers": modifiers}
        text = "\r" if key == "Enter" else key if len(key) == 1 and not modifiers & MODIFIERS["Ctrl"] else ""
        self.browser.send("Input.dispatchKeyEvent", self.session, type="keyDown", text=text, **event, **more)
        self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def press(self, *names):
        for name in names:
            *held, last = name.split("-") if len(name) > 1 else [name]
            key, number = NAMED_KEYS.get(last, (last, 0))
            held += ["Shift"] * (len(last) == 1 and last.isupper() and not held)
            self.key(key, number=number, modifiers=sum(MODIFIERS[one] for one in held))

    def type(self, text):
        self.call("Input.insertText", text=text)

    def locate(self, text, selector="body"):
        """The middles of the first and the last letter of that text."""
        return self.evaluate(
            """((text, selector) => {
              for (const root of document.querySelectorAll(selector)) {
                const nodes = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
                while (nodes.nextNode()) {
                  const node = nodes.currentNode, at = node.data.indexOf(text);
                  if (at >= 0) return [at, at + text.length - 1].map((start) => {
                    const range = new Range();
                    range.setStart(node, start);
                    range.setEnd(node, start + 1);
                    const box = range.getBoundingClientRect();
                    return {x: box.left + box.width / 2, y: box.top + box.height / 2};
                  });
                }
              }
              throw new Error(`no ${text} in ${selector}`);
            })"""
            f"({json.dumps(text)}, {json.dumps(selector)})"
        )

    def mouse(self, kind, place, clicks=1):
        self.call(
            "Input.dispatchMouseEvent",
            type=kind,
            button="left",
            buttons=int(kind != "mouseReleased"),
            clickCount=clicks,
            **place,
        )

    def click(self, text, selector="button"):
        place = self.locate(text, selector)[0]
        self.mouse("mousePressed", place)
        self.mouse("mouseReleased", place)

    def drag(self, text, selector):
        start, end = self.locate(text, selector)
        for kind, place in [("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end)]:
            self.mouse(kind, place)

    def swipe(self, text, selector):
        start, end = self.locate(text, selector)
        for kind, points in [("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])]:
            self.call("Input.dispatchTouchEvent", type=kind, touchPoints=points)

    def send_back(self):
        """Returns the file's path."""
        since = len(self.browser.events)
        self.click("Send back")
        saved = self.browser.wait_for_event("Browser.downloadProgress", since, state="completed")
        self.press("Enter")
        return self.computer.downloads / saved["guid"]

    def resume(self, path):
        since = len(self.browser.events)
        self.call("Page.setInterceptFileChooserDialog", enabled=True)
        if not self.text("#dialog"):
            self.press("?")
        self.click("Resume from a file", "#dialog button")
        chooser = self.browser.wait_for_event("Page.fileChooserOpened", since)
        self.call("DOM.setFileInputFiles", files=[str(path)], backendNodeId=chooser["backendNodeId"])

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
