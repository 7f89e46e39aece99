// What one element is: its role, name, look and value.
const CONTROL_ROLES = set(
  'button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option ' +
  'combobox textbox searchbox spinbutton slider treeitem');
const SAME_ROLE = {menuitemcheckbox: 'checkbox', menuitemradio: 'radio', searchbox: 'textbox', spinbutton: 'textbox'};
const INPUT_ROLES = {
  button: 'button', submit: 'button', reset: 'button', image: 'button', file: 'button',
  checkbox: 'checkbox', radio: 'radio', range: 'slider', hidden: '',
};
const isEditor = el => el.isContentEditable && !parentOf(el)?.isContentEditable;

const controlRole = remembered(el => {
  const tag = tagOf(el), given = attr(el, 'role').split(' ')[0];
  if (given === 'textbox' && !inputKind(el)) return '';  // a picker's display of its value
  if (CONTROL_ROLES.has(given)) return SAME_ROLE[given] || given;
  if (tag === 'input') return INPUT_ROLES[el.type] ?? 'textbox';
  if (tag === 'select') return 'combobox';
  if (tag === 'textarea' || isEditor(el)) return 'textbox';
  if (tag === 'button' || tag === 'summary') return 'button';
  return tag === 'a' && (el.hasAttribute('href') || el.onclick) ? 'link' : '';
});

const pointsAt = remembered(el => styleOf(el).cursor === 'pointer');

function looksClickable(el) {
  if (tagOf(el) === 'body' || tagOf(el) === 'html' || el.control) return false;
  if (el.onclick) return true;
  const parent = parentOf(el);
  return pointsAt(el) && !(parent && pointsAt(parent));
}

function messageRole(el) {
  const role = attr(el, 'role'), classes = attr(el, 'class');
  if (!role && !classes) return '';
  if (/(?:^|[\s_-])(?:error(?:list|note)?|invalid-feedback|alert-danger)(?:$|[\s_-])/i.test(classes)) {
    // Some frameworks mark a whole form group, whose label and help are no message.
    if (!el.querySelector('input,select,textarea,label') && !/boundary|page/i.test(classes)) return 'error';
  }
  if (role === 'status' || /(?:^|[\s_-])(?:toast|snackbar|flash|alert-success|alert-info)(?:$|\s)|(?:^|\s)success(?:$|\s)/i.test(classes)) return 'status';
  return role === 'alert' ? 'alert' : '';
}

const inputKind = remembered(el => {
  const tag = tagOf(el);
  if (tag === 'select') return 'select';
  if (takesKeys(el)) return hostOf(el) ? 'code' : tag === 'textarea' ? 'textarea' : 'rich';
  if (tag !== 'input') return isEditor(el) ? 'rich' : '';
  if (holdsPassword(el)) return 'password';
  return el.type === 'file' || el.type === 'range' || !(el.type in INPUT_ROLES) ? el.type : '';
});

function valueOf(el) {
  const kind = inputKind(el);
  if (kind === 'select') return [...el.selectedOptions].map(o => squeeze(o.label)).join('\n');
  if (kind === 'file') return [...el.files].map(file => file.name).join('\n');
  if (kind === 'rich') return withoutFillers(el.innerText).trim();
  if (kind === 'code') return drawnText(hostOf(el));
  if (kind) return el.value;
  if (el.type === 'submit' && el.name && tagOf(el) === 'button') return el.value;
  return isPicker(el) || el.matches('[aria-label],[aria-labelledby]') ? textOf(el, isCounter) : '';
}

const isPicker = el =>
  !inputKind(el) && (attr(el, 'role') === 'combobox' || attr(el, 'aria-haspopup') === 'listbox');

function checkedOf(el) {
  if (tagOf(el) === 'input' && (el.type === 'checkbox' || el.type === 'radio')) return el.checked;
  const said = attr(el, 'aria-checked') || attr(el, 'aria-pressed');
  return said ? said === 'true' : null;
}

const isBranch = (item, node) => attr(item, 'role') === 'treeitem' && /^(?:group|treeitem)$/.test(attr(node, 'role'));

function nameOf(el, hidden = false) {
  const root = el.getRootNode(), field = inputKind(el) || isPicker(el);
  const other = node => node === el || controlRole(node) === 'button';
  const labelled = attr(el, 'aria-labelledby').split(' ').map(id => id && root.getElementById?.(id))
    .filter(label => label && !(field && el.contains(label)));
  const inner = field ? null : el.querySelector('[aria-label],[title],[alt],svg title');
  const name =
    squeeze(labelled.map(label => textOf(label, undefined, true)).join(' ')) ||
    squeeze(attr(el, 'aria-label')) ||
    squeeze([...el.labels || []].map(label => textOf(label, other, hidden || !isRendered(label)) ||
      attr(label.querySelector('img[alt]') || label, 'alt')).join(' ')) ||
    (field ? '' : textOf(el, node => isCounter(node) || isBranch(el, node), hidden)) ||
    (tagOf(el) === 'input' && !field && controlRole(el) === 'button' ? el.value || el.alt || el.type : '') ||
    attr(el, 'title') || attr(el, 'alt') || attr(el, 'placeholder') || attr(el, 'data-original-title') ||
    (inner ? attr(inner, 'aria-label') || attr(inner, 'title') || attr(inner, 'alt') || inner.textContent : '');
  return squeeze(name).slice(0, 500);
}

