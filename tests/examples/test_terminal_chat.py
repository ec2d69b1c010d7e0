import subprocess
import sys

from tests.support.terminal import Terminal


def test_feedback_shares_the_chat_since_the_clear_and_never_reaches_the_model(
    examples, environment, model, receiver
):
    typed = ["My secret", "/clear", "Capital?", "/feedback Too curt.", "Afterwards"]
    result = subprocess.run(
        [sys.executable, examples / "terminal_chat.py"],
        input="\n".join(typed),
        env=environment,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert "Answer 3." in result.stdout
    assert result.stdout.count(f"will be sent to 127.0.0.1:{receiver.port}") == 2
    assert [message["content"] for message in model.requests[-1]] == [
        "Capital?",
        "Answer 2.",
        "Afterwards",
    ]
    assert [record.type for record in receiver.records] == [
        "user/message",
        "assistant/message",
        "feedback/record",
    ]
    assert b"Capital?" in receiver.raw
    assert b"My secret" not in receiver.raw


def test_feedback_alone_opens_the_dialog(examples, environment, model, receiver):
    with Terminal(examples / "terminal_chat.py", env=environment) as terminal:
        terminal.answer(("> ", "Capital?"), ("Answer 1.", "/feedback"), ("Rating: ", "bad"))
        terminal.answer(("skips): ", ""), ("> ", ""), ("Share [4]: ", ""), ("Send it?", "y"))
        terminal.expect(f"Sent to {receiver.url}.")
    assert receiver.records[-1].data["item"]["rating"] == "negative"
    assert len(model.requests) == 1
