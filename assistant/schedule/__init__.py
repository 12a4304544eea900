"""Calendars and reminders: event notes, the feeds made from them, and what falls due."""
