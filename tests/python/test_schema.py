"""The JSON Schema of scenes, beside the parser and the manual."""

import json
import re
import subprocess
import tomllib
from collections import Counter

import jsonschema
import pytest
from programs import BUILT, ROOT, output_of

DOCS = ROOT / "docs"
BUILT_IN = sorted(ROOT.glob("orrery-sim/scenes/*.toml"))
BODY = "[[bodies]]\nmass = 1\n"
# Where the manual has the keys of each table. A section is named by its heading.
HOMES = {
    "Scene": {"scenes.md": ["Top-level keys", "All the tables"]},
    "GravityTable": {"scenes.md": ["`[gravity]`"]},
    "OrbitTable": {"scenes.md": ["Orbits"]},
    "TimeTable": {"orbits.md": ["`[time]`"]},
    "EventsTable": {"orbits.md": ["`[events]`"]},
    "ForceTable": {"orbits.md": ["`[[forces]]`"]},
    "OutputTable": {"runs.md": ["`[output]`"]},
    "CameraTable": {"pictures.md": ["`[camera]`"]},
    "LookTable": {"pictures.md": ["`[look]`"]},
    "FieldTable": {"fields.md": ["Models", "Placing, moving, turning and growing"]},
    "Entry": {
        "scenes.md": ["`[[bodies]]`", "Placing"],
        "models.md": ["Models", "Spheres", "Galaxies", "Clusters"],
    },
}
# These mean something else in each kind of entry, and so have a row for each.
BY_KIND = {"mass", "radius", "species"}


@pytest.fixture(scope="module")
def schema():
    schema = json.loads(output_of("orrery-export", "--schema"))
    jsonschema.Draft7Validator.check_schema(schema)
    return schema


def faults(schema, text):
    errors = jsonschema.Draft7Validator(schema).iter_errors(tomllib.loads(text))
    return [f"{error.json_path}: {error.message}"[:300] for error in errors]


def keys_of(schema, table):
    return (schema if table == "Scene" else schema["definitions"][table])["properties"]


def scenes_in(page):
    blocks = re.findall(r"```toml\n(.*?)```", page.read_text(), re.DOTALL)
    return [text for text in blocks if {"bodies", "camera", "look"} & tomllib.loads(text).keys()]


def test_every_scene_of_the_project_is_valid(schema):
    texts = [path.read_text() for path in [*BUILT_IN, *DOCS.rglob("*.toml")]]
    texts += [text for page in DOCS.rglob("*.md") for text in scenes_in(page)]
    assert len(texts) > len(BUILT_IN) > 10
    for text in texts:
        assert not faults(schema, text), text


@pytest.mark.parametrize("name", ["collision", "cluster", "stream", "trojans"])
def test_the_scene_that_a_run_stores_is_valid(schema, name, tmp_path):
    settings = ["--set=count=300", "--set=time.start=0", "--set=time.end=0"]
    output_of("orrery", "run", name, "--out", tmp_path / "run", *settings)
    assert not faults(schema, (tmp_path / "run/scene.toml").read_text())


