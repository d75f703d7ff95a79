"""Have a model read a digest part by part, and join what it found."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import groupby

from plantrack import settings
from plantrack.analysis.records import Moment
from plantrack.core.base.errors import PlanTrackError
from plantrack.llm.client import Client
from plantrack.llm.request import Request
from plantrack.retro.synthesis import merging
from plantrack.retro.synthesis.answers import parsed
from plantrack.retro.synthesis.parts import Part, Plan
from plantrack.retro.synthesis.task import Answer

_MERGE_TOKENS = 60_000


class Reader:
    def __init__(self, client: Client, limits: settings.Deep, tell: Callable[[str], None]) -> None:
        self.client, self.limits, self.tell = client, limits, tell
        self._merge_tokens = min(_MERGE_TOKENS, limits.part_tokens)

    def _merge_usd(self) -> float:
        return self.client.usd_for(self._merge_tokens) or 0.0

    def merges(self, plan: Plan) -> int:
        """How many projects' parts the caps leave the model to join. Words join the others."""
        limits, count = self.limits, plan.merges
        dollars = sum(self.client.most_usd(part.request) or 0.0 for part in plan.parts)
        while count and (
            len(plan.parts) + count > limits.max_calls
            or plan.tokens + count * self._merge_tokens > limits.max_input_tokens
            or dollars + count * self._merge_usd() > limits.max_usd
        ):
            count -= 1
        return count

    def most_usd(self, plan: Plan) -> float | None:
        """If every answer fills its cap. None for an unpriced model."""
        each = [self.client.most_usd(part.request) for part in plan.parts]
        merging = self.merges(plan) * self._merge_usd()
        return None if None in each else sum(filter(None, each)) + merging

    def _ask(self, request: Request, doing: str) -> Answer:
        known = self.client.cached(request)
        self.tell(f"{doing}: " + ("answered before." if known else f"{request.tokens:,} tokens…"))
        return parsed(self.client.ask(request, partial(parsed, shape=Answer)), Answer)

    def _joined(
        self, answers: list[Answer], part: Part, citable: Mapping[str, list[Moment]]
    ) -> Answer:
        merge = merging.Merge(answers, citable)
        try:
            request = merge.request(part.context, self._merge_tokens)
            return merge.answer(self._ask(request, "Joining the parts"))
        except PlanTrackError as error:
            self.tell(f"{error} The parts are joined by their words instead.")
            return merging.by_words(answers, citable)

    def read(self, plan: Plan, citable: Mapping[str, list[Moment]]) -> Answer:
        answers = {
            id(part): self._ask(part.request, f"Reading part {number} of {len(plan.parts)}")
            for number, part in enumerate(plan.parts, 1)
        }
        found, merges = [], self.merges(plan)
        for _, group in groupby(plan.parts, lambda part: part.project):
            parts = list(group)
            own = [answers[id(part)] for part in parts]
            if merges and len(own) > 1 and any(answer.proposals for answer in own):
                merges -= 1
                found.append(self._joined(own, parts[0], citable))
            else:
                found.append(merging.by_words(own, citable))
        return merging.together(found, [one for answer in found for one in answer.proposals])
