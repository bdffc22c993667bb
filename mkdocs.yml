# `sh scripts/docs` builds this. The site loads nothing from the network, and opens from disk.
site_name: pyrglm
site_dir: build/site
use_directory_urls: false
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  icon: { logo: material/chart-bell-curve-cumulative }
  features: [navigation.sections, navigation.footer]
extra_css: [site.css]
hooks: [scripts/site_pages.py]

markdown_extensions:
  - md_in_html
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: null
            extensions: [scripts/site_docstrings.py]
            filters: ["!^_"]
            inherited_members: true
            line_length: 90
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false

nav:
  - Home: index.md
  - Getting started: getting-started.md
  - Coming from:
      - From R: from-r.md
      - Differences from R: differences-from-r.md
      - R's digits: solver-r.md
      - R's random numbers: random-numbers.md
      - R's files and data: r-files.md
      - Comparing with R: compare-with-r.md
      - From scikit-learn: scikit-learn.md
  - Models:
      - Lasso and elastic net: glmnet.md
      - More families: glmnet-families.md
      - Family objects: families.md
      - Survival data: survival.md
      - The relaxed lasso: relaxed-lasso.md
      - Groups and additive models: grpreg.md
      - The sparse-group lasso: sgl.md
      - Interactions: glinternet.md
      - Cluster lassos: cluster-lasso.md
      - The graphical lasso: glasso.md
      - Sparse PCA: sparse-pca.md
  - Working with fits:
      - Formulas: formulas.md
      - make_x: make-x.md
      - Assessing a model: assessment.md
      - Saving results: saving.md
      - Large data: large-data.md
      - Installing and deploying: installing.md
  - Evidence:
      - Validation: validation.md
      - Speed: speed.md
      - The cluster lassos' study: cluster-study.md
  - Reference:
      - Functions: api/functions.md
      - Classes: api/classes.md
      - pyrglm.families: api/families.md
      - pyrglm.sklearn: api/sklearn.md
      - pyrglm.reference: api/reference.md
      - Examples: examples.md
      - Architecture: architecture.md
