"""The parts of a Gemini `Content`, respelled as the blocks that `read_content` takes."""

from typing import Any

_Block = dict[str, Any]


def respell(part: _Block) -> list[_Block] | None:
    """None for a part that is not Gemini's."""
    part = _folded(part)
    if isinstance(part.get("text"), str):
        return [{"type": "reasoning" if part.get("thought") else "text", "text": part["text"]}]
    for name, respell_field in _FIELDS.items():
        if isinstance(part.get(name), dict):
            return [respell_field(_folded(part[name]))]
    return [] if part.keys() <= {"thought", "thoughtsignature"} else None


def _folded(fields: _Block) -> _Block:
    """The REST API writes `functionCall`, and the Python SDK `function_call`."""
    return {
        str(name).replace("_", "").lower(): value
        for name, value in fields.items()
        if value is not None
    }


def _call(call: _Block) -> _Block:
    named = {"id": call.get("id"), "name": call.get("name")}
    return {"type": "tool_use", "input": call.get("args")} | named


def _result(result: _Block) -> _Block:
    response = result.get("response")
    failed = isinstance(response, dict) and bool(response.get("error"))
    if isinstance(response, dict) and response.keys() == {"output"}:  # the documented envelope
        response = response["output"]
    block = {"type": "tool_call_response", "id": result.get("id"), "name": result.get("name")}
    return block | {"response": response, "isError": failed, "files": result.get("parts")}


def _file(file: _Block) -> _Block:
    about = {"mime_type": file.get("mimetype"), "filename": file.get("displayname")}
    return {"type": "file", "data": file.get("data"), "uri": file.get("fileuri")} | about


def _code(code: _Block) -> _Block:
    given = {name: code.get(name) for name in ("language", "code")}
    return _provider_call({"id": code.get("id"), "tooltype": "code_execution", "args": given})


def _code_result(result: _Block) -> _Block:
    failed = result.get("outcome", "OUTCOME_OK") != "OUTCOME_OK"
    return _provider_result(result | {"response": result.get("output")}) | {"isError": failed}


def _provider_call(call: _Block) -> _Block:
    name = call.get("toolname") or str(call.get("tooltype", "tool")).lower()
    return _call(call) | {"type": "server_tool_use", "name": name}


def _provider_result(result: _Block) -> _Block:
    block = {"type": "server_tool_call_response", "id": result.get("id")}
    return block | {"response": result.get("response")}


def _transcript(transcription: _Block) -> _Block:
    return {"type": "text", "text": transcription.get("text")}


_FIELDS = {
    "functioncall": _call,
    "functionresponse": _result,
    "inlinedata": _file,
    "filedata": _file,
    "executablecode": _code,
    "codeexecutionresult": _code_result,
    "toolcall": _provider_call,
    "toolresponse": _provider_result,
    "audiotranscription": _transcript,
}
