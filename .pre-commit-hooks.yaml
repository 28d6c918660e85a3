- id: pdlpy-fmt
  name: pdlpy fmt
  description: Format pattern files.
  entry: pdlpy fmt
  language: python
  files: \.pdl$
- id: pdlpy-check
  name: pdlpy check
  description: Find patterns that are dead, shadowed or tied.
  entry: pdlpy check
  language: python
  files: \.pdl$
  require_serial: true
