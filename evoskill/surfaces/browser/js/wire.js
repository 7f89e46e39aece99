// What CDP cannot hold or does not tell: socket frames, a form's charset, a download's link, storage.
// The file is one function, which is called again with each change of a run's settings.
settings => {
  const HEARTBEAT = new RegExp('^(?:p[io]ng|\\n|\\{"type": ?(?:"p[io]ng"|6)\\}\\x1e?'
    + '|\\[null,"\\d+","phoenix","(?:heartbeat|phx_reply)",.*\\])$', 'i');
  const LONGEST = 10_000_000;

  function install() {
    const runs = new Map(), sockets = new WeakMap(), held = new Map();
    const nativeFetch = fetch, {send, close} = WebSocket.prototype;
    let run = null, count = 0;
    const tell = message => run && window[run.binding]?.(JSON.stringify(message));
    const holds = url => !!run?.paths.some(path => new RegExp(path).test(url));
    const isHeartbeat = (socket, data) => typeof data === 'string' && data.length < 100
      && (HEARTBEAT.test(data) || (/^[23]$/.test(data) && socket.url.includes('EIO=')));

    function copyOf(data) {
      if (data instanceof Blob) return data;
      if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice();
      return data instanceof ArrayBuffer ? new Uint8Array(data.slice(0)) : `${data}`;
    }

    function payloadOf(data) {
      const cut = data.length > LONGEST;
      if (typeof data === 'string') return {text: data.slice(0, LONGEST), cut};
      let bytes = '';
      for (let at = 0; at < Math.min(data.length, LONGEST); at += 8192) {
        bytes += String.fromCharCode(...data.subarray(at, at + 8192));
      }
      return {base64: btoa(bytes), cut};
    }

    // A blob takes time to read, and what is reported after it must not overtake it.
    function report(state, message, data) {
      const now = read => tell({...message, ...state.name, ...(read === undefined ? {} : payloadOf(read))});
      if (!state.reading && !(data instanceof Blob)) return now(data);
      const reading = state.reading = Promise.resolve(state.reading)
        .then(async () => now(data instanceof Blob ? new Uint8Array(await data.arrayBuffer()) : data))
        .catch(() => now())
        .then(() => { if (state.reading === reading) state.reading = null; });
    }

    function follow(socket) {
      if (sockets.has(socket)) return sockets.get(socket);
      const state = {socket, name: {socket: ++count, url: socket.url.replace(/^ws/, 'http')}, queue: []};
      sockets.set(socket, state);
      socket.addEventListener('message', ({data}) => {
        if (run && !isHeartbeat(socket, data)) report(state, {kind: 'received'}, copyOf(data));
      });
      socket.addEventListener('close', () => report(state, {kind: 'closed'}));
      report(state, {kind: 'opened'});
      return state;
    }

    function decide(number, allowed) {
      const frame = held.get(number);
      if (!held.delete(number)) return;
      frame.allowed = allowed;
      const {state} = frame, {socket, queue} = state;
      while (queue.length && 'allowed' in queue[0]) {
        const next = queue.shift(), leaves = next.allowed && socket.readyState === 1;
        if (leaves) send.call(socket, next.data);
        report(state, {kind: leaves ? 'left' : 'dropped', frame: next.number});
      }
      if (!queue.length && state.closing) close.apply(socket, state.closing);
    }

    // What a page sends at fixed intervals is no answer to an input.
    let inTimer = false;
    window.setInterval = new Proxy(setInterval, {
      apply(native, self, [work, delay, ...rest]) {
        function timed(...given) {
          inTimer = true;
          try {
            return work.apply(this, given);
          } finally {
            inTimer = false;
          }
        }
        return native.call(window, typeof work === 'function' && delay >= 1000 ? timed : work, delay, ...rest);
      },
    });

    // A heartbeat never waits, or the server would hang up while a person is asked to approve.
    WebSocket.prototype.send = function (given) {
      if (sockets.get(this)?.closing) return;
      if (!run || this.readyState !== 1 || !arguments.length || isHeartbeat(this, given)) {
        return send.apply(this, arguments);
      }
      const state = follow(this), frame = {state, number: ++count, data: copyOf(given)};
      const waits = state.queue.length > 0 || holds(state.name.url);
      if (waits) {
        state.queue.push(frame);
        held.set(frame.number, frame);
      } else {
        send.call(this, given);
      }
      report(state, {kind: 'sent', frame: frame.number, held: waits, timed: inTimer}, frame.data);
    };
    WebSocket.prototype.close = function (...reason) {
      const state = sockets.get(this);
      if (state?.queue.length) state.closing = reason;
      else close.apply(this, reason);
    };
    window.WebSocket = WebSocket.prototype.constructor = new Proxy(WebSocket, {
      construct(...how) {
        const socket = Reflect.construct(...how);
        if (run) follow(socket);
        return socket;
      },
    });

    // Called through the prototype, since a field named "action" hides the form's own.
    const attribute = (form, name) => Element.prototype.getAttribute.call(form, name) || '';
    function encodingOf(label) {
      try {
        return new TextDecoder(label).encoding;
      } catch { /* the browser skips a name that it does not know */ }
    }
    addEventListener('formdata', ({target}) => {
      const accepted = attribute(target, 'accept-charset').split(/[\s,]+/).map(encodingOf).find(Boolean);
      const action = URL.parse?.(attribute(target, 'action'), document.baseURI)?.href || '';
      tell({kind: 'form', action, charset: accepted || document.characterSet});
    }, true);

    // See connections.py. Each of these waits at the checkpoint, which lets out as few as it needs.
    function probe(url, kinds, name = '') {
      const batch = name + Math.random().toString(36).slice(2);
      for (const credentials of kinds) {
        for (let n = 0; n < run.probes; n++) {
          const address = new URL(`${run.probe}${batch}-${credentials}-${n}`, url);
          nativeFetch(address, {method: 'HEAD', mode: 'no-cors', cache: 'no-store', credentials}).catch(() => {});
        }
      }
    }
    // Once its form is on the way, or while it waits for a request, a page cannot be asked to probe.
    function probeAhead(url, name) {
      const protocol = url.startsWith(`${origin}/`) && performance.getEntriesByType('navigation')[0]?.nextHopProtocol;
      if (holds(url) && (!protocol || protocol === 'http/1.1')) probe(url, ['include'], name);
    }
    window.navigation?.addEventListener('navigate', ({destination: {url}, formData, downloadRequest}) => {
      if (downloadRequest !== null) tell({kind: 'download', url});
      if (formData) probeAhead(url);
    });
    const {open} = XMLHttpRequest.prototype;
    XMLHttpRequest.prototype.open = function (method, url, async) {
      open.apply(this, arguments);
      const blocks = arguments.length > 2 && !async && !/^(?:get|head)$/i.test(method);
      if (blocks) probeAhead(new URL(url, document.baseURI).href, 'blocking_');
    };

    // What the page starts from, before its own scripts have changed it.
    let started = document.readyState !== 'loading' || !location.protocol.startsWith('http');
    function tellStart() {
      started = true;
      const cookies = text => text.split('; ').filter(Boolean).map(pair => pair.split(/=(.*)/s, 2));
      try {
        tell({kind: 'start', origin, state: {
          local: {...localStorage}, session: {...sessionStorage}, cookies: Object.fromEntries(cookies(document.cookie)),
          locale: navigator.language, zone: Intl.DateTimeFormat().resolvedOptions().timeZone,
          size: window === top ? [innerWidth, innerHeight] : null,
        }});
      } catch { /* a sandboxed frame has no storage */ }
    }

    // Two runs may share a page for a moment. It belongs to the later one.
    function configure(given) {
      if (runs.get(given.binding)?.version > given.version) return;
      runs.set(given.binding, given);
      const before = run;
      run = [...runs.values()].filter(each => each.paths).sort((a, b) => b.began - a.began)[0] || null;
      // Nobody is left to vet what still waits, or its refusal is on the way.
      if (before?.binding !== run?.binding) for (const number of [...held.keys()]) decide(number, false);
      if (run?.records && !started) tellStart();
    }
    return {configure, decide, probe};
  }

  if (!window.__evoskillWire) Object.defineProperty(window, '__evoskillWire', {value: install()});
  window.__evoskillWire.configure(settings);
}
