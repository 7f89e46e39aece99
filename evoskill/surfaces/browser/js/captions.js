// Text that is drawn, though it is no element's name or value: placeholders, and what a style sheet adds.
const MAX_CAPTIONS = 300;
const PSEUDO = /::?(before|after)\b/g;
const WORDY = /attr\(|var\(|"[^"]{4,}"/;
const scannedSheets = new WeakMap();

function wordySelectors(sheet) {
  function within(rules, found = []) {
    for (let at = 0, count = rules.length; at < count; at++) {
      const rule = rules[at], selector = rule.selectorText;
      if (/:(?:before|after)/.test(selector) && WORDY.test(rule.style.content)) found.push(selector.replace(PSEUDO, ''));
      if (rule.cssRules?.length) within(rule.cssRules, found);
    }
    return found;
  }
  try {
    const count = sheet.cssRules.length;
    if (scannedSheets.get(sheet)?.count !== count) scannedSheets.set(sheet, {count, selectors: within(sheet.cssRules)});
    return scannedSheets.get(sheet).selectors;
  } catch {
    return [];  // another origin's
  }
}

function captions() {
  const found = [];
  function add(el, text) {
    if (!text || found.length >= MAX_CAPTIONS || !isRendered(el)) return;
    const {x, y, width, height} = el.getBoundingClientRect();
    if (y < innerHeight && y + height > 0) found.push({text: text.slice(0, 500), box: [x, y, width, height].map(Math.round)});
  }
  for (const root of roots) {
    const scope = root === window ? document : root;
    for (const el of scope.querySelectorAll('input[placeholder],textarea[placeholder]')) add(el, !el.value && el.placeholder);
    for (const el of scope.querySelectorAll('input[aria-label]:is([type=button],[type=submit])')) add(el, el.value);
    for (const el of scope.querySelectorAll('optgroup')) add(el.parentElement, el.label);
    const selectors = [...scope.styleSheets, ...scope.adoptedStyleSheets].flatMap(wordySelectors);
    for (const el of selectors.length ? scope.querySelectorAll(`:is(${selectors})`) : []) {
      for (const side of ['::before', '::after']) add(el, /"(.{4,})"/.exec(getComputedStyle(el, side).content)?.[1]);
    }
  }
  return found;
}
