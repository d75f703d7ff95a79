"""What is known of particular tools. This file is data: `tool.py` says what each field means.

A tool that is missing here is still read, by the conventions that most programs share. Add a row
where a tool departs from them, or has two spellings for one thing.
"""

from __future__ import annotations

Row = dict[str, str]

# Other names of a program, in lower case.
PROGRAMS = {
    "py": "python",
    "py.test": "pytest",
    "docker-compose": "docker compose",
    "gradlew": "gradle",
    "mvnw": "mvn",
    "gmake": "make",
    "gsed": "sed",
    "gtimeout": "timeout",
    "pnpx": "npx",
    "zsh": "sh",
    "bash": "sh",
    "dash": "sh",
    "ksh": "sh",
    "powershell": "pwsh",
    "invoke-expression": "iex",
    **dict.fromkeys(("remove-item", "ri", "del", "erase", "rd"), "rm"),
    **dict.fromkeys(("copy-item", "copy"), "cp"),
    **dict.fromkeys(("move-item", "move", "rename-item"), "mv"),
    **dict.fromkeys(("set-location", "sl", "chdir"), "cd"),
    **dict.fromkeys(("add-content", "clear-content", "out-file", "new-item"), "set-content"),
    "tee-object": "tee",
    "push-location": "pushd",
    "pop-location": "popd",
}

# What holds for every tool whose row does not say otherwise.
COMMON: Row = {
    "options": "--help --version --yes --force",
    "dry_run": "--dry-run",
    "incidental": """--verbose|-v --quiet|-q --silent --color --colors --no-color --no-colors
        --no-progress --no-cache --cache --cache-dir= --jobs|-j= --workers= --max-workers=
        --parallel --concurrency= --reporter= --bail --fail-fast --no-fail-fast --log-level=""",
}

_PATHS = "--path|-Path|-LiteralPath|-FilePath"
_CMDLET = f"{_PATHS} --error-action|-ErrorAction= --confirm|-Confirm"
_FILES: Row = {"options": _CMDLET, "dry_run": "--what-if|-WhatIf"}
_COPIES: Row = {
    **_FILES,
    "options": f"""{_CMDLET} --target-directory|-t|-Destination= --force|-f|-Force
        --recursive|-r|-R|-Recurse""",
}
_NPX: Row = {
    "starts": "runner",
    "options": "--package|-p= --yes|-y --registry= --cache=",
    "narrowing": "--workspace|-w=",
}
_RUNNER: Row = {"starts": "runner"}
_UV_RUN: Row = {
    "starts": "runner",
    "options": """--with|-w= --with-editable= --with-requirements= --from= --python|-p= --extra=
        --no-extra= --group= --no-group= --only-group= --env-file= --index= --default-index=
        --index-url|-i= --extra-index-url= --find-links|-f= --resolution= --prerelease= --project=
        --package= --exclude-newer= --link-mode= --refresh-package= --reinstall-package=
        --upgrade-package|-P= --config-file= --color= --module|-m""",
}
_SECRETS: Row = {"starts": "environment", "command_after": "--"}
# npm runs a script even with `--dry-run`, which is therefore an ordinary option here.
_SCRIPT: Row = {
    "subcommands": "1",
    "traits": "forwards tasks",
    "options": "--dry-run",
    "incidental": "--run --runInBand --maxWorkers= --ci --watch=false --watchAll=false --no-watch",
    "stricter": "--coverage",
}
_GROUP: Row = {"subcommands": "1"}
_CONTAINERS: Row = {
    "subcommands": "1",
    "traits": "own-options",
    "options": "--context|-c= --host|-H= --config= --log-level|-l= --debug|-D",
}
_PRUNE: Row = {"options": "--all|-a --force|-f --volumes --filter="}
_IN_CONTAINER: Row = {
    "options": "--env|-e= --workdir|-w= --user|-u= --volume|-v= --publish|-p= --name= --detach|-d",
    "incidental": "--tty|-t --interactive|-i --no-TTY|-T --rm",
}
_TERRAFORM: Row = {
    "subcommands": "1",
    "traits": "single-dash",
    "options": "-var= -var-file= -target= -out= -auto-approve -destroy",
    "folder": "-chdir=",
}
_PRE_COMMIT: Row = {
    "subcommands": "1",
    "options": "--all-files|-a --config|-c= --hook-stage=",
    "incidental": "--show-diff-on-failure --color=",
}
_PYTHON_PROJECT = "pyproject.toml setup.cfg setup.py tox.ini pytest.ini"

