// A frame's tables, grids and lists of cards, in the shape of evoskill.model.table.Table.
const MAX_TABLES = 60, MAX_CARD = 4000, MAX_PARTS = 40, MAX_CELL = 1e6;
const FEW_ROWS = 6;  // so few may be the sections of a page, with lists of their own
const NO_LISTS = /^(?:navigation|menu|menubar|tablist|listbox|toolbar)$/;
const isTable = el => tagOf(el) === 'table' || /^(?:table|grid|treegrid)$/.test(attr(el, 'role'));
const childrenOf = remembered(el => nodesOf(el).filter(node => node.nodeType === Node.ELEMENT_NODE && !UNSEEN.has(tagOf(node))));
const shownChildren = remembered(el => childrenOf(el).filter(isRendered));
// A second class is often a state, such as "paid" or "overdue".
const sortOf = remembered(el => [tagOf(el), ...stableClasses(el).slice(0, 1)].join('.').replace(/[/>]/g, '-'));
const itemSortOf = el => (/^(?:li|article)$/.test(tagOf(el)) ? tagOf(el) : sortOf(el));
const isHeadCell = el => (tagOf(el) === 'th' && attr(el, 'scope') !== 'row') || attr(el, 'role') === 'columnheader';
const numberIn = (el, name) => Math.max(parseInt(attr(el, name), 10) || 0, 0);

const boxOf = remembered(el => {
  if (styleOf(el).display !== 'contents') return el.getBoundingClientRect();
  const range = new Range();
  range.selectNodeContents(el);
  return range.getBoundingClientRect();
});

const cellText = remembered(el => {
  const text = textOf(el, isAction, false, MAX_CELL);
  if (text || !el.firstElementChild) return text;
  const field = el.querySelector('input:not([type=hidden],[type=password],[type=button],[type=submit]),select,textarea');
  if (field && isRendered(field) && inputKind(field) !== 'password') return squeeze(checkedOf(field) === null ? valueOf(field) : String(checkedOf(field)));
  const picture = el.querySelector('img[alt],[role=img][aria-label]');
  return textOf(el) || (picture && isRendered(picture) ? squeeze(attr(picture, 'alt') || attr(picture, 'aria-label')) : '');
});

function isBold(el) {
  const inner = shownChildren(el).find(child => child.textContent.trim());
  const wraps = inner && inner.textContent.trim() === el.textContent.trim();
  return wraps ? isBold(inner) : styleOf(el).fontWeight >= 600;
}
const allBold = cells => cells.some(cellText) && cells.filter(cellText).every(isBold);

function labelBefore(el) {
  const before = el.previousElementSibling, text = attr(el, 'data-label') || (before ? cellText(before) : '');
  const labels = el.hasAttribute('data-label') || (before && (tagOf(before) === 'dt' || /^[^\d:：]{1,40}[:：]$/.test(text)));
  return labels ? text.replace(/[:：/]/g, ' ').trim() : '';
}

// A part is known by its label, or else by its path. "span:2of3" is not there if one of the three is missing.
function addParts(texts, own, root, column) {
  let left = MAX_PARTS;
  const visit = (el, path) => {
    const children = shownChildren(el).filter(child => !FIELDS.has(tagOf(child)) && !isAction(child) && !isTable(child));
    const sorts = children.map(sortOf);
    const inner = children.filter(child => child.textContent.trim());
    if (path in texts && inner.length) {
      const text = textOf(el, node => isAction(node) || inner.includes(node), false, MAX_CELL);
      own[path] = text ? [text, ...inner.map(sortOf)] : [''];
    }
    children.forEach((child, at) => {
      if (left <= 0 || !child.textContent.trim()) return;
      const count = sorts.filter(sort => sort === sorts[at]).length;
      const rank = sorts.slice(0, at + 1).filter(sort => sort === sorts[at]).length;
      const label = labelBefore(child);
      let key = label ? `${column}/"${label}"` : `${path}/${sorts[at]}${count > 1 ? `:${rank}of${count}` : ''}`;
      if (key in texts) {  // one label twice names neither
        delete texts[key];
        key += ':again';
      }
      if (hasOwnText(child) || label || shownChildren(child).length > 1) {
        texts[key] = cellText(child);
        left--;
      }
      visit(child, key);
    });
  };
  visit(root, column);
}

// `cells` has an element for each column in which one begins.
function rowOfCells(holders, cells, more = {}) {
  const texts = {}, own = {};
  cells.forEach((cell, column) => {
    if (!isRendered(cell)) return;
    texts[column] = cellText(cell);
    if (cell.firstElementChild) addParts(texts, own, cell, column);
  });
  return {holders, texts, own: Object.keys(own).length ? own : null, bold: allBold(cells.filter(isRendered)), ...more};
}

