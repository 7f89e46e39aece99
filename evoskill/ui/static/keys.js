// Every page works without this. A key presses the control that names it in aria-keyshortcuts.
let submitted = false;
addEventListener("submit", () => { submitted = true; });
addEventListener("pageshow", () => { submitted = false; });

// The second half of a double click may land on the same button of the next run.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("button[aria-keyshortcuts]")) event.preventDefault();
});

addEventListener("keydown", (event) => {
  const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  const typing = event.isComposing || event.target.closest("input, select, textarea");
  // A held letter would go on to judge the runs that follow, unseen.
  const held = event.repeat && !event.key.startsWith("Arrow");
  if (modified || typing || held || submitted) return;
  const control = [...document.querySelectorAll("[aria-keyshortcuts]")].find(
    (one) => one.getAttribute("aria-keyshortcuts").toLowerCase() === event.key.toLowerCase(),
  );
  if (control) {
    event.preventDefault();
    control.click();
  }
});
