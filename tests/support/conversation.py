"""A session whose token counts follow from its texts, at four bytes a token and a perfect cache."""

from tests.support.claude import Session

# Dollars a token of the session's model.
READ, WRITE, OUTPUT = 0.3e-6, 3.75e-6, 15e-6
REPLY = 50  # tokens


class Conversation(Session):
    def __init__(self, *args, startup=10_000, **fields):
        super().__init__(*args, **fields)
        self.startup, self.cached, self.context = startup, 0, startup

    def prompt(self, content, **fields):
        said = content if isinstance(content, str) else content[0].get("content", "")
        self.context += len(said) // 4
        return super().prompt(content, **fields)

    def reply(self, blocks, **more):
        usage = {"cache_read": self.cached, "cache_write": self.context - self.cached}
        self.cached, self.context = self.context, self.context + REPLY
        return super().reply(blocks, **{"input": 0, "output": REPLY, **usage, **more})

    def away(self, **duration):
        """A pause that the cache does not outlast."""
        self.cached = 0
        return self.wait(**duration)

    def compact(self):
        self.cached, self.context = self.startup, self.startup
        return super().compact()

    def reads(self, path, tokens, **arguments):
        return self.tool("Read", {"file_path": f"{self.cwd}/{path}", **arguments}, "word" * tokens)

    def attach(self, type, **fields):
        return self.add("attachment", attachment={"type": type, **fields})
