"""The programs' options, beside the manual and the shell's completions."""

import re
import shlex
import subprocess

import pytest
from programs import PROGRAMS, ROOT, output_of

PAGES = dict(zip(PROGRAMS, ["commands.md", "pictures.md", "viewer.md"], strict=True))
# Those that docs/install.md has, and those of every program.
ELSEWHERE = {"--completions", "--schema", "--help", "--version"}


def options_of(*command):
    return set(re.findall(r"^ +(?:-\w, )?(--[\w-]+)", output_of(*command, "-h"), re.MULTILINE))


def subcommands():
    listing = output_of("orrery", "-h").split("Commands:")[1].split("Options:")[0]
    return set(re.findall(r"^  (\w+)", listing, re.MULTILINE)) - {"help", "completions"}


@pytest.mark.parametrize("program", PROGRAMS)
def test_the_manual_has_every_command_and_option(program):
    page, options = (ROOT / "docs" / PAGES[program]).read_text(), options_of(program)
    if program == "orrery":
        assert set(re.findall(r"^\| `orrery (\w+)", page, re.MULTILINE)) == subcommands()
        options = options.union(*(options_of(program, name) for name in subcommands()))
    assert not options - ELSEWHERE - set(re.findall(r"--[\w-]+", page))
    rows = re.findall(r"^\| `(--[\w-]+)", page, re.MULTILINE)
    assert set(rows) <= options and len(set(rows)) == len(rows)


@pytest.mark.parametrize(
    ("line", "offers"),
    [
        ("orrery res", ["resume"]),
        ("orrery run plummer --fo", ["--force"]),
        ("orrery scenes milky", ["milky-way", "milky-way-andromeda"]),
        ("orrery plot run --frame j", ["jacobi"]),
        ("orrery-export run --du", ["--duration"]),
        ("orrery-export run --bits 1", ["16"]),
        ("orrery-view --pa", ["--paused"]),
    ],
)
def test_bash_completes(line, offers):
    words = line.split()
    script = f"""{output_of(words[0], "--completions", "bash")}
        COMP_WORDS=({line}) COMP_CWORD={len(words) - 1}
        function=$(complete -p {words[0]} | sed 's/.*-F //; s/ .*//')
        $function {shlex.join([words[0], words[-1], words[-2]])}
        echo "${{COMPREPLY[@]}}"
    """
    assert subprocess.check_output(["bash"], input=script, text=True).split() == offers
