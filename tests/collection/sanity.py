"""Ansible's sanity tests, run by hand from the ansible-core package with the options that `ansible-test` gives them.

For these, `ansible-test` would first download pip from outside the package registries. Each returns its complaints.
"""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.support.homes import ROOT, Home

VENV = ROOT / ".build" / "galaxy"
_UNDOCUMENTED = {"action", "doc_fragments", "module_utils", "plugin_utils"}


@dataclass(frozen=True)
class Collection:
    """dkg.fleet, unpacked below `root`."""

    root: Path

    @property
    def path(self):
        return self.root / "ansible_collections/dkg/fleet"

    @property
    def version(self):
        return json.loads((self.path / "MANIFEST.json").read_bytes())["collection_info"]["version"]

    def files(self, *patterns):
        found = sorted(str(path.relative_to(self.path)) for pattern in patterns for path in self.path.glob(pattern))
        found = [name for name in found if not ((self.path / name).is_symlink() or name.startswith("vendor/"))]
        assert found, patterns
        return found

    def run(self, program, *arguments, paths=(), **variables):
        """`paths` go to the standard input."""
        settings = {
            "PATH": f"{VENV / 'bin'}:{Home(self.root).environ()['PATH']}",
            "ANSIBLE_COLLECTIONS_PATH": str(self.root),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONWARNINGS": "ignore:DSA is deprecated",  # ansible-core 2.19 beside a newer cryptography
            **{name: str(value) for name, value in variables.items()},
        }
        options = {"cwd": self.path, "env": Home(self.root).environ(**settings), "capture_output": True, "text": True}
        return subprocess.run([VENV / "bin" / program, *arguments], input="\n".join(paths), **options)

    def complaints(self, *command, **options):
        """For a program that is silent when all is well."""
        done = self.run(*command, **options)
        return done.stdout + done.stderr + _failure(done)


def _failure(done):
    return f"Exit status {done.returncode}" if done.returncode else ""


def _tool(name):
    (found,) = VENV.glob(f"lib/python3.*/site-packages/ansible_test/_util/{name}")
    return found


def _documented(collection):
    """The files of each type of plugin that has documentation."""
    folders = {folder.name for folder in (collection.path / "plugins").iterdir()} - _UNDOCUMENTED
    return {folder.removesuffix("s"): collection.files(f"plugins/{folder}/*") for folder in sorted(folders)}


def ansible_doc(collection):
    found = ""
    for kind, paths in _documented(collection).items():
        names = [f"dkg.fleet.{Path(path).stem}" for path in paths if path.endswith(".py")]
        for style in ([], ["--json"]):
            done = collection.run("ansible-doc", "--type", kind, *style, *names)
            found += done.stderr + _failure(done)
    return found


def changelog(collection):
    script = _tool("controller/sanity/code-smell/changelog.py")
    paths = collection.files("changelogs/config.yaml", "changelogs/fragments/*")
    return collection.complaints("python", script, paths=paths, PYTHONPATH=collection.root)


def imports(collection):
    """Modules may import only the standard library and module_utils; other plugins, what ansible-core needs too."""
    everything = collection.files("plugins/**/*.py")
    on_target = collection.files("plugins/modules/*.py", "plugins/module_utils/**/*.py")
    # Without site-packages, as in the empty environment that ansible-test makes.
    packages, available = _tool("target").parents[2], collection.root / "importable"
    available.mkdir(exist_ok=True)
    variables = {
        "PYTHONPATH": available,
        "SANITY_TEMP_PATH": collection.root,
        "SANITY_COLLECTION_FULL_NAME": "dkg.fleet",
        "SANITY_EXTERNAL_PYTHON": VENV / "bin/python",
        "SANITY_YAML_TO_JSON": _tool("controller/tools/yaml_to_json.py"),
    }
    found = ""
    for kind, paths, more in (
        ("module", on_target, "ansible ansible_test"),
        ("plugin", [path for path in everything if path not in on_target], "jinja2* markupsafe yaml"),
    ):
        for package in (path for pattern in more.split() for path in packages.glob(pattern)):
            (available / package.name).symlink_to(package)
        command = "python", "-S", _tool("target/sanity/import/importer.py")
        found += collection.complaints(*command, paths=paths, SANITY_IMPORTER_TYPE=kind, **variables)
    return found


def pep8(collection):
    ignored = ",".join(
        line
        for line in _tool("controller/sanity/pep8/current-ignore.txt").read_text().splitlines()
        if line[:1].isalpha()
    )
    options = "--max-line-length=160", "--config=/dev/null", f"--ignore={ignored}"
    return collection.complaints("pycodestyle", *options, *collection.files("**/*.py"))


def pylint(collection):
    folder = _tool("controller/sanity/pylint")
    oldest = yaml.safe_load((ROOT / "tests/config.yml").read_bytes())["modules"]["python_requires"].removeprefix(">=")
    options = {
        "rcfile": folder / "config/collection.cfg",
        "load-plugins": ",".join(path.stem for path in folder.glob("plugins/[!_]*.py")),
        "py-version": oldest,
        "collection-name": "dkg.fleet",
        "collection-path": collection.path,
        "collection-version": collection.version,
        "score": "n",
    }
    return collection.complaints(
        "pylint",
        *(f"--{name}={value}" for name, value in options.items()),
        *collection.files("**/*.py"),
        PYTHONPATH=f"{folder / 'plugins'}:{collection.root}",
        ANSIBLE_TEST_MODULES_PATH=f"{collection.path}/plugins/modules/",
        ANSIBLE_TEST_MODULE_UTILS_PATH=f"{collection.path}/plugins/module_utils/",
    )


def runtime_metadata(collection):
    script = _tool("controller/sanity/code-smell/runtime-metadata.py")
    return collection.complaints("python", script, paths=["meta/runtime.yml"])


def validate_modules(collection):
    command = "python", _tool("controller/sanity/validate-modules/validate.py"), "--arg-spec", "--warnings"
    options = "--collection", "ansible_collections/dkg/fleet", "--collection-version", collection.version
    return "".join(
        collection.complaints(*command, *options, "--plugin-type", kind, *paths)
        for kind, paths in _documented(collection).items()
    )


def yamllint(collection):
    paths = collection.files("**/*.yml", "**/*.yaml", "plugins/*/*.py")
    done = collection.run("python", _tool("controller/sanity/yamllint/yamllinter.py"), paths=paths)
    return done.stderr or "\n".join(map(str, json.loads(done.stdout)["messages"]))


BY_HAND = {
    "ansible-doc": ansible_doc,
    "changelog": changelog,
    "import": imports,
    "pep8": pep8,
    "pylint": pylint,
    "runtime-metadata": runtime_metadata,
    "validate-modules": validate_modules,
    "yamllint": yamllint,
}
