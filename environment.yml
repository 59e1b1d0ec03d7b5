# The dependencies are declared in pyproject.toml and pinned in constraints.txt.
name: mcmc-applications
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pip
  - pip:
      - -c constraints.txt
      - -e .[lecture,test]
