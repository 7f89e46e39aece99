// The filmstrip works without this. It adds the arrow keys, and brings the chosen frame into view.
const chosen = document.querySelector(".strip [aria-current]").parentElement;
const strip = chosen.parentElement;
strip.scrollLeft = chosen.offsetLeft - (strip.clientWidth - chosen.clientWidth) / 2;

addEventListener("keydown", (event) => {
  const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (modified || event.target.closest("input, select")) return;
  const link = [...document.querySelectorAll("a[aria-keyshortcuts]")].find(
    (a) => a.getAttribute("aria-keyshortcuts") === event.key,
  );
  if (link) {
    event.preventDefault();
    link.click();
  }
});
