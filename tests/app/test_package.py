"""The package that CPack makes of this build, unpacked elsewhere and run with an empty environment."""

import configparser
import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest


def cached(exe, name):
    """A variable of the CMake cache beside the program, or None."""
    cache = exe.parent / "CMakeCache.txt"
    match = re.search(rf"^{name}:\w+=(.*)$", cache.read_text() if cache.exists() else "", re.M)
    return match[1] if match and not match[1].endswith("NOTFOUND") else None


@pytest.fixture(scope="module")
def package(exe, tmp_path_factory):
    if cached(exe, "LUCERNA_CONDA_PREFIX") is None:
        pytest.skip("the program is not in a build tree with libraries from conda")
    folder = tmp_path_factory.mktemp("package")
    cpack = [cached(exe, "CMAKE_CPACK_COMMAND"), "--config", exe.parent / "CPackConfig.cmake", "-B", folder]
    subprocess.run([*cpack, "-D", "CPACK_ARCHIVE_COMPRESSION_LEVEL=1"], check=True)
    (archive,) = folder.glob("lucerna-*.tar.gz")
    home = folder / "some other place"
    home.mkdir()
    subprocess.run(["tar", "-xf", archive, "--strip-components=1", "-C", home], check=True)
    return home


def test_it_runs_the_main_job_with_its_own_libraries(package, exe, tmp_path):
    # The loader's log also names what is opened while the program runs.
    log = {"LD_DEBUG": "libs", "LD_DEBUG_OUTPUT": str(tmp_path / "loader")}
    subprocess.run([package / "bin" / "lucerna"], cwd=tmp_path, env=log, check=True, timeout=300)
    summary = json.loads((tmp_path / "lucerna-out" / "summary.json").read_text())
    assert 0 < summary["hits"] < summary["photons"]
    assert (tmp_path / "lucerna-out" / "picture.png").read_bytes().startswith(b"\x89PNG")

    text = "".join(file.read_text() for file in tmp_path.glob("loader.*"))
    loaded = {Path(path).resolve() for path in re.findall(r"calling init: (.+)", text)}
    assert {"libstdc++.so.6", "libSDL3.so.0", "libEGL.so.1"} <= {p.name for p in loaded if p.is_relative_to(package)}
    environment = Path(cached(exe, "LUCERNA_CONDA_PREFIX")).resolve()
    tried = {Path(path).resolve() for path in re.findall(r"trying file=(.+)", text)}
    assert [path for path in loaded | tried if path.is_relative_to(environment)] == []


def test_every_library_has_its_notices(package):
    folder = package / "share" / "doc" / "lucerna" / "licenses"
    entries = re.findall(r"^(\S+) \S+ \(.+\): (.+)$", (folder / "INDEX.txt").read_text(), re.M)
    covered = {part for _, parts in entries for part in parts.split(", ")}
    ours = {"liblucerna.so", "lucerna_mpi.so"}
    assert covered | ours == {file.name for file in (package / "lib" / "lucerna").iterdir()} | {"built in"}
    assert all(any((folder / name).iterdir()) for name, _ in entries)


def test_no_library_binds_the_program_to_a_licence(package):
    index = (package / "share" / "doc" / "lucerna" / "licenses" / "INDEX.txt").read_text()
    manual = (package / "share" / "doc" / "lucerna" / "docs" / "install.md").read_text()
    for name, licence in re.findall(r"^(\S+) \S+ \((.+)\): ", index, re.M):
        assert not re.search(r"\bA?GPL", licence) or "GCC-exception" in licence, name
        assert f"`{licence}`" in manual, name


def test_the_conda_recipe_has_this_version_and_its_libraries(lucerna):
    root = Path(__file__).resolve().parents[2]
    recipe = (root / "conda" / "recipe.yaml").read_text()
    assert f"version: {lucerna('--version').stdout.split()[1]}\n" in recipe
    libraries = (root / "environment.yml").read_text().split("# Window")[1].split("# Tests")[0]
    assert [name for name in re.findall(r"- ([\w-]+)", libraries) if f"- {name}" not in recipe] == []


def test_it_has_examples_docs_and_a_desktop_entry(package, tmp_path):
    share = package / "share"
    run = [package / "bin" / "lucerna", "run", share / "lucerna" / "examples" / "crystal.toml", "--out", tmp_path / "o"]
    subprocess.run(run, env={}, check=True)
    assert (share / "doc" / "lucerna" / "docs" / "install.md").is_file()
    desktop = configparser.ConfigParser(interpolation=None)
    desktop.read(share / "applications" / "lucerna.desktop")
    entry = desktop["Desktop Entry"]
    assert (package / "bin" / entry["Exec"].split()[0]).is_file()
    assert (share / "icons" / "hicolor" / "scalable" / "apps" / f"{entry['Icon']}.svg").is_file()


def test_the_manuals_program_builds_against_it_and_agrees_with_the_command_line(package, exe, lucerna, tmp_path):
    source = shutil.copytree(Path(__file__).resolve().parents[1] / "consumer", tmp_path / "source")
    manual = (package / "share" / "doc" / "lucerna" / "docs" / "library.md").read_text()
    assert all(file.read_text() in manual for file in source.iterdir())
    compiler = shutil.which("g++", path="/usr/bin") or cached(exe, "CMAKE_CXX_COMPILER")
    cmake, build = cached(exe, "CMAKE_COMMAND"), tmp_path / "build"
    options = [f"-DCMAKE_PREFIX_PATH={package}", f"-DCMAKE_CXX_COMPILER={compiler}", "-GNinja"]
    subprocess.run([cmake, "-S", source, "-B", build, *options], check=True)
    subprocess.run([cmake, "--build", build], check=True)
    lines = subprocess.run([build / "absorption"], env={}, check=True, capture_output=True, text=True).stdout.split(
        "\n"
    )

    for line, scale in zip(lines, [1, 0.5], strict=False):
        halved = f"material.Scintillator.ABSLENGTH.scale={scale}"
        lucerna("run", "example:tank.toml", "--count", 2e4, "--set", halved, "--out", "out", "--overwrite")
        assert int(line.split()[0]) == json.loads((tmp_path / "out" / "summary.json").read_text())["hits"]
    assert sum(line.startswith("sensor ") for line in lines) == 3
