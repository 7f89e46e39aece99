// The flat tree, text and identity. The files of this folder share one scope; see scripts.py.
const documentId = Math.random().toString(36).slice(2, 6);
const refs = new WeakMap(), byRef = new Map();
const state = {changed: performance.now(), signs: 0, touched: 0, mutedUntil: 0, current: null, missed: false};
const RESTLESS_GAP = 300, RESTLESS_COUNT = 8;
const stirred = new WeakMap();

// A clock or a ticker: a text or an attribute that keeps changing with no input in between.
function isRestless({target, addedNodes, removedNodes}, now) {
  if ([...addedNodes, ...removedNodes].some(node => node.nodeType === Node.ELEMENT_NODE)) return false;
  const last = stirred.get(target);
  if (last?.at === now) return last.count >= RESTLESS_COUNT;
  const goesOn = last && now - last.at < RESTLESS_GAP && (last.count >= RESTLESS_COUNT || last.at > state.touched);
  const count = goesOn ? last.count + 1 : 1;
  stirred.set(target, {at: now, count});
  return count >= RESTLESS_COUNT;
}
for (const type of ['pointerdown', 'keydown', 'input']) {
  addEventListener(type, () => { state.touched = performance.now(); }, {capture: true, passive: true});
}

// A page that has been told to leave is not still, though it has yet to change.
window.navigation?.addEventListener('navigate', () => { state.changed = performance.now(); });

const observer = new MutationObserver(records => {
  const now = performance.now();
  if (records.length < 50 && records.map(record => isRestless(record, now)).every(Boolean)) return;
  state.changed = performance.now();
  state.signs++;
  onMutation();
});
function observe(root) {
  observer.observe(root, {subtree: true, childList: true, attributes: true, characterData: true});
  unmaskings.observe(root, {subtree: true, childList: true, attributeFilter: ['type'], attributeOldValue: true});
}

// A new frame or tab keeps its window, and so this script, when it leaves its first blank document.
function watchDocument() {
  if (state.watched === document) return;
  observe(state.watched = document);
  state.changed = performance.now();
  state.signs++;
  // What a page does once it has loaded gets as much time as its reaction to an input.
  document.addEventListener('readystatechange', () => { state.changed = performance.now(); });
  document.addEventListener('load', () => { state.signs++; }, true);  // an element's never reaches the window
}
watchDocument();

const set = words => new Set(words.split(' '));
const UNSEEN = set('script style noscript template head option optgroup datalist');
const FORMATTING = set('b strong i em u mark small sub sup wbr');
const FIELDS = set('input select textarea');
const squeeze = text => (text || '').replace(/\s+/g, ' ').trim();
const attr = (el, name) => el.getAttribute(name) || '';
// A form's own properties are shadowed by fields named "id", "children" and so on.
const property = (type, name) => {
  const get = Object.getOwnPropertyDescriptor(type.prototype, name).get;
  return el => get.call(el);
};
// The page cannot change during a snapshot, so what is asked of an element is worked out once.
const memories = [];
let remembering = false;
function remembered(ask) {
  const known = new Map();
  memories.push(known);
  return el => {
    if (!remembering) return ask(el);
    let answer = known.get(el);
    if (answer === undefined) known.set(el, answer = ask(el));
    return answer;
  };
}

function whileUnchanged(read) {
  remembering = true;
  try {
    return read();
  } finally {
    remembering = false;
    for (const known of memories) known.clear();
  }
}

const tagOf = remembered(property(Element, 'localName'));
const firstChildOf = property(Node, 'firstChild'), nextSiblingOf = property(Node, 'nextSibling');
const styleOf = remembered(el => getComputedStyle(el));
const parentOf = el =>
  el.assignedSlot || el.parentElement || (el.parentNode instanceof ShadowRoot && el.parentNode.host) || null;

function refOf(el) {
  if (!refs.has(el)) {
    refs.set(el, `${documentId}-${byRef.size}`);
    byRef.set(refs.get(el), new WeakRef(el));
  }
  return refs.get(el);
}

function elementOf(ref) {
  const el = byRef.get(ref)?.deref();
  return el?.isConnected ? el : null;
}

const nodesOf = remembered(el => {
  const nodes = tagOf(el) === 'slot' ? el.assignedNodes({flatten: true}) : [];
  if (nodes.length) return nodes;
  for (let node = firstChildOf(el.shadowRoot || el); node; node = nextSiblingOf(node)) nodes.push(node);
  return nodes;
});

function closest(el, test) {
  while (el && !test(el)) el = parentOf(el);
  return el;
}

const isRendered = remembered(el =>
  el.checkVisibility({visibilityProperty: true}) || styleOf(el).display === 'contents');
const isCounter = el => /badge|count/i.test(attr(el, 'class')) && /^\s*\d+\+?\s*$/.test(el.textContent);

// Not innerText: that applies text-transform, and a value must match as it was given.
function textOf(el, skip = () => false, hiddenToo = false, limit = 2000) {
  let text = '';
  const add = parent => {
    for (const node of nodesOf(parent)) {
      if (text.length > limit) return;
      if (node.nodeType === Node.TEXT_NODE) text += node.data;
      if (node.nodeType !== Node.ELEMENT_NODE) continue;
      const tag = tagOf(node);
      if (UNSEEN.has(tag) || FIELDS.has(tag) || tag === 'svg' || skip(node)) continue;
      if (!hiddenToo && !isRendered(node)) continue;
      const gap = FORMATTING.has(tag) || (tag !== 'br' && styleOf(node).display === 'inline') ? '' : ' ';
      text += gap;
      add(node);
      text += gap;
    }
  };
  add(el);
  return squeeze(text);
}

const hasOwnText = remembered(el => {
  for (const node of nodesOf(el)) {
    if (node.nodeType === Node.TEXT_NODE && node.data.trim()) return true;
    if (node.nodeType === Node.ELEMENT_NODE && isPlainFormatting(node) && node.textContent.trim()) return true;
  }
  return false;
});

const isPlainFormatting = el => FORMATTING.has(tagOf(el)) && !el.onclick && !el.hasAttribute('role');

// Frameworks number and hash their ids and classes; those say nothing about an element.
const isGenerated = word =>
  /\d{3,}|^:|:$|«|(?:^|:)_r_|:r\w{1,3}:|[-_]\d+(?:[-_]|$)|^(?:css|sc|jss|ember|mui|rc|radix|react)[-_\d]/i.test(word) ||
  /(?:^|[-_])(?=[a-z]*\d[a-z]+\d|[a-z]*\d[a-z]{2})[a-z\d]{5,}$/i.test(word);
const stable = word => (isGenerated(word) ? '' : word);
const STATEFUL = /active|hover|focus|selected|open|odd|even|disabled|current|first|last|^row\d$/;
const stableClasses = el => [...el.classList].filter(c => !isGenerated(c) && !STATEFUL.test(c));

function deepElementAt(x, y) {
  let el = document.elementFromPoint(x, y);
  while (el?.shadowRoot) {
    const inner = el.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === el) break;
    el = inner;
  }
  return el;
}

function focusedElement() {
  let el = document.activeElement;
  while (el?.shadowRoot?.activeElement) el = el.shadowRoot.activeElement;
  return el;
}
