// Prints the feed on standard input as JSON, the way ical.js understands it.
import { readFileSync } from "node:fs";
import ICAL from "ical.js";

const calendar = new ICAL.Component(ICAL.parse(readFileSync(0, "utf8")));
const spelt = (time) => (time.isDate ? time.toString() : time.toJSDate().toISOString());

const events = calendar.getAllSubcomponents("vevent").map((component) => {
  const event = new ICAL.Event(component);
  return { title: event.summary, start: spelt(event.startDate), end: spelt(event.endDate) };
});
console.log(JSON.stringify(events));
