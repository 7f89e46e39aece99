# "Remind me later", on a Chinese screen.
format: 1
name: remind-me-later-zh
kind: atomic
origin: '*'
task: ''
trigger:
  scene:
    says:
      - 稍后提醒
  placement: before
  symptom: covered
steps:
  - kind: click
    target:
      role: button
      name: 稍后提醒
cause: overlay
proposer: starter pack
