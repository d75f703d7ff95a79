"""The most that is read of each input. All are far above real use."""

LINE_BYTES = 100 * 2**20  # a longer line is skipped
DOCUMENT_BYTES = 100 * 2**20  # of a file that is read whole: indented, or not in UTF-8
DOCUMENT_DAMAGE = 100  # damaged places in such a file, after which its rest is skipped
UNPACKED_BYTES = 4 * 2**30  # of a `.zst` file, after which its rest is skipped
SIDE_FILE_BYTES = 100_000  # of a file that names a transcript's subagent or project
COMMAND_CHARACTERS = 100_000  # of a command, or an edit's paths: more loses its middle
TOKENS = 10**12  # in one count: a line with more is skipped
SNIFFED_RECORDS = 200  # records at a file's start that are tried to identify its host
OPEN_CALLS = 200  # awaiting their results at once: beyond that, the oldest stays pending
WAITING = 50  # the same for queued messages, running commands and side requests
UNKNOWN_TYPES = 50  # kinds of unknown record that are listed for one file
