// What the page looks like between two inputs, so that a picture can be matched to the second.
const CLOCK_TIME = /\d+:\d\d(?::\d\d)?/g;
const REST_POLL = 40, REST_WATCH = 15000, MAX_RESTS = 6;  // the last two after one input
let inputsSeen = 0, restTimer = 0;

// Names the texts and fields in view, and their places. It changes with each reported input.
function appearance() {
  const seen = [location.href, innerWidth, innerHeight, fieldsDigest()];
  for (const root of roots) {
    for (const el of (root === window ? document : root).querySelectorAll('*')) {
      let text = '';
      for (let node = el.firstChild; node; node = node.nextSibling) if (node.nodeType === 3) text += node.data;
      if (!text.trim() && !el.matches('a,button,input,select,textarea,img,iframe,canvas')) continue;
      const {x, y, right, bottom, width} = el.getBoundingClientRect();
      if (!width || bottom < 0 || right < 0 || y > innerHeight || x > innerWidth) continue;
      if (el.checkVisibility({visibilityProperty: true})) seen.push(text.replace(CLOCK_TIME, ''), Math.round(x), Math.round(y));
    }
  }
  return `${documentId} ${inputsSeen} ${hashOf(seen.join('\n'))}`;
}

// Calls `rested` whenever the page has come to rest on something new, for a while.
function awaitRest(rested) {
  clearInterval(restTimer);
  const until = performance.now() + REST_WATCH;
  let signs = -1, told = -1, look = '', rests = 0;
  restTimer = setInterval(() => {
    if (performance.now() > until || rests >= MAX_RESTS) return clearInterval(restTimer);
    const still = signs === state.signs && document.readyState !== 'loading';
    signs = state.signs;
    if (!still || told === signs) return;
    told = signs;
    const now = appearance();
    if (now === look) return;
    look = now;
    rests++;
    rested();
  }, REST_POLL);
}
