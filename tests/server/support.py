from importlib.resources import files

from playwright.sync_api import expect

from sayso.server import issue_token

expect.set_options(timeout=20_000)

TOKEN = "backend-token-for-tests"
BACKEND = {"Authorization": f"Bearer {TOKEN}"}
SECRETS = {
    kind: f"private {kind} of the app"
    for kind in (
        "cwd",
        "system",
        "arguments",
        "result",
        "trace",
        "reasoning",
        "annotation",
    )
}
MARKUP = (
    '"></textarea><img src="/loaded" onerror="window.ran=1"><script>window.ran=1</script> '
    "![x](http://localhost/loaded) [y](javascript:window.ran=1)"
)


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def as_browser(session, **claims):
    return bearer(issue_token(session, **claims))


def problem(response, status, code):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    document = response.json()
    assert (document["status"], document["code"]) == (status, code)
    return document


def accessibility_faults(page):
    page.evaluate((files("axe_playwright_python") / "axe.min.js").read_text("utf-8"))
    found = page.evaluate("axe.run()")
    assert found["passes"]
    return [(fault["id"], [n["html"] for n in fault["nodes"]]) for fault in found["violations"]]


def become_visible(page):
    """A headless page is never hidden, so the browser's event is sent by hand."""
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def lose_one_reply(page, pattern):
    """The server does what it is asked, and the page never hears of it."""

    def lose(route):
        route.fetch()
        route.abort()

    page.route(pattern, lose, times=1)


class Widget:
    """One <sayso-feedback>, found by the roles and names that a screen reader would use."""

    def __init__(self, page, message_id=None):
        which = f'[message="{message_id}"]' if message_id else ":not([message])"
        self.element = page.locator(f"sayso-feedback{which}")
        self.up = self.button("Good answer")
        self.down = self.button("Bad answer")
        self.state = self.element.locator(".state")
        self.dialog = self.element.get_by_role("dialog")
        self.note = self.dialog.get_by_role("textbox").first
        self.correction = self.dialog.get_by_label("What should it have said?")
        self.sentence = self.dialog.locator(".sentence")
        self.alert = self.dialog.get_by_role("alert")
        self.preview = self.dialog.get_by_role("region")

    def button(self, name):
        return self.element.get_by_role("button", name=name, exact=True)

    def choose(self, label):
        self.dialog.get_by_role("radio", name=label).check()

    def show_preview(self):
        self.button("See what will be sent").click()

    def submit(self):
        self.button("Submit").click()
        expect(self.element.locator("dialog")).to_have_count(0)
