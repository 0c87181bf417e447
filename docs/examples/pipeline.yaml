# A pipeline: each stage does its part, and may call only the next.
#
#   ROOST_MODEL=ollama/qwen3 roost --config docs/examples/pipeline.yaml chat "Why do leaves turn red?"
agents:
  default: researcher
  entries:
    researcher:
      prompt: |
        You are the researcher. List the facts that bear on the question, and hand the list to the writer.
        Answer with what comes back.
      tools: {allow: [group:web, sessions_spawn]}
      subagents: {allowAgents: [writer], maxSpawnDepth: 2}
    writer:
      description: Turns a list of facts into a finished short article. Does no research.
      prompt: |
        You are the writer. Draft 200 words from the facts that you are given, and hand the draft to the editor.
        Answer with what comes back.
      tools: {allow: [sessions_spawn]}
      subagents: {allowAgents: [editor]}
    editor:
      description: Tightens a draft and corrects its language. Adds no facts.
      prompt: You are the editor. Answer with the corrected text alone.
      tools: {profile: minimal}
