// A live conversation: following the stream, quotes on hover, and what must survive a redraw.

import { copy } from "./app.js";

const thread = document.getElementById("thread");
if (thread) setUp();

function setUp() {
  const toEnd = document.getElementById("to-end");
  const connection = document.getElementById("connection");
  const linked = /^#message-\d+$/.test(location.hash) && thread.querySelector(location.hash);
  let following = !linked;
  let lastTop = 0;
  let busy = [];
  let folds = [];
  let focused = "";

  function settle() {
    for (const bar of thread.querySelectorAll(".code-bar:not(:has(button))")) {
      const button = Object.assign(document.createElement("button"), { className: "button small quiet", textContent: thread.dataset.copyCode });
      button.onclick = () => copy(bar.nextElementSibling.textContent);
      bar.append(button);
    }
    following ||= thread.scrollHeight <= thread.clientHeight;
    if (following) thread.scrollTop = thread.scrollHeight;
    toEnd.hidden = following;
  }

  function follow() {
    following = true;
    settle();
  }

  // Only scrolling up stops the following, since new text also moves the bottom away.
  thread.addEventListener("scroll", () => {
    const atEnd = thread.scrollHeight - thread.scrollTop - thread.clientHeight < 24;
    following = atEnd || (following && thread.scrollTop >= lastTop);
    lastTop = thread.scrollTop;
    toEnd.hidden = following;
  });
  toEnd.addEventListener("click", follow);
  document.addEventListener("sent", follow);
  new ResizeObserver(settle).observe(thread);

  thread.addEventListener("htmx:wsBeforeMessage", () => {
    if (thread.scrollTop < lastTop - 2) following = false; // the scroll event may still be on its way
    busy = [...thread.querySelectorAll(".message[aria-busy]")].map((message) => message.id);
    folds = [...thread.querySelectorAll("details[id]")].map((fold) => [fold.id, fold.open]);
    focused = document.activeElement.id;
  });
  thread.addEventListener("htmx:wsAfterMessage", () => {
    for (const [id, open] of folds) document.getElementById(id)?.toggleAttribute("open", open);
    if (focused && document.activeElement === document.body) document.getElementById(focused)?.focus({ preventScroll: true });
    for (const id of busy) {
      const finished = thread.querySelector(`#${id}:not([aria-busy]) .prose`);
      if (finished) document.getElementById("spoken").textContent = finished.textContent;
    }
    settle();
    lastTop = thread.scrollTop;
  });
  thread.addEventListener("htmx:afterSettle", settle);

  thread.addEventListener("htmx:wsOpen", () => (connection.hidden = true));
  thread.addEventListener("htmx:wsClose", ({ detail }) => {
    if (detail.event.code === 4403) connection.textContent = connection.dataset.gone;
    connection.hidden = detail.event.code === 1001; // the page is being left
  });
  document.addEventListener("rewritten", ({ detail }) => {
    if (detail.value < Number(thread.dataset.after) || !thread.hasAttribute("ws-connect")) location.assign(location.pathname);
  });

  showQuotes();
  settle();
  if (linked) linked.scrollIntoView();
}

function showQuotes() {
  const tip = document.getElementById("quote-tip");
  function show({ target }) {
    const marker = target.closest("[data-quote]");
    tip.hidden = !marker;
    if (!marker) return;
    tip.firstChild.textContent = marker.dataset.quote;
    tip.lastChild.textContent = marker.dataset.source;
    const box = marker.getBoundingClientRect();
    const above = box.top - tip.offsetHeight - 8;
    tip.style.top = `${above > 8 ? above : box.bottom + 8}px`;
    tip.style.left = `${Math.max(8, Math.min(box.left - tip.offsetWidth / 2, innerWidth - tip.offsetWidth - 8))}px`;
  }
  for (const type of ["mouseover", "focusin"]) thread.addEventListener(type, show);
  for (const type of ["mouseleave", "focusout", "scroll", "click"]) thread.addEventListener(type, () => (tip.hidden = true));
}
