"""A step's attributes under each convention for spans, made from OpenAI chat messages."""

import json


class GenAI:
    SESSION = "gen_ai.conversation.id"

    @staticmethod
    def agent(history):
        everything = json.dumps([_with_parts(item) for item in history])
        return {"gen_ai.operation.name": "invoke_agent", "pydantic_ai.all_messages": everything}

    @staticmethod
    def model_call(prompt, reply):
        attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.request.model": "m",
            "gen_ai.input.messages": json.dumps([_with_parts(item) for item in prompt]),
        }
        written = {"gen_ai.output.messages": json.dumps([_with_parts(reply)])} if reply else {}
        return attributes | written

    @staticmethod
    def tool(call, result):
        return {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": "look",
            "gen_ai.tool.call.id": result["tool_call_id"],
            "gen_ai.tool.call.arguments": call["tool_calls"][0]["function"]["arguments"],
            "gen_ai.tool.call.result": result["content"],
        }

    @staticmethod
    def retriever(query, found):
        return {
            "gen_ai.operation.name": "retrieval",
            "gen_ai.retrieval.query.text": query,
            "gen_ai.retrieval.documents": json.dumps([{"id": "d", "content": found}]),
        }


class OpenInference:
    SESSION = "session.id"

    @staticmethod
    def agent(history):
        said = {"input.value": json.dumps(history[:-1]), "output.value": json.dumps(history)}
        return {"openinference.span.kind": "AGENT", **said}

    @staticmethod
    def model_call(prompt, reply):
        attributes = {"openinference.span.kind": "LLM", "llm.model_name": "m"}
        attributes["input.value"] = json.dumps({"messages": prompt})
        for way, items in (("input", prompt), ("output", [reply] if reply else [])):
            for number, item in enumerate(items):
                attributes |= _flattened(f"llm.{way}_messages.{number}.message", item)
        return attributes

    @staticmethod
    def tool(call, result):
        return {
            "openinference.span.kind": "TOOL",
            "tool.name": "look",
            "input.value": call["tool_calls"][0]["function"]["arguments"],
            "output.value": result["content"],
        }

    @staticmethod
    def retriever(query, found):
        said = {"input.value": query, "retrieval.documents.0.document.content": found}
        return {"openinference.span.kind": "RETRIEVER", **said}


def _with_parts(item):
    if item["role"] == "tool":
        answer = {"id": item["tool_call_id"], "response": item["content"]}
        parts = [{"type": "tool_call_response", **answer}]
    elif calls := item.get("tool_calls"):
        parts = [{"type": "tool_call", "id": call["id"], **call["function"]} for call in calls]
    elif isinstance(item["content"], list):
        *summaries, text = item["content"]
        parts = [*summaries, {"type": "text", "content": text["text"]}]
    else:
        parts = [{"type": "text", "content": item["content"]}]
    return {"role": item["role"], "parts": parts}


def _flattened(prefix, item):
    values = {key: item[key] for key in ("role", "content", "tool_call_id") if item.get(key)}
    for number, call in enumerate(item.get("tool_calls", ())):
        values[f"tool_calls.{number}.tool_call.id"] = call["id"]
        for key, value in call["function"].items():
            values[f"tool_calls.{number}.tool_call.function.{key}"] = value
    return {f"{prefix}.{key}": value for key, value in values.items()}
