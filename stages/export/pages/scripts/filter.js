// The index's list of meetings.

function filter() {
  const find = finderOf(byId("filter").value);
  for (const meeting of all(".meeting")) {
    meeting.hidden = !find(fold(all("h3, .facts, .speakers, .overview", meeting).map((each) => each.textContent).join(" ")));
  }
  for (const month of all(".month")) month.hidden = !month.querySelector(".meeting:not([hidden])");
  byId("none-fits").hidden = !all(".meeting").length || all(".meeting").some((each) => !each.hidden);
}
onTyped(byId("filter"), filter);
whenShown(filter);
