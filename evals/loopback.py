"""A server on this machine that speaks OpenAI's and Anthropic's wire formats and answers from known classes.

It measures cost and exercises the call path. It says nothing about quality.
"""

import json
import re
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self


def rough_tokens(text: str) -> int:
    return len(re.findall(r"\w{1,7}|[^\w\s]{1,3}", text))


@dataclass
class Oracle:
    """A perfect model for texts whose classes `classes_of` knows."""

    names: Sequence[str]
    classes_of: Callable[[str], Sequence[str]]

    def answer(self, asked: dict[str, Any]) -> dict[str, Any]:
        if "wanted" in asked:
            seen = {name for text in asked["texts"] for name in self.classes_of(text)}
            return {"categories": [self.category(name) for name in self.names if name in seen][: asked["wanted"]]}
        if "request" in asked:
            return {"action": "unclear", "categories": [], "row": 0, "name": "", "parts": [], "k": 0, "goal": ""}
        if "chunks" in asked:
            return {"texts": [{"id": t["id"], "keyphrases": list(self.classes_of(t["text"]))} for t in asked["chunks"]]}
        if "pairs" in asked:
            pairs = [{"id": pair["id"], "same": False} for pair in asked["pairs"]]
            return {"pairs": pairs, "compounds": [{"id": one["id"], "parts": []} for one in asked["compounds"]]}
        if "predicates" in asked:
            return {"verdicts": [{"id": t["id"], "true": self._true(t, asked["predicates"])} for t in asked["texts"]]}
        if "texts" in asked:
            best = [[*self._true(text, asked["categories"]), 0][0] for text in asked["texts"]]
            return {"choices": [{"id": number, "category": chosen} for number, chosen in enumerate(best, 1)]}
        if "categories" in asked:
            return {"findings": [{"id": category["id"], "finding": "good"} for category in asked["categories"]]}
        return {"aspect": "class", "form": "The text's class is {}.", "ignore": ""} if asked else {"ready": True}

    def _true(self, text: dict[str, Any], predicates: list[dict[str, Any]]) -> list[int]:
        return [
            p["id"] for name in self.classes_of(text["text"]) for p in predicates if f"is {name}." in p["predicate"]
        ]

    def category(self, name: str) -> dict[str, str]:
        return {
            "name": name,
            "predicate": f"The text's class is {name}.",
            "clarification": f"It counts when {name} is the main point, not a passing remark.",
            "example": f"a plain case of {name}",
        }


@dataclass
class Call:
    """One request, and the response it will get. A server's `tamper` may change the response."""

    wire: str
    headers: dict[str, str]
    body: dict[str, Any]
    asked: dict[str, Any]
    content: str
    input_tokens: int
    output_tokens: int = 0
    status: int = 200
    stop: str = "done"
    delay: float = 0.0
    response_headers: dict[str, str] = field(default_factory=dict)
    started: float = field(default_factory=time.monotonic)
    ended: float = 0.0

    @property
    def max_tokens(self) -> int:
        return self.body.get("max_completion_tokens") or self.body["max_tokens"]

    def response(self) -> dict[str, Any]:
        if self.status != 200:
            return {"type": "error", "error": {"type": "error", "message": self.content}}
        reply = {"id": "1", "model": self.body["model"]}
        if self.wire == "anthropic":
            return reply | {
                "type": "message",
                "role": "assistant",
                "content": [] if self.stop == "refused" else [{"type": "text", "text": self.content}],
                "stop_reason": {"done": "end_turn", "cut off": "max_tokens", "refused": "refusal"}[self.stop],
                "usage": {"input_tokens": self.input_tokens, "output_tokens": self.output_tokens},
            }
        message = {"content": None, "refusal": "No."} if self.stop == "refused" else {"content": self.content}
        finish = "length" if self.stop == "cut off" else "stop"
        tokens = {"prompt_tokens": self.input_tokens, "completion_tokens": self.output_tokens}
        return reply | {
            "object": "chat.completion",
            "created": 0,
            "choices": [{"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish}],
            "usage": tokens | {"total_tokens": sum(tokens.values())},
        }


class Loopback(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, oracle: Oracle, count_tokens: Callable[[str], int] = rough_tokens) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.oracle, self.count_tokens = oracle, count_tokens
        self.tamper: Callable[[Call], None] = lambda _: None
        self.calls: list[Call] = []
        self.lock = threading.Lock()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def take(self, path: str, headers: dict[str, str], body: dict[str, Any]) -> Call:
        prompt = [body.get("system", ""), *(message["content"] for message in body["messages"])]
        asked = json.loads(prompt[-1])
        content = json.dumps(self.oracle.answer(asked), separators=(",", ":"))
        wire = "anthropic" if path.endswith("/messages") else "openai"
        call = Call(wire, headers, body, asked, content, self.count_tokens("\n".join(prompt)))
        with self.lock:
            self.calls.append(call)
            self.tamper(call)
        call.output_tokens = self.count_tokens(call.content)
        if call.output_tokens > call.max_tokens:
            call.stop, call.output_tokens = "cut off", call.max_tokens
        return call


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        assert isinstance(self.server, Loopback)
        with suppress(ConnectionError, json.JSONDecodeError):  # The client may have given up or been killed.
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            call = self.server.take(self.path, {name.lower(): value for name, value in self.headers.items()}, body)
            time.sleep(call.delay)
            payload = json.dumps(call.response()).encode()
            self.send_response(call.status)
            described = {"Content-Type": "application/json", "Content-Length": str(len(payload))}
            for name, value in (described | call.response_headers).items():
                self.send_header(name, value)
            self.end_headers()
            call.ended = time.monotonic()
            self.wfile.write(payload)

    def log_message(self, format: str, *args: Any) -> None:
        pass
