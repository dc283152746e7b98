"""Sphinx's settings for `make site`."""

from oilproof import __version__

project = html_title = "oilproof"
release = __version__
html_theme = "furo"
html_show_copyright = html_copy_source = False
html_static_path = ["static"]
html_css_files = ["katex/katex.min.css", "lesson.css", "site.css"]
html_js_files = ["typeset.js"]
highlight_language = "text"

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
