"""What calls cost, and the caps that they must fit under."""
