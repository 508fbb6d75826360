# tools/book.py copies this folder, adds a page for each notebook and each page of the manual, and runs Quarto there.
project:
  type: website
  render: ["**/*.qmd"]
  resources: [.nojekyll, "*.js", "files/**", "colab/**"]

metadata-files: [_contents.yml]

website:
  title: From Word Vectors to Sentence Vectors
  favicon: icon.svg
  page-navigation: true
  bread-crumbs: false
  sidebar:
    style: docked
    search: true
  page-footer: >-
    The code is under the MIT licence. The vectors and the data have [terms of their own](/data/readme.html).

lang: en-GB
format:
  html:
    # Lists, headings and anchors as GitHub and Jupyter make them.
    from: markdown+gfm_auto_identifiers+lists_without_preceding_blankline+autolink_bare_uris-citations-blank_before_header
    html-math-method: mathml # the browser sets it, with no script or font from outside
    html-table-processing: none
    css: book.css
    include-after-body: _tables.html
    toc: true
    toc-depth: 2
    code-overflow: wrap
    highlight-style: a11y
    grid: { sidebar-width: 250px, body-width: 860px, margin-width: 200px }
