// The messages that a page has shown, since a toast may be gone before anyone looks.
const MESSAGE_MARKS = '[role=status],[role=alert],[class*=toast],[class*=snackbar],[class*=flash],[class*=alert-]';
const MESSAGES_KEPT = 12, MESSAGE_DELAY = 150;
const messagesShown = new Set();
let messagesDue = false;

function noteMessages() {
  messagesDue = false;
  for (const box of document.querySelectorAll(MESSAGE_MARKS)) {
    if (!messageRole(box) || box.textContent.length > 600) continue;
    for (const part of partsOf(box)) messagesShown.add(proseOf(part));
  }
  for (const text of [...messagesShown].slice(0, -MESSAGES_KEPT)) messagesShown.delete(text);
}

function onMutation() {
  if (!messagesDue) setTimeout(noteMessages, MESSAGE_DELAY);
  messagesDue = true;
}
