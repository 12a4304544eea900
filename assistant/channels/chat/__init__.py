"""What Telegram and Slack have in common."""
