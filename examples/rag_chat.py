"""A RAG chat with its own tables and streamed answers, for any OpenAI-compatible endpoint.

OPENAI_BASE_URL=http://127.0.0.1:11434/v1 OPENAI_MODEL=llama3.2 python examples/rag_chat.py
"""

import hashlib
import os
import re
import secrets
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Annotated

import uvicorn
from fastapi import Body, Cookie, Depends, FastAPI, HTTPException, Response
from fastapi.middleware.trustedhost import TrustedHostMiddleware
from fastapi.responses import FileResponse, StreamingResponse
from openai import OpenAI, OpenAIError
from sqlalchemy import JSON, create_engine, select
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, sessionmaker

from sayso import Sayso
from sayso.server import create_app, issue_token

MODEL = os.environ["OPENAI_MODEL"]
RELEASE = "1.4"
BROKE_OFF = " (The answer broke off.)"
PROMPTS = {
    "brief": "Answer in one sentence, from these help articles alone.",
    "warm": "Answer warmly and in full, from these help articles alone.",
}
ARTICLES = [
    {"title": "Returns", "uri": "kb://1", "text": "You can return unworn shoes within 30 days."},
    {"title": "Delivery", "uri": "kb://2", "text": "Delivery takes three days, and is free."},
    {"title": "Sizes", "uri": "kb://3", "text": "Our boots run small, so order one size up."},
]


class Base(DeclarativeBase):
    pass


class Message(Base):
    __tablename__ = "messages"

    id: Mapped[int] = mapped_column(primary_key=True)
    chat_id: Mapped[str] = mapped_column(index=True)
    role: Mapped[str]
    content: Mapped[str] = mapped_column(default="")  # an answer's is empty until it is whole
    about: Mapped[dict] = mapped_column(JSON, default=dict)  # what went into an answer


engine = create_engine(os.environ.get("DATABASE_URL", "sqlite:///rag_chat.db"))
Base.metadata.create_all(engine)
Database = sessionmaker(engine, expire_on_commit=False)
client = OpenAI(api_key=os.environ.get("OPENAI_API_KEY", "none"))


def messages_of(chat_id: str) -> list[Message]:
    query = select(Message).where(Message.chat_id == chat_id, Message.content != "")
    with Database() as database:
        return list(database.scalars(query.order_by(Message.id)))


def load_chat(chat_id: str) -> list[dict]:
    rows = messages_of(chat_id)
    return [{"id": m.id, "role": m.role, "content": m.content, "sayso": m.about} for m in rows]


sayso = Sayso(history=load_chat, service_name="shoe-shop", service_version=RELEASE)


@asynccontextmanager
async def lifespan(_app: FastAPI):
    with sayso:  # closing delivers what waits, and leaves no delivered text in its files
        yield


app = FastAPI(openapi_url=None, lifespan=lifespan)
app.add_middleware(TrustedHostMiddleware, allowed_hosts=["127.0.0.1", "localhost"])
app.mount("/sayso", create_app(sayso))


def visitor_chat(response: Response, visitor: Annotated[str | None, Cookie()] = None) -> str:
    """A random cookie stands in for your app's login."""
    if visitor is None:
        visitor = secrets.token_urlsafe()
        response.set_cookie("visitor", visitor, httponly=True, samesite="strict")
    # Hashed, because a chat's id is sent with its feedback.
    return hashlib.sha256(visitor.encode()).hexdigest()[:32]


ChatId = Annotated[str, Depends(visitor_chat)]


def retrieve(question: str) -> list[dict]:
    """Shared words stand in for your search index."""
    words = set(re.findall(r"\w{4,}", question.lower()))
    return [one for one in ARTICLES if words & set(re.findall(r"\w+", one["text"].lower()))]


@app.get("/")
def page():
    return FileResponse(Path(__file__).with_suffix(".html"))


@app.get("/chat")
def chat(chat_id: ChatId):
    messages = [{"id": m.id, "role": m.role, "text": m.content} for m in messages_of(chat_id)]
    # The articles are public, so the preview may show their text.
    token = issue_token(sayso.sessions.get_or_create(chat_id), full_preview=True)
    return {"session": chat_id, "token": token, "messages": messages}


@app.post("/chat")
def ask(chat_id: ChatId, text: Annotated[str, Body(embed=True, min_length=1)]):
    sources, arm = retrieve(text), list(PROMPTS)[int(chat_id, 16) % len(PROMPTS)]
    prompt = [
        {"role": "system", "content": "\n".join([PROMPTS[arm], *(s["text"] for s in sources)])},
        *({"role": m.role, "content": m.content} for m in messages_of(chat_id)),
        {"role": "user", "content": text},
    ]
    try:
        chunks = client.chat.completions.create(
            model=MODEL, messages=prompt, stream=True, stream_options={"include_usage": True}
        )
    except OpenAIError as error:
        raise HTTPException(502, "The model did not answer.") from error
    answer = Message(chat_id=chat_id, role="assistant")
    with Database.begin() as database:
        database.add_all([Message(chat_id=chat_id, role="user", content=text), answer])

    def stream():
        about = {"model": MODEL, "service_version": RELEASE, "sources": sources}
        about["metadata"] = {"arm": arm}
        try:
            for chunk in chunks:
                if used := chunk.usage:
                    about["usage"] = {
                        "input_tokens": used.prompt_tokens,
                        "output_tokens": used.completion_tokens,
                    }
                if piece := chunk.choices and chunk.choices[0].delta.content:
                    answer.content += piece
                    yield piece
        except OpenAIError:  # it is stored all the same, since people want to rate just these
            answer.content += BROKE_OFF
            yield BROKE_OFF
        answer.about = about
        with Database.begin() as database:
            database.add(answer)

    headers = {"Answer-Id": str(answer.id), "X-Content-Type-Options": "nosniff"}
    return StreamingResponse(stream(), headers=headers, media_type="text/plain")


if __name__ == "__main__":
    uvicorn.run(app, port=int(os.environ.get("PORT", 8000)), access_log=False)
