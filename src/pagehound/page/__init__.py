"""Bytes to the tree that a browser builds, to visible text, and to JSON, feed entries or a PDF's text. No I/O."""

from pagehound.page.page import Page

__all__ = ["Page"]
