"""Installing from a wheel and from git, and using the result far from the checkout."""