@pytest.mark.parametrize(
    "text",
    [
        "seeds = 1",
        "seed = 1.5",
        "count = 'many'",
        "units = 'imperial'",
        "units = { length = 'au', mass = 'kg', tme = 'day' }",
        "gravity.tolerence = 1e-3",
        "gravity.tolerance = 'tight'",
        "gravity.method = 'tree'",
        "gravity.softening = { hallo = 1 }",
        "gravity.softening = true",
        "time.end = '3 Gyrs ago'",
        "time.end = ''",
        "time.end = '1,5 yr'",
        "time.integrator = 'euler'",
        "output.times = 1",
        "events.merge = 'yes'",
        "[[bodies]]\nmodel = 'plumer'",
        "[[bodies]]\nmodel = 'plummer'\ncuont = 5",
        "[[bodies]]\nmodel = 'galaxy'\ndisc = { mas = 1 }",
        "[[bodies]]\nmass = '3 Msuns'",
        "[[bodies]]\nmass = 1\norbit = { a = 1, ecc = 0.1 }",
        "[[bodies]]\nmass = 1\nspecies = 'comet'",
        "[[fields]]\nmodel = 'milky-way'\ngrowth = { stop = 1 }",
        "[[forces]]\nmodel = 'drag'\nbodies = [true]",
        "camera.zoom = 2",
        "camera.centre = [0, 0]",
        "camera.projection = 'fisheye'",
        "camera.keyframes = [{ width = 1 }]",
        "camera.keyframes = [{ time = 0, orbit = 1 }]",
        "look.color = 'speed'",
        "look.clock = 1",
        "look.glow = 'much'",
    ],
)
def test_a_mistake_is_one_to_the_schema_and_to_the_programs(schema, text, tmp_path):
    text = f"{text}\n{BODY}"
    assert faults(schema, text)
    (tmp_path / "scene.toml").write_text(text)
    command = [BUILT / "orrery-export", "scene.toml", "--out", "a.png"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    key = re.search(r"\w+", text)[0]
    assert result.returncode == 1 and f"`{key}" in result.stderr


@pytest.mark.parametrize(
    "width",
    [
        "3",
        "'3'",
        "'3 kpc'",
        "'.5e-2KPC'",
        "'au'",
        "' 2 km * Myr / s '",
        "'1 m^2 cm-1'",
        "'+1. R_sun'",
    ],
)
def test_a_quantity_is_one_to_both(schema, width, tmp_path):
    text = f"units = 'solar'\n{BODY}radius = {width}\n[[bodies]]\nmass = 1\nposition = [1e12, 0, 0]"
    assert not faults(schema, text)
    (tmp_path / "scene.toml").write_text(text)
    output_of("orrery", "forces", tmp_path / "scene.toml")


def test_every_key_and_choice_is_described(schema):
    definitions = schema["definitions"]
    tables = [schema, *definitions.values()]
    keys = [item for table in tables for item in table.get("properties", {}).items()]
    choices = [(it["const"], it) for table in tables for it in table.get("oneOf", [])]
    assert len(keys) > 150 and len(choices) > 40
    for name, about in keys + choices:
        assert about.keys() - {"description"}, name
        text = (definitions[about["$ref"].split("/")[-1]] if "$ref" in about else about)[
            "description"
        ]
        assert re.fullmatch(r"[A-Z`].*\.", text) and "crate::" not in text, name


@pytest.mark.parametrize(("table", "file"), [("Entry", "entry.rs"), ("OrbitTable", "orbit.rs")])
def test_the_schema_has_the_parsers_aliases(schema, table, file):
    source = (ROOT / "orrery-sim/src/scene" / file).read_text()
    struct = source.split(f"pub struct {table}")[1].split("\n}")[0]
    hidden = {name for name, key in keys_of(schema, table).items() if "x-taplo" in key}
    assert hidden == set(re.findall(r'alias = "(\w+)"', struct))


def tables_of(page):
    """The tables of a page, each with its section's heading, as rows of cells."""
    for section in re.split(r"^#+ ", (DOCS / page).read_text(), flags=re.MULTILINE):
        for table in re.findall(r"(?:^\|.*\n)+", section, re.MULTILINE):
            yield section.split("\n")[0], [row.split("|")[1:] for row in table.splitlines()]


def names_in(cell):
    return [name.strip("[]") for name in re.findall(r"`([\w.\[\]]+)`", cell)]


@pytest.mark.parametrize("table", HOMES)
def test_the_manual_has_each_key_once(schema, table):
    keys = {name for name, key in keys_of(schema, table).items() if "x-taplo" not in key}
    if table == "FieldTable":
        for name, inner in [("orbit", "CirclingTable"), ("growth", "GrowthTable")]:
            keys = keys - {name} | {f"{name}.{key}" for key in keys_of(schema, inner)}
    rows, of_models = Counter(), set()
    for page, sections in HOMES[table].items():
        for head, _, *body in (it for section, it in tables_of(page) if section in sections):
            if head[0].split()[0] in ("Key", "Table"):
                rows.update(name for row in body for name in names_in(row[0]))
            elif head[0].strip() == "`model`":
                of_models.update(name for row in [head, *body] for name in names_in("".join(row)))
    assert not keys - rows.keys() - of_models, "are not in the manual"
    assert not rows.keys() - keys, "are not in the schema"
    assert {name for name, count in rows.items() if count > 1} <= BY_KIND


def test_no_other_page_has_a_row_for_a_key(schema):
    for page in DOCS.glob("*.md"):
        for _, (head, _, *body) in tables_of(page):
            names = [name for row in body for name in names_in(row[0]) if "." in name]
            repeats = [name for name in names if name.split(".")[0] in schema["properties"]]
            assert not (repeats and head[0].strip() == "Key"), page
