const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const data = JSON.parse(byId("data").textContent);
const audio = document.querySelector("audio");
const position = byId("position");

const STEP_MS = 5000;
// Word times can be a little late or early, and a quotation should lose neither end.
const LEAD_MS = 150;
const TAIL_MS = 350;
const MOST_INTERJECTIONS = 10;
const MARKED_AROUND = 150;

// ---- Segments. One is cut into words only when it is played, clicked or found, which keeps long meetings light.

const segments = new Map(data.segments.map(([id, start, end, ...words]) => [id, { start, end, words }]));
const segmentOf = (element) => segments.get(Number(element.dataset.id));
const spoken = all("#transcript p > .said").sort((a, b) => segmentOf(a).start - segmentOf(b).start);

function wordsOf(element) {
  if (!element.firstElementChild) {
    const text = element.textContent;
    const segment = segmentOf(element);
    const pairs = segment?.words.length ? segment.words : [0, text.length];
    const words = [];
    for (let index = 0, at = 0; index < pairs.length; at += pairs[index + 1], index += 2) {
      const word = document.createElement("span");
      const spaced = text.slice(at, index + 2 < pairs.length ? at + pairs[index + 1] : undefined);
      word.textContent = spaced.trimStart();
      word.dataset.ms = segment.start + pairs[index];
      words.push(spaced.slice(0, spaced.length - word.textContent.length), word);
    }
    element.replaceChildren(...words);
  }
  return [...element.children];
}

// After a short interjection, the sentence that it interrupted goes on.
function spokenAt(ms) {
  const last = spoken.findLastIndex((element) => segmentOf(element).start <= ms);
  const recent = spoken.slice(Math.max(0, last - MOST_INTERJECTIONS), last + 1);
  return recent.findLast((element) => ms <= segmentOf(element).end) ?? spoken[Math.max(0, last)];
}

function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < byId("bar").getBoundingClientRect().top;
}

function reveal(element) {
  element?.scrollIntoView({ block: "center" });
}

// ---- Playing

let nowMs = 0;
let quotes = []; // What is still to be played of a line's quotations.
let lit = [];

