"""The plugin's launcher. It runs the engine from the plugin's own folder."""

import os
import sys

here = os.path.dirname(os.path.abspath(__file__))
engine = sys.modules["plantrack_engine"] = type(sys)("plantrack_engine")
engine.__path__ = [os.path.join(os.path.dirname(here), "core")]
main = __import__("plantrack_engine.launch").launch.main
sys.exit(main(sys.argv[1:], "", os.path.join(here, "plantrack").replace(os.sep, "/")))
