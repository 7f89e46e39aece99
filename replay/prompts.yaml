# Validates the starter skills that put off a prompt. Each must win on a native <dialog>, and on
# an overlay of plain elements.
sandbox:
  url: http://127.0.0.1:{port}
  start: "{python} -m http.server {port} --bind 127.0.0.1 --directory pages"
  reset: none
agent: agent.py:by_label
skills:
  - ../skills_store/continue-in-browser.yaml
  - ../skills_store/end-tour.yaml
  - ../skills_store/remind-me-later.yaml
  - ../skills_store/remind-me-later-zh.yaml
wins: 2

tasks:
  - text: Open the orders behind an offer of the app, built as {build}
    url: prompt-{build}.html?about=app
    values: [build: dialog, build: overlay]
    steps: [Orders]
    expect: {text: 3 open orders}
    skills: [continue-in-browser]
  - text: Open the orders behind a tour, built as {build}
    url: prompt-{build}.html?about=tour
    values: [build: dialog, build: overlay]
    steps: [Orders]
    expect: {text: 3 open orders}
    skills: [end-tour]
  - text: Open the orders behind a prompt to update, built as {build}
    url: prompt-{build}.html?about=update
    values: [build: dialog, build: overlay]
    steps: [Orders]
    expect: {text: 3 open orders}
    skills: [remind-me-later]
  - text: Open the orders behind a Chinese prompt, built as {build}
    url: prompt-{build}.html?about=password
    values: [build: dialog, build: overlay]
    steps: [Orders]
    expect: {text: 3 open orders}
    skills: [remind-me-later-zh]
  # The agent means to answer the prompt, so no skill may take it away.
  - text: Install the update
    url: prompt-dialog.html?about=update
    steps: [Install now]
    expect: {text: You chose Install now}
    skills: [remind-me-later]
  # The same words on a page's own buttons, while something else covers it.
  - text: Open the orders from a page that has the skills' words
    url: decoy-words.html
    steps: [Orders, Unlock, Orders]
    expect: {text: 3 open orders, no_text: A decoy was pressed}
