// Where a drag ends, in terms that hold for another record: see evoskill.model.screen.Landing.
function ancestorsOf(el) {
  const found = new Set();
  for (let node = el; node; node = parentOf(node)) found.add(node);
  return found;
}

// The largest box around `el` that does not hold what is dragged: a board's lane, a list's item.
const zoneOf = (el, home) => closest(el, node => home.has(parentOf(node)));

function fractions(el, x, y) {
  const box = el.getBoundingClientRect();
  return [(x - box.x) / box.width, (y - box.y) / box.height].map(n => Math.round(Math.min(1, Math.max(0, n)) * 100) / 100);
}

// `home` is the dragged element with its ancestors, as they were when it was picked up.
function landingsAt(home, x, y) {
  const [dragged] = home, wasSeen = el => identities.has(el) && !dragged.contains(el);
  for (const hit of document.elementsFromPoint(x, y)) {
    if (dragged.contains(hit)) continue;
    const zone = !home.has(hit) && zoneOf(hit, home);
    if (!zone) break;
    const title = [zone, ...zone.querySelectorAll('*')].find(el => wasSeen(el) && textOf(el) && !isContainer(el));
    if (!title) continue;  // the picture that follows the pointer
    const subject = subjectOf(hit);
    const direct = subject && wasSeen(subject) ? [{ref: refOf(subject), at: fractions(subject, x, y)}] : [];
    return [...direct, {ref: refOf(title), around: true, at: fractions(zone, x, y)}];
  }
  return [];
}

function landings({ref, x, y}) {
  const dragged = elementOf(ref);
  return dragged ? landingsAt(ancestorsOf(dragged), x, y) : [];
}

function dropPoint({dragged, ref, around, at}) {
  const held = elementOf(dragged), el = elementOf(ref);
  const zone = held && el && (around ? zoneOf(el, ancestorsOf(held)) : el);
  if (!zone) return null;
  for (const each of [zone, held]) each.scrollIntoView({block: 'nearest', inline: 'nearest', behavior: 'instant'});
  const box = zone.getBoundingClientRect();
  const within = (start, size, part, limit) =>
    Math.min(Math.max(start + size * part, start + 2, 2), start + size - 2, limit - 2);
  const x = within(box.x, box.width, at[0], innerWidth), y = within(box.y, box.height, at[1], innerHeight);
  return closest(deepElementAt(x, y), node => node === zone) ? {x, y} : null;
}