// The text that a person would read as this element's caption, where the markup names none.
function captionOf(el, levels, side = 'previousSibling') {
  for (let node = el; node && levels--; node = parentOf(node)) {
    for (let other = node[side]; other; other = other[side]) {
      let text = other.nodeType === Node.TEXT_NODE ? squeeze(other.data) : '';
      if (other.nodeType === Node.ELEMENT_NODE) {
        if (UNSEEN.has(tagOf(other)) || !isRendered(other) || attr(other, 'aria-hidden') === 'true') continue;
        if (FIELDS.has(tagOf(other)) || other.querySelector('input:not([type=hidden]),select,textarea')) return '';
        if (node === el && /placeholder|selection|value/i.test(attr(other, 'class'))) continue;
        text = textOf(other);
      }
      if (text) return text.length <= 60 ? text : '';
    }
  }
  return '';
}

// In a run of like boxes that each hold a field and then a text, that text is the caption.
function captionAfter(el) {
  const box = el.parentElement;
  const isLike = other => other?.className === box.className && other.querySelector('input,select,textarea');
  if (!box?.className || captionOf(el, 1) || ![box.previousElementSibling, box.nextElementSibling].some(isLike)) return '';
  return captionOf(el, 1, 'nextSibling');
}

const iconIn = el => (el.matches('svg,img') ? el : el.querySelector('svg,img,i,[class*=icon]') || el);

// What the markup calls an icon, such as "trash". An icon font draws that from a word in its styles.
function iconName(el, look) {
  const icon = iconIn(el), marked = el.querySelector('[data-icon]') || icon;
  if (attr(marked, 'data-icon')) return attr(marked, 'data-icon').slice(0, 60);
  if (look.startsWith('drawn ')) {
    const named = stableClasses(icon).filter(name => /-/.test(name) && !/\d/.test(name));
    return (attr(icon, 'data-testid') || named.join(' ')).slice(0, 60);
  }
  const inner = icon.querySelector('i') || icon;
  const words = ['::before', '::after'].map(side => /^"(\p{L}[\p{L}_ -]{1,40})"$/u.exec(getComputedStyle(inner, side).content));
  return words.find(Boolean)?.[1] || '';
}

function styledPicture(el) {
  const styles = [styleOf(el), getComputedStyle(el, '::before')];
  const pictures = styles.flatMap(style => [style.content, style.backgroundImage, style.maskImage]);
  return pictures.filter(text => /^(?:url|"[^"])/.test(text)).join('').replace(/https?:[^"]*\//g, '');
}

function lookOf(el) {
  const icon = iconIn(el);
  const source = icon.querySelector('use')?.href.baseVal || (tagOf(icon) === 'img' && attr(icon, 'src'));
  if (source && !source.startsWith('data:')) return source.split('?')[0].split(/[/#]/).pop();
  let drawing = source || [...icon.querySelectorAll('path,circle,rect,line,polygon,polyline')]
    .map(shape => shape.outerHTML.replace(/ (?:class|style|fill|stroke)="[^"]*"/g, '')).join('');
  const classes = drawing ? '' : stableClasses(icon).sort().join(' ');
  if (classes || !(drawing ||= styledPicture(icon))) return classes;
  let hash = 0;
  for (const char of drawing) hash = (Math.imul(hash, 31) + char.charCodeAt(0)) | 0;
  return 'drawn ' + (hash >>> 0).toString(36);
}

// A styled checkbox or file input is often invisible itself, and clicked through its label.
function faceOf(el) {
  if (hostOf(el)) return hostOf(el);
  if (tagOf(el) !== 'input' || !['checkbox', 'radio', 'file'].includes(el.type)) return el;
  const box = el.getBoundingClientRect();
  const usable = isRendered(el) && box.width > 2 && box.height > 2 && box.right > 0 &&
    getComputedStyle(el).pointerEvents !== 'none';
  return usable ? el : [...el.labels].find(isRendered) || el;
}

const isImage = el => tagOf(el) === 'img' || tagOf(el) === 'svg' || (tagOf(el) === 'i' && !el.textContent.trim());

// The element that a person means when the pointer is on `hit`.
function subjectOf(hit) {
  if (!(hit instanceof Element)) return null;
  const control = closest(hit, el => controlRole(el) || el.control);
  if (control) return controlRole(control) ? control : control.control;
  if (['iframe', 'frame', 'canvas'].includes(tagOf(hit))) return hit;
  const field = hostedField(hit);
  if (field) return field;
  const text = closest(hit, el => !isPlainFormatting(el) && !el.ownerSVGElement);
  const clickable = closest(hit, el => looksClickable(el));
  if (clickable && !isContainer(clickable)) return clickable;
  if (text && hasOwnText(text)) return closest(text, isHeading) || text;
  return closest(hit, isImage) || (clickable && captionWithin(clickable, hit)) ||
    closest(hit, isEmptyCell) || clickable;
}

// A grid's cell can be chosen and edited though it shows nothing.
const isEmptyCell = el =>
  attr(el, 'role') === 'gridcell' && !el.textContent.trim() && !el.querySelector('a,button,input,select,textarea,svg,img,i');

// In a bar of several choices, a click beside a caption means that caption, not the whole bar.
function captionWithin(bar, hit) {
  const part = closest(hit, el => el === bar || el.textContent.trim());
  return part !== bar && !isContainer(part) && [part, ...part.querySelectorAll('*')].find(hasOwnText);
}

const isHeading = el => /^h[1-6]$/.test(tagOf(el)) || attr(el, 'role') === 'heading';

// Holds several things, as a clickable row does, rather than being one.
function isContainer(el) {
  if (el.querySelector('a[href],button,input,select,textarea,[role=option],[role=button]')) return true;
  let texts = hasOwnText(el) ? 1 : 0;
  for (const inner of el.querySelectorAll('*')) {
    if (!isPlainFormatting(inner) && !isCounter(inner) && hasOwnText(inner) && ++texts > 1) return true;
  }
  return false;
}
