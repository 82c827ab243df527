// The report's keys, and links into it.

const STEP_MS = 5000;
const KEYS = {
  " ": toggle,
  ArrowLeft: () => jump(nowMs - STEP_MS),
  ArrowRight: () => jump(nowMs + STEP_MS),
  "[": () => changeSpeed(-1),
  "]": () => changeSpeed(1),
  "/": () => byId("search").select(),
  n: (event) => stepDoubt(event.shiftKey ? -1 : 1),
};

document.addEventListener("keydown", (event) => {
  const action = KEYS[event.key] ?? KEYS[event.key?.toLowerCase()];
  // Enter still works a button or a line, so that Space can pause what they started.
  const ownsKey = event.target.closest(`dialog, form, #search, select${event.key === " " ? ", #show-raw, .controls, .edit" : ""}`);
  if (!action || ownsKey || (action === toggle && !hasSound()) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action(event);
});
// Firefox presses a button when Space comes up.
on("keyup", "button", (button, event) => event.key === " " && hasSound() && !button.closest("dialog, .controls, .edit") && event.preventDefault());

// A link from `ask` or `actions` names a segment. A browser may wait for a first click before it plays.
function openLinked() {
  const element = spoken.find((each) => location.hash === `#s${each.dataset.id}`);
  if (!element) return;
  jump(segmentOf(element).start);
  reveal(element);
  play();
}
addEventListener("hashchange", openLinked);
document.body.classList.add("scripted");
byId("bar").hidden = false;
openLinked();
