// Fields that hold a password, though the page has unmasked them or put a text field in their place.
const onceMasked = new WeakMap(), edited = new WeakSet(), filledByPage = new Set();
const MAX_FILLED = 50;
// A framework may use one element again for another field.
const fieldIdentity = el => `${el.name}|${el.id}`;
const noteMasked = el => onceMasked.set(el, fieldIdentity(el));
const isMasked = el => el.type === 'password' || onceMasked.get(el) === fieldIdentity(el);
const inputsIn = node =>
  (node instanceof HTMLInputElement ? [node] : node instanceof Element ? [...Element.prototype.querySelectorAll.call(node, 'input')] : []);
const agree = (one, other, key) => !!one[key] && one[key] === other[key];

function noteUnmasking(records) {
  const gone = [];
  for (const {target, oldValue, removedNodes} of records) {
    if (oldValue?.toLowerCase() === 'password' && target instanceof HTMLInputElement) noteMasked(target);
    for (const node of removedNodes) for (const old of inputsIn(node)) if (isMasked(old)) gone.push({old, parent: target});
  }
  for (const {old, parent} of gone) {
    const added = records.filter(record => record.target === parent).flatMap(record => [...record.addedNodes].flatMap(inputsIn));
    const fields = added.filter(el => el.type === 'text' || el.type === 'password');
    const heir = fields.find(el => agree(el, old, 'name') || agree(el, old, 'id')) || fields.findLast(el => agree(el, old, 'value'));
    if (heir) noteMasked(heir);
  }
}
const unmaskings = new MutationObserver(noteUnmasking);

// Some pages keep two fields with one value, and show one at a time.
const hasMaskedTwin = el => [el.previousElementSibling, el.nextElementSibling].some(twin =>
  twin?.type === 'password' && agree(el, twin, 'value') && !isRendered(twin));

function holdsPassword(el) {
  noteUnmasking(unmaskings.takeRecords());
  if (!isMasked(el) && !/^(?:current|new)-password$/.test(el.autocomplete) && !(el.type === 'text' && hasMaskedTwin(el))) return false;
  noteMasked(el);
  if (el.value && !edited.has(el) && filledByPage.size < MAX_FILLED) filledByPage.add(el.value);
  return true;
}
addEventListener('input', event => edited.add(event.composedPath()[0]), {capture: true, passive: true});
