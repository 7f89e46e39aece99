# A guided tour dims the page, and takes every click until it is ended.
format: 1
name: end-tour
kind: atomic
origin: '*'
task: ''
trigger:
  scene:
    says:
      - End tour
  placement: before
  symptom: covered
steps:
  - kind: click
    target:
      role: button
      name: End tour
cause: overlay
proposer: starter pack
