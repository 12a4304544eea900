"""What a model can do. Tools read, validate and stage effects; they never write or send."""
