/** uat_elements.py: finds an element by what a person calls it, and acts on it. */
export const ELEMENTS = String.raw`"""Elements, found by a locator or by what a person calls them."""

import json
import re

FIELDS = ("textbox", "searchbox", "spinbutton", "combobox", "listbox", "slider")
ROLES = {
    "field": FIELDS,
    "list": ("combobox", "listbox"),
    "checkbox": ("checkbox", "switch"),
    "option": ("radio", "option"),
    "menu item": ("menuitem",),
    "control": ("button", "link", "tab", "menuitem", "checkbox", "radio", "switch", "option"),
    "element": ("img", "listitem", "cell"),
    "input": (*FIELDS, "checkbox", "radio", "switch"),
}
SYNONYMS = (("login", "signin"), ("logout", "signout"), ("register", "signup"))
READ = "e => e.matches('input, textarea, select') ? e.value : (e.innerText ?? e.textContent)"


def single_spaced(text):
    return " ".join(text.split())


def escaped(text):
    """Playwright runs a pattern as JavaScript, inside a selector, where only this form of escape is always safe."""
    return "".join(c if c.isalnum() or ord(c) > 127 else "\\x%02x" % ord(c) for c in text)


def loosely(name):
    """A pattern for a name in any spacing: login is also Log in, and Sign in."""
    letters = "".join(filter(str.isalnum, name.lower())) or name
    names = next((group for group in SYNONYMS if letters in group), [letters])
    return "(?:" + "|".join(r"[\s_-]?".join(map(escaped, one)) for one in names) + ")"


class Element:
    """It is looked for anew each time. Each way is a function from a page or a frame to a locator, the best first."""

    def __init__(self, app, name, ways):
        self.app, self.name, self.ways = app, name, ways

    @classmethod
    def called(cls, app, kind, name, exact):
        def by_role(pattern):
            def way(scope):
                found, *others = (scope.get_by_role(role, name=pattern) for role in ROLES.get(kind, [kind]))
                for other in others:
                    found = found.or_(other)
                return found

            return way

        whole = "^" + escaped(single_spaced(name)) + r"[\s:*]*$"
        ways = [by_role(re.compile(whole)), by_role(re.compile(whole, re.I))]
        if kind in ("field", "list", "input"):
            label, inputs = re.compile(whole, re.I), "input, textarea, select, [contenteditable]"
            marks = ", ".join(f"[{key}={json.dumps(name, ensure_ascii=False)} i]" for key in ("name", "id", "data-testid", "placeholder"))
            ways.append(lambda scope: scope.get_by_label(label).and_(scope.locator(inputs)))
            ways.append(lambda scope: scope.locator(marks).and_(scope.locator(inputs)))
        if kind in ("control", "element"):
            ways.append(lambda scope: scope.get_by_text(name, exact=True))
        if not exact:
            ways += [by_role(re.compile(form % loosely(name), re.I)) for form in ("^%s$", r"\b%s\b")]
        return cls(app, f'the "{name}" {kind}', ways)

    def visible(self):
        """The visible matches of the first way that has any."""
        for way in self.ways:
            if found := way(self.app.scope).locator("visible=true").all():
                return found
        return []

    def one(self):
        """The Playwright locator, once exactly one element matches."""

        def fault():
            return f"Found {len(self.visible())} visible matches for {self.name}, and need one."

        return self.app.until(lambda: len(found := self.visible()) == 1 and found[0], fault)

    def click(self, **how):
        self.one().click(**how)
        self.app.settle()

    def hover(self):
        self.one().hover()
        self.app.settle()

    def drag_to(self, target, start=None, end=None):
        """The drop is forced, since what is dragged usually covers its target."""
        source = self.one()
        source.hover(position=start)
        source.drag_to(target.one(), source_position=start, target_position=end, steps=10, force=True)
        self.app.settle()

    def upload(self, *files):
        """A file field is often hidden. Any other element is clicked, to open the chooser."""

        def field():
            fields = (way(self.app.scope).and_(self.app.scope.locator("input[type=file]")) for way in self.ways)
            return next((one for one in fields if one.count() == 1), None)

        self.app.until(lambda: field() or self.visible(), lambda: f"Found no match for {self.name}.")
        if found := field():
            found.set_input_files(files)
        else:
            with self.app.page.expect_file_chooser() as chooser:
                self.one().click()
            chooser.value.set_files(files)
        self.app.settle()

    def press(self, key):
        self.one().press(key)
        self.app.settle()

    def check(self, checked=True):
        self.one().set_checked(checked)
        self.app.settle()

    def fill(self, text):
        field = self.one()
        # The last character is really typed, since some pages listen only for keys.
        types = re.search(r"[!-~]\Z", text) and field.evaluate("e => /^(text|search|textarea)$/.test(e.type)")
        field.fill(text[:-1] if types else text)
        if types:
            self.app.page.keyboard.type(text[-1])
        self.app.settle()

    def select(self, *options):
        found = self.one()
        if found.evaluate("e => e.matches('select')"):
            found.select_option(list(options))
        else:
            found.click()
            for option in options:
                self.app.find("option", option).click()
        self.app.settle()

    def set(self, value):
        """Fills, selects or checks, as suits the element."""
        kind = self.one().evaluate("e => e.type ?? ''")
        if kind in ("checkbox", "radio"):
            states = {"yes": True, "true": True, "on": True, "checked": True, "x": True}
            states.update({"no": False, "false": False, "off": False, "unchecked": False, "": False})
            assert value.lower() in states, f"Give yes or no for {self.name}, not {value!r}."
            self.check(states[value.lower()])
        elif kind.startswith("select"):
            self.select(value)
        else:
            self.fill(value)

    def should_be(self, state, wanted=True):
        """The state is visible, checked or enabled."""

        def holds():
            return (bool(self.visible()) if state == "visible" else getattr(self.one(), "is_" + state)()) == wanted

        self.app.until(holds, lambda: f"Expected {self.name} {'' if wanted else 'not '}to be {state}.")

    def should(self, relation, text, wanted=True):
        """The relation is equal, contain or start with. A field's text is its value."""
        compare = {"equal": str.__eq__, "contain": str.__contains__, "start with": str.startswith}[relation]
        seen = []

        def holds():
            seen[:] = [single_spaced(found.evaluate(READ)) for found in self.visible()]
            return seen and any(compare(one, single_spaced(text)) for one in seen) == wanted

        def fault():
            saw = ", ".join(repr(one[:300]) for one in seen[:5]) or "no such element"
            return f"Expected {self.name} {'' if wanted else 'not '}to {relation} {text!r}, and saw {saw}."

        self.app.until(holds, fault)
`;