function rowsIn(el) {
  return childrenOf(el).flatMap(child => (isTableRow(child) ? [child] : rowsIn(child)));
}

// Each row's cells by column. One that spans rows is in each of them; a grid may draw a row in pieces.
function layOut(table) {
  const lines = [], byIndex = new Map(), carried = [];
  for (const row of rowsIn(table)) {
    const inHead = tagOf(parentOf(row)) === 'thead', index = numberIn(row, 'aria-rowindex');
    if (!inHead && !isRendered(row)) continue;
    const own = cellElements(row), placed = own.every(cell => numberIn(cell, 'aria-colindex'));
    const known = placed && index && byIndex.get(index), line = known || {holders: [], cells: [], spans: [], index, inHead};
    line.holders.push(row);
    carried.forEach((held, column) => {
      if (held.left-- > 0 && held.parent === parentOf(row)) [line.cells[column], line.spans[column]] = [held.cell, held.span];
    });
    let column = 0;
    for (const cell of own) {
      while (line.cells[column]) column += line.spans[column];
      if (placed) column = numberIn(cell, 'aria-colindex') - 1;
      const span = Math.min(cell.colSpan || numberIn(cell, 'aria-colspan') || 1, 200);
      [line.cells[column], line.spans[column]] = [cell, span];
      if (cell.rowSpan > 1) carried[column] = {cell, span, left: cell.rowSpan - 1, parent: parentOf(row)};
    }
    if (!known) lines.push(line);
    byIndex.set(index, line);
  }
  return lines;
}

// The lowest heading of each column. Where that is not unique, the ones above are a part of it.
function headingsOf(lines) {
  const stacks = [];
  for (const {cells, spans, holders} of lines) {
    cells.forEach((cell, column) => {
      const text = isRendered(holders[0]) ? isRendered(cell) && headerText(cell) : squeeze(cell.textContent);
      const filters = stacks[column]?.length && cell.querySelector('input,select');
      for (let at = column; at < column + spans[column]; at++) {
        stacks[at] ??= [];
        if (text && !filters && stacks[at].at(-1) !== text) stacks[at].push(text);
      }
    });
  }
  const lowest = Array.from(stacks, stack => stack?.at(-1) || '');
  return lowest.map((text, at) => (text && lowest.indexOf(text) !== lowest.lastIndexOf(text) ? stacks[at].join(' ') : text));
}

function readTable(el) {
  const lines = layOut(el), own = line => line.cells.filter(Boolean);
  const isHead = line => own(line).filter(isHeadCell).length * 2 > own(line).length;
  let heads = 0;
  while (heads < lines.length && (lines[heads].inHead ||
    (isHead(lines[heads]) && (!heads || (!lines[0].inHead && own(lines[heads]).length > 1))))) heads++;
  const wide = lines.length && own(lines[0]).length > 1;
  if (!heads && wide && allBold(own(lines[0])) && !(lines[1] && own(lines[1]).length > 1 && allBold(own(lines[1])))) heads = 1;
  const headings = headingsOf(lines.slice(0, heads));
  const width = headings.length || lines.reduce((most, line) => Math.max(most, line.cells.length), 0);
  const rows = lines.slice(heads).map(line => {
    const first = line.cells.findIndex(cell => cell && cellText(cell));
    const spans = width > 1 && (line.spans[first] > 1 || own(line).length === 1);
    return rowOfCells(line.holders, line.cells, {spans, index: line.index, footer: tagOf(parentOf(line.holders[0])) === 'tfoot'});
  });
  // Where a column is bold in every record, a row with nothing else in it does not stand out.
  const usual = lines.slice(heads).find((line, at) => !rows[at].bold && !rows[at].spans && own(line).some(cellText));
  lines.slice(heads).forEach((line, at) => {
    if (rows[at].bold && usual) rows[at].bold = line.cells.some((cell, column) => cellText(cell) && !(usual.cells[column] && isBold(usual.cells[column])));
  });
  const caption = childrenOf(el).find(child => tagOf(child) === 'caption');
  return {el, headings, width, rows, size: Math.max(numberIn(el, 'aria-rowcount') - heads, 0), name: caption && textOf(caption)};
}

function standsAbove(heads, cells) {
  return heads.length === cells.length && heads.every((head, at) => {
    const a = boxOf(head), b = boxOf(cells[at]), next = heads[at + 1] && boxOf(heads[at + 1]);
    return a.bottom <= b.top + 2 && a.left < b.right && b.left < a.right && (!next || next.left >= a.right - 2);
  });
}

function cellsIn(el) {
  const children = shownChildren(el);
  return children.length === 1 ? cellsIn(children[0]) : children;
}

