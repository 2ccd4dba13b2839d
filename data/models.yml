# The bundled benchmark on models that the CRED paper names. docs/models.md describes the keys.
#
#   cred run --study data/models.yml
#
# As shipped, this prints an estimate and spends nothing. Set budget_usd, and delete the models that you have no key
# for. The names and efforts have not been tried against the hosted services, and older models get withdrawn:
# the paper's o1 is left out, since OpenAI shut it down on 2026-10-23.
# Release dates are from models.dev, except for GPT-5.6 Sol, which has the day of its preview.
name: The paper's models
hosts: hosts
errors: errors

budget_usd: 0
prices:
  date: 2026-07-14  # the paper's

configurations:
  - {name: rules, detector: rules}

  # Single-shot, through OpenRouter. Needs OPENROUTER_API_KEY.
  - name: DeepSeek R1
    model: deepseek/deepseek-r1
    lab: DeepSeek
    open_weights: true
    release_date: 2025-01-20
  - name: DeepSeek V4 Flash xhigh
    model: deepseek/deepseek-v4-flash
    effort: xhigh
    max_tokens: 64000
    lab: DeepSeek
    open_weights: true
    release_date: 2026-04-24
    arms: [A, B, AB]
    replicates: 2

  # Through Claude Code. Needs ANTHROPIC_API_KEY.
  - name: Sonnet 4.6 low
    route: claude-code
    model: claude-sonnet-4-6
    effort: low
    lab: Anthropic
    open_weights: false
    release_date: 2026-02-17
  - name: Sonnet 4.6 high
    route: claude-code
    model: claude-sonnet-4-6
    effort: high
    lab: Anthropic
    open_weights: false
    release_date: 2026-02-17
  - name: Opus 4.8 high
    route: claude-code
    model: claude-opus-4-8
    effort: high
    lab: Anthropic
    open_weights: false
    release_date: 2026-05-28
  - name: Fable 5 medium
    route: claude-code
    model: claude-fable-5
    effort: medium
    lab: Anthropic
    open_weights: false
    release_date: 2026-06-09

  # Through Codex. Needs OPENAI_API_KEY.
  - name: Codex 5.5 low
    route: codex
    model: gpt-5.5
    effort: low
    lab: OpenAI
    open_weights: false
    release_date: 2026-04-23
  - name: Codex 5.5 high
    route: codex
    model: gpt-5.5
    effort: high
    lab: OpenAI
    open_weights: false
    release_date: 2026-04-23
  - name: Codex 5.6 Sol high
    route: codex
    model: gpt-5.6-sol
    effort: high
    lab: OpenAI
    open_weights: false
    release_date: 2026-06-26
    arms: [A, B, AB]
    replicates: 2
