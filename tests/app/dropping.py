"""Drops files on a window as a file manager does, by the XDND protocol, which xdotool does not speak."""

import ctypes as c
import time

from driver import PATIENCE_S

SELECTION_REQUEST, SELECTION_NOTIFY, CLIENT_MESSAGE = 30, 31, 33
XDND_VERSION = 5


class Event(c.Structure):
    """Xlib's XEvent. In the three kinds that are used here, every field after `display` is as wide as a long."""

    _fields_ = (
        ("type", c.c_int),
        ("serial", c.c_ulong),
        ("send_event", c.c_int),
        ("display", c.c_void_p),
        ("words", c.c_ulong * 20),
    )


def drop(window, *files):
    x11 = c.CDLL("libX11.so.6")
    x11.XOpenDisplay.restype = c.c_void_p
    display = c.c_void_p(x11.XOpenDisplay(window.env["DISPLAY"].encode()))
    assert display, "the display cannot be opened"

    def call(name, *arguments):
        return getattr(x11, name)(display, *(c.c_ulong(a) if isinstance(a, int) else a for a in arguments))

    def atom(name):
        return call("XInternAtom", name.encode(), 0)

    def send(kind, *words):
        call("XSendEvent", target, 0, 0, c.byref(Event(type=kind, words=(target, *words))))
        call("XFlush")

    def receive(wanted):
        event, deadline = Event(), time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline:
            if not call("XPending"):
                time.sleep(0.01)
                continue
            call("XNextEvent", c.byref(event))
            if wanted(event):
                return event.words
        raise AssertionError("the window did not take the drop")

    target = int(window.id)
    source = call("XCreateSimpleWindow", call("XDefaultRootWindow"), 0, 0, 1, 1, 0, 0, 0)
    call("XSetSelectionOwner", atom("XdndSelection"), source, 0)
    send(CLIENT_MESSAGE, atom("XdndEnter"), 32, source, XDND_VERSION << 24, atom("text/uri-list"))
    send(CLIENT_MESSAGE, atom("XdndDrop"), 32, source)

    _, _, selection, kind, place, when = receive(lambda event: event.type == SELECTION_REQUEST)[:6]
    text = "".join(f"{file.as_uri()}\r\n" for file in files).encode()
    call("XChangeProperty", target, place, kind, 8, 0, text, len(text))
    send(SELECTION_NOTIFY, selection, kind, place, when)
    receive(lambda event: event.type == CLIENT_MESSAGE and event.words[1] == atom("XdndFinished"))
    call("XCloseDisplay")
