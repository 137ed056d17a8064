"""What one invocation spent."""

from pydantic import BaseModel


class Usage(BaseModel):
    """Cached answers are free and are not counted. `usd` is None when a model's price is unknown."""

    judge_pairs: int = 0
    llm_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = 0.0
    seconds: float = 0.0

    def count_call(self, input_tokens: int, output_tokens: int, usd: float | None) -> None:
        self.llm_calls += 1
        self.input_tokens += input_tokens
        self.output_tokens += output_tokens
        self.usd = None if usd is None or self.usd is None else self.usd + usd
