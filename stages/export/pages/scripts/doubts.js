// Stepping through the doubtful passages, from the bar, which stays in reach.

const LEAD_IN_MS = 1500;
const doubts = () => all("#transcript p > .doubtful, #transcript .within, #transcript .notice");
const startOf = (doubt) => Number(doubt.dataset.ms ?? segmentOf(doubt).start);
let doubtNumber = -1;

function showDoubt() {
  const found = doubts();
  for (const old of all(".visited")) old.classList.remove("visited");
  found[doubtNumber]?.classList.add("visited");
  byId("doubt-count").textContent = `${doubtNumber + 1} / ${found.length}`;
  byId("check-doubt").hidden = Boolean(found[doubtNumber]?.matches(".gap"));
  byId("stepper").hidden = !found[doubtNumber];
}

function stepDoubt(step) {
  const found = doubts();
  if (!found.length) return;
  doubtNumber = (Math.max(doubtNumber, step < 0 ? 0 : -1) + step + found.length) % found.length;
  showDoubt();
  jump(startOf(found[doubtNumber]) - LEAD_IN_MS);
  reveal(found[doubtNumber]);
  play();
}

function leaveDoubts() {
  doubtNumber = -1;
  showDoubt();
}

on("click", "#first-doubt", () => {
  stepDoubt(1);
  byId("next-doubt").focus({ preventScroll: true });
});
on("click", "#next-doubt", () => stepDoubt(1));
on("click", "#previous-doubt", () => stepDoubt(-1));
on("click", "#leave-doubts, #minutes .lines summary", leaveDoubts);
