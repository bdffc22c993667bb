"""A Griffe extension that turns the docstrings into Markdown, word for word.

Griffe's own NumPy parser reads shapes as Python, and repeats the text that several arguments share.
"""

import re

import griffe

HEADING = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
ENTRY = re.compile(r"^(\S.*?)(?: : (.*))?$((?:\n {4}.*)*)", re.MULTILINE)
EXAMPLE = re.compile(r"^>>> .*(?:\n.+)*", re.MULTILINE)
LISTS = ("Parameters", "Attributes", "Returns", "Raises", "Yields")


class AsMarkdown(griffe.Extension):
    def on_instance(self, *, obj, **_):
        if obj.docstring:
            obj.docstring.value = markdown(obj.docstring.value)

    def on_class_instance(self, *, cls, **_):
        """The estimators are dataclasses under another name, which hides their constructors."""
        for decorator in cls.decorators:
            if str(decorator.value) == "parameters":
                by_keyword = griffe.ExprKeyword("kw_only", "True")
                decorator.value = griffe.ExprCall(
                    griffe.ExprName("dataclasses.dataclass"), [by_keyword]
                )


def markdown(docstring):
    opening, *sections = HEADING.split(docstring.replace("::\n", ":\n"))
    parts = [opening]
    for title, text in zip(sections[::2], sections[1::2], strict=True):
        is_list = title in LISTS and not text.partition("\n")[0].endswith(".")
        entries, _, rest = text.partition("\n\n") if is_list else ("", "", text)
        parts += [f"**{title}**", ENTRY.sub(item, entries), rest]
    return EXAMPLE.sub(r"```pycon\n\g<0>\n```", "\n\n".join(parts))


def item(match):
    names, kind, text = match.groups()
    return f"- `{names}`{f' ({kind})' if kind else ''}{text and ':'}{text}"
