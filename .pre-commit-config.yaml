# The hooks run the tools that `scripts/setup --dev` installs, and download nothing.
exclude: (^|/)vendor/
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: scripts/run ruff check --fix --force-exclude
        language: unsupported
        types: [python]
        require_serial: true
      - id: ruff-format
        name: ruff format
        entry: scripts/run ruff format --force-exclude
        language: unsupported
        types: [python]
        require_serial: true
      - id: mypy
        name: mypy
        entry: scripts/run mypy
        language: unsupported
        files: ^(legacy_crawler|settings_profiles)/.*\.py$
        pass_filenames: false
      - id: lint-imports
        name: lint-imports
        entry: scripts/run lint-imports
        language: unsupported
        files: ^(legacy_crawler/.*\.py|pyproject\.toml)$
        pass_filenames: false
      - id: prettier
        name: prettier
        entry: scripts/run prettier --write --log-level warn
        language: unsupported
        files: \.(m?js|ts|css|html)$
        require_serial: true
      - id: eslint
        name: eslint
        entry: scripts/run eslint --max-warnings 0 --no-warn-ignored
        language: unsupported
        files: \.m?js$
        require_serial: true
      - id: tsc
        name: tsc
        entry: scripts/run tsc
        language: unsupported
        files: ^legacy_crawler/.*\.(js|ts)$
        pass_filenames: false
      - id: check-bundles
        name: check-bundles
        entry: scripts/run npm run --silent check-bundles
        language: unsupported
        files: ^legacy_crawler/injected/.*\.js$
        pass_filenames: false
