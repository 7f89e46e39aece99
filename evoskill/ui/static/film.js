// The filmstrip works without this. It brings the chosen frame into view.
const chosen = document.querySelector(".strip [aria-current]").parentElement;
const strip = chosen.parentElement;
strip.scrollLeft = chosen.offsetLeft - (strip.clientWidth - chosen.clientWidth) / 2;
