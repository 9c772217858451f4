// Runs before a page's own scripts, and tells when they have nothing more to do soon.
(() => {
  if (window !== top) return;
  const LONGEST_TIMER = 2000; // later ones are clocks, carousels and reminders
  const LONGEST_CHAIN = 4; // a timer that keeps setting itself is one of those too
  const { setTimeout, clearTimeout, setInterval, requestAnimationFrame } = window;
  const pending = new Set();
  let chain = 0;
  let changes = 0;

  const hold = (milliseconds) => {
    const id = setTimeout(() => pending.delete(id), milliseconds);
    pending.add(id);
    return () => pending.delete(id);
  };
  const watched = (start) => (callback, delay, ...values) => {
    if (typeof callback !== "function" || delay > LONGEST_TIMER || chain >= LONGEST_CHAIN) {
      if (typeof callback === "string" && !(delay > LONGEST_TIMER)) hold(delay);
      return start(callback, delay, ...values);
    }
    const link = chain + 1;
    const id = start(() => {
      pending.delete(id);
      chain = link;
      try { callback.apply(window, values); } finally { chain = 0; }
    }, delay);
    pending.add(id);
    return id;
  };
  window.setTimeout = watched(setTimeout);
  window.setInterval = watched(setInterval);
  window.clearTimeout = window.clearInterval = (id) => { pending.delete(id); clearTimeout(id); };

  for (const name of ["WebSocket", "EventSource", "Worker"]) {
    window[name] = new Proxy(window[name], {
      construct(...given) {
        const channel = Reflect.construct(...given);
        const release = hold(LONGEST_TIMER);
        const heard = () => { hold(100); release(); };
        for (const event of ["message", "error"]) channel.addEventListener(event, heard, { once: true });
        return channel;
      },
    });
  }
  window.navigation?.addEventListener("navigate", (event) => event.destination.sameDocument || hold(1000));
  addEventListener("load", () => {
    const refresh = parseFloat(document.querySelector("meta[http-equiv=refresh i]")?.content) * 1000;
    if (refresh <= LONGEST_TIMER) hold(refresh + 500);
  });

  const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
  const frame = () => new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
  const observer = new MutationObserver(() => changes++);

  Object.defineProperty(window, "__pagehoundSettle", {
    value: async (milliseconds) => {
      const end = performance.now() + milliseconds;
      observer.observe(document, { subtree: true, childList: true, characterData: true });
      while (performance.now() < end) {
        const before = changes;
        if (pending.size || document.readyState !== "complete") await pause(10);
        else if (await frame(), changes === before && !pending.size) break;
      }
      observer.disconnect();
    },
  });
})();