// In a grid of boxes, the headings are a line that stands above the cells and looks unlike a row.
function headLine(holder, items) {
  const outer = closest(holder, el => el.previousElementSibling || el === document.body);
  const before = items[0].previousElementSibling || outer?.previousElementSibling;
  return [items[0], before].find(line => {
    const heads = line && isRendered(line) ? cellsIn(line) : [], first = items.find(item => item !== line && cellsIn(item).length > 1);
    if (heads.length < 2 || heads.filter(headerText).length < 2 || line.querySelector('input[type=text],select')) return false;
    const says = /(?:^|[\s_-])t?head(?:er|ings?)?(?:$|[\s_-])/i.test(attr(line, 'class'));
    if (!first) return line === items[0] && says;
    const cells = cellsIn(first), isAbove = standsAbove(heads, cells) || (line === before && boxOf(first).top < boxOf(line).bottom && heads.length === cells.length);
    const unlike = line === before && !/\d/.test(line.textContent);
    return isAbove && (says || unlike || (allBold(heads) && !allBold(cells)));
  });
}

const mayBeItem = el => styleOf(el).display !== 'inline' && !isHeading(el) && !isAction(el) && !isTable(el) && tagOf(el) !== 'label';
const isLayout = el => el.textContent.length > MAX_CARD * 5 || el.querySelector('h1,table,[role=grid],[role=table],nav,main') || cellText(el).length > MAX_CARD;

function readCards(el, wanted) {
  const children = shownChildren(el), counts = new Map();
  const [box, item] = wanted.split(' > '), isWanted = sortOf(el) === box;
  for (const child of children) {
    if (mayBeItem(child) && child.textContent.trim()) counts.set(itemSortOf(child), (counts.get(itemSortOf(child)) || 0) + 1);
  }
  let [sort, count] = [...counts].sort((a, b) => b[1] - a[1])[0] || ['', 0];
  // With one row or none, only a box with a name of its own is surely the list.
  const isKnown = isWanted && (counts.has(item) ? item.includes('.') || box.includes('.') : box.includes('.'));
  if (isKnown) sort = item;
  else if (count < 2 && !(count && (/^(?:li|article)$/.test(sort) || (isWanted && sort === item)))) return null;
  const [tag, name] = sort.split('.');
  const isItem = child => itemSortOf(child) === sort || (name && tagOf(child) === tag && child.classList.contains(name));
  const items = children.filter(isItem);
  if (items.some(isLayout)) return null;
  const head = items.length ? headLine(el, items) : null, headings = head ? cellsIn(head).map(headerText) : [];
  const rows = children.filter(child => child !== head && (isItem(child) || !isLayout(child))).map(child => {
    const cells = head && cellsIn(child).length > 1 ? cellsIn(child) : [child];
    const spans = !!head && cells.length !== headings.length;
    return rowOfCells([child], cells, {odd: !isItem(child), spans, index: numberIn(child, 'aria-posinset')});
  });
  const size = items.length && numberIn(items.at(-1), 'aria-setsize');
  return {el, markup: `${sortOf(el)} > ${sort}`, headings, width: headings.length || 1, rows, size};
}

// A CSS grid whose cells have no row around them.
function readFlatGrid(el) {
  if (styleOf(el).display !== 'grid') return null;
  const width = styleOf(el).gridTemplateColumns.split(' ').length, cells = shownChildren(el), heads = cells.slice(0, width);
  const isOwn = cell => sortOf(cell) === sortOf(heads[0]) && allBold([cell]) === allBold(heads);
  if (width < 2 || cells.length < 2 * width || cells.length % width || !allBold(heads)) return null;
  if (heads.some(head => shownChildren(head).length > 1) || cells.slice(width, 2 * width).every(isOwn)) return null;
  const rows = [];
  for (let at = width; at < cells.length; at += width) {
    const own = cells.slice(at, at + width);
    if (own.some((cell, column) => Math.abs(boxOf(cell).left - boxOf(heads[column]).left) > boxOf(heads[column]).width / 2)) return null;
    rows.push(rowOfCells(own, own));
  }
  return {el, markup: `${sortOf(el)} > *`, headings: heads.map(headerText), width, rows};
}

function scrollerOf(el) {
  const scrolls = node => node !== document.documentElement && node.scrollHeight > node.clientHeight + 4 && node.clientHeight > 0 &&
    (/auto|scroll/.test(styleOf(node).overflowY) || (styleOf(node).overflowY === 'hidden' && node.scrollHeight > 2 * node.clientHeight)) &&
    (node !== document.body || styleOf(document.documentElement).overflowY !== 'visible');
  return closest(el, scrolls) || document.scrollingElement || document.documentElement;
}

