// Which record an element belongs to: its table row, list item or card.
const isTableRow = el => tagOf(el) === 'tr' || attr(el, 'role') === 'row';
const tableRowOf = remembered(el => (isTableRow(el) ? el : parentOf(el) && tableRowOf(parentOf(el))));
const tableOf = remembered(row =>
  closest(row, el => tagOf(el) === 'table' || /^(?:table|grid|treegrid)$/.test(attr(el, 'role'))));
const isCell = el => /^t[dh]$/.test(tagOf(el)) || /cell|header$/.test(attr(el, 'role'));
const isAction = el => ['button', 'menuitem'].includes(controlRole(el));
const kindOf = remembered(el => [tagOf(el), ...stableClasses(el).slice(0, 2)].join('.'));

function isCard(el) {
  const tag = tagOf(el);
  if (['li', 'article'].includes(tag) || ['listitem', 'article'].includes(attr(el, 'role'))) return true;
  if (!['div', 'section', 'a', 'form', 'p', 'fieldset'].includes(tag) || !el.firstElementChild) return false;
  // Grid systems call any line of a layout "row", so one with a form or a title needs a twin.
  const mayBeLayout = el.classList.contains('row') && el.querySelector('h1,h2,h3,select,textarea,input:not([type=checkbox],[type=hidden])');
  if (!mayBeLayout && /(?:^|[\s_-])(?:card|item|tile|result|entry|record|row|thread)(?:$|\s)/i.test(attr(el, 'class'))) return true;
  const kind = kindOf(el);
  return [el.previousElementSibling, el.nextElementSibling].some(twin =>
    twin?.firstElementChild && kindOf(twin) === kind &&
    tagOf(twin.firstElementChild) === tagOf(el.firstElementChild));
}

function rowFinder() {
  const cards = new Map(), headers = new Map();
  const cardText = el => {
    if (!cards.has(el)) cards.set(el, isCard(el) && el.textContent.length < 1500 ? partsOf(el) : null);
    return cards.get(el);
  };

  // The nearest card that says more than the element does; a menu item's own <li> does not.
  function rowOf(el) {
    const row = tableRowOf(el);
    if (row) return row;
    let nearest = null;
    for (let node = el, depth = 0; node && depth < 9; node = parentOf(node), depth++) {
      const parts = cardText(node);
      if (!parts) continue;
      nearest ??= node;
      if (parts.some(part => !el.contains(part) && !part.contains(el))) return node;
      if (node === el && parts.length > 1) return node;
    }
    return nearest;
  }

  function columnsOf(row) {
    const table = tableOf(row);
    if (!table) return [];
    if (!headers.has(table)) {
      const first = [...table.querySelectorAll('thead tr')].pop() || table.querySelector('tr,[role=row]');
      const cells = first ? cellElements(first) : [];
      const heads = cells.filter(cell => tagOf(cell) === 'th' || attr(cell, 'role') === 'columnheader');
      const names = heads.length * 2 > cells.length
        ? cells.flatMap(cell => Array(cell.colSpan || 1).fill(headerText(cell))) : [];
      headers.set(table, names.map((name, i) => (names.indexOf(name) === i ? name : '')));
    }
    return headers.get(table);
  }

  function columnOf(row, el) {
    if (!isTableRow(row)) return '';
    let index = 0;
    for (const cell of cellElements(row)) {
      if (cell.contains(el)) return columnsOf(row)[index] || `#${index}`;
      index += cell.colSpan || 1;
    }
    return '';
  }

  function cellsOf(row) {
    if (!isTableRow(row)) return keyed(cardText(row), '');
    return cellElements(row).flatMap(cell => {
      const column = columnOf(row, cell), parts = partsOf(cell);
      const entry = cell.querySelector('input[type=text],input:not([type]),input[type=email]');
      const text = textOf(cell, isAction) || (entry && inputKind(entry) !== 'password' ? entry.value : textOf(cell));
      const whole = text ? [{column, text: text.slice(0, 500)}] : [];
      return parts.length > 1 ? [...whole, ...keyed(parts, column + '/')] : whole;
    });
  }

  return {rowOf, columnOf, cellsOf};
}

const cellElements = remembered(row => {
  const direct = [...row.children].filter(isCell);
  return direct.length ? direct : [...row.querySelectorAll('[role*=cell],[role$=header]')];
});

// Where a tree that is laid out as a table has its names: at the start, perhaps after a checkbox.
const isFirstColumn = (row, el) =>
  !row || !isTableRow(row) || cellElements(row).slice(0, 3).some(cell => cell.contains(el));

// Sort arrows, priorities and counts come and go; the column stays the same.
const headerText = cell =>
  textOf(cell, el => /sort(?:options|priority|-icon)|sr-only|visually-hidden/i.test(attr(el, 'class')))
    .replace(/\s*\d[\d,]*(?:\s*[-–]\s*\d[\d,]*)?\s+of\s+\d.*$/, '')
    .replace(/[▲▼↑↓⇅↕/]/g, ' ').trim().slice(0, 60);

function partsOf(root) {
  const parts = [];
  const visit = el => {
    if (UNSEEN.has(tagOf(el)) || FIELDS.has(tagOf(el)) || isAction(el) || parts.length >= 12) return;
    if (!isRendered(el) || (el !== root && tagOf(el) === 'table' && el.tHead)) return;  // a list of its own
    if (hasOwnText(el)) parts.push(el);
    for (const node of nodesOf(el)) {
      if (node.nodeType === Node.ELEMENT_NODE && !isPlainFormatting(node)) visit(node);
    }
  };
  visit(root);
  return parts;
}

// A card has no header, so a part's kind and its rank among that kind stand for the column.
function keyed(parts, prefix) {
  const counts = {};
  return parts.map(part => {
    const kind = kindOf(part), rank = counts[kind] = (counts[kind] ?? -1) + 1;
    const text = textOf(part, el => isAction(el) || (!FORMATTING.has(tagOf(el)) && parts.includes(el)));
    return {column: `${prefix}${kind}${rank ? ':' + rank : ''}`, text: text.slice(0, 500)};
  });
}
