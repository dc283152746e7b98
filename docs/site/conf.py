"""Sphinx's settings for `make site`."""

import re

from docutils import nodes
from sphinx.application import Sphinx

from oilproof import __version__

project = html_title = "oilproof"
release = __version__
html_theme = "furo"
html_show_copyright = html_copy_source = False
html_static_path = ["static"]
html_css_files = ["katex/katex.min.css", "lesson.css", "site.css"]
html_js_files = ["typeset.js"]
highlight_language = "text"
# It would turn the two hyphens of an option into a dash.
smartquotes = False

extensions = ["myst_nb"]
myst_enable_extensions = ["dollarmath"]
# The anchors that GitHub gives headings, so that the manual's links work in both places.
myst_heading_anchors = 4

# Sphinx loads this on each page with mathematics. Its default is MathJax, from the network.
mathjax_path = "katex/katex.min.js"
myst_update_mathjax = False

nb_execution_mode = "force"
nb_execution_in_temp = nb_execution_raise_on_error = nb_execution_show_tb = True
nb_execution_timeout = 600
nb_output_stderr = "remove"

# The manual writes 2^64, q^(n - 2o) and x_j as plain text, to be read in an editor too.
GROUP = r"\((?:[^()]|\([^()]*\))*\)"
SCRIPT = re.compile(
    rf"\^(?P<superscript>-?(?:(?:{GROUP})+|\w+(?:\.\d+)?))"
    rf"|_(?P<subscript>[ijk]\b|{GROUP})"
)


def raise_and_lower(app: Sphinx, tree: nodes.document) -> None:
    for text in list(tree.findall(nodes.Text)):
        if not isinstance(text.parent, nodes.paragraph | nodes.strong | nodes.emphasis):
            continue
        pieces: list[nodes.Node] = []
        done = 0
        for found in SCRIPT.finditer(text):
            script = found[0][2:-1] if re.fullmatch(GROUP, found[0][1:]) else found[0][1:]
            kind = nodes.superscript if found["superscript"] else nodes.subscript
            pieces += [nodes.Text(text[done : found.start()]), kind(text=script)]
            done = found.end()
        text.parent.replace(text, [*pieces, nodes.Text(text[done:])])


def setup(app: Sphinx) -> None:
    app.connect("doctree-read", raise_and_lower)
