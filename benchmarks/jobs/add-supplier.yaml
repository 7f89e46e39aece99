format: 1
name: add-supplier
kind: composite
origin: http://127.0.0.1
task: Add the supplier {name}
parameters:
  - name: name
    example: Acme
steps:
  - kind: fill
    target: {role: textbox, name: Name}
    value: "{name}"
    read_back: true
  - kind: click
    target: {role: button, name: Save}
    risk: reversible
    writes:
      - method: POST
        path: /suppliers
        fields: {name: "{name}"}
