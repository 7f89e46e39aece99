// Called on a node that browser-use chose: the ref of the element that an input to it reaches.
function () {
  const node = this.nodeType === Node.ELEMENT_NODE ? this : this.parentElement;
  const page = node?.isConnected && node.ownerDocument.defaultView.__evoskill;
  if (!page) return null;
  const listed = new Map(page.snapshot().elements.map(item => [page.elementOf(item.ref), item]));
  const isControl = el => listed.has(el) && !/^(?:text|heading|status|alert|error|image)$/.test(listed.get(el).role);
  for (let el = node; el; el = el.parentElement || el.getRootNode().host) {
    if (isControl(el)) return listed.get(el).ref;
    if (isControl(el.control)) return listed.get(el.control).ref;
  }
  const inside = [...listed.keys()].filter(el => node.contains(el));
  const chosen = listed.has(node) ? node : inside.length === 1 ? inside[0] : null;
  return chosen && listed.get(chosen).ref;
}
