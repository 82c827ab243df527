// Reviewing by keyboard: from line to line, from sentence to sentence, and the keys that act on them.

const focusedLine = () => lineOf(document.activeElement);
const isInTranscript = () => Boolean(document.activeElement.closest("#blocks"));
const hasSelectedWords = () => !getSelection().isCollapsed && passage().length > 0;
const press = (selector) => focusedLine()?.querySelector(selector)?.click();
let lastLineId;
let firstSelected;

function stepLine(step) {
  const lines = all("[data-item]");
  leaveDoubts();
  getSelection().removeAllRanges();
  focusLine(focusedLine() ? lines[lines.indexOf(focusedLine()) + step] : lines[0]);
}

function selectSentence(sentence, isExtending = false) {
  if (!sentence) return;
  leaveDoubts();
  if (!(isExtending && firstSelected?.isConnected)) firstSelected = sentence;
  const inOrder = firstSelected.compareDocumentPosition(sentence) & Node.DOCUMENT_POSITION_PRECEDING;
  const [first, last] = inOrder ? [sentence, firstSelected] : [firstSelected, sentence];
  if (audio.paused || !isExtending) jump(segmentOf(first).start);
  for (const each of [first, last]) wordsOf(each); // Playing would do that later, and end the selection.
  sentence.scrollIntoView({ block: "nearest" });
  focusOn(sentence);
  getSelection().setBaseAndExtent(first, 0, last, last.childNodes.length);
}

function stepSentence(step, isExtending) {
  const sentences = all("#blocks p > .said");
  const here = document.activeElement;
  selectSentence(here.matches(".said") ? sentences[sentences.indexOf(here) + step] : here.closest(".block").querySelector(".said"), isExtending);
}

const step = (by) => (event) => (isInTranscript() ? stepSentence(by, event.shiftKey) : stepLine(by));

function toTranscript() {
  const cited = focusedLine()?.querySelector("blockquote .said");
  lastLineId = focusedLine()?.dataset.item ?? lastLineId;
  selectSentence(cited ? spokenWith(cited.dataset.id) : spokenAt(nowMs));
}

function toMinutes() {
  leaveDoubts();
  getSelection().removeAllRanges();
  focusLine(lineWith(lastLineId) ?? document.querySelector("[data-item]"));
}

function confirmOrCheck() {
  const selected = hasSelectedWords() ? passage().map(({ id }) => spokenWith(id)).filter((each) => each.matches(".doubtful")) : [];
  if (doubts()[doubtNumber]) checkAndGoOn();
  else if (selected.length) checkAtOnce(selected);
  else press(".confirm, .check");
}

const strike = (event) => event.repeat || press(".strike");
Object.assign(KEYS, {
  j: step(1),
  k: step(-1),
  t: toTranscript,
  m: toMinutes,
  e: () => (focusedLine() && !hasSelectedWords() ? editLine(focusedLine()) : openCorrection()),
  s: () => openAttribution(),
  d: () => addSelected("decisions"),
  p: () => addSelected("topic_notes"),
  a: () => (hasSelectedWords() ? addSelected("actions") : byId("add") && addBelow(focusedLine())),
  c: (event) => event.repeat || confirmOrCheck(),
  Delete: strike,
  Backspace: strike,
});

// In a field, these keys are the field's.
document.addEventListener("keydown", (event) => {
  if (event.target.closest("dialog, form, input, select")) return;
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if ((event.ctrlKey || event.metaKey) && !event.shiftKey && event.key.toLowerCase() === "z") undo();
  else if (by && event.altKey && focusedLine()) press(by > 0 ? ".down" : ".up");
  else if (by && !(event.ctrlKey || event.metaKey) && (focusedLine() || isInTranscript())) step(by)(event);
  else return;
  event.preventDefault();
});
