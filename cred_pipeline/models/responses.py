"""Translates between the chat API and OpenAI's Responses API, where its models can both reason and use tools."""

from typing import Any

_FINISHES = {"max_output_tokens": "length", "content_filter": "content_filter"}


def from_chat(chat: dict[str, Any]) -> dict[str, Any]:
    """A chat request's body, as a Responses request that the service does not keep."""
    items: list[dict[str, Any]] = []
    for message in chat["messages"]:
        if message["role"] == "tool":
            output = {"call_id": message["tool_call_id"], "output": message["content"]}
            items.append({"type": "function_call_output", **output})
        else:
            items += message.get("items", [message])
    body = {
        "input": items,
        "tools": [{"type": "function", "strict": False, **tool["function"]} for tool in chat["tools"]],
        "max_output_tokens": chat.get("max_completion_tokens") or chat["max_tokens"],
        "store": False,
        "include": ["reasoning.encrypted_content"],
    }
    if "reasoning_effort" in chat:
        body["reasoning"] = {"effort": chat["reasoning_effort"]}
    if "temperature" in chat:
        body["temperature"] = chat["temperature"]
    if "response_format" in chat:
        body["text"] = {"format": {"type": "json_schema", **chat["response_format"]["json_schema"]}}
    return body


def as_choice(response: dict[str, Any]) -> dict[str, Any] | None:
    """A response as a chat choice, or None if it failed. Its `items` go back whole, since they hold the reasoning."""
    if response.get("error") or not isinstance(response.get("output"), list):
        return None
    items = [item for item in response["output"] if isinstance(item, dict)]
    parts = [part for item in items if item.get("type") == "message" for part in item.get("content") or []]
    calls = [item for item in items if item.get("type") == "function_call"]
    message = {
        "content": parts,
        "refusal": "".join(part.get("refusal", "") for part in parts),
        "tool_calls": [{"id": call.get("call_id"), "function": call} for call in calls],
        "role": "assistant",
        "items": items,
    }
    reason = (response.get("incomplete_details") or {}).get("reason")
    return {"message": message, "finish_reason": _FINISHES.get(str(reason), "stop")}
