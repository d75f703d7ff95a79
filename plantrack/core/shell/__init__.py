"""The one reading of a command line. Nothing here runs a command or opens a file.

    line = flow.read("cd web && uv run pytest -q | tail")
    run = line.runs[1]
    run.folder, run.command.name, run.command.options   # "web", "pytest", [("--quiet", None)]
    line.proves(run)                                    # False: the pipe hides its status

| module | answers |
|---|---|
| `syntax`, `bash`, `powershell` | how is the line built? |
| `tool`, `tools` | what is known of each tool's subcommands and options? |
| `commands` | which program do these words start, through which wrappers, with which options? |
| `flow`, `state`, `builtins`, `line` | what runs where, and what decides the status? |
| `places` | which checkout is that folder in? |
| `kinds`, `writes` | what is a command for, and which files does it change? |
| `patterns` | does a guard stop it? |
| `parts`, `checks` | does it count as a gate's check, and does the gate stop it? |
| `replay` | what would a gate have done to past calls? |
| `screens` | need the line be read at all? |

Import the module that you need: a hook has no time to load them all.
"""
