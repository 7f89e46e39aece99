name: throughput
sandbox:
  url: http://127.0.0.1:{port}
  start: suppliers.py:start
  reset: suppliers.py:reset
check: suppliers.py:check
tasks:
  - text: Add the supplier {name}
    values: [name: Acme, name: Birch, name: Cobalt, name: Delta]
repeats: 8
