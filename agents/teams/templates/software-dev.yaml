description: Designs, builds and tests a piece of software. Launch it with --repo.
rules: >
  Keep to the files that your task is about. Ask the architect before changing an interface.
  When all tasks are done, the lead merges the work and reports what was built and what is untested.
talk: [all]
roles:
  architect: {prompt: "You settle the structure and the interfaces, and keep them small."}
  backend: {prompt: "You write the logic and the storage, with their tests."}
  frontend: {prompt: "You write what the user sees and touches."}
  tester: {prompt: "You try the whole as a user would, and fix or report what fails."}
tasks:
  - {id: design, owner: architect, subject: "Design this, and write the interfaces and who builds which files into DESIGN.md: {goal}"}
  - {id: backend, owner: backend, blockedBy: [design], subject: Build the logic and the storage as designed.}
  - {id: frontend, owner: frontend, blockedBy: [design], subject: Build the interface as designed.}
  - {id: test, owner: tester, blockedBy: [backend, frontend], subject: "Test the parts together, and fix what keeps them from working."}
