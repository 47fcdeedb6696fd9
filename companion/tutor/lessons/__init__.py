"""A lesson in a chat: explain, ask, hint, explain more simply, move on, sum up."""
