"""How much of the context a piece of a transcript fills, in bytes of text."""

import re

from msgspec import Raw

IMAGE_BYTES = 6_000  # the bytes of text that cost as much as a screenshot: about 1,600 tokens
# Base64 under the key that Claude, MCP and Gemini give it, or in a data URL as in Codex. In a
# text that merely quotes such JSON the quotation marks are escaped, and do not match.
_IMAGE = re.compile(rb'"(?:data|image_url|url)": ?"(?:data:[\w/.+-]+;base64,)?[\w+/=\\]{200,}+"')


def size_of(raw: Raw | bytes) -> int:
    """The size of a JSON value in bytes, with each image counted as at most `IMAGE_BYTES`. A model
    is charged for an image's pixels, not for its encoding."""
    size = len(raw)
    # Most results are one string, which holds no image.
    if size <= IMAGE_BYTES or memoryview(raw)[0] == ord('"'):
        return size
    lengths = (image.end() - image.start() for image in _IMAGE.finditer(raw))
    return size - sum(max(length - IMAGE_BYTES, 0) for length in lengths)
