"""goalsort's tools inside a LangChain agent: python examples/agent.py openai:MODEL

The agent's model sees the tools' replies, which quote some texts. The sorting itself stays on this machine.
"""

import sys

from langchain.agents import create_agent
from langchain_core.language_models import BaseChatModel

import goalsort

TASK = "Why are the customers in examples/synthetic_messages.csv unhappy? Keep the run in runs/agent."


def main(model: str | BaseChatModel, **options: object) -> None:
    agent = create_agent(model, goalsort.make_tools(".", **options))
    print(agent.invoke({"messages": [("user", TASK)]})["messages"][-1].text)


if __name__ == "__main__":
    main(sys.argv[1])
