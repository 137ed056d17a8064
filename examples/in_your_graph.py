"""goalsort as a node in your own LangGraph graph, pausing for a review before it labels every text."""

import csv
from pathlib import Path
from typing import TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command

import goalsort


class State(TypedDict, total=False):
    goal: str
    texts: list[str]
    review: bool
    categories: list[dict]
    labels: list[list[str]]


def fetch(_: State) -> State:
    with Path(__file__).with_name("synthetic_messages.csv").open(encoding="utf-8") as file:
        return {"texts": [row["message"] for row in csv.DictReader(file)][:60]}


def main(**options: object) -> None:
    builder = StateGraph(State).add_node("fetch", fetch).add_node("sort", goalsort.build_graph(**options))
    graph = builder.add_edge(START, "fetch").add_edge("fetch", "sort").compile(InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}

    asked = {"goal": "Why is the customer unhappy?", "review": True}
    for _, step in graph.stream(asked, thread, stream_mode="custom", subgraphs=True):
        if step["finished"]:
            print(step["message"])
    draft = graph.get_state(thread).interrupts[0].value
    smallest = draft["categories"][-1]["name"]
    print("Dropping", smallest)
    for category in graph.invoke(Command(resume={"drop": [smallest]}), thread)["categories"]:
        print(category["count"], category["name"])


if __name__ == "__main__":
    main()
