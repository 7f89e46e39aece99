// The page works without this. It hides a preview that no longer shows what has been typed.
document.querySelector("#naming").addEventListener("input", () => {
  for (const preview of document.querySelectorAll("#change, #lines")) preview.remove();
  document.querySelector("#naming button").classList.add("primary");
});
