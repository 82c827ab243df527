// Search within the report.

const MARKED_AROUND = 150;
// Each is a run of elements whose text reads on, so that a phrase is found across two segments.
let runs;
let matches = [];
let matchNumber = 0;
let hasJustStepped = false;

function makeRuns() {
  const groups = all(".line, .lead, .speaker bdi, #transcript .block > p, .twin");
  return groups.map((group) => {
    let text = "";
    const parts = (group.matches("p, .twin") ? all(":scope > .said", group) : [group]).map((element, index) => {
      text += index && element.previousSibling.nodeType === Node.TEXT_NODE ? " " : "";
      const part = { element, start: text.length, text: fold(element.textContent) };
      text += part.text;
      return part;
    });
    const who = group.matches("p") ? group.querySelector(".speaker bdi") : group.parentElement.querySelector(".lead");
    return { parts, text, who: who && who !== group ? fold(who.textContent) : "", isTwin: group.matches(".twin") };
  });
}

// The phrase as it was typed, and then each other segment that holds all its words.
function matchesIn(run, phrase, find) {
  const found = [];
  for (let at = run.text.indexOf(phrase); at >= 0; at = run.text.indexOf(phrase, at + phrase.length)) {
    found.push([[at, at + phrase.length]]);
  }
  const hasPhrase = ({ start, text }) => found.some(([[from, to]]) => from < start + text.length && to > start);
  for (const part of run.parts.filter((each) => !hasPhrase(each))) {
    const places = find(part.text, run.who);
    if (places?.length) found.push(places.map((place) => place.map((at) => at + part.start)).sort((a, b) => a[0] - b[0]));
  }
  return found.sort((a, b) => a[0][0] - b[0][0]).map((places) => ({ run, places }));
}

function findMatches() {
  const typed = byId("search").value.trim().replace(/\s+/g, " ");
  const [phrase, find] = [fold(typed.normalize("NFC")), finderOf(typed)];
  const shown = phrase ? (runs ??= makeRuns()).filter((run) => !run.isTwin || byId("show-raw").checked) : [];
  matches = shown.flatMap((run) => matchesIn(run, phrase, find));
}

const textNodes = (node) => (node instanceof Text ? [node] : [...node.childNodes].flatMap(textNodes));

function mark({ run, places }, isChosen) {
  for (const [first, last] of places) {
    for (const { element, start, text } of run.parts) {
      if (start >= last || start + text.length <= first) continue;
      if (element.matches(".said")) wordsOf(element);
      let [from, to] = [first, last].map((place) => unfolded(element.textContent, Math.max(0, place - start)));
      for (const node of textNodes(element)) {
        const [range, length] = [new Range(), node.length];
        if (from < length && to > 0 && length) {
          range.setStart(node, Math.max(from, 0));
          range.setEnd(node, Math.min(to, length));
          range.surroundContents(made("mark", { className: isChosen ? "chosen" : "" }));
        }
        [from, to] = [from - length, to - length];
      }
    }
  }
}

function markMatches(number) {
  for (const old of all("mark")) {
    const parent = old.parentNode;
    old.replaceWith(...old.childNodes);
    parent.normalize();
  }
  matchNumber = (number + matches.length) % matches.length || 0;
  for (const match of matches.slice(Math.max(0, matchNumber - MARKED_AROUND), matchNumber + MARKED_AROUND)) {
    mark(match, match === matches[matchNumber]);
  }
  const none = byId("search").value.trim() ? data.words.no_match : "";
  byId("found").textContent = matches.length ? `${matchNumber + 1} / ${matches.length}` : none;
}

// Play then starts there. Typing alone does not move what is being played.
function goToMatch(number, isStep) {
  markMatches(number);
  const chosen = document.querySelector("mark.chosen");
  if (!chosen) return;
  reveal(chosen);
  const ms = (chosen.closest("[data-ms]") ?? chosen.closest(".block")?.querySelector("[data-ms]"))?.dataset.ms;
  if (ms && (isStep || audio.paused)) jump(Number(ms));
}

function search() {
  hasJustStepped = false;
  findMatches();
  goToMatch(0, false);
}

function searchAgain() {
  findMatches();
  markMatches(matchNumber);
}

onTyped(byId("search"), search);
byId("search").addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter") goToMatch(matchNumber + (event.shiftKey ? -1 : 1), true);
  if (event.key === "Escape") {
    event.target.value = "";
    event.target.blur();
    search();
  }
  if (event.key === " " && hasJustStepped && hasSound()) {
    event.preventDefault();
    toggle();
  } else hasJustStepped = event.key === "Enter";
});
on("click", "#previous", () => goToMatch(matchNumber - 1, true));
on("click", "#next", () => goToMatch(matchNumber + 1, true));

function showRaw() {
  byId("transcript").classList.toggle("with-raw", byId("show-raw").checked);
  searchAgain();
}
on("change", "#show-raw", showRaw);
whenShown(showRaw);
