/** uat_steps.py: binds steps to behave or pytest-bdd, and gives each scenario its world. */
export const GLUE = String.raw`"""Binds generated steps to behave or pytest-bdd. All the steps files of a folder share it."""

import atexit
import functools
import hashlib
import os
import re
import tempfile
from importlib.metadata import version

ARGUMENT = r'"((?:[^"\\]|\\.)*)"'
KINDS = ("given", "when", "then")
_behave_steps = {}


class Pending(AssertionError):
    """A step that is still to be written. It fails its scenario."""

    def __init__(self, step):
        super().__init__(f"Pending step: {step}")


class World:
    """What the steps of one scenario share. The kind, the table and the text are those of the current step."""

    def __init__(self):
        self.kind, self.table, self.text = "given", None, None
        self.secrets, self.locators = set(), {}

    def fill_in(self, text):
        """Puts values from the environment in the place of variables."""

        def value(found):
            if not found[1]:
                return "$" + "{"
            given = os.environ.get(found[1], os.environ.get("UAT_VAR_" + found[1]))
            assert given is not None, f"Set the environment variable {found[1]}."
            self.secrets.add(given)
            return given

        return re.sub(r"\$\$\{|\$\{([A-Za-z_]\w*)\}", value, text)

    def argument(self, written):
        """What stands between a step's quotes, as a value."""

        def plain(found):
            return chr(int(found[1][1:], 16)) if len(found[1]) > 1 else found[1].replace("n", "\n")

        return self.fill_in(re.sub(r'\\(["\\n]|u[0-9a-f]{4})', plain, written))

    def run(self, function, kind, written, table, text):
        __tracebackhide__ = True
        self.kind, self.table, self.text = kind, table, text
        self.locators = function.__globals__.get("LOCATORS", {})
        try:
            function(self, *map(self.argument, written))
            self.after_step()
            return
        except Exception as error:
            said = str(error) if isinstance(error, AssertionError) else f"{type(error).__name__}: {error}"
            for secret in self.secrets:
                said = said.replace(secret, "***") if len(secret) > 3 else said
            # A traceback would show the arguments of each call.
            if not self.secrets:
                raise
        raise AssertionError(said)

    def after_step(self):
        pass

    def close(self):
        pass


def _pattern(shape):
    """Anything may stand between a shape's quotes, and the rest is exact. So no two shapes match one step."""
    return "(?:" + ARGUMENT.join(map(re.escape, re.split(ARGUMENT, shape)[::2])) + ")"


def behave_steps(feature_name, make_world):
    """The step decorator for one feature. Where two features have the same step, each runs its own."""
    import behave

    def bind(kind, pattern, versions):
        def run(context, *written):
            function, make = versions.get(os.path.basename(context.feature.filename)) or next(iter(versions.values()))
            if "worlds" not in context:
                context.worlds = {}
            if make not in context.worlds:
                context.worlds[make] = make()
                context.add_cleanup(context.worlds[make].close)
            table = context.table and [context.table.headings, *(row.cells for row in context.table)]
            context.worlds[make].run(function, kind, written, table, context.text)

        behave.use_step_matcher("re")
        getattr(behave, kind)(pattern)(run)
        behave.use_step_matcher("parse")

    def step(shape):
        def register(function):
            pattern = _pattern(shape)
            if pattern not in _behave_steps:
                _behave_steps[pattern] = {}
                for kind in KINDS:
                    bind(kind, pattern, _behave_steps[pattern])
            _behave_steps[pattern][feature_name] = (function, make_world)
            return function

        return register

    return step


@functools.lru_cache(maxsize=None)
def _is_old_pytest_bdd():
    return int(version("pytest-bdd").split(".")[0]) < 8


def readable(feature, digest, plain):
    """The feature's path or, for pytest-bdd 7, which would misread it, that of the same scenarios in plain Gherkin."""
    if not _is_old_pytest_bdd():
        return feature
    with open(feature, encoding="utf-8-sig") as file:
        is_current = hashlib.sha256(file.read().encode()).hexdigest().startswith(digest)
    assert is_current, f"{feature} has changed. Generate its steps again, or install pytest-bdd 8."
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".feature", delete=False) as file:
        file.write("\n".join(plain))
    atexit.register(os.remove, file.name)
    return file.name


def pytest_steps(make_world):
    """The step decorator for one test module, and the fixture that it needs under the name world."""
    import pytest
    import pytest_bdd

    class Shape(pytest_bdd.parsers.StepParser):
        def __init__(self, shape):
            super().__init__(shape)
            self.regex = re.compile(_pattern(shape))

        def is_matching(self, name):
            return bool(self.regex.fullmatch(name.partition("\n")[0]))

        def parse_arguments(self, name):
            line, _, rest = name.partition("\n")
            found = {"written": self.regex.fullmatch(line).groups()}
            if not _is_old_pytest_bdd():
                return found
            # Before version 8, a table or a doc string is the rest of the step's name.
            rows = [re.split(r"(?<!\\)\|", row.strip())[1:-1] for row in rest.splitlines()]
            table = [[cell.strip().replace("\\|", "|") for cell in row] for row in rows if row]
            return {**found, "datatable": table or None, "docstring": rest}

    @pytest.fixture
    def world():
        made = make_world()
        yield made
        made.close()

    def runner(function, kind):
        def run(world, written, datatable=None, docstring=None):
            __tracebackhide__ = True
            world.run(function, kind, written, datatable, docstring)

        # Version 7 passes no argument that has a default.
        if _is_old_pytest_bdd():
            run.__defaults__ = None
        return run

    def step(shape):
        def register(function):
            for kind in KINDS:
                getattr(pytest_bdd, kind)(Shape(shape), stacklevel=2)(runner(function, kind))
            return function

        return register

    return step, world
`;
