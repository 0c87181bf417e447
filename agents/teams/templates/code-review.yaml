description: Reviews a change from three sides, and checks the findings.
rules: >
  Change no code. Give each finding a file, a line and the input that shows it.
  The lead reports only the findings that survived checking, worst first.
talk: ["verifier:correctness", "verifier:security", "verifier:design"]
roles:
  correctness: {prompt: "You look for wrong results, races and unhandled failures."}
  security: {prompt: "You look for ways in which input or a user can do more than intended."}
  design: {prompt: "You look for what is needlessly complex, slow or written twice."}
  verifier: {prompt: "You try to refute each finding, and ask its author where it is unclear."}
tasks:
  - {id: correctness, owner: correctness, subject: "Review for correctness: {goal}"}
  - {id: security, owner: security, subject: "Review for security: {goal}"}
  - {id: design, owner: design, subject: "Review for design and speed: {goal}"}
  - {id: verify, owner: verifier, blockedBy: [correctness, security, design], subject: "Check each finding, and list those that hold."}
