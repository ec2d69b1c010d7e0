"""A Streamlit chat with thumbs, for any OpenAI-compatible endpoint.

export OPENAI_BASE_URL=http://127.0.0.1:11434/v1 OPENAI_MODEL=llama3.2
streamlit run examples/streamlit_chat.py --server.address 127.0.0.1 --browser.gatherUsageStats false
"""

import os

import streamlit as st
from openai import OpenAI

from sayso import Sayso
from sayso.integrations.streamlit import thumbs

MODEL = os.environ["OPENAI_MODEL"]


@st.cache_resource
def connect():
    return Sayso(), OpenAI(api_key=os.environ.get("OPENAI_API_KEY", "none"))


sayso, client = connect()
if "session" not in st.session_state:
    st.session_state.session = sayso.sessions.create()
    st.session_state.history = []
session, history = st.session_state.session, st.session_state.history

st.title("Chat")
if st.button("New chat"):
    history.clear()
if text := st.chat_input("Ask anything"):
    history.append({"role": "user", "content": text})

for message in session.sync(history, model=MODEL):
    with st.chat_message(message.role):
        st.markdown(message.text)
        thumbs(session, message)

# Any click stops this run, and the next one asks again. Only a finished answer joins the history.
if history and history[-1]["role"] == "user":
    with client.chat.completions.create(model=MODEL, messages=history, stream=True) as stream:
        answer = st.chat_message("assistant").write_stream(stream)
    history.append({"role": "assistant", "content": answer})
    st.rerun()
elif history and st.button("Retry"):
    history.pop()
    st.rerun()
