// Correcting the transcript: its words, who says them, and its doubts.

const fieldsOf = (holder) => (holder.closest("form") ?? holder.querySelector("form")).elements;

function showPassage(dialog, parts) {
  clearTimeout(pendingPlay);
  audio.pause();
  dialog.querySelector(".passage").hidden = !parts.length;
  dialog.querySelector(".passage span").textContent = parts.map(({ text }) => text).reduce(joined, "");
  Object.assign(dialog.querySelector(".hear"), { value: parts.map(({ id }) => id).join(), hidden: !hasSound() });
}

function correctionOf(fields, parts) {
  const change = { kind: "correct", new: fields.new.value, to_glossary: fields.glossary.checked };
  const throughout = fields.scope.value === "throughout";
  if (!fields.old.value.trim()) throw refusal(words.needs_words, "old");
  if (fields.old.value === textOf(parts)) return { ...change, selection: selectionOf(parts), throughout };
  return { ...change, old: fields.old.value, segments: throughout ? null : parts.map(({ id }) => id) };
}

function openCorrection() {
  const [dialog, parts] = [byId("correct-dialog"), passage()];
  const fields = fieldsOf(dialog);
  const [here, throughout] = fields.scope;
  dialog.querySelector("form").reset();
  fields.old.value = fields.new.value = textOf(parts);
  [here.disabled, throughout.disabled] = [!parts.length, parts.length > 1];
  fields.scope.value = parts.length ? "here" : "throughout";
  showPassage(dialog, parts);
  openForm(dialog, () => saveFor(parts, correctionOf(fields, parts)));
  (parts.length ? fields.new : fields.old).select();
  (parts.length ? fields.new : fields.old).focus();
}

function openAttribution(parts = passage()) {
  if (!parts.length) return;
  const dialog = byId("attribute-dialog");
  const { speaker } = fieldsOf(dialog);
  const choices = editing.people.map(({ name }) => made("button", { type: "submit", value: name, textContent: name }));
  byId("known-people").replaceChildren(...choices);
  speaker.value = "";
  fillPeople();
  showPassage(dialog, parts);
  openForm(dialog, (chosen) => {
    if (!(chosen || speaker.value.trim())) throw refusal(words.needs_name, "speaker");
    return saveFor(parts, { kind: "correct", segments: parts.map(({ id }) => id), speaker: chosen || speaker.value });
  });
}

on("click", ".correct", openCorrection);
on("click", "#attribute", () => openAttribution());
on("click", "#blocks .speaker", (label) => {
  if (!getSelection().isCollapsed) return;
  openAttribution(all(":scope > .said", label.parentElement).map((each) => ({ id: Number(each.dataset.id), text: each.textContent })));
});

// ---- Doubts. One is a sentence, or a stretch of time.

function checkAtOnce(found) {
  const segments = found.filter((each) => each.matches(".said")).map((each) => Number(each.dataset.id));
  return saveAtOnce({ kind: "check", segments, doubts: found.filter((each) => !each.matches(".said")).map(startOf) });
}

let isChecking = false;
async function checkAndGoOn() {
  const doubt = doubts()[doubtNumber];
  if (!doubt || isChecking) return;
  const [number, count] = [doubtNumber, doubts().length];
  isChecking = true;
  await checkAtOnce([doubt]);
  isChecking = false;
  if (doubts().length === count) return;
  doubtNumber = number - 1;
  if (doubts().length) stepDoubt(1);
  else showDoubt();
}

on("click", "#check-doubt", checkAndGoOn);
on("click", ".notice .check", (button) => checkAtOnce([button.closest(".notice")]));
on("click", "#blocks .why", (mark) => {
  const number = doubts().indexOf(mark.matches(".within") ? mark : mark.previousElementSibling);
  if (number < 0) return;
  doubtNumber = number - 1;
  stepDoubt(1);
});
