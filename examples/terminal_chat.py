"""A chat in the terminal, for any OpenAI-compatible endpoint.

OPENAI_BASE_URL=http://127.0.0.1:11434/v1 OPENAI_MODEL=llama3.2 python examples/terminal_chat.py
"""

import os
from contextlib import suppress

from openai import OpenAI, OpenAIError

from sayso import Sayso
from sayso.terminal import ask_feedback

MODEL = os.environ["OPENAI_MODEL"]
client = OpenAI(api_key=os.environ.get("OPENAI_API_KEY", "none"))

with Sayso() as sayso, suppress(EOFError, KeyboardInterrupt):
    session = sayso.sessions.create()
    history = []
    print("/feedback rates the last answer, /clear starts afresh and Ctrl-D leaves.")
    level = session.sharing.preview().share  # a remark's, which is never private
    print(f"/feedback TEXT leaves a remark at once. {session.sharing.describe(level)}")

    while True:
        line = input("> ").strip()
        if line.lower() == "/feedback":
            ask_feedback(session)
        elif acknowledgement := session.feedback.command(line):
            print(acknowledgement)
        elif line == "/clear":
            history = []
            session.sync(history)
        elif line:
            question = {"role": "user", "content": line}
            try:
                reply = client.chat.completions.create(model=MODEL, messages=[*history, question])
            except OpenAIError as error:
                print(f"The model did not answer: {error}")
                continue
            history += [question, reply.choices[0].message]
            print(session.sync(history, model=MODEL)[-1].text)