function clock(ms) {
  const [hours, minutes, seconds] = [ms / 3600000, (ms / 60000) % 60, (ms / 1000) % 60].map(Math.floor);
  const two = (number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(seconds)}`;
}

const hasSound = () => !byId("player").hidden;

function seek(ms) {
  nowMs = Math.max(0, Math.min(ms, Number(position.max)));
  if (hasSound()) audio.currentTime = nowMs / 1000;
  show();
}

function play() {
  // A pause that comes first rejects this, and a missing file shows in the error event.
  if (hasSound()) audio.play().catch(() => {});
}

function jump(ms, shouldReveal) {
  quotes = [];
  seek(ms);
  if (shouldReveal) reveal(spokenAt(nowMs));
}

function playQuotes(elements) {
  quotes = elements;
  if (!quotes.length) return audio.pause();
  const start = segmentOf(quotes[0]).start - LEAD_MS;
  if (audio.paused || Math.abs(start - nowMs) > 2 * TAIL_MS) seek(start);
  play();
}

function show() {
  if (byId("clock").textContent !== clock(nowMs)) {
    byId("clock").textContent = clock(nowMs);
    // A screen reader would read out every change of the slider that it is on.
    if (audio.paused || document.activeElement !== position) position.ariaValueText = clock(nowMs);
    for (const line of all(".now")) line.setAttribute("transform", `translate(${(998 * nowMs) / position.max})`);
  }
  position.value = nowMs;
  const element = quotes[0] ?? spokenAt(nowMs);
  const word = element && wordsOf(element).findLast((each) => Number(each.dataset.ms) <= nowMs);
  const now = word && nowMs <= segmentOf(element).end + TAIL_MS ? [element, word] : [];
  if (!now.length || now[1] === lit[1]) return;
  // The page follows only while the reader is looking at what is played.
  const isFollowed = !audio.paused && !quotes.length && lit.length && lit[0].closest("#transcript") && isInView(lit[1]);
  for (const each of lit) each.classList.remove("current");
  for (const each of (lit = now)) each.classList.add("current");
  if (isFollowed && word.getBoundingClientRect().bottom > 0.75 * innerHeight) reveal(word);
}

function follow() {
  if (audio.paused) return;
  nowMs = audio.currentTime * 1000;
  if (quotes.length && nowMs > segmentOf(quotes[0]).end + TAIL_MS) playQuotes(quotes.slice(1));
  show();
}

let frame;
function animate() {
  cancelAnimationFrame(frame);
  follow();
  if (!audio.paused) frame = requestAnimationFrame(animate);
}

for (const event of ["play", "pause"]) {
  audio.addEventListener(event, () => {
    byId("play").ariaLabel = audio.paused ? data.words.play : data.words.pause;
    byId("play").classList.toggle("playing", !audio.paused);
    animate();
  });
}
audio.addEventListener("ended", () => playQuotes(quotes.slice(1)));
audio.addEventListener("timeupdate", follow); // A hidden tab gets no animation frames.

function loseSound() {
  byId("player").hidden = true;
  byId("bar").prepend(Object.assign(document.createElement("p"), { className: "quiet", textContent: data.words.no_audio }));
}
if (audio.error) loseSound();
else audio.addEventListener("error", loseSound, { once: true });

const toggle = () => (audio.paused ? play() : audio.pause());
const setSpeed = () => (audio.playbackRate = Number(byId("speed").value));
byId("play").addEventListener("click", toggle);
byId("speed").addEventListener("change", setSpeed);
byId("clock").addEventListener("click", () => jump(nowMs, true));
position.addEventListener("input", () => jump(Number(position.value), true));
byId("show-raw").addEventListener("change", ({ target }) => {
  byId("transcript").classList.toggle("with-raw", target.checked);
  search();
});

document.querySelector("main").addEventListener("click", (event) => {
  const { target } = event;
  if (!getSelection().isCollapsed && !target.closest("button, summary")) return; // The reader is copying text.
  const [line, button, said, lane] = ["#minutes summary", "button[data-ms]", ".said", ".lanes svg"].map((selector) =>
    target.closest(selector),
  );
  if (line) {
    const own = all(".said", line.parentElement);
    if (!line.parentElement.open) {
      audio.pause();
      playQuotes(own);
    } else if (own.includes(quotes[0])) playQuotes([]);
  } else if (lane) {
    const { left, width } = lane.getBoundingClientRect();
    jump(((event.clientX - left) / width) * position.max, true);
    play();
  } else if (button || said) {
    if (said) wordsOf(said);
    const word = said && document.elementFromPoint(event.clientX, event.clientY)?.closest(".said > span");
    const rest = said?.closest("blockquote") ? all(".said", said.closest("blockquote")) : [];
    jump(Number((button ?? word)?.dataset.ms ?? segmentOf(said).start), button && "locate" in button.dataset);
    quotes = rest.slice(rest.indexOf(said));
    play();
  }
});

const doubts = all("#transcript p > .doubtful, #transcript .within, #transcript .notice button");
let doubtNumber = -1;

function nextDoubt() {
  if (!doubts.length) return;
  const doubt = doubts[(doubtNumber = (doubtNumber + 1) % doubts.length)];
  jump(Number(doubt.dataset.ms ?? segmentOf(doubt).start));
  reveal(doubt);
  doubt.closest(".block").querySelector("button").focus({ preventScroll: true });
  play();
}
byId("next-doubt")?.addEventListener("click", nextDoubt);

// ---- Search, in any case and either Chinese script

function fold(text) {
  return Array.from(text, (letter) => {
    const plain = data.folding[letter] ?? letter.toLowerCase().replace("’", "'");
    return plain.length === letter.length ? plain : letter;
  }).join("");
}

// Each is a run of elements whose text reads on, so that a phrase is found across two segments.
let runs;
let matches = [];
let matchNumber = 0;

function makeRuns() {
  const groups = all(".line, #transcript .block > p, .twin").map((each) => (each.matches(".line") ? [each] : all(":scope > .said", each)));
  return groups.filter((elements) => elements.length).map((elements) => {
    let text = "";
    const starts = elements.map((element, index) => {
      text += index && element.previousSibling.nodeType === Node.TEXT_NODE ? " " : "";
      const start = text.length;
      text += fold(element.textContent);
      return start;
    });
    return { elements, starts, text, isTwin: Boolean(elements[0].closest(".twin")) };
  });
}

function search() {
  const wanted = fold(byId("search").value.trim().replace(/\s+/g, " "));
  matches = [];
  for (const run of wanted ? (runs ??= makeRuns()) : []) {
    if (run.isTwin && !byId("show-raw").checked) continue;
    for (let at = run.text.indexOf(wanted); at >= 0; at = run.text.indexOf(wanted, at + wanted.length)) {
      matches.push({ run, start: at, end: at + wanted.length });
    }
  }
  showMatch(0);
}

const textNodes = (node) => (node instanceof Text ? [node] : [...node.childNodes].flatMap(textNodes));

function mark({ run, start, end }, isChosen) {
  run.elements.forEach((element, index) => {
    let at = run.starts[index];
    if (at >= end || at + element.textContent.length <= start) return;
    if (element.matches(".said")) wordsOf(element);
    for (const node of textNodes(element)) {
      const [from, to] = [Math.max(start - at, 0), Math.min(end - at, node.length)];
      at += node.length;
      if (from >= to) continue;
      const range = new Range();
      range.setStart(node, from);
      range.setEnd(node, to);
      range.surroundContents(Object.assign(document.createElement("mark"), { className: isChosen ? "chosen" : "" }));
    }
  });
}

function showMatch(number) {
  for (const old of all("mark")) {
    const parent = old.parentNode;
    old.replaceWith(...old.childNodes);
    parent.normalize();
  }
  matchNumber = (number + matches.length) % matches.length;
  for (const match of matches.slice(Math.max(0, matchNumber - MARKED_AROUND), matchNumber + MARKED_AROUND)) {
    mark(match, match === matches[matchNumber]);
  }
  const none = byId("search").value.trim() ? data.words.no_match : "";
  byId("found").textContent = matches.length ? `${matchNumber + 1} / ${matches.length}` : none;
  reveal(document.querySelector("mark.chosen"));
}

// While a Chinese character is being composed, the field holds its spelling.
byId("search").addEventListener("input", (event) => event.isComposing || search());
byId("search").addEventListener("compositionend", search);
byId("search").addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter") showMatch(matchNumber + (event.shiftKey ? -1 : 1));
  if (event.key === "Escape") event.target.blur();
});
byId("previous").addEventListener("click", () => showMatch(matchNumber - 1));
byId("next").addEventListener("click", () => showMatch(matchNumber + 1));

// ---- Keys

function changeSpeed(step) {
  const speed = byId("speed");
  speed.selectedIndex = Math.max(0, Math.min(speed.length - 1, speed.selectedIndex + step));
  setSpeed();
}

const KEYS = {
  " ": toggle,
  ArrowLeft: () => jump(nowMs - STEP_MS),
  ArrowRight: () => jump(nowMs + STEP_MS),
  "[": () => changeSpeed(-1),
  "]": () => changeSpeed(1),
  "/": () => byId("search").select(),
  n: nextDoubt,
};

document.addEventListener("keydown", (event) => {
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  // Enter still works a time button or a line, so that Space can pause what they started.
  const ownsKey = event.target.matches(event.key === " " ? "#search, #show-raw, select, #finder button" : "#search, select");
  if (!action || ownsKey || (action === toggle && !hasSound()) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

byId("bar").hidden = false;

// ---- A link from `ask` or `actions` names a segment. A browser may wait for a first click before it plays.

function openLinked() {
  const element = spoken.find((each) => location.hash === `#s${each.dataset.id}`);
  if (!element) return;
  jump(segmentOf(element).start);
  reveal(element);
  play();
}
addEventListener("hashchange", openLinked);
openLinked();
