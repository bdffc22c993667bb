"""Redraw docs/pictures. Each picture is the last plot of the example that it follows.

Usage, with the extra `test` installed: python scripts/draw_pictures.py [PAGE ...]
"""

import doctest
import io
import re
import sys
from contextlib import redirect_stdout
from pathlib import Path

import matplotlib.pyplot as plt
from PIL import Image

DOCS = Path(__file__).parents[1] / "docs"
EXAMPLE = re.compile(r"```pycon\n(.*?)```\s*(?:!\[[^]]*\]\((pictures/[^)]+)\))?", re.DOTALL)


def draw(page):
    examples, names = EXAMPLE.findall(page.read_text(encoding="utf-8")), {}
    while examples and not examples[-1][1]:
        examples.pop()
    for block, picture in examples:
        for example in doctest.DocTestParser().get_examples(block):
            if example.exc_msg is None:
                with redirect_stdout(io.StringIO()):
                    exec(example.source, names)
        if picture:
            drawn = io.BytesIO()
            plt.figure(plt.get_fignums()[-1]).savefig(drawn, dpi=100, bbox_inches="tight")
            Image.open(drawn).convert("RGB").quantize(256).save(DOCS / picture, optimize=True)
            print(f"Wrote docs/{picture}")
        plt.close("all")


plt.switch_backend("agg")
for page in map(Path, sys.argv[1:] or sorted(DOCS.glob("*.md"))):
    draw(page)
