# An offer of the application's own app stands before the page that was asked for.
format: 1
name: continue-in-browser
kind: atomic
origin: '*'
task: ''
trigger:
  scene:
    says:
      - Continue in browser
  placement: before
  symptom: covered
steps:
  - kind: click
    target:
      role: button
      name: Continue in browser
cause: overlay
proposer: starter pack
