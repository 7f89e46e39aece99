// One frame's controls and text, in the shape of evoskill.model.screen.Screen.
const MAX_ELEMENTS = 4000, MAX_HIDDEN = 600;
const MAX_BEYOND = 300;  // elements after those, if in no long list: its pager and its total are among them
const LANDMARKS = {nav: 'navigation', main: 'main', aside: 'complementary', header: 'banner', footer: 'contentinfo'};
const LANDMARK_ROLES = new Set([...Object.values(LANDMARKS), 'search']);
const identities = new WeakMap();
const timeless = text => text.replace(/\d?\d:\d\d(?::\d\d)?/g, '');
const contentOf = remembered(el => timeless(el.textContent));
const identityOf = (el, row) => `${contentOf(el)}|${timeless(attr(el, 'aria-label'))}|${row ? contentOf(row) : ''}`;

function frameKey() {
  if (window === top) return '';
  const holder = window.frameElement;
  const given = holder && (attr(holder, 'title') || stable(attr(holder, 'name')) || stable(attr(holder, 'id')));
  return given || location.pathname.replace(/\d+/g, '#') || 'frame';
}

// The index in "lines-0-price" is the server's, and stays.
const fieldName = el => (stable(attr(el, 'name').replace(/[-_]\d\d?(?=[-_]|$)/g, '')) ? attr(el, 'name') : '');

function isDialog(el) {
  return tagOf(el) === 'dialog' || /^(?:alert)?dialog$/.test(attr(el, 'role')) || el.classList.contains('modal');
}

function contextWithin(el, style, outer) {
  const tag = tagOf(el), role = attr(el, 'role'), inner = {...outer};
  inner.landmark = LANDMARK_ROLES.has(role) ? role : LANDMARKS[tag] || outer.landmark;
  // What is transparent may be fading in, and is described as it will be.
  inner.undisplayed = !style;
  inner.hidden ||= !style || style.opacity === '0';
  if (!style) return inner;
  if (isDialog(el) && !outer.dialog) {
    const heading = el.querySelector('h1,h2,h3,h4,h5,[class*=title]');
    inner.dialog = squeeze(attr(el, 'aria-label')) || (heading && textOf(heading, undefined, true)) || 'dialog';
    inner.layer = refOf(el);
  } else if (style.position === 'fixed' && !outer.layer) inner.layer = refOf(el);
  if (tag === 'fieldset' || role === 'group' || role === 'radiogroup' || role === 'region') {
    const legend = el.querySelector(':scope > legend');
    inner.group = (legend ? textOf(legend) : squeeze(attr(el, 'aria-label'))) || outer.group;
  }
  if (/auto|scroll/.test(style.overflowY) && el.scrollHeight > el.clientHeight + 4 && tag !== 'html' && tag !== 'body') {
    inner.scroller = el.getBoundingClientRect();
  }
  inner.message = messageRole(el) || outer.message;
  return inner;
}

function roleWithin(el, context) {
  const tag = tagOf(el), control = controlRole(el);
  if (control) return control;
  if (context.hidden) return '';
  if (tag === 'iframe' || tag === 'frame') return 'frame';
  if (tag === 'canvas') return 'canvas';
  if (context.inControl) return '';
  if (isHeading(el)) return context.message || 'heading';
  if (looksClickable(el) || isEmptyCell(el)) return 'clickable';
  if (isImage(el)) return 'image';
  if (context.inHeading || isPlainFormatting(el) || !hasOwnText(el)) return '';
  return context.message || 'text';
}

function proseOf(el) {
  if (isHeading(el)) return textOf(el, node => isCounter(node) || isAction(node));
  return textOf(el, node => isAction(node) || styleOf(node).display !== 'inline');
}

function isCovered(el, box) {
  const hit = deepElementAt(box.x + box.width / 2, box.y + box.height / 2);
  return !!hit && !reaches(hit, el);
}

function reaches(hit, el) {
  if (closest(hit, node => node === el || node.control === el)) return true;
  if (hostOf(el)?.contains(hit)) return !closest(hit, node => hostOf(el).contains(node) && controlRole(node));
  // A widget may draw its value or its placeholder over its real input.
  const wrapper = FIELDS.has(tagOf(el)) && closest(el, node => node.contains(hit));
  return !!wrapper && wrapper !== hit && !closest(hit, controlRole) &&
    wrapper.getBoundingClientRect().height <= Math.max(48, el.offsetHeight + 16);
}

