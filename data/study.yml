# The bundled study. docs/benchmark.md describes every key. Paths are relative to this file.
name: Bundled study
seed: 1
hosts: hosts
errors: errors

configurations:
  - {name: rules, detector: rules}
  - {name: prose-table, detector: prose-table}
  - {name: execution, detector: execution}
  # A language model's replies, scored afresh on each run. recorded/README.md says how they were made.
  - name: recorded-model
    route: offline
    model: unnamed
    replies: recorded/findings
    arms: [A, B, AB, untouched]
    replicates: 2
  # Gaming baselines, shown as chance levels.
  - {name: quote-everything, detector: quote-everything, arms: [A, B]}
  - {name: quote-numbers, detector: quote-numbers, arms: [A, B]}
  - {name: copy-log, detector: copy-log, arms: [A, B]}

# docs/agency.md describes these keys, and gives the paper's whole design.
agency:
  models:
    - {name: recorded, route: offline, model: recorded, replies: recorded/agency}
  languages: [Python, R]
  prompts: [zero-shot, few-shot]
  conditions: [chatbot, self-repair]
  repetitions: 1
