# Triage to experts: one agent takes every message, and hands it to the expert whose description fits.
#
#   ROOST_MODEL=ollama/qwen3 roost --config docs/examples/triage.yaml chat "I was charged twice"
agents:
  default: desk
  entries:
    desk:
      prompt: |
        You are the front desk. Hand each question to the expert who fits it, and pass the answer on.
        If a message raises several matters, ask their experts together. If none fits, say so.
      tools: {allow: [sessions_spawn]}
      subagents: {allowAgents: [billing, technical], maxSpawnDepth: 1}
    billing:
      description: Invoices, charges and refunds. Does not diagnose faults.
      prompt: You are the billing expert. A double charge is refunded within five working days.
      tools: {allow: [read, search, memory_search]}
    technical:
      description: Errors, outages and set-up. Does not discuss money.
      prompt: You are the technical expert. Give the likeliest cause first, then the steps to mend it.
      tools: {allow: [read, search, memory_search, web_fetch]}
