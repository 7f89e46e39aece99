// Reports inputs as they happen, each with the screen as it was before the page reacted.
const EDITING_KEYS = /^(?:Backspace|Delete|Home|End|ArrowLeft|ArrowRight|Process|Dead|Unidentified)$/;
const capturing = new Set();

function capture(binding) {
  if (capturing.has(binding)) return;
  capturing.add(binding);
  const send = message => window[binding](JSON.stringify(message)).catch(() => {});
  const modifiersOf = event => ['Alt', 'Control', 'Meta', 'Shift'].filter(key => event.getModifierState(key));
  let hovers = [], pressed = null, typed = null;

  // A driver's synthetic event has none of the page's own scripts on its stack.
  const on = (type, handle) => addEventListener(type, event => {
    if (!window[binding] || performance.now() < state.mutedUntil) return;
    if (!event.isTrusted && new Error().stack.includes('://')) return;
    handle(event, event.composedPath()[0]);
  }, true);

  function begin(action, el) {
    const menu = el && closest(el, node => node.matches('ul,ol,[role=menu],[role=listbox]'));
    const fresh = el && !identities.has(el);
    const hovered = fresh && hovers.findLast(other =>
      other !== el && other.isConnected && !other.contains(el) && !menu?.contains(other));
    const frames = [snapshot()];
    try {
      if (window !== top) frames.unshift(top.__evoskill.snapshot());
    } catch { /* another origin's page cannot be read from here */ }
    state.current = {kind: action.kind, el};
    hovers = [];
    send({action, frames, ref: el && refOf(el), hovered: hovered ? refOf(hovered) : null});
  }

  const amend = (el, action = {}) => send({amend: action, ref: refOf(el), entry: entry(refOf(el))});
  const continues = (kind, el) => state.current?.kind === kind && state.current.el === el;
  const click = (event, hit) => begin({
    kind: 'click', button: ['left', 'middle', 'right'][event.button] || 'left', modifiers: modifiersOf(event),
  }, subjectOf(hit));

  on('mouseover', (event, hit) => {
    const el = subjectOf(hit);
    if (el && el !== hovers.at(-1)) hovers = [...hovers.slice(-12), el];
  });
  on('pointerdown', (event, hit) => {
    if (closest(hit, node => tagOf(node) === 'select')) return;
    click(event, hit);
    pressed = {x: event.clientX, y: event.clientY, el: state.current.el};
  });
  const dragged = (x, y) => send({amend: {kind: 'drag', to_x: x, to_y: y}, ref: pressed.el ? refOf(pressed.el) : ''});
  on('pointerup', event => {
    const far = pressed && Math.hypot(event.clientX - pressed.x, event.clientY - pressed.y) > 12;
    if (far && !(pressed.el && inputKind(pressed.el)) && getSelection().isCollapsed) dragged(event.clientX, event.clientY);
    pressed = null;
  });
  on('dragstart', event => pressed && dragged(event.clientX, event.clientY));
  on('click', (event, hit) => event.isTrusted || click(event, hit));
  on('dblclick', () => state.current?.el && amend(state.current.el, {count: 2}));

  on('keydown', (event, hit) => {
    const {key} = event, el = closest(hit, controlRole), kind = el && inputKind(el);
    const chord = event.ctrlKey || event.metaKey || event.altKey;
    if (/^(?:Alt|Control|Meta|Shift|CapsLock)/.test(key) || event.isComposing) return;
    if (kind === 'select' && key !== 'Tab') return;
    const edits = EDITING_KEYS.test(key) || (key.length === 1 && (!chord || /[acvxyz]/i.test(key))) ||
      (key === 'Enter' && !chord && (kind === 'textarea' || kind === 'rich'));
    if (kind && edits) return;
    begin({kind: 'press', key: [...modifiersOf(event), key === ' ' ? 'Space' : key].join('+')}, el);
  });

  function entered(event, hit) {
    const el = closest(hit, controlRole), input = el && inputKind(el);
    if (!el) return;
    if (!input) return state.current?.el === el && amend(el);
    const kind = {select: 'select', file: 'upload'}[input] || 'fill';
    if (!continues(kind, el)) {
      if (event.type === 'change' && event.isTrusted && kind === 'fill') return;  // leaving the field
      begin({kind, text: '', files: []}, el);
      const replaced = el.selectionStart === 0 && el.selectionEnd === el.value.length;
      typed = event.type === 'beforeinput' && (replaced || !valueOf(el)) ? '' : null;
    }
    // What was typed is kept beside what the field holds, since a mask rewrites the one into the other.
    if (event.type === 'beforeinput') {
      typed = typed !== null && event.inputType === 'insertText' && event.data ? typed + event.data : null;
    }
    const report = () => continues(kind, el) && amend(el, {text: typed ?? valueOf(el)});
    if (event.type !== 'beforeinput') report();
    setTimeout(report);
  }
  for (const type of ['beforeinput', 'input', 'change']) on(type, entered);
}
