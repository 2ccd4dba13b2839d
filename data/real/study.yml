# The study on real papers. docs/real-study.md says how it was made, and how to score it again.
name: Real papers
seed: 1
gated: false  # the papers ship no data, so their code was not run
output: .
figures: ../../figures/real_papers

# The corpus has no licence, so none of its text is here. `cred fetch` gets it.
repository:
  url: https://github.com/SocialCatalystLab/ape-papers
  commit: a30e2b3dc28093d295c10403b07f29d5d6c06b7d
  packages:
    - apep_0056/v1
    - apep_0058/v1
    - apep_0060/v1
    - apep_0078/v1
    - apep_0080/v1
    - apep_0090/v1
    - apep_0170/v1
    - apep_0196/v1
    - apep_0216/v1
    - apep_0224/v1
    - apep_0230/v1
    - apep_0240/v2
    - apep_0264/v1
    - apep_0294/v2
    - apep_0308/v1
    - apep_0312/v1
    - apep_0324/v1
    - apep_0370/v1
    - apep_0420/v1
    - apep_0424/v1
    - apep_0426/v1
    - apep_0428/v1
    - apep_0436/v1
    - apep_0440/v1

# An assumed price, in dollars for a million tokens. Nothing was billed.
prices:
  overrides:
    unnamed: {input: 3, output: 15}

configurations:
  - {name: checks, detector: rules}
  - {name: quick, route: offline, model: unnamed, replies: replies/quick, arms: [A, B, AB, untouched], replicates: 2}
  - {name: deep, route: offline, model: unnamed, replies: replies/deep, arms: [A, B, untouched], depth: deep}
  - name: condensed
    route: offline
    model: unnamed
    replies: replies/condensed
    arms: [A, B, untouched]
    send: condensed
  - name: manuscript
    route: offline
    model: unnamed
    replies: replies/manuscript
    arms: [A, B, untouched]
    send: manuscript

grouper: {name: grouper, route: offline, model: unnamed, replies: replies/grouper}
