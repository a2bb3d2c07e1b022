"""Find and close another program's window, through Windows' own functions."""

import ctypes
from ctypes import wintypes

_USER = ctypes.windll.user32
_USER.FindWindowExW.restype = wintypes.HWND
_CLOSE = 0x10  # the message that the close button sends
_LONGEST_TITLE = 500


def window_titled(start: str) -> wintypes.HWND | None:
    title, window = ctypes.create_unicode_buffer(_LONGEST_TITLE), wintypes.HWND()
    while window := wintypes.HWND(_USER.FindWindowExW(None, window, None, None)):
        _USER.GetWindowTextW(window, title, _LONGEST_TITLE)
        if title.value.startswith(start) and _USER.IsWindowVisible(window):
            return window
    return None


def close_window(window: wintypes.HWND) -> None:
    _USER.PostMessageW(window, _CLOSE, None, None)
