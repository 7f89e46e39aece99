// Reports inputs as they happen, each with the screen as it was before the page reacted.
const EDITING_KEYS = /^(?:Backspace|Delete|Home|End|ArrowLeft|ArrowRight|Process|Dead|Unidentified)$/;
const MULTILINE = set('textarea rich code');
const capturing = new Set();

function capture(binding) {
  if (capturing.has(binding)) return;
  capturing.add(binding);
  const send = message => window[binding](JSON.stringify(message)).catch(() => {});
  const modifiersOf = event => ['Alt', 'Control', 'Meta', 'Shift'].filter(key => event.getModifierState(key));
  let hovers = [], pressed = null, typed = null, keyDown = null, selectedAll = null;

  // The report of an input comes too late for a picture, so one is taken before each.
  const tellOfRest = () => window === top && awaitRest(() => window[binding] && send({rested: true}));
  tellOfRest();

  // A driver's synthetic event has none of the page's own scripts on its stack.
  const on = (type, handle) => addEventListener(type, event => {
    if (!window[binding] || performance.now() < state.mutedUntil) return;
    if (!event.isTrusted && new Error().stack.includes('://')) return;
    handle(event, event.composedPath()[0]);
  }, true);

  function begin(action, el) {
    settleKey();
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
    const look = window === top ? appearance() : '';
    inputsSeen++;
    send({action, frames, look, ref: el && refOf(el), hovered: hovered ? refOf(hovered) : null});
    tellOfRest();
  }

  function amend(el, action = {}) {
    send({amend: action, ref: refOf(el), entry: entry(refOf(el))});
    tellOfRest();
  }
  const continues = (kind, el) => state.current?.kind === kind && state.current.el === el;
  function click(event, hit) {
    const el = subjectOf(hit);
    begin({kind: 'click', button: ['left', 'middle', 'right'][event.button] || 'left', modifiers: modifiersOf(event)}, el);
    const near = !el && firstThingIn(hit);
    if (near) send({amend: {}, ref: '', landings: [{ref: refOf(near), around: true}]});
  }

  on('mouseover', (event, hit) => {
    const el = subjectOf(hit);
    if (el && el !== hovers.at(-1)) hovers = [...hovers.slice(-12), el];
  });
  on('pointerdown', (event, hit) => {
    if (closest(hit, node => tagOf(node) === 'select')) return;
    click(event, hit);
    const {el} = state.current;
    pressed = {x: event.clientX, y: event.clientY, el, home: el && ancestorsOf(el), input: state.current};
    selectedAll = null;
  });
  function dragged({clientX: x, clientY: y}, ended) {
    const landings = ended && pressed.el ? landingsAt(pressed.home, x, y) : [];
    send({amend: {kind: 'drag', to_x: x, to_y: y}, ref: pressed.el ? refOf(pressed.el) : '', landings});
  }
  on('pointerup', event => {
    const far = pressed && Math.hypot(event.clientX - pressed.x, event.clientY - pressed.y) > 12;
    if (far && !(pressed.el && inputKind(pressed.el)) && getSelection().isCollapsed) dragged(event, true);
    if (pressed) setTimeout(reportIfStopped, 0, pressed.input, event);
    pressed = null;
  });
  // A driver stops its own click at the window if the page has moved under it, and tries again.
  for (const type of ['pointerdown', 'pointerup', 'click']) {
    document.addEventListener(type, () => { if (state.current) state.current.arrived = true; }, true);
  }
  function reportIfStopped(input, release) {
    if (input.arrived || !release.defaultPrevented || input !== state.current || !window[binding]) return;
    send({stopped: input.el ? refOf(input.el) : ''});
  }
  on('dragstart', event => pressed && dragged(event, false));
  on('drop', event => pressed && dragged(event, true));
  on('dragend', () => { pressed = null; });
  on('click', (event, hit) => event.isTrusted || click(event, hit));
  on('dblclick', () => state.current?.el && amend(state.current.el, {count: 2}));

  on('keydown', (event, hit) => {
    const {key} = event, el = closest(hit, controlRole), input = el && inputKind(el);
    const chord = event.ctrlKey || event.metaKey || event.altKey;
    if (!key || /^(?:Alt|Control|Meta|Shift|CapsLock)/.test(key) || event.isComposing) return;
    if (input === 'select' && key !== 'Tab') return;
    settleKey();
    const erases = key === 'Backspace' || key === 'Delete';
    const edits = EDITING_KEYS.test(key) || (key.length === 1 && (!chord || /[acvxyz]/i.test(key)));
    // In an empty field, Backspace is a command: it takes away a chip.
    if (!input || !edits || (erases && !valueOf(el) && !continues('fill', el))) {
      return begin({kind: 'press', key: [...modifiersOf(event), key === ' ' ? 'Space' : key].join('+')}, el);
    }
    if (chord && /^a$/i.test(key)) return void (selectedAll = el);
    const changes = erases || (key.length === 1 && (!chord || /[vxyz]/i.test(key)));
    if (!changes) selectedAll = null;
    if (!changes || el.readOnly || input === 'file') return;
    // The page may cancel the key and set the value itself, and then no other event follows.
    enter('fill', el, true);
    keyDown = {el, text: key.length === 1 && !chord ? key : null};
  });
  on('keyup', () => settleKey());

  function settleKey() {
    if (!keyDown) return;
    const {el, text} = keyDown;
    keyDown = null;
    add(el, text);
    report('fill', el);
  }

  function enter(kind, el, byTyping) {
    if (!continues(kind, el)) {
      begin({kind, text: '', files: []}, el);
      const replaced = selectedAll === el || (el.selectionStart === 0 && el.selectionEnd === el.value.length && !hostOf(el));
      typed = byTyping && (replaced || !valueOf(el)) ? '' : null;
    } else if (selectedAll === el) {
      typed = '';
    }
    selectedAll = null;
  }

  // What was typed is kept beside what the field holds, since a mask rewrites the one into the other.
  function add(el, text) {
    typed = typed !== null && text ? typed + text : typed === '' && !valueOf(el) ? '' : null;
  }
  const report = (kind, el) => continues(kind, el) && amend(el, {text: typed ?? valueOf(el)});

  function entered(event, hit) {
    const el = closest(hit, controlRole), input = el && inputKind(el);
    if (!el) return;
    if (!input) return state.current?.el === el && amend(el);
    const kind = {select: 'select', file: 'upload'}[input] || 'fill';
    if (event.type === 'change' && event.isTrusted && kind === 'fill' && !continues(kind, el)) return;  // leaving the field
    // Enter has been reported as a key, also where it goes on to break a line.
    if (/^insert(?:LineBreak|Paragraph)$/.test(event.inputType) && (continues('press', el) || !MULTILINE.has(input))) {
      return void setTimeout(() => continues('press', el) && amend(el));
    }
    enter(kind, el, event.type === 'beforeinput');
    if (event.type === 'beforeinput') {
      keyDown = null;
      add(el, event.inputType === 'insertText' && event.data);
    } else {
      report(kind, el);
    }
    setTimeout(report, 0, kind, el);
  }
  for (const type of ['beforeinput', 'input', 'change']) on(type, entered);
}
