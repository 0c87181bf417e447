# What the scripted model does. The first scene whose cue is in the latest message is played, one step for each model call.

- cue: news from the team
  steps:
    - say: |
        **Try it for three months, and measure.** The team agrees on this much:

        - The trials report less burnout and steady revenue.
        - The firms chose to take part, and there was no control group.

        So the evidence supports a trial, and not yet a promise.
- cue: question from reviewer
  steps:
    - say: No. The firms volunteered, and were compared only with their own past.
- cue: the firms volunteered
  agent: reviewer
  steps:
    - say: The findings stand, but only as a reason to run a trial.
- cue: challenge the findings
  agent: reviewer
  steps:
    - calls: [{tool: team, with: {action: send, to: finder, wait: true, text: "Did any of those trials have a control group?"}}]
    - say: I am waiting for finder's answer.
- cue: gather the evidence
  steps:
    - say: The trials report less burnout and steady revenue.
- cue: argue
  agent: research
  steps:
    - calls:
        - tool: team
          with:
            action: form
            text: Decide whether the studio should try a four-day week.
            reason: The question is contested, so the findings need a challenge.
            members: [{name: finder, role: Finds the evidence.}, {agentId: reviewer}]
            talk: [all]
        - {tool: team, with: {action: task, to: finder, text: Gather the evidence on four-day weeks.}}
        - {tool: team, with: {action: task, to: reviewer, blockedBy: [1], text: Challenge the findings.}}
    - say: The team is at work.

- cue: list the terms
  steps:
    - calls: [{tool: read, with: {path: offices.md}}]
    - say: Harbour Loft is 2,400 a month for 8 desks, over 24 months. Mill Street is 1,900 for 6 desks, over 12 months, and has no lift. The source is offices.md.
- cue: work out what we can afford
  steps:
    - calls: [{tool: read, with: {path: budget.md}}]
    - say: At most 2,200 a month, and we need six desks by autumn.
- cue: find the flaw
  steps:
    - say: Six desks for six people leaves no room for a seventh. Ask for a break clause at nine months.

- cue: offices
  steps:
    - calls:
        - {tool: sessions_spawn, with: {agentId: research, task: List the terms of both offices on our shortlist.}}
        - {tool: sessions_spawn, with: {task: "Work out what we can afford, and how many desks we need."}}
    - calls:
        - {tool: sessions_spawn, with: {agentId: reviewer, task: "Find the flaw in this plan: take Mill Street, with 6 desks, for a studio of six."}}
    - say: |
        **Take Mill Street.** It is the only one within the budget of 2,200 a month.

        | Office | Rent | Desks | Lease |
        |---|---|---|---|
        | Mill Street | 1,900 | 6 | 12 months |
        | Harbour Loft | 2,400 | 8 | 24 months |

        The reviewer notes that it will be full by autumn, so the next step is to ask for a *break clause* at nine months.
  agent: work

- cue: release notes
  agent: work
  steps:
    - calls: [{tool: write, with: {path: release-notes.md, content: Version 2.4 adds dark mode and faster exports.}}]
    - say: "I asked to write `release-notes.md`. The result: {result}"

- cue: shopping
  agent: family
  steps:
    - calls: [{tool: read, with: {path: shopping.md}}]
    - say: "Here is the shopping list:\n\n{result}"
- cue: remember
  steps:
    - calls: [{tool: memory_save, with: {text: "{message}"}}]
    - say: I have saved that. You can see it under **Agents**, in my memory.
- cue: remind
  steps:
    - calls: [{tool: cron, with: {action: add, at: 2h, text: "{message}"}}]
    - say: "{result}"
- cue: briefing
  steps:
    - say: |
        **Good morning.** Today:

        - Mia has swimming at 16:30.
        - There are three things on the shopping list.
- cue: lease
  agent: research
  steps:
    - calls: [{tool: read, with: {path: offices.md}}]
    - say: Mill Street's, at 12 months. The source is offices.md.

# What `roost doctor` and `roost models test` ask.
- cue: call the ping tool
  steps:
    - calls: [{tool: ping}]
    - say: It returned {result}.

- cue: ""
  steps:
    - say: |
        I am a **scripted model**, so I only follow keywords. Everything around me is real. Try these:

        - To **work**: *Compare the two offices*, which it delegates.
        - To **work**: *Save the release notes*, which needs your approval.
        - To **research**: *Argue out the four-day week*, for which it forms a team.
        - To **family**: *What is on the shopping list?*
        - To any agent: *Remember that I like tea*, or `/help`.
