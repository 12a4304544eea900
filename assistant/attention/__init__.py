"""What the owner sees, and what may interrupt them: Status, Today and pings."""
