// The user's notes, in the served index.

const saveNote = (form) => ask(".note", "POST", form, [words.saved]).then(refresh);
const noteAt = (button) => button.closest("li").querySelector(".note").textContent;

on("submit", "#new-note", async (form, event) => {
  event.preventDefault();
  const field = form.elements.text;
  const text = field.value;
  field.value = ""; // At once, so that the next note can be typed.
  clearProblem(form);
  await saveNote({ text }).catch((error) => {
    field.value = `${text} ${field.value}`.trim();
    showProblem(form, error);
  });
});

on("click", ".change-note", (button) => {
  const field = byId("note-dialog").querySelector("textarea");
  field.value = noteAt(button);
  openForm(byId("note-dialog"), () => saveNote({ id: keyOf(button), text: field.value }));
});

on("click", ".forget-note", (button) => {
  byId("forgotten-note").textContent = noteAt(button);
  openForm(byId("forget-note-dialog"), () => saveNote({ id: keyOf(button) }).then(showFound));
});
