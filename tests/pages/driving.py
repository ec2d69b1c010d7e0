"""What the tests of the pages do with a browser or a client."""

import html
import re

import pytest

on_sqlite_only = pytest.mark.parametrize("new_database", ["sqlite"], indirect=True)


def notes(page):
    return page.locator(".queue .note")


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def click(page, role, name):
    with page.expect_navigation():
        page.get_by_role(role, name=name).first.click()


def hidden_fields(page):
    """Of an HTTP answer. The last form's value wins."""
    found = re.findall(r'<input type="hidden" name="(\w+)" value="([^"]*)"', page.text)
    return {name: html.unescape(value) for name, value in found}
