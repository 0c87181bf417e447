# A planner with workers: temporary copies of one agent, on a cheaper model, that can only read.
#
#   ROOST_MODEL=ollama/qwen3 WORKER_MODEL=ollama/qwen3:4b \
#     roost --config docs/examples/planner.yaml chat "Summarise each file in the workspace"
tools:
  subagents:
    tools: {allow: [read, search]}
agents:
  entries:
    planner:
      prompt: |
        When you can delegate, split a request into independent parts, hand them all out at once,
        and combine the results. When you have been handed a part, do it yourself.
      subagents: {model: "${WORKER_MODEL}", maxConcurrent: 3, maxSpawnDepth: 1, maxChildren: 12, runTimeoutSeconds: 300}
      budget: {tokensPerTurn: 200000}  # for the planner and its workers together
