// The document viewer in the side panel: bring the marked words into view, enlarge, and turn pages by key.

const panel = document.getElementById("panel");

function showMark() {
  const body = panel.querySelector(".viewer-body");
  const mark = body?.querySelector("mark, rect");
  if (!mark) return;
  // Not scrollIntoView, which would also move the page behind the panel.
  const [frame, box] = [body, mark].map((element) => element.getBoundingClientRect());
  body.scrollBy(box.left - frame.left - Math.max((frame.width - box.width) / 2, 16), box.top - frame.top - frame.height / 3);
}

function showZoom() {
  panel.querySelector("[data-zoom]")?.setAttribute("aria-pressed", panel.classList.contains("zoomed"));
  showMark();
}

panel.addEventListener("htmx:afterSettle", showZoom);

// An image's events do not bubble, so they are caught on the way down.
panel.addEventListener("load", showMark, true);
panel.addEventListener(
  "error",
  ({ target }) => {
    if (!target.matches(".viewer-page img")) return;
    target.parentElement.hidden = true;
    panel.querySelector("[data-picture-failed]").hidden = false;
  },
  true,
);

panel.addEventListener("click", ({ target }) => {
  if (!target.closest("[data-zoom]")) return;
  panel.classList.toggle("zoomed");
  showZoom();
});

panel.addEventListener("keydown", (event) => {
  const scrollsSideways = panel.matches(".zoomed:has(.viewer-page)") || event.target.matches("input, .document-table");
  if (scrollsSideways || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const button = { ArrowLeft: "#viewer-previous", ArrowRight: "#viewer-next" }[event.key];
  if (button) panel.querySelector(button)?.click();
});
