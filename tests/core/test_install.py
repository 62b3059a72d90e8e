"""The package installed outside the checkout, as users get it, with the dependencies already here."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import genewire

CHECKOUT = Path(__file__).parents[2]
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


@pytest.fixture
def source(tmp_path):
    shutil.copytree(CHECKOUT / "src", tmp_path / "source/src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(CHECKOUT / name, tmp_path / "source")
    return tmp_path / "source"


def install(requirement, site):
    subprocess.run([*PIP, "install", "--no-deps", "--no-compile", "--target", site, requirement], check=True)
    return site


def run_demo(site, *options, **env):
    env = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | {"PYTHONPATH": str(site)} | env
    place = {"cwd": site.parent, "env": env, "text": True}
    where = subprocess.check_output(
        [sys.executable, "-c", "import genewire; print(genewire.__file__)"], **place
    )
    assert Path(where).is_relative_to(site)
    assert "AUPR" in subprocess.check_output([site / "bin/genewire", "demo", *options], **place)
    return genewire.score(site.parent / "demo-run", site.parent / "demo-run/circuit0_gold.tsv")


def test_a_wheel_runs_the_demo_with_nowhere_to_cache(source, tmp_path):
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, source], check=True)
    site = install(next(tmp_path.glob("*.whl")), tmp_path / "site")
    # Permissions do not bind root, so a file stands wherever a cache folder could be made.
    for package in list(site.rglob("__init__.py")):
        package.with_name("__pycache__").touch()
    (home := tmp_path / "home").touch()
    figures = run_demo(site, HOME=str(home), XDG_CACHE_HOME=str(home))
    assert figures["aupr"] > 2 * figures["chance"]
    assert not list(tmp_path.rglob("*.nbi"))


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_a_git_url_runs_the_demo(source, tmp_path):
    git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for step in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Source"]):
        subprocess.run([*git, *step], check=True)
    site = install(f"git+{source.as_uri()}", tmp_path / "site")
    figures = run_demo(site, "--method", "forest", "--trees", "20")  # the other test pays for compiling
    assert figures["aupr"] > figures["chance"]
