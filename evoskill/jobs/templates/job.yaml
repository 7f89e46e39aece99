# A replay job. Run it with `evoskill replay run THIS_FILE`.
# Paths and commands are relative to this file. Lines that start with # are optional settings.

# Runs with one name are compared with each other. Without it, the name is the file's.
# name: weekly

# A copy of your application that may be written to. Never the live system.
sandbox:
  # With {port} or {worker} in the url, each worker has an instance of its own.
  # Without, the workers take turns on a shared one.
  url: http://127.0.0.1:{port}
  # start, reset and stop are shell commands, or Python functions such as hooks.py:reset.
  # Commands may use {port}, {url}, {worker}, {scratch} (an empty folder) and {python}.
  start: ./start-sandbox.sh {port} {scratch}
  # Before every replay. Also: restart (stop, empty {scratch}, start), or none.
  reset: restart
  # stop: docker compose -p sandbox{worker} down
  # ready: /health                       # is asked until it answers
  # login: hooks.py:login                # login(page), called at a log-in screen
  # storage_state: sandbox-login.json    # or a saved Playwright log-in
  # allow: [https://cdn.example.com]     # further origins that its pages may reach
  # stands_for: https://erp.example.com  # the live origin whose skills are replayed

# active re-checks the library. candidates, or a list of skills' names and files, validates
# those, by replaying each task with the skill and without it.
skills: active

# Needed only for atomic skills: local, claude, openai, file.py:function, or [a, command].
# agent: local

# check(task, page) judges every replay, beside each task's `expect`.
# check: hooks.py:check

tasks:
  - text: Add the supplier {name}
    url: /suppliers/
    values:
      - name: Acme Metals
      - name: Birch Paper
    expect:
      text: "{name}"
    # secrets: [password]                # read from EVOSKILL_SECRET_PASSWORD

# variations: [dark, zoom, viewport, slow]  # each beside the plain environment
# repeats: 3

# The job fails below the threshold, or if its pass rate has dropped by more than max_drop.
threshold: 100%
# max_drop: 5%
# webhook: $REPLAY_WEBHOOK               # an address, or the variable that holds one

# workers: 2
# timeout: 600                           # seconds for one replay
