# Five facts spread over three short documents, about an imaginary event.
#
#   roost compare docs/examples/cases.yaml
cases:
  - name: seed-swap
    files: [events/invitation.md, events/update.md, events/supplies.md]
    task: |
      These documents are about one event, and later ones overrule earlier ones.
      Find its date (YYYY-MM-DD), its room, when the doors open (HH:MM),
      the ticket price in euros, and how many tables there will be in all.
      If you can delegate, have one sub-agent read each document.
    expect:
      date: 2031-04-19
      room: [Glasshouse, the Glasshouse]  # either counts
      doors: "09:30"
      price: 4.50
      tables: 18
