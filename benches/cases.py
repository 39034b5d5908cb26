"""What the suite times: one row for each feature."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Keys = dict[str, Any]
# With G = 1 and lengths in au.
DAY = 0.01720209895
YEAR = 365.25 * DAY
JUPITER_STEP = 11.862 * YEAR / 20
MILLION = (1000, 100_000, 1_000_000)
FEWER = (1000, 30_000, 300_000)
FEWEST = (1000, 10_000, 100_000)
GALAXY, STARS = "galaxy-{n}.hdf5", "stars-{n}.hdf5"


@dataclass(frozen=True)
class Case:
    """`name` is GROUP/FEATURE. The fields from `task` to `pixels` become a `Job` at each size n."""

    name: str
    task: str
    # A file that `inputs.py` can write, which has a dash and a dot, or else a built-in name.
    source: str
    # Small, usual, and ten times that.
    sizes: tuple[int, ...] = MILLION
    variant: str = ""
    settings: Callable[[int], Keys] = lambda n: {}
    numbers: Callable[[int], list[float]] = lambda n: []
    out: str = "out"
    pixels: Callable[[int], tuple[int, int]] = lambda n: (1024, 1024)
    peers: list[str] = field(default_factory=list)
    # What n counts, and the power of it that the method must cost.
    unit: str = "bodies"
    power: int = 1


def forces(name: str, source: str, keys: Keys, **rest: Any) -> Case:
    settings = {f"gravity.{key}": value for key, value in (keys | {"device": "cpu"}).items()}
    task = rest.pop("task", "forces")
    return Case(f"gravity/{name}", task, source, settings=lambda n: settings, **rest)


def direct(name: str, tolerance: float, **rest: Any) -> Case:
    keys = {"method": "direct", "tolerance": tolerance}
    return forces(name, STARS, keys, sizes=(100, 2000, 20_000), power=2, **rest)


def run(integrator: str, end: float, keys: Keys | None = None, stops: int = 1) -> Keys:
    times = {"time.end": end, "output.every": end, "output.diagnostics": end / stops}
    usual = {"time.integrator": integrator, "time.max_energy_error": 1, "gravity.device": "cpu"}
    return usual | times | (keys or {})


def orbits(name: str, source: str, keys: Callable[[int], Keys], **rest: Any) -> Case:
    return Case(f"integrators/{name}", "integrate", source, settings=keys, **rest)


def mapped(name: str, source: str, step: float, share: float, steps: int = 0, **rest: Any) -> Case:
    """`steps` steps of the peer, or n. Orrery's are a `share` as long, for about the same error."""

    def keys(n: int) -> Keys:
        # Stops that are whole orbits of Jupiter apart would all catch the same error.
        end = 10 * ((steps or n) // 200 * 20 + 7) * step
        return run("wisdom-holman", end, {"time.step": share * step}, stops=10)

    return orbits(f"wisdom-holman, {name}", source, keys, numbers=lambda n: [step], **rest)


def fixed(integrator: str, steps: int) -> Case:
    keys = {"time.step": 1 / 256, "gravity.tolerance": 0, "gravity.kernel": "plummer"}
    settings = run(integrator, steps / 256, keys | {"gravity.softening": 0.05})
    sizes, name = (10, 300, 3000), f"{integrator}, exact sum"
    return orbits(name, STARS, lambda n: settings, sizes=sizes, power=2, peers=["REBOUND"])


def calls(variant: str, integrator: str, *peers: str) -> Case:
    keys = {"time.integrator": integrator, "time.step": 200 * DAY, "time.max_energy_error": 1}
    name, sizes = f"one step a call/{variant}, {integrator}", (100, 1000, 10_000)
    return Case(
        name,
        "calls",
        "planets-2.hdf5",
        sizes,
        variant,
        lambda n: keys,
        peers=[*peers],
        unit="calls",
    )


def model(name: str, keys: Keys | None = None, scene: str = "plummer", **rest: Any) -> Case:
    """The `scene`, with its first entry replaced if there are `keys`."""
    settings: Keys = {"seed": 7351, "gravity.device": "cpu"}
    if keys is not None:
        settings |= {f"bodies.0.{key}": value for key, value in ({"model": name} | keys).items()}
    rest |= {"variant": name, "settings": lambda n: settings | {"count": n}}
    return Case(f"models/{name}", "model", scene, rest.pop("sizes", FEWER), **rest)


def analysis(name: str, variant: str, peer: str = "", source: str = GALAXY, **rest: Any) -> Case:
    return Case(f"analysis/{name}", "analyse", source, variant=variant, peers=peer.split(), **rest)


def files(task: str, name: str, peers: list[str], source: str = "galaxy", **rest: Any) -> Case:
    extension = name.lower()
    file = f"{source}-{{n}}.{extension if task == 'read' else 'hdf5'}"
    return Case(f"files/{task} {name}", task, file, out=f"out.{extension}", peers=peers, **rest)


def deposit(path: str, **rest: Any) -> Case:
    return Case(f"pictures/{path} path", "deposit", "disc-{n}.hdf5", variant=path, **rest)


def widescreen(pixels: int) -> tuple[int, int]:
    height = max(16, 2 * round(math.sqrt(pixels * 9 / 16) / 2))
    return 2 * round(height * 8 / 9), height


def still(name: str, out: str, variant: str = "") -> Case:
    rest: Keys = {"out": out, "pixels": widescreen, "unit": "pixels"}
    sizes = (10_000, 100_000, 1_000_000)
    return Case(f"encoders/{name}", "export", "stars-1000.hdf5", sizes, variant, **rest)


def film(name: str, out: str, variant: str = "", rate: int = 30) -> Case:
    rest: Keys = {"out": out, "pixels": lambda n: (320, 180), "unit": "frames"}
    rest["numbers"] = lambda n: [max(n / rate, 0.1)]
    return Case(f"encoders/{name}", "export", "run-1000.run", (3, 4, 40), variant, **rest)


def picture(
    name: str, source: str, sizes: tuple[int, ...], task: str = "export", **rest: Any
) -> Case:
    usual: Keys = {"out": "out.png", "pixels": lambda n: (640, 360)}
    return Case(f"pictures/{name}", task, source, sizes, **usual | rest)


def sky(name: str) -> Case:
    return picture(
        name, name, (4096, 20_000, 200_000), settings=lambda n: {"count": n}, unit="points"
    )


def start(name: str, *peers: str) -> Case:
    return Case(f"start/{name}", "start", "stars-100.hdf5", (1,), name, peers=[*peers])


BIG_FILES = (1000, 400_000, 4_000_000)
STEPS: Keys = {"sizes": (200, 40_000, 400_000), "unit": "steps"}
DENSITY = {"look.quantity": "density", "camera.width": 60, "camera.inclination": 0}

CASES = [
    *map(start, ["version", "info", "run", "picture"]),
    start("import", "rebound", "pynbody"),
    direct("direct sum, f64", 0, peers=["pytreegrav"]),
    direct("direct sum, f32", 1e-3),
    forces("tree at 1e-2", GALAXY, {}, sizes=FEWER, peers=["pytreegrav"], numbers=lambda n: [0.9]),
    forces("tree at 1e-4", GALAXY, {"tolerance": 1e-4}, sizes=FEWEST),
    forces("tree at 1e-8", GALAXY, {"tolerance": 1e-8, "method": "fmm"}, sizes=FEWEST),
    forces("tree, wide softening", GALAXY, {"softening": 1.0}, sizes=FEWER),
    forces("tree, Plummer kernel", GALAXY, {"kernel": "plummer"}, sizes=FEWER),
    forces("tree, 1% of the bodies", GALAXY, {}, task="some-forces"),
    orbits("leapfrog, galaxy", GALAXY, lambda n: run("leapfrog", 0.002), sizes=FEWEST),
    orbits(
        "leapfrog, in a field",
        "stream",
        lambda n: run("leapfrog", 0.01, {"count": n}),
        sizes=(300, 3000, 30_000),
    ),
    fixed("leapfrog", 20),
    fixed("yoshida4", 7),
    orbits(
        "ias15, 4 planets",
        "planets-4.hdf5",
        lambda n: run("ias15", n * YEAR, stops=10),
        sizes=(20, 2000, 20_000),
        unit="years",
        peers=["REBOUND IAS15"],
    ),
    orbits(
        "ias15, stars",
        STARS,
        lambda n: run("ias15", 0.1),
        sizes=(3, 20, 200),
        power=3,
        peers=["REBOUND IAS15"],
    ),
    mapped("4 planets", "planets-4.hdf5", JUPITER_STEP, 0.75, peers=["REBOUND WHFast"], **STEPS),
    mapped(
        "8 planets",
        "planets-8.hdf5",
        5 * DAY,
        0.92,
        peers=["REBOUND WHFast", "REBOUND WHFast512"],
        **STEPS,
    ),
    mapped(
        "asteroids",
        "asteroids-{n}.hdf5",
        JUPITER_STEP,
        0.75,
        600,
        sizes=(10, 1000, 10_000),
        peers=["REBOUND WHFast"],
    ),
    mapped(
        "embryos",
        "embryos-{n}.hdf5",
        8 * DAY,
        1,
        400,
        sizes=(5, 30, 300),
        power=2,
        peers=["REBOUND TRACE"],
    ),
    orbits(
        "wisdom-holman, relativity",
        "relativity-8.toml",
        lambda n: run("wisdom-holman", 5 * n, {"time.step": 5}),
        **STEPS,
    ),
    orbits(
        "hermite, cluster",
        "cluster-{n}.hdf5",
        lambda n: run("hermite", 0.125),
        sizes=(30, 300, 3000),
        power=2,
    ),
    calls("step", "wisdom-holman", "REBOUND WHFast, uncorrected"),
    calls("advance_to", "wisdom-holman", "REBOUND WHFast", "REBOUND WHFast, uncorrected"),
    calls("advance_to", "ias15", "REBOUND IAS15"),
    calls("advance_to", "leapfrog", "REBOUND"),
    model("plummer", {}, peers=["galpy"]),
    model("hernquist", {}, peers=["galpy"]),
    model("nfw", {"concentration": 10}, peers=["galpy"]),
    model("king", {"w0": 6}, peers=["galpy"]),
    model("dehnen", {"gamma": 1.5, "anisotropy_radius": 3}),
    model("uniform", {"virial_ratio": 0.3}),
    model("cluster", {"imf": "kroupa", "binary_fraction": 0.1}, sizes=(100, 2000, 20_000), power=2),
    model("galaxy", scene="milky-way"),
    model("belt", scene="trojans"),
    model("ring", scene="antennae"),
    analysis("centre", "centre", "pynbody"),
    analysis("Lagrangian radii", "radii", "NumPy"),
    analysis("shells", "shells", "pynbody"),
    analysis("shape", "shape", "pynbody", numbers=lambda n: [20]),
    analysis("disc", "disc", "pynbody"),
    analysis(
        "circular speeds", "circular", "pynbody", sizes=FEWER, numbers=lambda n: [*range(1, 49)]
    ),
    analysis("bound mass", "bound", sizes=FEWER),
    analysis(
        "friends of friends", "friends", "SciPy", sizes=FEWER, numbers=lambda n: [4 / n ** (1 / 3)]
    ),
    analysis("binaries", "binaries", "SciPy", STARS, sizes=FEWER),
    analysis(
        "orbital elements", "elements", "REBOUND", "asteroids-{n}.hdf5", sizes=(10, 3000, 30_000)
    ),
    Case("analysis/all, by info --measure", "measure", GALAXY, FEWER),
    Case("analysis/sheet of figures", "plot", GALAXY, FEWER, out="out.png"),
    files("read", "HDF5", ["pynbody", "h5py"], sizes=BIG_FILES),
    files("read", "GADGET", ["pynbody"]),
    files("read", "tipsy", ["pynbody"]),
    files("read", "NEMO", []),
    files("read", "CSV", ["NumPy"], "stars", sizes=FEWER),
    Case("files/read Horizons", "read", "horizons-{n}.txt", (10, 3000, 30_000), unit="dates"),
    Case(
        "files/read a trajectory",
        "outputs",
        "trajectory-{n}.run",
        (10, 1000, 10_000),
        unit="outputs",
    ),
    files("write", "HDF5", ["h5py"]),
    files("write", "GADGET", []),
    files("write", "tipsy", ["pynbody"]),
    files("write", "CSV", ["NumPy"], "stars", sizes=FEWER),
    Case("files/open a cache of commits", "commits", "", out="out.json.gz", unit="commits"),
    Case("pictures/sizes from neighbours", "neighbours", GALAXY, FEWER, peers=["SciPy"]),
    deposit("processor", peers=["py-sphviewer2", "swiftsimio"]),
    deposit("compute", sizes=FEWEST),
    deposit("sprites", sizes=FEWEST),
    picture("density map", GALAXY, FEWER, "density", out="out.exr", settings=lambda n: DENSITY),
    picture("galaxy", GALAXY, FEWER),
    sky("black-hole"),
    sky("astral-crown"),
    still("PNG", "out.png"),
    still("PNG, 16 bits", "out.png", "deep"),
    still("EXR", "out.exr"),
    film("GIF", "out.gif", rate=25),
    film("MP4, OpenH264", "out.mp4"),
    film("MP4, ffmpeg", "out.mp4", "ffmpeg"),
]
