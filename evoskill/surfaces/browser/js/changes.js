// Whether anything may have changed, which is far cheaper to learn than what the page shows.
const SIGNS = 'input change scroll focusin focusout pointerover pointerdown pointerup keydown resize load ' +
  'toggle transitionrun transitionend transitioncancel animationstart animationend animationcancel';
const TINT = /color$|shadow$|^outline|^fill$|^stroke$/;  // what fades in as a control is hovered or focused
const LIFETIME = 1000;  // of a look, against the changes that give no sign
const roots = new Set();

function follow(root) {
  if (roots.has(root)) return;
  roots.add(root);
  if (root !== window) observe(root);
  const note = event => { state.signs += !TINT.test(event.propertyName); };
  for (const type of SIGNS.split(' ')) root.addEventListener(type, note, {capture: true, passive: true});
}
follow(window);

// A script sets a field's value without an event or a mutation.
function fieldsDigest() {
  const held = [];
  for (const root of roots) {
    if (root.host && !root.host.isConnected) roots.delete(root);
    for (const el of (root === window ? document : root).querySelectorAll('input,select,textarea')) {
      held.push(el.value, el.checked, el.selectedOptions?.length);
    }
  }
  return held.join('\n');
}

// Unless it moves a control, what repeats (a spinner) or is empty (a bar with no message) says nothing new.
function moves(animation) {
  if (animation.playState !== 'running' || TINT.test(animation.transitionProperty)) return false;
  const el = animation.effect?.target, repeats = animation.effect?.getTiming().iterations > 1;
  if (!el || controlRole(el) || el.querySelector('a,button,input')) return true;
  return !repeats && (!!el.textContent.trim() || el.getBoundingClientRect().height > 0);
}

const looks = new Map();

// Names the page's present state. The name stays for as long as the `kind` of look is still good.
function stamp(kind) {
  watchDocument();
  const page = document.documentElement;
  const now = [state.signs, location.href, document.readyState, document.fonts.status, scrollX, scrollY,
               innerWidth, innerHeight, page?.scrollHeight, fieldsDigest()].join();
  const moving = document.getAnimations().some(moves);
  const drawn = kind === 'picture' && document.querySelector('canvas,video,iframe,frame,embed,object');
  const last = looks.get(kind);
  if (moving || drawn || !last || last.now !== now || performance.now() - last.at > LIFETIME) {
    looks.set(kind, {now: moving ? '' : now, at: performance.now(), name: `${documentId} ${Math.random()}`});
  }
  return looks.get(kind).name;
}

function snapshotUnless({known, list, glance}) {
  const name = stamp('screen');
  return name === known ? {stamp: name} : {stamp: name, snapshot: snapshot(list, glance), passwords: [...filledByPage]};
}
