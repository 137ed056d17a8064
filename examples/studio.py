"""The graph that langgraph.json opens in `langgraph dev`."""

import goalsort

graph = goalsort.build_graph()
