// Getting an input to the right element, and knowing when the page has finished reacting.
const nextFrame = () => new Promise(done => { requestAnimationFrame(done); setTimeout(done, 60); });
const mute = () => { state.mutedUntil = performance.now() + 500; };
const POINTER_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'contextmenu'];

function clearPoint(face, el, press) {
  for (const box of face.getClientRects()) {
    const left = Math.max(box.left, 0), right = Math.min(box.right, innerWidth);
    const upper = Math.max(box.top, 0), lower = Math.min(box.bottom, innerHeight);
    if (right <= left || lower <= upper) continue;
    for (const [across, down] of [[0.5, 0.5], [0.2, 0.5], [0.8, 0.5], [0.5, 0.15], [0.5, 0.85], [0.05, 0.1]]) {
      const x = left + (right - left) * across, y = upper + (lower - upper) * down;
      const hit = deepElementAt(x, y);
      // A control inside the target, such as a row's delete button, would take the click.
      const inner = hit && closest(hit, node => node === el || controlRole(node));
      const stolen = press && inner && inner !== el && el.contains(inner) && textOf(inner) !== textOf(el);
      if (hit && reaches(hit, el) && !stolen) return {x, y};
    }
  }
  return null;
}

const isSame = el => !identities.has(el) || identities.get(el)[1] === identityOf(el, identities.get(el)[0]);

// If the page shifts between the hit test and the press, the press is swallowed.
function guardPress(el) {
  let verdict = null;
  const guard = event => {
    if (!event.isTrusted) return;
    verdict ??= reaches(event.composedPath()[0], el) && isSame(el);
    if (verdict) return state.disarm();
    state.missed = true;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  state.disarm = () => POINTER_EVENTS.forEach(type => removeEventListener(type, guard, true));
  POINTER_EVENTS.forEach(type => addEventListener(type, guard, true));
  setTimeout(state.disarm, 2000);
}

const SMALL_BOX = 80;  // pixels high: a search box or a bar, as opposed to the page's background

// For a click on no control: the first thing in the small box that took it.
function firstThingIn(hit) {
  if (!(hit instanceof Element) || hit.getBoundingClientRect().height > SMALL_BOX) return null;
  return [...hit.querySelectorAll('*')].find(el => identities.has(el) && isRendered(el) && !isSpeck(el));
}

// A point of the box around `el` at which there is no control.
function pointBeside(el) {
  el.scrollIntoView({block: 'nearest', inline: 'nearest', behavior: 'instant'});
  for (let node = parentOf(el); node; node = parentOf(node)) {
    const box = node.getBoundingClientRect();
    if (box.height > SMALL_BOX) break;
    for (const across of [0.5, 0.35, 0.65, 0.2, 0.8, 0.05, 0.95]) {
      const x = box.x + box.width * across, y = box.y + box.height / 2, hit = deepElementAt(x, y);
      if (hit && !subjectOf(hit) && firstThingIn(hit) === el) return {x, y};
    }
  }
  return {problem: 'has no free spot beside it'};
}

async function aim({ref, press, beside}) {
  state.disarm?.();
  state.missed = false;
  const el = elementOf(ref);
  if (!el) return {problem: 'is gone'};
  if (beside) return mute() || pointBeside(el);
  let face = faceOf(el);
  if (!press) face = closest(face, node => node.checkVisibility({opacityProperty: true, visibilityProperty: true}) &&
    node.getBoundingClientRect().height > 1 && node.getBoundingClientRect().right + scrollX > -1000) || face;
  const goal = press ? el : face;
  // A dialog's buttons may be wired up only once it has finished opening.
  const opening = press && closest(el, isDialog) && document.getAnimations().filter(a =>
    moves(a) && a.effect?.getTiming().iterations === 1 && a.effect.target?.contains(face));
  if (opening?.length) {
    await Promise.race([Promise.allSettled(opening.map(a => a.finished)), new Promise(done => setTimeout(done, 700))]);
    await nextFrame();
  }
  let moved = performance.now() - state.changed < 40 ||
    document.getAnimations().some(a => moves(a) && a.effect?.target?.contains(face));
  if (window !== top || !clearPoint(face, goal, press)) {
    face.scrollIntoView({block: 'center', inline: 'nearest', behavior: 'instant'});
    moved = true;
  }
  for (let tries = 0; moved; tries++) {
    if (tries === 40) return {problem: 'keeps moving'};
    const before = face.getBoundingClientRect();
    await nextFrame();
    const after = face.getBoundingClientRect();
    moved = Math.abs(before.x - after.x) + Math.abs(before.y - after.y) > 0.5;
  }
  if (!el.isConnected || !isSame(el)) return {problem: 'has changed'};
  const point = clearPoint(face, goal, press);
  if (!point) return {problem: 'is covered'};
  if (press) guardPress(el);
  mute();
  return point;
}

function subjectAt([x, y]) {
  const subject = subjectOf(deepElementAt(x, y));
  return subject && refOf(subject);
}

function entry(ref) {
  const el = elementOf(ref);
  return el && {value: valueOf(el), checked: checkedOf(el)};
}

function selectAll(ref) {
  const el = elementOf(ref);
  if (!el) return false;
  mute();
  el.focus();
  if (inputKind(el) === 'rich') getSelection().selectAllChildren(el);
  else if (inputKind(el) !== 'code') el.select();
  return !el.disabled && !!closest(focusedElement(), node => node === el);
}

const announce = el => ['input', 'change'].forEach(type => el.dispatchEvent(new Event(type, {bubbles: true, composed: true})));

// Dates, times and sliders take keys in the browser's locale, so they are set instead.
function assign({ref, text}) {
  const el = elementOf(ref);
  if (!el) return 'is gone';
  mute();
  el.focus();
  if (tagOf(el) === 'select') {
    const options = [...el.options], wanted = text.split('\n').map(squeeze);
    const found = wanted.map(label => options.filter(o => squeeze(o.label) === label && !o.disabled));
    if (found.some(same => same.length !== 1)) return 'has no single option of that name';
    if (!el.multiple) el.selectedIndex = found[0][0].index;
    else for (const option of options) option.selected = found.some(same => same[0] === option);
  } else {
    Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, 'value').set.call(el, text);
  }
  announce(el);
  return '';
}

