# An agent that looks while a list is loading acts on the old rows, or finds none.
format: 1
name: wait-until-loaded
kind: atomic
origin: '*'
task: ''
trigger:
  scene: {}
  placement: after
  symptom: busy
steps:
  - kind: wait
cause: not ready
proposer: starter pack
