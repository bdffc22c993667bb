"""MkDocs hooks: the pages that come from outside docs/, links to them, and formulas."""

import dataclasses
import inspect
import re
from pathlib import Path

from latex2mathml.converter import convert
from markdown.extensions.toc import slugify
from mkdocs.structure.files import File

import pyrglm

ROOT = Path(__file__).parents[1]
MODULES = ("families", "sklearn", "reference")


def on_files(files, config):
    pages = {"index.md": home(), "examples.md": examples()}
    for title, is_listed in {"Functions": inspect.isfunction, "Classes": inspect.isclass}.items():
        names = [name for name in pyrglm.__all__ if is_listed(getattr(pyrglm, name))]
        pages[f"api/{title.lower()}.md"] = f"# {title}\n\n" + "".join(entry(name) for name in names)
    for module in MODULES:
        options = "    options: {heading_level: 1, show_root_full_path: true}\n"
        pages[f"api/{module}.md"] = f"::: pyrglm.{module}\n{options}"
    for name, content in pages.items():
        files.append(File.generated(config, name, content=content))


def on_page_markdown(markdown, **_):
    """Formulas become MathML, which needs no script; a link to an example leads to its listing."""
    markdown = re.sub(r"```math\n(.*?)\n```", formula, markdown, flags=re.DOTALL)
    return re.sub(r"\]\(\.\./examples/([^)]+)\)", example_link, markdown)


def entry(name):
    """Results are never built by hand, so their constructors are not shown."""
    is_result = dataclasses.is_dataclass(getattr(pyrglm, name))
    return f"::: pyrglm.{name}\n    options: {{merge_init_into_class: {not is_result}}}\n\n"


def formula(match):
    return f'<div class="formula">{convert(match[1], display="block")}</div>'


def example_link(match):
    return f"](examples.md#{slugify(match[1], '-')})"


def home():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    return re.sub(r"\[([^]]+)\]\(LICENSE\)", r"\1", readme).replace("](docs/", "](")


def examples():
    folder = ROOT / "examples"
    pairs = sorted([*folder.glob("from_r/*.R"), *folder.glob("from_r/*.py")])
    return "\n\n".join(
        [
            "# Examples",
            *(f"## {path.name}\n\n{listing(path)}" for path in sorted(folder.glob("*.py"))),
            "## from_r",
            *(f"### {path.name}\n\n{listing(path)}" for path in pairs),
        ]
    )


def listing(path):
    return f"```{path.suffix[1:].lower()}\n{path.read_text(encoding='utf-8')}```"
