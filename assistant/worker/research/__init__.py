"""The researcher: a nested agent that reaches the web and knows nothing but its brief."""
