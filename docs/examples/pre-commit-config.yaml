# For pre-commit, with regtrim on PATH and a configured build directory.
repos:
  - repo: local
    hooks:
      - id: regtrim-check
        name: regtrim check
        entry: regtrim check
        args: [-p, build]
        language: system
        files: \.(cu|cuh|cpp|h|hpp)$
        pass_filenames: false