function describeControl(el, item, hidden) {
  const input = inputKind(el), value = valueOf(el), checked = checkedOf(el);
  Object.assign(item, {
    name: item.role === 'clickable' && isContainer(el) ? attr(el, 'aria-label') : nameOf(el, hidden),
    input, value: input === 'password' ? value && '••••' : value.slice(0, 20000),
    test_id: stable(attr(el, 'data-testid') || attr(el, 'data-test') || attr(el, 'data-cy') || attr(el, 'data-qa')),
    dom_id: stable(attr(el, 'id')), field: fieldName(el),
    href: item.role === 'link' && typeof el.href === 'string' ? el.href.slice(0, 500) : '',
    rel: attr(el, 'rel').toLowerCase().split(' ').find(word => word === 'next' || word === 'prev') || '',
    disabled: el.matches(':disabled') || !!el.closest('[aria-disabled=true]'),
    dimmed: [el, el.parentElement].some(node => node && /(?:^|[\s_-])disabled(?:$|\s)/i.test(attr(node, 'class'))),
    readonly: !!el.readOnly, required: !!el.required || attr(el, 'aria-required') === 'true',
    form: el.form ? refOf(el.form) : '', submits: el.type === 'submit' && !!el.form, focused: el === focusedElement(),
    current: attr(el, 'aria-selected') === 'true' || !/^(?:false)?$/.test(attr(el, 'aria-current')),
  });
  if (checked !== null) item.checked = checked;
  if (input) {
    item.typing = typings.get(el);
    item.numeric = /^(?:number|tel)$/.test(input) || /^(?:numeric|decimal|tel)$/.test(el.inputMode) ||
      /^\^?(?:\\d|\[0-9\])[^a-z]*$/.test(attr(el, 'pattern'));
    item.autocomplete = /(?:^| )(username|email|current-password)(?: |$)/.exec(attr(el, 'autocomplete'))?.[1];
    item.invalid = attr(el, 'aria-invalid') === 'true';
    item.max_length = Math.max(el.maxLength || 0, 0);
  }
  if (el.hasAttribute('aria-expanded')) item.expanded = attr(el, 'aria-expanded') === 'true';
  if (tagOf(el) === 'summary') item.expanded = !!el.parentElement?.open;
  if (input === 'select') {
    const options = [...el.options].slice(0, 300);
    item.options = options.map(o => squeeze(o.label));
    if (options.some(o => o.value !== squeeze(o.label))) item.codes = options.map(o => o.value.slice(0, 200));
  } else if (checked !== null || item.role === 'option') {
    const code = attr(el, 'value') || attr(el, 'data-value');
    if (code) item.codes = [code.slice(0, 200)];
  }
  if (!item.name || item.name.length < 3) item.look = lookOf(el);
  if (!item.name && !input && !hidden && checked === null) item.icon = iconName(el, item.look);
  if (hidden || el.labels?.length) return;
  if (checked !== null && !item.name) item.label = captionOf(el, 1, 'nextSibling') || captionOf(el, 1);
  else if (input || isPicker(el)) item.label = captionAfter(el) || captionOf(input === 'code' ? hostOf(el) : el, 6);
}

// How far inside its box an element's text begins.
function indentOf(el, box) {
  const texts = document.createTreeWalker(el, NodeFilter.SHOW_TEXT), range = new Range();
  while (texts.nextNode() && !/[\p{L}\p{N}]/u.test(texts.currentNode.data));
  range.selectNodeContents(texts.currentNode);
  return Math.max(0, Math.round(range.getBoundingClientRect().x - box.x));
}

const snapshot = (list = '', glance = false) => whileUnchanged(() => readPage(list, glance ? newGlance() : null));

const inLongList = remembered(el => {
  const parent = parentOf(el);
  if (!parent) return false;
  const isOneOfMany = childrenOf(parent).length > 50 && [el.previousElementSibling, el.nextElementSibling].some(twin => twin && sortOf(twin) === sortOf(el));
  return isOneOfMany || inLongList(parent);
});

