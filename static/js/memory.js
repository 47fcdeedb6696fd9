// My memories: keep the list current, but never under the hands of someone who is editing or selecting.

const reload = () => htmx.trigger(document.body, "memories-changed");

document.addEventListener("htmx:wsAfterMessage", () => {
  if (!document.querySelector("#memories .memory-form, #memories [name=id]:checked, #memories .htmx-request")) reload();
});

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-cancel-edit]")) reload();
  if (target.closest("[data-select-all]")) for (const box of document.querySelectorAll("#memories [name=id]")) box.checked = true;
});

document.getElementById("add-memory")?.addEventListener("done", ({ target }) => target.reset());
