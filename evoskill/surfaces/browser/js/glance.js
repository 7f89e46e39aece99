// A glance is a snapshot without most rows of long tables. It serves a step that concerns no row.
const LONG_TABLE = 8, LONGEST_RECORD = 1500;
// A row with any of these is more than a record: it has a field, a message, or a page's layout in it.
const MORE_THAN_A_RECORD = ':is(input:not([type=checkbox],[type=radio],[type=hidden]),select,textarea,[contenteditable],:checked,' +
  'h1,h2,h3,h4,h5,h6,[role=heading],table,iframe,canvas,dialog,.modal,[role$=dialog],[role=status],[role=alert],[aria-busy=true],' +
  ['error', 'invalid', 'alert', 'toast', 'snackbar', 'flash', 'success'].map(word => `[class*=${word} i]`).join() + ')';

function hashOf(text) {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return hash;
}

// The digest changes with the rows that are left out.
function newGlance() {
  const kept = new Set(), holders = new Set();
  let digest = 0;
  const keepAround = el => closest(el, node => kept.has(node) || !kept.add(node));
  function isLongTable(holder) {
    if (!holder || holder.childElementCount <= LONG_TABLE) return false;
    if (!holders.has(holder)) holder.querySelectorAll(MORE_THAN_A_RECORD).forEach(keepAround);
    return !!holders.add(holder);
  }
  keepAround(focusedElement());
  function leavesOut(row) {
    if (!isTableRow(row) || !row.previousElementSibling?.previousElementSibling || !row.nextElementSibling) return false;
    if (!isLongTable(row.parentElement) || kept.has(row)) return false;
    const text = row.textContent;
    if (!text.trim() || text.length > LONGEST_RECORD) return false;
    digest = (Math.imul(digest, 31) + hashOf(timeless(text)) + row.checkVisibility()) | 0;
    return true;
  }
  return {leavesOut, digest: () => `#${(digest >>> 0).toString(36)}`};
}
