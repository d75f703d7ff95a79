# The plugin's launcher. It runs the engine from the plugin's own folder.
# `python -m plantrack.install.plugin` writes this file.
# mypy: ignore-errors
import os
import sys

Loader = type(__loader__)


def get_code(loader, name, from_cache=Loader.get_code):
    # On a nearly full disk Python writes cut bytecode, and then trusts it for good.
    try:
        return from_cache(loader, name)
    except (EOFError, TypeError, ValueError):
        from importlib.util import cache_from_source

        try:
            os.remove(cache_from_source(loader.path))
        except OSError:
            return loader.source_to_code(loader.get_data(loader.path), loader.path)
        return from_cache(loader, name)


Loader.get_code = get_code
here = os.path.dirname(os.path.abspath(__file__))
engine = sys.modules["plantrack_engine"] = type(sys)("plantrack_engine")
engine.__path__ = [os.path.join(os.path.dirname(here), "core")]
main = __import__("plantrack_engine.launch").launch.main
sys.exit(main(sys.argv[1:], "", os.path.join(here, "plantrack").replace(os.sep, "/")))
