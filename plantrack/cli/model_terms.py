"""What a person is told before anything is sent to a model."""

from plantrack.llm.client import Client
from plantrack.render.figures import dollars


def terms(client: Client, most_usd: float | None) -> str:
    """Sentences that say where the data goes, who pays, and the most that it can cost."""
    said = f"They go to {client.destination}. {client.route.payer}"
    if client.route.is_free:
        return said
    if most_usd is None:
        return f"{said} That model has no known price, so only its tokens are capped."
    return f"{said} At API prices it costs at most {dollars(most_usd)}."
