// Widgets that keep their real field out of sight, and draw what it holds beside it.
const HOST_LEVELS = 8, GUTTER_WIDTH = 90;
const takesKeys = el => tagOf(el) === 'textarea' || !!el.editContext;
const isSpeck = el => {
  const box = el.getBoundingClientRect();
  return box.width <= 3 || box.height <= 3;
};

// What a person sees in place of a code editor's textarea, or of a styled select's input.
const hostOf = remembered(el => {
  const selects = tagOf(el) === 'input' && attr(el, 'role') === 'combobox';
  if (!(selects || takesKeys(el)) || !isRendered(el) || attr(el, 'aria-hidden') === 'true') return null;
  const parent = parentOf(el);
  const clipped = parent && styleOf(parent).overflow === 'hidden' && isSpeck(parent);
  if (!isSpeck(el) && (selects || !(clipped || styleOf(el).opacity === '0'))) return null;
  let host = parent;
  for (let levels = 3; host && levels && (host.getBoundingClientRect().width < 24 || isSpeck(host)); levels--) {
    host = parentOf(host);
  }
  if (!host || host === document.body || isSpeck(host)) return null;
  const others = [...host.querySelectorAll('input,select,textarea')];
  return others.some(other => other !== el && isRendered(other) && !isSpeck(other)) ? null : host;
});

function hostedField(hit) {
  for (let node = hit, levels = HOST_LEVELS; node && levels--; node = parentOf(node)) {
    const field = node.querySelector('textarea,[role=textbox],input[role=combobox]');
    if (field) return hostOf(field)?.contains(hit) ? field : null;
  }
  return null;
}

// An editor's lines from top to bottom, which need not be their order in the document.
function drawnText(host) {
  const lines = new Map(), texts = document.createTreeWalker(host, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const {data, parentElement: parent} = texts.currentNode;
    if (UNSEEN.has(tagOf(parent)) || takesKeys(parent) || !isRendered(parent)) continue;
    const line = closest(parent, node => node === host || !styleOf(node).display.startsWith('inline'));
    lines.set(line, (lines.get(line) || '') + data);
  }
  return [...lines].map(([line, text]) => ({text, box: line.getBoundingClientRect()}))
    .filter(({text, box}) => box.height > 3 && !(box.width < GUTTER_WIDTH && /^[\d\s]*$/.test(text)))
    .sort((a, b) => a.box.top - b.box.top)
    .map(({text}) => withoutFillers(text)).join('\n').trim();
}

const withoutFillers = text => text.replace(/[\u200b\u200c\ufeff]/g, '').replace(/\u00a0/g, ' ');

// How each field has had its text: see Element.typing.
const typings = new WeakMap();
let latestKey = null;
addEventListener('keydown', event => {
  noteTyping();
  const plain = event.key?.length === 1 && !(event.ctrlKey || event.metaKey || event.altKey);
  const el = event.composedPath()[0];
  // A key that only moves the caret is no step, and yet wakes a page that listens for keys.
  if (/^(?:Home|End|ArrowLeft|ArrowRight)$/.test(event.key) && typings.get(el) === 'inserted') typings.set(el, '');
  latestKey = plain ? {event, el, before: el.value} : null;
}, true);
addEventListener('beforeinput', event => {
  const el = event.composedPath()[0], byKey = latestKey?.el === el && latestKey.event.key === event.data;
  if (event.inputType === 'insertText') typings.set(el, byKey ? '' : 'inserted');
  latestKey = null;
}, true);

function noteTyping() {
  if (latestKey?.event.defaultPrevented && latestKey.el.value !== latestKey.before) typings.set(latestKey.el, 'keys');
}