function scrollList({ref, top}) {
  const el = elementOf(ref);
  if (!el) return false;
  const scroller = scrollerOf(el);
  if (scroller !== document.scrollingElement) scroller.scrollIntoView({block: 'nearest', behavior: 'instant'});
  scroller.scrollTo({top, behavior: 'instant'});
  // A grid with no scrolling box may draw further rows by its own script.
  if (scroller === document.scrollingElement && top + scroller.clientHeight >= scroller.scrollHeight) {
    (el.lastElementChild || el).dispatchEvent(new WheelEvent('wheel', {deltaY: 100, bubbles: true, cancelable: true, composed: true}));
  }
  return true;
}

// Headings that stay in place are often a table of their own, above the one that scrolls.
function joinHeads(lists) {
  return lists.filter((list, at) => {
    const body = lists[at + 1];
    if (list.rows.length || !list.headings.length || !body || body.markup || body.width !== list.width) return true;
    const isOwn = !body.headings.some(Boolean) || String(body.headings) === String(list.headings);
    if (!isOwn || body.heading !== list.heading || boxOf(body.el).top - boxOf(list.el).bottom > 8) return true;
    body.headings = list.headings;
    return false;
  });
}

function described(list, frame, refsOf) {
  const holder = list.rows.length ? parentOf(list.rows[0].holders[0]) : list.el;
  const scroller = scrollerOf(holder), own = scroller !== document.scrollingElement && scroller !== document.documentElement;
  const clip = own ? boxOf(scroller) : null, start = (clip ? clip.top : 0) - scroller.scrollTop, box = boxOf(list.el);
  let rows = list.rows.map(({holders, ...row}) => {
    const {top, height} = boxOf(holders[0]);
    const kept = {...row, top: Math.round(top - start), height: Math.round(height), refs: holders.flatMap(refsOf)};
    for (const key in kept) if (!kept[key]) delete kept[key];
    return kept;
  });
  // A virtual list uses its rows again, in any order, and parks those that it does not need.
  const isPlaced = el => styleOf(el).position === 'absolute' || styleOf(el).transform !== 'none';
  if (list.rows.some(row => isPlaced(row.holders[0]))) {
    rows = rows.filter(row => (row.top || 0) + (row.height || 0) > 0).sort((a, b) => (a.top || 0) - (b.top || 0));
  }
  const top = clip ? Math.min(Math.max(box.top, clip.top), clip.bottom) : box.top;
  const bottom = Math.max(clip ? Math.min(box.bottom, clip.bottom) : box.bottom, top);
  const caption = list.name || squeeze(attr(list.el, 'aria-label')) || list.heading;
  return {
    ref: refOf(holder), markup: list.markup, headings: list.headings, width: list.width, caption, rows, size: list.size, frame,
    box: [box.x, top, box.width, bottom - top].map(Math.round), scrolls: own,
    view: [scroller.scrollTop, scroller.clientHeight, scroller.scrollHeight].map(Math.round),
  };
}

// `wanted` is the markup of a list that counts with one row or none. `kept` are the snapshot's elements.
function tablesOf(frame, wanted, kept) {
  const lists = [];
  let heading = '';
  function visit(el, inTable) {
    const tag = tagOf(el);
    if (FIELDS.has(tag) || tag === 'svg' || tag === 'nav' || NO_LISTS.test(attr(el, 'role')) || styleOf(el).opacity === '0') return;
    if (isHeading(el)) return void (heading = proseOf(el).slice(0, 120));
    const list = inTable ? null : isTable(el) ? readTable(el) : isCell(el) ? null : readFlatGrid(el) || readCards(el, wanted);
    if (list) lists.push(Object.assign(list, {heading}));
    const isLong = list && list.rows.filter(row => !row.odd).length > FEW_ROWS;
    if (list && (isLong || list.headings.length) && !el.querySelector(':is(td,[role*=cell]) :is(table,[role=grid])') && !list.markup) return;
    const before = heading, rows = new Set(list?.markup ? list.rows.filter(row => !row.odd).flatMap(row => row.holders) : []);
    for (const child of shownChildren(el)) {
      if (!(rows.has(child) && (isLong || list.headings.length))) visit(child, (inTable || isTable(el)) && !isCell(child));
    }
    if (rows.size || isDialog(el) || tag === 'aside') heading = before;
  }
  if (document.body) visit(document.body, false);
  const refsOf = el => [...(kept.has(el) ? [refOf(el)] : []), ...childrenOf(el).flatMap(refsOf)];
  const found = joinHeads(lists), weight = list => (list.markup === wanted || !list.markup ? Infinity : list.rows.length);
  const main = new Set([...found].sort((a, b) => weight(b) - weight(a) || 0).slice(0, MAX_TABLES));
  return found.filter(list => main.has(list)).map(list => described(list, frame, refsOf));
}