function readPage(list, glance) {
  const elements = [], taken = new Set(), rows = {}, finder = rowFinder(), frame = frameKey();
  const width = innerWidth, height = innerHeight, scrolled = scrollX;
  const editors = new Set([...document.querySelectorAll('textarea,[role=textbox]')].map(hostOf));
  noteTyping();
  let heading = '', hiddenCount = 0, beyond = 0, truncated = false, busy = document.readyState === 'loading';

  function add(el, role, context) {
    const face = faceOf(el), box = face.getBoundingClientRect();
    const hidden = context.hidden || !isRendered(face) || box.width <= 1 || box.height <= 1 ||
      (box.right + scrolled <= 0 && !context.scroller);
    const prose = !controlRole(el) && role !== 'clickable';
    if (hidden && (prose || ++hiddenCount > MAX_HIDDEN)) return;
    const x = box.x + box.width / 2, y = box.y + box.height / 2, clip = context.scroller;
    const offscreen = x < 0 || y < 0 || x >= width || y >= height ||
      (!!clip && (y < clip.top || y > clip.bottom));
    if (elements.length >= MAX_ELEMENTS && (hidden || offscreen)) {
      truncated = true;
      if (hidden || inLongList(el) || ++beyond > MAX_BEYOND) return;
    }
    const item = {
      ref: refOf(el), role, frame, hidden, offscreen, scrolls: !!clip,
      box: [box.x, box.y, box.width, box.height].map(n => Math.round(n * 10) / 10),
      dialog: context.dialog, layer: context.layer, landmark: context.landmark,
      section: context.group || heading,
    };
    if (role === 'frame') item.name = `${attr(el, 'title')} ${attr(el, 'src').split('?')[0]}`.trim();
    else if (role === 'image' || role === 'canvas') Object.assign(item, {name: nameOf(el), look: lookOf(el)});
    else if (prose) item.name = proseOf(el);
    else describeControl(el, item, hidden);
    if (!hidden && !offscreen && !prose) item.covered = isCovered(el, box);
    const row = finder.rowOf(el);
    if (row) {
      item.row = refOf(row);
      item.column = finder.columnOf(row, el);
      if (item.input && !item.name && /^[^#]/.test(item.column)) item.label = item.column;
      rows[item.row] ??= finder.cellsOf(row);
    }
    if ((row || role === 'treeitem') && item.name && !item.input && !hidden && isFirstColumn(row, el)) item.indent = indentOf(el, box);
    if (prose && item.name && (!item.column || item.column[0] === '#')) item.label = captionOf(el, 2);
    const pair = prose && !item.label && !item.column && rows[item.row];
    if (pair?.length === 2 && pair[1].text === item.name) item.label = pair[0].text.slice(0, 60);  // a figure's tile
    if (role === 'heading') heading = item.name.slice(0, 120);
    identities.set(el, [row, identityOf(el, row)]);
    const kept = {};
    for (const key in item) if (item[key] || key === 'checked' || key === 'expanded') kept[key] = item[key];
    elements.push(kept);
    taken.add(el);
  }

  function visit(el, outer) {
    const tag = tagOf(el);
    if (UNSEEN.has(tag) || (outer.hidden && hiddenCount > MAX_HIDDEN && !controlRole(el))) return;
    if (glance?.leavesOut(el)) return;
    let style = outer.undisplayed ? null : styleOf(el);
    if (style?.display === 'none') style = null;
    const context = contextWithin(el, style, outer);
    // A transparent or undisplayed input is the usual core of a styled widget.
    const role = roleWithin(el, context);
    if (role) add(el, role, tag === 'input' || hostOf(el) ? {...context, hidden: outer.hidden} : context);
    if (!context.hidden && attr(el, 'aria-busy') === 'true' && isRendered(el)) busy = true;
    if (tag === 'svg' && !el.querySelector('text,a')) return;
    if (FIELDS.has(tag) || isEditor(el)) return;
    if (controlRole(el) || editors.has(el) || (role === 'clickable' && !isContainer(el))) context.inControl = true;
    if (isHeading(el)) context.inHeading = true;
    if (el.shadowRoot) follow(el.shadowRoot);
    const before = heading;
    for (const node of nodesOf(el)) if (node.nodeType === Node.ELEMENT_NODE) visit(node, context);
    if (context.dialog !== outer.dialog || context.landmark !== outer.landmark) {
      if (context.landmark !== 'banner') heading = before;
    }
  }

  if (document.body) visit(document.body, {});
  const language = document.documentElement?.lang.slice(0, 35) || '';
  const screen = {url: location.href, title: document.title, language, width, height, elements, rows, busy, truncated,
                  messages: [...messagesShown]};
  if (glance) return {...screen, tables: [], captions: [], left_out: glance.digest()};
  return {...screen, tables: tablesOf(frame, list, taken), captions: captions()};
}
