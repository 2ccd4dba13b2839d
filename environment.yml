# R and its libraries are pinned: the recorded findings are tied to the tables that they print.
name: cred
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - pip
  # Notebooks and analysis
  - jupyterlab
  - papermill
  - nbconvert
  - ipywidgets
  - pandas>=3,<4
  - numpy>=2,<3
  - scipy
  - statsmodels
  - scikit-learn
  - seaborn
  - matplotlib-base
  - linearmodels
  # The utility package
  - openai>=2,<4
  - diff-match-patch
  - pydantic>=2,<3
  - pyyaml
  - ruamel.yaml
  - tqdm
  - jinja2
  - filelock
  - psutil
  - beautifulsoup4
  - openpyxl
  - pylatexenc=2.10
  - distributed
  # R, for the hosts and the agency tasks
  - r-base=4.5
  - r-fixest=0.14.2
  - r-aer=1.2_16
  - r-sandwich=3.1_3
  - r-lmtest=0.9_40
  - r-xtable=1.8_8
  - r-haven
  - r-knitr
  - r-jsonlite
  - r-survival
  - r-plm
  - r-vars
  - r-dplyr
  - r-data.table
  # Lint, types and tests
  - pytest
  - pytest-xdist
  - hypothesis
  - ruff
  - mypy
