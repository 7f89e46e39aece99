// Appended to each page: starts the episode that the address names, in place of a click on START.
const prepare = window.onload;
window.onload = () => {
  prepare();
  // The score board is no part of the task, and would tell a skill how it did.
  for (const id of ["reward-display", "click-canvas"]) {
    document.getElementById(id).style.display = "none";
  }
  core.cover_div.onclick = null; // a second episode would overwrite the reward
  core.EPISODE_MAX_TIME = 3600 * 1000;
  Math.seedrandom(new URLSearchParams(location.search).get("seed"));
  core.startEpisodeReal();
  core.clearTimer();
};