function scrollOn(fromTop) {
  const area = el => el.clientWidth * el.clientHeight;
  const scrollers = [...identitiesOnScreen()].map(el => closest(el, node =>
    node.scrollHeight > node.clientHeight + 4 && /auto|scroll/.test(getComputedStyle(node).overflowY)))
    .filter(el => el && !closest(el, node => tagOf(node) === 'nav' || tagOf(node) === 'aside'));
  const lists = [...new Set(scrollers)].sort((a, b) => area(b) - area(a));
  const list = lists.find(el => el.closest('[role=listbox]') || el.querySelector('[role=option]')) ||
    lists.find(el => el !== document.body && el !== document.documentElement) || document.scrollingElement;
  const before = list.scrollTop;
  list.scrollTo({top: fromTop ? 0 : before + list.clientHeight * 0.8, behavior: 'instant'});
  return list.scrollTop !== before;
}

function* identitiesOnScreen() {
  for (const weak of byRef.values()) {
    const el = weak.deref();
    if (el?.isConnected && identities.has(el) && !FIELDS.has(tagOf(el))) yield el;
  }
}

// With `turn`, what the page has put off until its next task comes first.
async function calm(turn) {
  if (turn && !document.hidden) await new Promise(done => setTimeout(done));
  watchDocument();
  const missed = state.missed;
  state.disarm?.();
  Object.assign(state, {missed: false, mutedUntil: 0, current: null});
  const still = (performance.now() - state.changed) / 1000;
  return {missed, still, loaded: document.readyState === 'complete', moving: document.getAnimations().some(moves)};
}
