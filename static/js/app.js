// What every page does. Markup asks for a behaviour with a data attribute.

const toasts = document.getElementById("toasts");
const panel = document.getElementById("panel");
let panelOpener = null;

export function toast(text, level = "success") {
  const notice = Object.assign(document.createElement("p"), { className: `notice ${level}`, textContent: text, dir: "auto" });
  toasts.replaceChildren(notice);
  fadeLater(notice);
}

function fadeLater(notice) {
  setTimeout(() => notice.remove(), Math.max(notice.matches(".success") ? 2500 : 8000, notice.textContent.length * 70));
}

export async function copy(text) {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else {
    // A site without TLS has no clipboard API.
    const field = Object.assign(document.createElement("textarea"), { value: text, className: "visually-hidden" });
    (document.querySelector("dialog[open]") ?? document.body).append(field);
    field.select();
    document.execCommand("copy");
    field.remove();
  }
  toast(document.body.dataset.copied);
}

function showSidebar(open) {
  document.body.classList.toggle("sidebar-open", open);
  document.querySelector(".sidebar-toggle")?.setAttribute("aria-expanded", open);
  if (open) document.getElementById("new-chat").focus();
}

// An open panel has a step of its own in the history, so that Back closes it and stays in the chat.
function closePanel() {
  if (history.state?.panel) history.back();
  emptyPanel();
}

function emptyPanel() {
  panel?.replaceChildren();
  panelOpener?.focus();
  panelOpener = null;
}

if (history.state?.panel) history.replaceState(null, ""); // after a reload
window.addEventListener("popstate", emptyPanel);

function closeMenus(except) {
  for (const menu of document.querySelectorAll("details.menu[open]")) if (menu !== except) menu.open = false;
}

const clicks = {
  "[data-toggle-sidebar]": () => showSidebar(!document.body.classList.contains("sidebar-open")),
  "[data-open-dialog]": (button) => document.getElementById(button.dataset.openDialog).showModal(),
  "[data-close-dialog]": (button) => button.closest("dialog").close(),
  "[data-close-panel]": closePanel,
  "[data-print]": () => print(),
  "[data-copy]": (button) => copy(button.dataset.copy),
  "#toasts .notice": (notice) => notice.remove(),
};

document.addEventListener("click", ({ target }) => {
  // The item is about to be hidden, and could then not take the focus back from a panel that it opens.
  if (target.closest(".menu-item") === document.activeElement) target.closest("details.menu")?.querySelector("summary").focus();
  closeMenus(target.closest(".menu-item") ? null : target.closest("details.menu"));
  for (const [selector, act] of Object.entries(clicks)) {
    const element = target.closest(selector);
    if (element) act(element);
  }
});

document.addEventListener("keydown", (event) => {
  const command = event.ctrlKey || event.metaKey;
  if (event.key === "Escape" && !document.querySelector("dialog[open]")) {
    const menu = document.querySelector("details.menu[open]");
    if (menu) {
      closeMenus();
      menu.querySelector("summary").focus();
    } else if (document.body.classList.contains("sidebar-open")) showSidebar(false);
    else closePanel();
  } else if (command && !event.shiftKey && event.key === "k") {
    event.preventDefault();
    document.getElementById("all-chats")?.click();
  } else if (command && event.shiftKey && event.key.toLowerCase() === "o") {
    event.preventDefault();
    document.getElementById("new-chat")?.click();
  }
});

document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.target.id === "dialog") document.querySelector("#dialog dialog")?.showModal();
  if (detail.target === panel && !history.state?.panel) history.pushState({ panel: true }, "");
  // Somebody who began to type while the panel was loading keeps their place.
  if (detail.target === panel && !panel.contains(document.activeElement) && !document.activeElement.matches("textarea")) {
    panelOpener ??= document.activeElement;
    panel.focus({ preventScroll: true });
  }
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful && detail.elt.matches("form[data-clears]")) detail.elt.reset();
  // Going back from a result then finds the search as it was.
  if (detail.successful && detail.elt.matches("form[data-keeps-query]")) history.replaceState(null, "", detail.xhr.responseURL);
});

// A view says "done" when a dialog has served its purpose.
document.addEventListener("done", () => document.querySelector("dialog[open]")?.close());

// A form that comes back with its errors is a 422. Any other refusal is a sentence in plain text.
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.xhr.status === 422) Object.assign(detail, { shouldSwap: true, isError: false });
});
document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  const explained = xhr.getResponseHeader("Content-Type")?.startsWith("text/plain");
  toast(explained ? xhr.responseText : document.body.dataset.failed, "error");
});
document.addEventListener("htmx:sendError", () => toast(document.body.dataset.offline, "error"));

htmx.config.wsReconnectDelay = (attempt) => Math.min(500 * 2 ** attempt, 4000) * (0.5 + Math.random() / 2);

// Signing out ends at this form. A session that merely ran out does not, so that draft is still there afterwards.
if (document.querySelector("[data-forget-drafts]")) {
  for (const key of Object.keys(localStorage)) if (key.startsWith("draft:")) localStorage.removeItem(key);
  sessionStorage.clear();
}

for (const notice of toasts.children) fadeLater(notice);
for (const field of document.querySelectorAll("input[data-time-zone]")) {
  field.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}
