# Validates the starter skill that waits, with the local agent, which never waits by itself.
sandbox:
  url: http://127.0.0.1:{port}
  start: "{python} -m http.server {port} --bind 127.0.0.1 --directory pages"
  reset: none
agent: local
skills: [../skills_store/wait-until-loaded.yaml]
wins: 2

tasks:
  # A table marked aria-busy, whose old rows stay until the new ones come.
  - text: Open the overdue invoice
    url: busy-table.html
    steps: [Click Overdue, Click Open]
    expect: {text: Invoice 1042}
  # Cards that a line of text stands in for while the page starts.
  - text: Open the ticket about the printer
    url: busy-cards.html
    steps: [Click Printer is jammed]
    expect: {text: Ticket 77}
  # Here "Loading" is what happens to a lorry, and nothing may wait for it.
  - text: Open the shipment
    url: decoy-loading.html
    steps: [Click Today, Click Details]
    expect: {text: Shipment 5}
