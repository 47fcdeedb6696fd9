"""Reading what a user says, and deciding what of it to remember."""
