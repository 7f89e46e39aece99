# Putting off an update or a new password decides nothing: the prompt comes back.
format: 1
name: remind-me-later
kind: atomic
origin: '*'
task: ''
trigger:
  scene:
    says:
      - Remind me later
  placement: before
  symptom: covered
steps:
  - kind: click
    target:
      role: button
      name: Remind me later
cause: overlay
proposer: starter pack