TOOLS: dict[str, Row] = {
    # Wrappers.
    "sudo": {"starts": "wrapper", "options": "--user|-u= --group|-g= -p= -C=", "folder": "-D="},
    "doas": {"starts": "wrapper", "options": "-u="},
    "env": {"starts": "wrapper", "options": "--unset|-u=", "folder": "--chdir|-C="},
    "time": {"starts": "wrapper", "options": "--format|-f= --output|-o="},
    "timeout": {"starts": "wrapper", "skips": "1", "options": "--signal|-s= --kill-after|-k="},
    "nice": {"starts": "wrapper", "options": "--adjustment|-n="},
    "ionice": {"starts": "wrapper", "options": "-c= -n="},
    "stdbuf": {"starts": "wrapper", "options": "-i= -o= -e="},
    "caffeinate": {"starts": "wrapper", "options": "-t= -w="},
    "command": {"starts": "wrapper", "no_command": "-v -V"},
    "exec": {"starts": "wrapper", "options": "-a="},
    "flock": {"starts": "wrapper", "skips": "1", "options": "--timeout|-w="},
    "xvfb-run": {"starts": "wrapper", "options": "--server-args|-s= --server-num|-n="},
    **{
        name: {"starts": "wrapper"}
        for name in ("nohup", "builtin", "noglob", "chronic", "unbuffer", "winpty", "cross-env")
    },
    "rtk": {"starts": "wrapper", "filler": "proxy err test summary"},
    "xargs": {
        "starts": "repeater",
        "options": "--max-args|-n= -I= -J= --max-procs|-P= -L= --delimiter|-d= -a= -s= -E= -i?",
    },
    "watch": {"starts": "repeater", "options": "--interval|-n="},
    "parallel": {"starts": "repeater"},
    "setsid": {"starts": "repeater"},
    # Runners, which start a program in the project's environment.
    "uv": {"subcommands": "1", "options": "--project= --color=", "folder": "--directory="},
    "uv run": _UV_RUN,
    "uv tool": _GROUP,
    "uv tool run": _UV_RUN,
    "uvx": _UV_RUN,
    "uv pip": _GROUP,
    "poetry": {"subcommands": "1", "folder": "--directory|-C="},
    **dict.fromkeys(("pipenv", "pdm", "hatch", "rye", "pipx", "bundle", "direnv"), _GROUP),
    **{f"{name} run": _RUNNER for name in ("poetry", "pipenv", "pdm", "hatch", "rye")},
    "pipx run": {"starts": "runner", "options": "--spec="},
    **dict.fromkeys(("conda", "mamba", "micromamba"), _GROUP),
    **{
        f"{name} run": {"starts": "runner", "options": "--name|-n= --prefix|-p="}
        for name in ("conda", "mamba", "micromamba")
    },
    "bundle exec": _RUNNER,
    "direnv exec": {"starts": "runner", "skips": "1"},
    "npx": _NPX,
    "bunx": _NPX,
    "corepack": _RUNNER,
    "fvm": _RUNNER,
    "xcrun": {"starts": "runner", "options": "--sdk="},
    "nix": _GROUP,
    "nix develop": {"starts": "runner", "command_after": "-c --command"},
    "coverage": _GROUP,
    "coverage run": {"starts": "environment", "options": "--source= --rcfile= --module|-m"},
    "dotenv": {"starts": "environment", "options": "-e= -f= -c= -v=", "filler": "run"},
    **dict.fromkeys(("doppler", "op", "infisical", "dotenvx"), _GROUP),
    **{f"{name} run": _SECRETS for name in ("doppler", "op", "infisical", "dotenvx")},
    # Interpreters, which start a script or a module.
    "sh": {
        "starts": "interpreter",
        "options": "-o= -O= -e --rcfile= --init-file=",
        "no_command": "-c -s --noexec|-n",
    },
    "pwsh": {
        "starts": "interpreter",
        "traits": "single-dash",
        "options": "--file|-File|-f --policy|-ExecutionPolicy|-ep=",
        "folder": "--working-directory|-WorkingDirectory|-wd=",
        "no_command": "-c|-Command",
    },
    "python": {"starts": "interpreter", "options": "--module|-m -W= -X=", "no_command": "-c"},
    "node": {
        "starts": "interpreter",
        "options": "--require|-r= --import= --loader= --env-file= --version|-v",
        "no_command": "--eval|-e --print|-p --test --check|-c --run",
        "incidental": "--test-reporter= --test-concurrency=",
    },
    "tsx": {"starts": "interpreter", "no_command": "--eval|-e --test"},
    "ruby": {"starts": "interpreter", "options": "-I= -r=", "no_command": "-e -c"},
    "php": {"starts": "interpreter", "options": "-d=", "no_command": "-r -l"},
    # Git.
    "git": {
        "subcommands": "1",
        "traits": "own-options",
        "options": "-c= --namespace= --no-pager|-P --paginate|-p --no-optional-locks --bare",
        "folder": "-C= --work-tree= --git-dir=",
        "aliases": "stage=add",
    },
    "git add": {
        "options": "--all|-A --update|-u --force|-f --patch|-p",
        "dry_run": "--dry-run|-n",
        "means": ".=--all ./=--all :/=--all *=--all",
    },
    "git commit": {
        "options": """--message|-m= --file|-F= --all|-a --no-verify|-n --amend --no-edit --author=
            --date= --reuse-message|-C= --reedit-message|-c= --fixup= --squash= --template|-t=
            --trailer= --untracked-files|-u? --gpg-sign|-S? --signoff|-s --allow-empty""",
    },
    "git push": {
        "traits": "refspecs",
        "options": """--force|-f --force-with-lease --delete|-d --set-upstream|-u --no-verify --all
            --tags --mirror --push-option|-o= --repo=""",
        "dry_run": "--dry-run|-n",
    },
    "git clean": {"options": "--force|-f -d -x -X --exclude|-e=", "dry_run": "--dry-run|-n"},
    "git reset": {"options": "--hard --soft --mixed --merge --keep"},
    "git checkout": {"options": "-b= -B= --force|-f --orphan= --track|-t --ours --theirs"},
    "git switch": {"options": "--create|-c= --force-create|-C= --force|-f|--discard-changes"},
    "git restore": {"options": "--staged|-S --worktree|-W --source|-s="},
    "git branch": {
        "options": "--delete|-d --force|-f -D --move|-m --all|-a --remotes|-r",
        "means": "-D=--delete,--force",
    },
    "git tag": {"options": "--delete|-d --force|-f --annotate|-a --message|-m= --list|-l"},
    "git rm": {"options": "--cached --force|-f -r", "dry_run": "--dry-run|-n"},
    "git mv": {"options": "--force|-f", "dry_run": "--dry-run|-n"},
    "git merge": {"options": "--message|-m= --strategy|-s= --strategy-option|-X= --no-ff --squash"},
    "git rebase": {"options": "--interactive|-i --onto= --exec|-x= --continue --abort"},
    "git pull": {"options": "--rebase|-r --force|-f"},
    "git apply": {"options": "--cached", "dry_run": "--check --stat"},
    "git stash": {"subcommands": "1", "options": "--message|-m= --include-untracked|-u"},
    **dict.fromkeys(("git remote", "git submodule", "git lfs", "git worktree"), _GROUP),
    "git worktree add": {"options": "-b= -B= --force|-f --detach|-d --reason="},
    "git worktree remove": {"options": "--force|-f"},
    "gh": {"subcommands": "2", "options": "--repo|-R="},
    "gh api": {"subcommands": "0", "options": "--method|-X= --field|-F= --raw-field|-f= --jq|-q="},
    "gh pr": {"aliases": "new=create"},
    "gh pr create": {"options": "--title|-t= --body|-b= --base|-B= --head|-H= --draft|-d"},
    "gh pr merge": {
        "options": """--squash|-s --merge|-m --rebase|-r --delete-branch|-d --admin --auto
            --body|-b= --subject|-t="""
    },
    "glab": {"subcommands": "2", "options": "--repo|-R="},
    # Package managers and task runners.
    "npm": {
        "subcommands": "1",
        "options": """--global|-g --save-dev|-D --force|-f --registry= --tag= --otp= --if-present
            --version|-v --legacy-peer-deps""",
        "narrowing": "--workspace|-w= --workspaces",
        "folder": "--prefix|-C=",
        "incidental": "--silent|-s --loglevel= --no-audit --no-fund",
        "aliases": """i=install add=install in=install un=uninstall rm=uninstall remove=uninstall
            r=uninstall up=update upgrade=update run-script=run x=exec clean-install=ci list=ls
            t=run,test test=run,test start=run,start stop=run,stop restart=run,restart""",
        "project": "package.json",
        "traits": "finds-project",
    },
    "pnpm": {
        "subcommands": "1",
        "options": "--global|-g --save-dev|-D --recursive|-r --workspace-root|-w --version|-v",
        "narrowing": "--filter|-F=",
        "folder": "--dir|-C=",
        "incidental": "--silent|-s --loglevel= --stream --workspace-concurrency=",
        "aliases": "i=install rm=remove un=remove uninstall=remove up=update t=run,test list=ls",
        "builtins": """add audit bin config create dedupe deploy dlx env exec fetch help import info
            init install link ls outdated pack patch prune publish rebuild remove root run search
            setup show store unlink update version view why""",
        "project": "package.json",
        "traits": "finds-project",
    },
    "yarn": {
        "subcommands": "1",
        "options": "--dev|-D --version|-v",
        "folder": "--cwd=",
        "incidental": "--silent|-s",
        "builtins": """add audit bin cache config create dedupe dlx exec global help info init
            install link list npm outdated pack publish remove run set unlink up upgrade version why
            workspace workspaces""",
        "project": "package.json",
        "traits": "finds-project",
    },
    "bun": {
        "subcommands": "1",
        "options": "--global|-g --dev|-d --eval|-e= --version|-v",
        "narrowing": "--filter|-F=",
        "folder": "--cwd=",
        "incidental": "--bun",
        "aliases": "i=install a=add rm=remove x=exec",
        "builtins": """add audit build create exec help info init install link outdated patch pm
            publish remove repl run test unlink update upgrade why""",
        "project": "package.json",
    },
    **{f"{name} run": _SCRIPT for name in ("npm", "pnpm", "yarn")},
    "bun run": {**_SCRIPT, "traits": "forwards tasks finds-project"},
    "bun test": {"options": "--test-name-pattern|-t=", "incidental": "--timeout="},
    **{f"{name} exec": _NPX for name in ("npm", "yarn", "bun")},
    **dict.fromkeys(("pnpm exec", "pnpm dlx", "yarn dlx"), _RUNNER),
    "deno": _GROUP,
    "deno task": _SCRIPT,
    "pip": {"subcommands": "1", "options": "--python= --requirement|-r= --editable|-e="},
    "pip install": {"options": "--upgrade|-U --user --break-system-packages --index-url|-i="},
    "mise": {
        "subcommands": "1",
        "options": "--env|-E=",
        "folder": "--cd|-C=",
        "aliases": "r=run x=exec i=install",
        "builtins": """activate config current doctor env exec help install ls run settings tasks
            trust uninstall upgrade use version watch where which""",
        "project": "mise.toml .mise.toml",
        "traits": "finds-project",
    },
    "mise run": {**_SCRIPT, "options": "", "dry_run": "--dry-run|-n", "incidental": "--force|-f"},
    "mise exec": {"starts": "runner", "command_after": "--"},
    "make": {
        "traits": "tasks many-tasks",
        "options": "--file|-f|--makefile= --ignore-errors|-i --question|-q --version|-v",
        "folder": "--directory|-C=",
        "dry_run": "--dry-run|-n|--just-print",
        "incidental": """--jobs|-j# --silent|-s --keep-going|-k --always-make|-B
            --no-print-directory""",
        "project": "Makefile makefile GNUmakefile",
    },
    "just": {
        "traits": "tasks finds-project",
        "options": "--justfile|-f=",
        "folder": "--working-directory|-d=",
        "dry_run": "--dry-run|-n",
        "project": "justfile Justfile .justfile",
    },
    "task": {"traits": "tasks many-tasks", "options": "--taskfile|-t=", "folder": "--dir|-d="},
    "rake": {"traits": "tasks many-tasks", "dry_run": "--dry-run|-n", "incidental": "--trace|-t"},
    "turbo": {
        "traits": "tasks many-tasks forwards",
        "filler": "run",
        "narrowing": "--filter|-F=",
        "incidental": "--force --continue --output-logs= --ui=",
    },
    "mvn": {
        "traits": "tasks many-tasks single-dash",
        "options": "--projects|-pl= --file|-f= --version|-v",
        "incidental": "--batch-mode|-B --no-transfer-progress|-ntp --offline|-o --threads|-T= -e",
        "project": "pom.xml",
    },
    "gradle": {
        "traits": "tasks many-tasks",
        "options": "--exclude-task|-x= --tests= --version|-v",
        "folder": "--project-dir|-p=",
        "dry_run": "--dry-run|-m",
        "incidental": """--no-daemon --daemon --console= --info|-i --stacktrace|-s --offline
            --continue --rerun-tasks --build-cache --no-build-cache --warning-mode=""",
    },
    # Checks.
    "pytest": {
        "options": "-k= -m= -p= -c= --override-ini|-o= --ignore= --deselect= --rootdir= -W=",
        "incidental": """--exitfirst|-x -s --capture= --tb= -r= --maxfail= --numprocesses|-n=
            --dist= --durations= --no-header --no-summary --disable-warnings --showlocals|-l
            --color= --cache-clear --failed-first|--ff --new-first|--nf --timeout= --basetemp=
            --junitxml|--junit-xml= --cov-report= --log-cli-level= --show-capture= --full-trace
            -p=no:cacheprovider -p=no:warnings -p=no:randomly -p=no:sugar -p=no:xdist -p=xdist
            --override-ini=cache_dir""",
        "stricter": "--cov# --cov-branch --cov-fail-under= --strict-markers -W=error",
        "project": _PYTHON_PROJECT,
    },
    "unittest": {"options": "-k=", "incidental": "--failfast|-f --buffer|-b", "filler": "discover"},
    "mypy": {
        "options": "--package|-p= --module|-m= --config-file=",
        "incidental": """--pretty --no-pretty --no-incremental --show-error-codes --no-color-output
            --no-error-summary --show-column-numbers""",
        "stricter": "--strict",
        "project": _PYTHON_PROJECT,
    },
    "ruff": {
        "subcommands": "1",
        "options": "--select= --ignore= --config= --fix --check --diff",
        "incidental": "--output-format= --statistics --no-fix --no-cache|-n",
        "project": _PYTHON_PROJECT,
    },
    "pre-commit": _PRE_COMMIT,
    "prek": _PRE_COMMIT,
    "jest": {
        "options": "--testNamePattern|-t= --config|-c= --version|-v",
        "incidental": "--runInBand|-i --maxWorkers|-w= --ci --forceExit --watchAll=false",
        "stricter": "--coverage --detectOpenHandles",
        "project": "package.json",
    },
    "vitest": {
        "filler": "run",
        "options": "--testNamePattern|-t= --config|-c= --project= --version|-v",
        "incidental": "--run --no-watch --watch=false --maxWorkers= --pool= --bail#",
        "stricter": "--coverage",
        "project": "package.json",
    },
    "tsc": {
        "options": "--project|-p= --build|-b --noEmit --version|-v",
        "incidental": "--pretty --incremental",
        "project": "tsconfig.json",
    },
    "eslint": {
        "options": "--config|-c= --ext= --fix --version|-v",
        "incidental": "--format|-f=",
        "stricter": "--max-warnings=0",
    },
    "prettier": {"options": "--write|-w --check|-c --list-different|-l --version|-v"},
    "gofmt": {"traits": "single-dash", "options": "-w -l -s -d"},
    "rspec": {
        "options": "--example|-e= --tag|-t= --version|-v",
        "incidental": "--format|-f= --seed= --order= --backtrace|-b",
    },
    "go": {
        "subcommands": "1",
        "traits": "single-dash",
        "options": "-run= -skip= -tags= -o= -bench= -list= -ldflags= -count=",
        "folder": "-C=",
        "dry_run": "-n",
        "incidental": """-v -json -failfast -timeout= -p= -parallel= -shuffle= -count=1 -count=2
            -count=3 -count=5 -count=10 -buildvcs -o=/dev/null""",
        "stricter": "-race -cover -coverprofile= -covermode= -coverpkg=",
        "project": "go.mod go.work",
    },
    "go mod": _GROUP,
    "golangci-lint": {
        "subcommands": "1",
        "options": "--config|-c= --fix",
        "incidental": "--timeout= --color= --allow-parallel-runners --max-same-issues=",
        "means": "./...=.",
        "project": "go.mod",
    },
    "cargo": {
        "subcommands": "1",
        "traits": "forwards finds-project",
        "options": """--package|-p= --features|-F= --manifest-path= --test= --bin= --example=
            --target= --release|-r --lib --skip= --exclude=""",
        "incidental": """--color= --message-format= --target-dir= --locked --frozen --offline
            --nocapture --no-capture --show-output --test-threads= --keep-going""",
        "stricter": "--workspace|--all --deny|-D= --include-ignored",
        "aliases": "t=test b=build c=check r=run",
        "project": "Cargo.toml",
    },
    "cargo clippy": {"stricter": "--all-targets"},
    "cargo check": {"stricter": "--all-targets"},
    "cargo build": {"stricter": "--all-targets"},
    "cargo nextest": _GROUP,
    "dotnet": {
        "subcommands": "1",
        "options": "--filter= --configuration|-c=",
        "incidental": "--verbosity|-v= --logger|-l= --nologo --no-restore",
    },
    "dotnet ef": {"subcommands": "2"},
    "xcodebuild": {
        "traits": "single-dash",
        "options": "-project= -workspace= -scheme= -configuration= -destination= -sdk=",
        "incidental": "-quiet -derivedDataPath= -resultBundlePath= -parallel-testing-enabled=",
    },
    # Containers, clouds and databases.
    "docker": _CONTAINERS,
    "podman": _CONTAINERS,
    **{f"docker {name}": _GROUP for name in ("system", "volume", "image", "container", "network")},
    **{f"docker {name} prune": _PRUNE for name in ("system", "volume", "image", "container")},
    "docker rm": {"options": "--force|-f --volumes|-v"},
    "docker run": _IN_CONTAINER,
    "docker exec": _IN_CONTAINER,
    "docker compose": {
        "subcommands": "1",
        "traits": "own-options",
        "options": "--file|-f= --project-name|-p= --profile= --env-file= --project-directory=",
    },
    "docker compose down": {"options": "--volumes|-v --rmi= --timeout|-t= --remove-orphans"},
    "docker compose up": {"options": "--detach|-d --build"},
    "docker compose run": _IN_CONTAINER,
    "docker compose exec": _IN_CONTAINER,
    "kubectl": {
        "subcommands": "1",
        "options": """--namespace|-n= --context= --kubeconfig= --cluster= --user= --server|-s= --as=
            --filename|-f= --selector|-l= --output|-o= --container|-c= --all --all-namespaces|-A""",
        "means": """ns=namespace namespaces=namespace po=pod pods=pod deploy=deployment
            deployments=deployment svc=service services=service""",
    },
    "helm": {
        "subcommands": "1",
        "options": "--namespace|-n= --kube-context= --values|-f= --set= --version=",
        "aliases": "delete=uninstall del=uninstall un=uninstall",
    },
    "terraform": _TERRAFORM,
    "tofu": _TERRAFORM,
    "aws": {"subcommands": "2", "options": "--profile= --region= --output=", "dry_run": "--dryrun"},
    "gcloud": {"subcommands": "2", "options": "--project= --account= --region= --zone="},
    "psql": {"options": "--host|-h= --username|-U= --dbname|-d= --port|-p= --command|-c= -f="},
    "alembic": {"subcommands": "1", "options": "--config|-c= --name|-n= -x="},
    "prisma": {"subcommands": "1", "options": "--schema= --force|-f"},
    **dict.fromkeys(("prisma migrate", "prisma db", "flutter pub", "dart pub"), _GROUP),
    **dict.fromkeys(("apt", "apt-get", "brew", "swift", "ty", "biome", "rails", "mix"), _GROUP),
    **dict.fromkeys(("composer", "flutter", "dart", "firebase", "vercel", "playwright"), _GROUP),
    **dict.fromkeys(("manage.py", "artisan", "plantrack"), _GROUP),
    # Files.
    "rm": {**_FILES, "options": f"{_CMDLET} --recursive|-r|-R|-Recurse --force|-f|-Force"},
    "cp": _COPIES,
    "mv": _COPIES,
    "cd": {"options": _CMDLET},
    "pushd": {"options": _CMDLET},
    "tee": {"options": f"{_CMDLET} --append|-a|-Append"},
    "set-content": {
        **_FILES,
        "options": f"{_CMDLET} --value|-Value= --encoding|-Encoding= --type|-ItemType=",
    },
    "sed": {"options": "--in-place|-i? --expression|-e= --file|-f="},
    "perl": {"options": "--in-place|-i? --expression|-e|-E= -M?"},
    "sort": {"options": "--output|-o= --key|-k= -t="},
    "chmod": {"options": "--recursive|-R"},
    "chown": {"options": "--recursive|-R"},
    "truncate": {"options": "--size|-s="},
    "touch": {"options": "-d= -t= -r="},
    "curl": {
        "options": """--output|-o= --remote-name|-O --request|-X= --header|-H= --data|-d= --user|-u=
            --insecure|-k --write-out|-w="""
    },
    "find": {"traits": "single-dash", "options": "-name= -iname= -path= -type= -delete"},
    **{name: {} for name in ("cat", "head", "tail", "less", "ls", "grep", "rg", "ln", "kill")},
}
