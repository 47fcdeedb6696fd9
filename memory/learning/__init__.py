"""Learning from messages: a trained gate, then the chat model, then code that holds each note to its quote."""
